"""What `inspect` returns, and how it describes the tags that it suggests."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.datatypes import TagSets
from kg2tax.core.errors import LimitError
from kg2tax.core.regime import regime_of
from kg2tax.export.results import html_table
from kg2tax.ontology.axioms import BROADER, NARROWER, WIKIDATA_SUBCLASS_OF, links_of
from kg2tax.rdf.terms import is_iri, is_literal, text_of
from kg2tax.rdf.vocabulary import SKOS, SUBCLASS_OF, TYPE, is_reserved
from kg2tax.sources.labels import label_languages, label_statements
from kg2tax.sources.protocol import Source, statements_of
from kg2tax.sources.tagging import Tagging
from kg2tax.taxonomy.records import Split

# Of so many tags, spread evenly, it is looked up whether they are SKOS concepts.
_CONCEPTS_CHECKED = 200


@dataclass(frozen=True)
class TagInfo:
    """What the suggested tags are like.

    Attributes:
        tags: How many there are.
        subjects: The subjects that have one.
        literals: The tags that are literals, such as keywords.
        labelled: The tags that are IRIs with a label.
        languages: The languages of those labels or literals, the one that a run uses first.
        concepts: Whether most of the tags are SKOS concepts.
        hierarchy_predicate: The IRI with which the source states parents of the tags, if any.
        with_parent: The tags that have a parent through it.
        ancestors_stated: Whether most subjects carry the broader tags beside their own. None if
            the tags are too many to tell.
    """

    tags: int
    subjects: int
    literals: int
    labelled: int
    languages: tuple[str, ...]
    concepts: bool
    hierarchy_predicate: str | None
    with_parent: int
    ancestors_stated: bool | None


@dataclass(frozen=True)
class GraphInfo:
    """A graph of the source.

    Attributes:
        iri: Its name, or None for the default graph.
        triples: How many distinct triples it holds.
        kind: "data", or "result" or "system" for one that is not read.
    """

    iri: str | None
    triples: int
    kind: str


@dataclass(frozen=True)
class PredicateInfo:
    """A predicate of the source, or a path of two.

    Attributes:
        iri: Its IRI, or a path as `predicates` takes it.
        name: The same with prefixes.
        triples: How many triples it has.
        subjects: The subjects that have it.
        values: Its distinct objects.
        coverage: The share of all subjects that have it.
        cooccurrence: The share of its subjects with several values.
    """

    iri: str
    name: str
    triples: int
    subjects: int
    values: int
    coverage: float
    cooccurrence: float


@dataclass(frozen=True)
class ColumnInfo:
    """Columns of a spreadsheet that could give tags together. The figures are from the first rows.

    Attributes:
        headings: As `columns` takes them.
        tags: How many distinct tags they have.
        coverage: The share of the rows that have one.
        examples: The commonest.
    """

    headings: tuple[str, ...]
    tags: int
    coverage: float
    examples: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Inspection:
    """What a source holds, and how to induce a taxonomy from it.

    Attributes:
        sources: The names of the files or the endpoint.
        subjects: How many distinct subjects the data has. From a sample, those with tags.
        graphs: Its graphs. A sample does not list them.
        candidates: The predicates and paths that could give tags, the best first.
        other_predicates: The rest, the most used first.
        tags: What the suggested tags are like. None if there are none, or too many to read.
        is_ontology: Whether the source mostly describes classes or concepts, not their subjects.
        suggested_keywords: The keywords to give `induce`.
        suggested_options: The same as options of the command line.
        warnings: What you should know about the read.
        hierarchy_links: The triples that give a class or a concept a parent or a child.
        untagged: The subjects that `types` might give one of the tags. 0 where there are too few
            to be worth a run, or where it could not run.
        splits: The classes that values split, with a verdict on each. The most telling come first.
        shapes: For a graph without types, the names of the classes that its properties give.
        columns: Those of a spreadsheet that could give tags, the likeliest first.
        sheets: For each spreadsheet, how the suggested keywords read it, in words.
    """

    sources: tuple[str, ...]
    subjects: int
    graphs: tuple[GraphInfo, ...]
    candidates: tuple[PredicateInfo, ...]
    other_predicates: tuple[PredicateInfo, ...]
    tags: TagInfo | None
    is_ontology: bool
    suggested_keywords: dict[str, Any]
    suggested_options: tuple[str, ...]
    warnings: tuple[str, ...]
    hierarchy_links: int = 0
    untagged: int = 0
    splits: tuple[Split, ...] = ()
    shapes: tuple[str, ...] = ()
    columns: tuple[ColumnInfo, ...] = ()
    sheets: tuple[str, ...] = ()

    def __repr__(self) -> str:
        keywords = "".join(f", {name}={value!r}" for name, value in self.suggested_keywords.items())
        return f"<Inspection: {self.subjects:,} subjects; next: induce(source{keywords})>"

    def _repr_html_(self) -> str:
        fields = "name", "values", "coverage", "cooccurrence"
        return html_table(self.candidates, *fields, title=repr(self)[1:-1])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)


def describe_tags(source: Source, tagging: Tagging, language: str | None) -> TagInfo:
    tag_sets = tagging.tag_sets
    values = [tag.value or tag.predicate for tag in tag_sets.tags]
    iris = list(filter(is_iri, values))
    labels = label_statements([source], iris)
    stated = [name for name in label_languages(labels) if name in labels["language"]]
    languages = [language or tagging.language, *stated]

    upwards = statements_of(source, [SUBCLASS_OF, BROADER, WIKIDATA_SUBCLASS_OF], iris)
    links = links_of(pl.concat([upwards, statements_of(source, [NARROWER], None)]))
    links = links.filter(pl.col("child").is_in(iris))
    named = [term for term in links["parent"].unique() if is_iri(term) and not is_reserved(term)]
    links = links.filter(pl.col("parent").is_in(named), pl.col("parent") != pl.col("child"))
    predicate = min(links["p"].replace(NARROWER, BROADER).mode(), default=None)

    some = iris[:: 1 + len(iris) // _CONCEPTS_CHECKED]
    concepts = statements_of(source, [TYPE], some).filter(o=SKOS["Concept"])
    return TagInfo(
        tags=len(values),
        subjects=int(tag_sets.weights[np.diff(tag_sets.sets.indptr) > 0].sum()),
        literals=sum(map(is_literal, values)),
        labelled=labels["s"].n_unique(),
        languages=tuple(dict.fromkeys(filter(None, languages))),
        concepts=predicate == BROADER or 2 * len(concepts) > len(some) > 0,
        hierarchy_predicate=predicate and text_of(predicate),
        with_parent=links["child"].n_unique(),
        ancestors_stated=_ancestors_stated(tag_sets),
    )


def _ancestors_stated(tag_sets: TagSets) -> bool | None:
    with suppress(LimitError):
        return regime_of(tag_sets, Cooccurrence(tag_sets).main_overlaps()).ancestors_stated >= 0.5
    return None
