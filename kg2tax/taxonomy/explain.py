"""`explain`: why a tag stands where it does."""

import difflib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np

from kg2tax.chat.consultant import ModelReport
from kg2tax.core.arrays import widened
from kg2tax.core.cooccurrence import sets_by_second_tag, sets_with
from kg2tax.core.datatypes import TOP, Term
from kg2tax.core.errors import InputError, UsageError
from kg2tax.export.results import html_table
from kg2tax.options import ExplainOptions, SourceLike
from kg2tax.options.keywords import takes_options
from kg2tax.rdf.terms import local_name, spellings, text_of
from kg2tax.sources.opening import resolve_iri
from kg2tax.sources.protocol import HasValues, Source
from kg2tax.taxonomy.advice import warnings_of
from kg2tax.taxonomy.candidates import candidate_table, examples
from kg2tax.taxonomy.dataset.reading import open_inputs
from kg2tax.taxonomy.defined.expressions import Definitions
from kg2tax.taxonomy.defined.reporting import splits_of
from kg2tax.taxonomy.induce import read_and_induce
from kg2tax.taxonomy.namespace import own_iris
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.records import Split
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
        definition: What its members have, in words, if kg2tax has defined it.
        splits: Those of this class, or the one that it comes from.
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
    definition: str | None = None
    splits: tuple[Split, ...] = ()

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
    settings = settings_of(options, finds_classes=True)
    inputs = open_inputs(source, options)
    result = read_and_induce(inputs, settings, options["skos"], subjects=True)
    dataset = result.dataset
    written_as = own_iris(result, inputs.new_namespace)
    terms = [written_as.get(term, term) for term in result.naming.terms]
    find = partial(_find, terms=terms, result=result, source=inputs.source)
    child, taxonomy, naming = find(tag), result.taxonomy, result.naming
    asked = None if options["parent"] is None else find(options["parent"])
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
            text_of(terms[other]),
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
    definitions = Definitions(
        result, isinstance(inputs.source, HasValues) and not options["skos"], {}
    )
    own = {text_of(each.term) for each in result.definitions.get(child, ())} | {
        text_of(naming.terms[child])
    }
    splits = splits_of(dataset, result.defined_terms)
    return Explanation(
        text_of(terms[child]),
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
        definitions.of_class_in_words(child) if child in definitions.classes else None,
        tuple(each for each in splits if own & {each.iri, *(made.iri for made in each.classes)}),
    )


def _find(name: str, terms: Sequence[Term], result: ReconciledTaxonomy, source: Source) -> int:
    """The class that has this IRI, in any of its spellings, or else this label or local name."""
    names, defined = result.naming.names, result.dataset.discovery.classes
    own = [tag.value or tag.predicate for tag in result.dataset.tag_sets.tags]
    try:
        term = resolve_iri(name, source)
    except UsageError:
        term = ""
    if term:
        spelt = set(spellings(term))
        matches = [at for at, known in enumerate(terms) if spelt & {known, *own[at : at + 1]}]
        # A defined class also goes by kg2tax's IRI for it, and by its value.
        made = (key for key, each in defined.items() if term in (key, each.value))
        matches = matches or [result.naming.number[result.minted.get(key, key)] for key in made]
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
