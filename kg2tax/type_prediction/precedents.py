"""Holds each offer against the graph, which must show that such a subject has such a type.

An offer has a precedent if all of these hold. One that a domain or a range gives needs only the
first.

- Each type of the subject is above the offered type, or some subject has both.
- The same goes for each class that a domain or a range gives the subject.
- The subject has a type, or shares a property other than a label with a subject of the type.
- The offer does not rest on the last letters or the shape of a name.
- Where another property than rdf:type is predicted, each rdf:type of the subject occurs with the
  offered value, and the subject is within the property's domain.
"""

import numpy as np
import polars as pl

from kg2tax.core.arrays import at, edges_of, incidence
from kg2tax.core.dag import reacher
from kg2tax.core.datatypes import Counts, Ints, Link, Mask, Term
from kg2tax.ontology.axioms import read_axioms
from kg2tax.rdf.vocabulary import RDFS, RESERVED_STARTS, TYPE
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.type_prediction.features import NOBODY, Subjects
from kg2tax.type_prediction.graph import TypedGraph

# Without a precedent, a probability p above 0.4 becomes 0.4 + (p - 0.4) / 10. That is too low even
# for a suggestion, and keeps the order of the offers in the table.
KEPT_WITHOUT_PRECEDENT = 0.4


def with_precedents(
    offers: pl.DataFrame, subjects: Subjects, graph: TypedGraph, dataset: Dataset, domains: Counts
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
        """For each offer, how many entries of its subject's row are also in its type's row."""
        row, kind = edges_of(kinds[subject])
        return np.bincount(row[at(of_types, types[row], kind) > 0], minlength=len(subject))

    def shares_all(kinds: Counts, of_types: Counts) -> Mask:
        return np.asarray(shared(kinds, of_types) == np.diff(kinds.indptr)[subject])

    predicate = dataset.tag_sets.tags[0].predicate if len(offers) else TYPE
    # Anything may have a label, so that is no precedent for a class. For a topic it is one, since a
    # title does show what a thing is about.
    naming = subjects.label_predicates if predicate == TYPE else ()
    is_telling = [link.predicate not in naming for link in subjects.links]
    telling = subjects.uses[:, np.flatnonzero(is_telling)]
    declared = (subjects.uses @ domains).sign()
    is_borne_out = (
        (graph.is_typed[subject] | (shared(telling, holders @ telling) > 0))
        & ~likely["by_letters"].to_numpy()
        & shares_all(classes, holders @ classes)
        & shares_all(declared, holders @ declared + lineage)
        & _is_in_domain(subjects, classes, dataset, predicate)[subject]
    )
    is_borne_out |= likely["link"].is_not_null().to_numpy()
    is_borne_out &= shares_all(graph.stated, holders @ graph.stated + lineage)
    held_back = is_likely.copy()
    held_back[is_likely] = ~is_borne_out
    excess = (pl.col("probability") - KEPT_WITHOUT_PRECEDENT) * held_back
    lowered = pl.col("probability") - 0.9 * excess
    return offers.drop("by_letters").with_columns(held_back=held_back, probability=lowered)


def _rdf_classes(subjects: Subjects) -> Counts:
    """Ones from each subject to its rdf:types. If those are being predicted, they are no links."""
    typing = [number for number, link in enumerate(subjects.links) if link == Link(TYPE, False)]
    ends = subjects.ends.filter(pl.col("link").is_in(typing), pl.col("other") != NOBODY)
    size, classes = len(subjects.terms), subjects.terms.gather(ends["other"])
    ends = ends.filter(~classes.str.contains_any(list(RESERVED_STARTS)))
    return incidence(ends["subject"].to_numpy(), ends["other"].to_numpy(), (size, size))


def _is_in_domain(subjects: Subjects, classes: Counts, dataset: Dataset, predicate: Term) -> Mask:
    """Whether a subject has no class, or one at or under the domain of the predicted property."""
    is_within, is_classed = np.ones(len(subjects.terms), np.bool_), np.diff(classes.indptr) > 0
    is_tagged = np.diff(subjects.stated.indptr) > 0
    # The dataset's own axioms are those about the tags, and these are about the subjects' classes.
    schema = dataset.existing.triples
    for domain in schema.filter(predicate != TYPE, s=predicate, p=RDFS["domain"])["o"].unique():
        axioms = read_axioms(schema)
        below = reacher((high, low) for low, high in axioms.stated | axioms.implied)([domain])
        has = classes @ subjects.terms.is_in([domain, *below]).to_numpy() > 0
        # A graph may leave the domain to be inferred. So the domain is applied only if most of the
        # subjects that have the property, and any class, state it or a class below it.
        if 2 * (has & is_tagged).sum() > (is_classed & is_tagged).sum():
            is_within &= has | ~is_classed
    return is_within
