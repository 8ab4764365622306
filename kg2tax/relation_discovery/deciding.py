"""Gives clusters their IRIs and labels, and applies the decisions about them."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Floats, Ints, Term
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.relation_discovery.clustering import largest_first
from kg2tax.relation_discovery.clustering.space import UNASSIGNED
from kg2tax.relation_discovery.export import property_for
from kg2tax.relation_discovery.pairs import Pairs, Portrait, members_of
from kg2tax.review.decisions import InventionDecision, Place

# MERGED: Finds the relation that a decision is about again, after the data has changed.
#
# A label, and so an IRI, can change with a few pairs. The page therefore records a *sample* of each
# relation that is decided: its size, and the fingerprints of some of its pairs.

_SAMPLE_SIZE = 32
# Fewer of a sample's pairs than this may be in a cluster by accident.
_LEAST_HITS = 3


@dataclass(frozen=True)
class Traces:
    """Where the pairs of an earlier relation are now, by cluster."""

    share: Floats  # of those that are still in the data
    pairs: Floats  # their estimated number


def fingerprints(pairs: Pairs) -> Ints:
    """A number for each pair that depends on nothing but the pair and its predicate."""
    contents = pairs.contents.select(pl.concat_str(pl.lit(pairs.parent.term), pl.all()))
    return np.fromiter(map(zlib.crc32, contents.to_series().cast(pl.Binary)), np.int64)


def sample_of(prints: Ints) -> str:
    """The smallest fingerprints are a fair sample, and mostly the same in the next run.

    >>> sample_of(np.array([255, 16, 255]))
    '3:00000010,000000ff'
    """
    return f"{len(prints)}:{','.join(f'{each:08x}' for each in np.unique(prints)[:_SAMPLE_SIZE])}"


def traces_of(samples: Mapping[Term, str], prints: Ints, of_pair: Ints) -> dict[Term, Traces]:
    known, first = np.unique(prints, return_index=True)
    found = {}
    for term, sample in samples.items():
        size, _, listed = sample.partition(":")
        sought = np.unique([int(each, 16) for each in listed.split(",")])
        at = np.searchsorted(known, sought).clip(max=len(known) - 1)
        clusters = of_pair[first[at[known[at] == sought]]]
        hits = np.bincount(clusters[clusters != UNASSIGNED], minlength=of_pair.max() + 1)
        hits[hits < min(_LEAST_HITS, len(sought))] = 0
        found[term] = Traces(hits / max(len(clusters), 1), hits / len(sought) * int(size))
    return found


RelationDecisions: TypeAlias = Mapping[Term, InventionDecision]

_UNDECIDED = InventionDecision()


@dataclass(frozen=True)
class NamedClusters:
    of_pair: Ints  # a cluster, counted from the largest, or `UNASSIGNED`
    terms: list[Term]
    portraits: list[Portrait]
    # Relations that were merged into one of these, and that the run no longer tells from it.
    absorbed: frozenset[Term] = frozenset()


def named_clusters(pairs: Pairs, found: Ints, decisions: RelationDecisions) -> NamedClusters:
    """The clusters as found. One that a decision's sample points to keeps that decision's IRI."""
    samples = {term: said.sample for term, said in decisions.items() if said.sample}
    traces = traces_of(samples, fingerprints(pairs), found) if samples else {}
    recognised = _recognised(found, traces, decisions)
    absorbed = frozenset(
        term
        for term, trace in traces.items()
        if (host := recognised[trace.share.argmax()]) and trace.share.max() > 0.5
        if _merged_into(term, decisions) == _merged_into(host, decisions)
    )
    of_pair, known = _regrouped(found, recognised, keeps_unnamed=True)
    members = members_of(of_pair)
    terms: list[Term] = []
    portraits = []
    for term, portrait, rows in zip(known, pairs.portray(members), members, strict=True):
        base = " ".join(portrait.label.split())
        # A label names its property's IRI, so no two may be the same.
        for label in (base if number == 1 else f"{base} #{number}" for number in count(1)):
            minted = property_for(pairs.parent.term, label)
            # The same label alone does not make it the relation that a sample describes.
            is_anothers = minted in traces and traces[minted].share[found[rows[0]]] <= 0.5
            if term or not (is_anothers or minted in known or minted in terms):
                break
        terms.append(term or minted)
        portraits.append(replace(portrait, label=label))
    return NamedClusters(of_pair, terms, portraits, absorbed)


def _recognised(
    of_pair: Ints, traces: Mapping[Term, Traces], decisions: RelationDecisions
) -> list[Term | None]:
    """A cluster is an earlier relation if most of its pairs were in it, or were merged into it."""
    sizes = np.bincount(of_pair[of_pair != UNASSIGNED])
    known: list[Term | None] = [None] * len(sizes)
    families: dict[Term, list[Term]] = {}
    for term in traces:
        families.setdefault(_merged_into(term, decisions), []).append(term)
    for head, family in families.items():
        pairs = np.array([traces[term].pairs for term in family])
        for at in np.flatnonzero(2 * pairs.sum(axis=0) > sizes):
            holds_head = head in traces and traces[head].share[at] > 0.5
            known[at] = head if holds_head else family[pairs[:, at].argmax()]
    return known


def decided_clusters(
    pairs: Pairs, found: NamedClusters, decisions: RelationDecisions
) -> NamedClusters:
    """What is written: merged, renamed, and without the rejected."""
    present = {term: decisions[term] for term in found.terms if term in decisions}
    heads = [_merged_into(term, present, among=found.terms) for term in found.terms]
    kept = [head if present.get(head, _UNDECIDED).accept else None for head in heads]
    of_pair, groups = _regrouped(found.of_pair, kept, keeps_unnamed=False)
    terms = [term for term in groups if term]
    own = [found.portraits[found.terms.index(term)] for term in terms]
    # A merged relation may no longer have one domain or range.
    merged = terms and heads != found.terms
    portraits = []
    for term, earlier, portrait in zip(
        terms, own, pairs.portray(members_of(of_pair)) if merged else own, strict=True
    ):
        said = present.get(term, _UNDECIDED)
        if said.iri and (is_reserved(said.iri) or said.iri == pairs.parent.term):
            raise said.places[0].error(f"{said.iri} cannot be a sub-property of this predicate.")
        # The user's own property may have other pairs, which need not fit these bounds.
        bounded = replace(portrait, domain=None, range=None) if said.iri else portrait
        portraits.append(replace(bounded, label=said.name or earlier.label))
    written = [present.get(term, _UNDECIDED).iri or term for term in terms]
    return NamedClusters(of_pair, written, portraits)


def unmatched(found: NamedClusters, decisions: RelationDecisions) -> list[tuple[Place, str]]:
    missing = []
    for term, said in decisions.items():
        if term not in {*found.terms, *found.absorbed}:
            why = "No relation of this run has that IRI" + (
                ", or is mostly made of its pairs." if said.sample else "."
            )
            missing += [(place, why) for place in said.places]
        elif said.merged_at and said.merged_into not in found.terms:
            why = "The relation to merge it into is not in this run."
            missing += [(said.merged_at, why)]
    return missing


def _merged_into(
    term: Term, decisions: RelationDecisions, among: Sequence[Term] | None = None
) -> Term:
    """The end of a chain of merges."""
    while (into := decisions.get(term, _UNDECIDED).merged_into) and (
        among is None or into in among
    ):
        term = into
    return term


def _regrouped(
    of_pair: Ints, terms: Sequence[Term | None], *, keeps_unnamed: bool
) -> tuple[Ints, list[Term | None]]:
    """Unites the clusters that have one term. Those with none stay apart, or are dissolved."""
    leaders = [
        terms.index(term) if term else at if keeps_unnamed else UNASSIGNED
        for at, term in enumerate(terms)
    ]
    united = np.array([*leaders, UNASSIGNED])[of_pair]
    ranked = largest_first(united)
    return ranked, [terms[united[rows[0]]] for rows in members_of(ranked)]
