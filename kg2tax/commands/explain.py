"""`explain`: why a tag stands where it does."""

import difflib
from dataclasses import asdict, dataclass
from typing import Any, Unpack

import numpy as np

from kg2tax.commands.reasons import Reasons
from kg2tax.errors import InputError, UsageError
from kg2tax.pipeline.dataset import Dataset, read_dataset
from kg2tax.pipeline.examples import examples
from kg2tax.pipeline.fitting import fit, load_decisions
from kg2tax.pipeline.methods import MethodName, choose_method
from kg2tax.rdf.terms import local_name, parse_iri, text_of
from kg2tax.sources.opening import SourceLike
from kg2tax.sources.options import PathName, TagOptions
from kg2tax.taxonomy.witnesses import sets_by_second_tag, sets_with

RUNNERS_UP = 5


@dataclass(frozen=True)
class Candidate:
    """A class, weighed as a parent of the tag."""

    iri: str
    label: str
    subjects: int
    support: int  # subjects that carry both tags
    confidence: float  # their share of the tag's subjects
    reason: str
    counter_examples: tuple[str, ...]  # subjects of the tag that lack this class


@dataclass(frozen=True)
class Explanation:
    tag: str
    label: str
    subjects: int
    examples: tuple[str, ...]
    path: tuple[str, ...]  # labels, from the top down through the strongest parents
    parents: tuple[Candidate, ...]
    runners_up: tuple[Candidate, ...]
    asked: Candidate | None  # the `parent` that the caller asked about
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)


def explain(
    source: SourceLike,
    tag: str,
    *,
    parent: str | None = None,
    method: MethodName | None = None,
    alpha: float | None = None,
    strict_tree: bool = False,
    min_confidence: float = 0.0,
    ontology: SourceLike = None,
    ignore_ontology: bool = False,
    decisions: PathName | None = None,
    **options: Unpack[TagOptions],
) -> Explanation:
    """Explain what `induce`, given the same options, does with one tag.

    `tag` and `parent` are IRIs, or names that only one class has.
    """
    chosen = choose_method(method, alpha, strict_tree)
    verdicts = load_decisions(decisions, min_confidence)
    dataset = read_dataset(
        source, options, subjects=True, ontology=ontology, ignore_ontology=ignore_ontology
    )
    fitted = fit(dataset, chosen, verdicts, min_confidence)
    dataset = fitted.dataset
    child = _find(tag, dataset)
    asked = [] if parent is None else [_find(parent, dataset)]
    reasons = Reasons(fitted, child)
    parents, runners_up = reasons.parents, reasons.runners_up(RUNNERS_UP)
    weighed = np.array([*parents, *runners_up, *asked], dtype=np.int64)
    sets, counts, naming = dataset.tag_sets.sets, dataset.tag_sets.counts, dataset.naming
    against = sets_by_second_tag(sets, np.full(len(weighed), child), weighed, present=False)
    candidates = tuple(
        Candidate(
            text_of(naming.terms[other]),
            naming.names[other],
            int(counts[other]),
            int(reasons.shared[other]),
            reasons.confidence(other),
            reasons.about(other),
            tuple(lacking),
        )
        for other, lacking in zip(
            weighed.tolist(), examples(dataset.members, against, len(weighed)), strict=True
        )
    )
    return Explanation(
        text_of(naming.terms[child]),
        naming.names[child],
        int(counts[child]),
        tuple(examples(dataset.members, sets_with(sets, np.array([child])), 1)[0]),
        tuple(naming.names[step] for step in reasons.path()),
        candidates[: len(parents)],
        candidates[len(parents) : len(parents) + len(runners_up)],
        candidates[-1] if asked else None,
        dataset.warnings,
    )


def _find(name: str, dataset: Dataset) -> int:
    terms, names, tags = dataset.naming.terms, dataset.naming.names, dataset.tag_sets.tags
    try:
        term = parse_iri(name)
    except UsageError:
        term = ""
    everything = range(len(terms))
    matches = [at for at in everything if term in (terms[at], tags[at].value or tags[at].predicate)]
    if not matches and not term:
        wanted = name.casefold()
        matches = [
            at
            for at in everything
            if wanted in (names[at].casefold(), local_name(terms[at]).casefold())
        ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        listed = ", ".join(text_of(terms[at]) for at in matches[:10])
        raise InputError(f"Several classes go by {name}. Give one of: {listed}")
    iri_of = {local_name(known): text_of(known) for known in terms}
    close = difflib.get_close_matches(local_name(term) if term else name, iri_of, n=3)
    hint = f" Did you mean {' or '.join(iri_of[found] for found in close)}?" if close else ""
    raise InputError(f"No subject has the tag {name}.{hint}")
