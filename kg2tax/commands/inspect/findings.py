"""What the chosen tags are like: their labels, any hierarchy over them, and their ancestors."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg2tax.errors import LimitError
from kg2tax.model import TagSets
from kg2tax.ontology.axioms import BROADER, NARROWER, WIKIDATA_SUBCLASS_OF, links_of
from kg2tax.rdf.terms import is_iri, is_literal, text_of
from kg2tax.rdf.vocabulary import SKOS, SUBCLASS_OF, TYPE, is_reserved
from kg2tax.scoring.regime import regime_of
from kg2tax.sources.labels import label_languages, label_statements
from kg2tax.sources.protocol import Source, statements_of
from kg2tax.sources.tagging import Tagging
from kg2tax.taxonomy.cooccurrence import Cooccurrence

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
