"""What the chosen tags are like: their labels, any hierarchy over them, and their ancestors."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg2tax.errors import LimitError
from kg2tax.model import TagSets, Term
from kg2tax.ontology.axioms import BROADER, NARROWER, WIKIDATA_SUBCLASS_OF, links_of
from kg2tax.rdf.terms import is_iri, is_literal, text_of
from kg2tax.rdf.vocabulary import SKOS, SUBCLASS_OF, TYPE, is_reserved
from kg2tax.sources.labels import label_languages, label_statements
from kg2tax.sources.protocol import Source, statements_of
from kg2tax.sources.tagging import Tagging
from kg2tax.tag_sets import incidence
from kg2tax.taxonomy.cooccurrence import cooccurrence

# A tag lies within another if this share of its subjects, and at least so many, have both.
_WITHIN, _LEAST_SUBJECTS = 0.95, 3
_GENERAL = 0.8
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

    columns = pl.DataFrame({"child": values}).with_row_index("column")
    upwards = statements_of(source, [SUBCLASS_OF, BROADER, WIKIDATA_SUBCLASS_OF], iris)
    links = links_of(pl.concat([upwards, statements_of(source, [NARROWER], None)]))
    links = links.join(columns, on="child")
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
        ancestors_stated=_ancestors_stated(tag_sets, links, values),
    )


def _ancestors_stated(tag_sets: TagSets, links: pl.DataFrame, values: list[Term]) -> bool | None:
    """By the source's own hierarchy if that covers half of the tags, and else by containment."""
    sets, size = tag_sets.sets, len(values)
    if 2 * links["child"].n_unique() >= size:
        among = links.join(pl.DataFrame({"parent": values}).with_row_index("above"), on="parent")
        parents = incidence(among["column"].to_numpy(), among["above"].to_numpy(), (size, size))
        with_a_parent = tag_sets.weights @ (sets @ parents.T).minimum(1).multiply(sets)
        children = links["column"].unique().to_numpy()
        return bool(2 * with_a_parent.sum() > tag_sets.counts[children].sum())
    # Every tag lies within one that nearly all subjects have, so that one is no evidence.
    is_general = tag_sets.counts >= _GENERAL * tag_sets.subject_count
    below_top = tag_sets.counts[~is_general].sum() - tag_sets.subject_count
    if below_top < tag_sets.subject_count / 10:
        return bool(is_general.any() and size > 1)
    with suppress(LimitError):
        shared = cooccurrence(tag_sets).tocoo()
        least = np.maximum(_WITHIN * tag_sets.counts, _LEAST_SUBJECTS)
        is_within = (shared.data >= least[shared.row]) & ~is_general[shared.col]
        within = np.unique(shared.row[is_within & (shared.row != shared.col)])
        return bool(2 * tag_sets.counts[within].sum() >= max(below_top, tag_sets.subject_count))
    return None
