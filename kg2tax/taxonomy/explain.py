"""`explain`: why a tag stands where it does."""

import difflib
from dataclasses import asdict, dataclass
from typing import Any, Unpack

import numpy as np

from kg2tax.chat.consultant import ModelReport
from kg2tax.core.arrays import widened
from kg2tax.core.cooccurrence import sets_by_second_tag, sets_with
from kg2tax.core.datatypes import TOP
from kg2tax.core.errors import InputError, UsageError
from kg2tax.export.results import html_table
from kg2tax.options import ExplainOptions, SourceLike
from kg2tax.options.keywords import takes_options
from kg2tax.rdf.terms import local_name, spellings, text_of
from kg2tax.sources.opening import resolve_iri
from kg2tax.sources.protocol import Source
from kg2tax.taxonomy.advice import warnings_of
from kg2tax.taxonomy.candidates import candidate_table, examples
from kg2tax.taxonomy.dataset.reading import open_inputs
from kg2tax.taxonomy.induce import read_and_induce
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.scoring import PARTS
from kg2tax.taxonomy.settings import settings_of

RUNNERS_UP = 5


@dataclass(frozen=True)
class Candidate:
    """A class, weighed as a parent of the tag.

    Attributes:
        iri: The class.
        label: Its name.
        subjects: How many subjects it has.
        support: How many subjects carry both tags.
        confidence: Their share of the tag's subjects.
        probability: That the tag is a subclass of it, directly or not. `None` if not scored.
        evidence: A prior and named parts, whose sum is the log odds of the probability.
        outcome: What became of it, in a word, such as written, implied or too_weak.
        reason: The same as a sentence.
        counter_examples: Subjects of the tag that lack this class, though others have it.
    """

    iri: str
    label: str
    subjects: int
    support: int
    confidence: float
    probability: float | None
    evidence: dict[str, float]
    outcome: str
    reason: str
    counter_examples: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """The result of `explain`.

    Attributes:
        tag: The IRI of its class.
        label: Its name.
        subjects: How many subjects it has.
        examples: The first few of them.
        path: Labels, from the top down through the strongest parents.
        parents: Those that are written.
        runners_up: The other candidates, the likeliest direct parent first.
        asked: The `parent` that you asked about.
        answer: What the language model said about the tag, in a sentence.
        model: What it was asked, and how it did.
        warnings: What you should know about this run.
    """

    tag: str
    label: str
    subjects: int
    examples: tuple[str, ...]
    path: tuple[str, ...]
    parents: tuple[Candidate, ...]
    runners_up: tuple[Candidate, ...]
    asked: Candidate | None
    answer: str | None
    model: ModelReport | None
    warnings: tuple[str, ...]

    def _repr_html_(self) -> str:
        weighed = [*filter(None, [self.asked]), *self.parents, *self.runners_up]
        return html_table(weighed, "label", "probability", "reason", title=" > ".join(self.path))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)


@takes_options
def explain(source: SourceLike, tag: str, **options: Unpack[ExplainOptions]) -> Explanation:
    """Explain what `induce` does with one tag, given the same source and choices.

    Args:
        source: An endpoint's URL, RDF files, a graph in memory, or pairs of subject and tag.
        tag: Its IRI, or a name that only one class has.
    """
    settings = settings_of(options)
    inputs = open_inputs(source, options)
    result = read_and_induce(inputs, settings, options["skos"], subjects=True)
    dataset = result.dataset
    child, taxonomy, naming = _find(tag, result, inputs.source), result.taxonomy, result.naming
    asked = None if options["parent"] is None else _find(options["parent"], result, inputs.source)
    if asked == child:
        raise UsageError("`tag` and `parent` name the same class.")

    sets = widened(result.class_sets.sets, len(naming.terms))
    subjects = np.asarray(sets.T @ dataset.tag_sets.weights).tolist()
    path = [child]
    while path[0] < taxonomy.size and taxonomy.strongest_parent[path[0]] != TOP:
        path.insert(0, int(taxonomy.strongest_parent[path[0]]))
    # The classes on its path and its stated parents are shown even if they were never scored.
    stated = result.asserted.parents[[child]].indices
    weighed = [*path[:-1], *stated[stated < len(naming.terms)].tolist()]
    pairs = [(child, other) for other in (*weighed, asked) if other is not None]
    rows = candidate_table(result, np.array([child]), pairs)
    others = rows["parent"].to_numpy()
    against = sets_by_second_tag(sets, np.full(len(others), child), others, present=False)
    counter_examples, candidates = examples(dataset.members, against, len(rows)), {}
    for other, row, lacking in zip(others.tolist(), rows.to_dicts(), counter_examples, strict=True):
        candidates[other] = Candidate(
            text_of(naming.terms[other]),
            naming.shown[other],
            subjects[other],
            evidence={kind: row[kind] for kind in PARTS if row[kind]},
            counter_examples=tuple(lacking) if row["support"] else (),
            **{
                name: row[name]
                for name in ("support", "confidence", "probability", "outcome", "reason")
            },
        )
    parents = [candidates[other] for other in taxonomy.parent[taxonomy.child == child].tolist()]
    unwritten = [
        each
        for other, each in candidates.items()
        if each.outcome != "written" and (each.outcome != "unscored" or other in weighed)
    ]
    return Explanation(
        text_of(naming.terms[child]),
        naming.shown[child],
        subjects[child],
        tuple(examples(dataset.members, sets_with(sets, np.array([child])), 1)[0]),
        tuple(naming.shown[step] for step in path),
        tuple(parents),
        tuple(unwritten[:RUNNERS_UP]),
        None if asked is None else candidates[asked],
        result.advice.said.get(child),
        result.advice.report,
        warnings_of(result),
    )


def _find(name: str, result: ReconciledTaxonomy, source: Source) -> int:
    """The class that has this IRI, in any of its spellings, or else this label or local name."""
    terms, names = result.naming.terms, result.naming.names
    own = [tag.value or tag.predicate for tag in result.dataset.tag_sets.tags]
    try:
        term = resolve_iri(name, source)
    except UsageError:
        term = ""
    if term:
        spelt = set(spellings(term))
        matches = [at for at, known in enumerate(terms) if spelt & {known, *own[at : at + 1]}]
    else:
        called = (
            (label.casefold(), local_name(known).casefold())
            for label, known in zip(names, terms, strict=True)
        )
        matches = [at for at, both in enumerate(called) if name.casefold() in both]
    # A tag comes before a class of the ontology that has the same name.
    matches = [at for at in matches if at < len(own)] or matches
    if len(matches) == 1:
        return matches[0]
    if matches:
        listed = ", ".join(text_of(terms[at]) for at in matches[:10])
        raise InputError(f"Several classes go by {name}. Give one of: {listed}")
    iri_of = {local_name(known): text_of(known) for known in terms}
    if not term:
        iri_of |= {label: repr(label) for label in names}
    close = difflib.get_close_matches(local_name(term) if term else name, iri_of, n=3)
    hint = f" Did you mean {' or '.join(iri_of[found] for found in close)}?" if close else ""
    raise InputError(f"No tag or class goes by {name}.{hint}")
