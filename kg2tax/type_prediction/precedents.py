"""Holds each offer against the graph, which must show that such a subject has such a type."""

from itertools import chain

import numpy as np
import polars as pl

from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import Counts, Ints, Link, Mask, Term
from kg2tax.core.segments import incidence, numbered
from kg2tax.core.sparse import at, edges_of
from kg2tax.ontology.axioms import read_axioms
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, RDFS, RESERVED_STARTS, TYPE
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.type_prediction.features import NOBODY, Subjects
from kg2tax.type_prediction.graph import TypedGraph

# An offer without precedent keeps so much of its probability, and a tenth of the rest. So it is
# not even suggested, and the table still ranks it.
KEPT_WITHOUT_PRECEDENT = 0.4


def with_precedents(
    offers: pl.DataFrame,
    subjects: Subjects,
    uses: Counts,
    graph: TypedGraph,
    dataset: Dataset,
    domains: Counts,
) -> pl.DataFrame:
    """Lowers the likely offers without precedent, and marks them as `held_back`.

    `domains` has ones from links to classes.
    """
    is_likely = offers["probability"].to_numpy() > KEPT_WITHOUT_PRECEDENT
    likely, holders = offers.filter(is_likely), graph.closed(graph.stated).T.tocsr()
    subject, types = likely["subject"].to_numpy(), likely["type"].to_numpy()
    classes, itself = _rdf_classes(subjects), np.arange(graph.above.shape[0])
    lineage = graph.closed(incidence(itself, itself, graph.above.shape))

    def shared(kinds: Counts, of_types: Counts) -> Ints:
        """How many of the subject's kinds go with the type."""
        row, kind = edges_of(kinds[subject])
        return np.bincount(row[at(of_types, types[row], kind) > 0], minlength=len(subject))

    def shares_all(kinds: Counts, of_types: Counts) -> Mask:
        return np.asarray(shared(kinds, of_types) == np.diff(kinds.indptr)[subject])

    predicate = dataset.tag_sets.tags[0].predicate if len(offers) else TYPE
    # Anything may have a name, so that shows no class. A title does show what a thing is about.
    naming = LABEL_PREDICATES if predicate == TYPE else ()
    telling = uses[:, np.flatnonzero([link.predicate not in naming for link in subjects.links])]
    is_typed, declared = np.diff(graph.stated.indptr)[subject] > 0, (uses @ domains).sign()
    is_borne_out = (
        (is_typed | (shared(telling, holders @ telling) > 0))
        & ~likely["by_letters"].to_numpy()
        & shares_all(classes, holders @ classes)
        & shares_all(declared, holders @ declared + lineage)
        & _is_in_domain(subjects, classes, dataset, predicate)[subject]
    )
    held_back = is_likely.copy()
    held_back[is_likely] = ~(
        (is_borne_out | likely["link"].is_not_null().to_numpy())
        & shares_all(graph.stated, holders @ graph.stated + lineage)
    )
    excess = (pl.col("probability") - KEPT_WITHOUT_PRECEDENT) * held_back
    return offers.drop("by_letters").with_columns(
        held_back=held_back, probability=pl.col("probability") - 0.9 * excess
    )


def _rdf_classes(subjects: Subjects) -> Counts:
    """Ones from each subject to its classes. There are none where those are what is predicted."""
    typing = [number for number, link in enumerate(subjects.links) if link == Link(TYPE, False)]
    ends = subjects.ends.filter(pl.col("link").is_in(typing), pl.col("other") != NOBODY)
    ends = ends.filter(
        ~subjects.terms.gather(ends["other"]).str.contains_any(list(RESERVED_STARTS))
    )
    size = len(subjects.terms)
    return incidence(ends["subject"].to_numpy(), ends["other"].to_numpy(), (size, size))


def _is_in_domain(subjects: Subjects, classes: Counts, dataset: Dataset, predicate: Term) -> Mask:
    """Whether a subject has no class, or one at or under the domain of the predicted property."""
    is_within, is_classed = np.ones(len(subjects.terms), np.bool_), np.diff(classes.indptr) > 0
    is_tagged = np.diff(subjects.stated.indptr) > 0
    # The dataset's own axioms are those about the tags, and these are about the subjects' classes.
    schema = dataset.existing.triples
    for domain in schema.filter(predicate != TYPE, s=predicate, p=RDFS["domain"])["o"].unique():
        axioms = read_axioms(schema)
        terms, ends = numbered([domain, *chain(*axioms.stated | axioms.implied)])
        under = ancestors(len(terms), ends[1::2], ends[2::2])[:, [0]].nonzero()[0]
        below = [domain, *(terms[low] for low in under)]
        has = classes @ subjects.terms.is_in(below).to_numpy() > 0
        # A graph may never state the domain, and leave it to be inferred.
        if 2 * (has & is_tagged).sum() > (is_classed & is_tagged).sum():
            is_within &= has | ~is_classed
    return is_within
