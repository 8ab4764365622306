"""Gives clusters their IRIs and labels, and applies the decisions about them.

A label, and so an IRI, can change with a few pairs, and a decision must still find its relation.
So the page records a *sample* of each relation that is decided: its size, and the fingerprints of
some of its pairs. A later run looks up the clusters in which those pairs now are.
"""

import re
import zlib
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

import numpy as np
import polars as pl

from kg2tax.core.arrays import find
from kg2tax.core.datatypes import Floats, Ints, Term
from kg2tax.rdf.minting import digest
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.relation_discovery.clustering.space import UNASSIGNED, largest_first, members_of
from kg2tax.relation_discovery.export import SubProperty
from kg2tax.relation_discovery.pairs import Portrait, RelatedPairs, spread
from kg2tax.review.decisions import InventionDecision, Place

RelationDecisions: TypeAlias = Mapping[Term, InventionDecision]

_UNDECIDED = InventionDecision()
_SAMPLE_SIZE = 32
# Fewer of a sample's pairs than this may be in a cluster by accident.
_LEAST_HITS = 3
_EXAMPLES = 5


@dataclass(frozen=True)
class NamedClusters:
    """The clusters as they were found, before any is merged, renamed or rejected."""

    of_pair: Ints  # a cluster, counted from the largest, or `UNASSIGNED`
    terms: list[Term]
    portraits: list[Portrait]
    # Earlier relations that a decision merges into one of these, and that now lie within it anyway.
    absorbed: set[Term]


def fingerprints(pairs: RelatedPairs) -> Ints:
    """A number for each pair that depends on nothing but the pair and its predicate."""
    contents = pairs.contents.select(pl.concat_str(pl.lit(pairs.predicate), pl.all()))
    return np.fromiter(map(zlib.crc32, contents.to_series().cast(pl.Binary)), np.int64)


def sample_of(prints: Ints) -> str:
    """The smallest fingerprints are a fair sample, and mostly the same in the next run.

    >>> sample_of(np.array([255, 16, 255]))
    '3:00000010,000000ff'
    """
    return f"{len(prints)}:{','.join(f'{each:08x}' for each in np.unique(prints)[:_SAMPLE_SIZE])}"


def _traced(
    samples: Mapping[Term, str], prints: Ints, of_pair: Ints
) -> Iterator[tuple[Term, Floats, Floats]]:
    """Where the pairs of each earlier relation are now, as two numbers for each cluster.

    The first is the cluster's share of the sampled pairs that are still in the data. The second
    estimates how many of the relation's pairs it has: hits / size of the sample × earlier size.
    """
    known, first = np.unique(prints, return_index=True)
    for term, sample in samples.items():
        size, _, listed = sample.partition(":")
        sought = np.unique([int(each, 16) for each in listed.split(",")])
        at, is_known = find(known, sought)
        clusters = of_pair[first[at[is_known]]]
        hits = np.bincount(clusters[clusters != UNASSIGNED], minlength=of_pair.max() + 1)
        hits[hits < min(_LEAST_HITS, len(sought))] = 0
        yield term, hits / max(len(clusters), 1), hits / len(sought) * int(size)


def _recognised(
    pairs: RelatedPairs, of_pair: Ints, decisions: RelationDecisions
) -> tuple[list[Term | None], dict[Term, int]]:
    """The earlier relation that each cluster is, and the cluster that holds most of each relation.

    Relations that were merged into one count as a family. A cluster belongs to a family if most of
    its pairs were in that. It is then the family's head if it holds most of the head's pairs, and
    otherwise the member from which it has the most pairs.
    """
    samples = {term: said.sample for term, said in decisions.items() if said.sample}
    families: dict[Term, dict[Term, Floats]] = {}
    hosts = {}
    for term, shares, kept in _traced(samples, fingerprints(pairs), of_pair) if samples else ():
        families.setdefault(_merged_into(term, decisions), {})[term] = kept
        hosts[term] = int(shares.argmax()) if shares.max() > 0.5 else UNASSIGNED
    sizes = np.bincount(of_pair[of_pair != UNASSIGNED])
    known: list[Term | None] = [None] * len(sizes)
    for head, family in families.items():
        kept = np.array(list(family.values()))
        for at in np.flatnonzero(2 * kept.sum(axis=0) > sizes):
            known[at] = head if hosts.get(head) == at else list(family)[kept[:, at].argmax()]
    return known, hosts


def named_clusters(pairs: RelatedPairs, found: Ints, decisions: RelationDecisions) -> NamedClusters:
    """A cluster that a decision's sample points to keeps that decision's IRI."""
    recognised, hosts = _recognised(pairs, found, decisions)
    absorbed = set()
    for term, at in hosts.items():
        host = recognised[at] if at != UNASSIGNED else None
        if host and _merged_into(term, decisions) == _merged_into(host, decisions):
            absorbed.add(term)
    leaders = [recognised.index(term) if term else at for at, term in enumerate(recognised)]
    of_pair, leaders = _united(found, leaders)
    terms: list[Term] = []
    portraits = []
    for leader, portrait in zip(leaders, pairs.portray(members_of(of_pair)), strict=True):
        base = " ".join(portrait.label.split())
        # A new IRI is made from the label, so the label is numbered until that IRI is free.
        for label in (base if number == 1 else f"{base} #{number}" for number in count(1)):
            minted = _property_for(pairs.predicate, label)
            # An IRI with a sample is taken, unless this cluster holds most of that sample.
            is_taken = minted in (*recognised, *terms) or hosts.get(minted, leader) != leader
            if recognised[leader] or not is_taken:
                break
        terms.append(recognised[leader] or minted)
        portraits.append(replace(portrait, label=label))
    return NamedClusters(of_pair, terms, portraits, absorbed)


def decided_relations(
    pairs: RelatedPairs, found: NamedClusters, decisions: RelationDecisions
) -> tuple[Ints, tuple[SubProperty, ...]]:
    """Each pair's relation, and the relations: merged, renamed, and without the rejected."""
    heads = [_merged_into(term, decisions, among=found.terms) for term in found.terms]
    said = [decisions.get(head, _UNDECIDED) for head in heads]
    leaders = [
        found.terms.index(head) if it.accept else UNASSIGNED
        for head, it in zip(heads, said, strict=True)
    ]
    of_pair, leaders = _united(found.of_pair, leaders)
    members = members_of(of_pair)
    # A merged relation may no longer have one domain or range, so it is portrayed again.
    is_merged = leaders and heads != found.terms
    portraits = pairs.portray(members) if is_merged else [found.portraits[at] for at in leaders]
    examples = pairs.examples([spread(rows, _EXAMPLES) for rows in members])
    relations = []
    for at, portrait, rows, shown in zip(leaders, portraits, members, examples, strict=True):
        own = said[at].iri
        if own and (is_reserved(own) or own == pairs.predicate):
            raise said[at].places[0].error(f"{own} cannot be a sub-property of this predicate.")
        # The user's own property may have other pairs, which need not fit a domain or a range.
        bounds = (None, None) if own else (portrait.domain, portrait.range)
        iri, label = text_of(own or found.terms[at]), said[at].name or found.portraits[at].label
        relations.append(SubProperty(iri, label, len(rows), *bounds, tuple(shown)))
    return of_pair, tuple(relations)


def unmatched(found: NamedClusters, decisions: RelationDecisions) -> list[tuple[Place, str]]:
    """The lines of the decisions file that apply to nothing, each with the reason."""
    missing = []
    for term, said in decisions.items():
        if term not in {*found.terms, *found.absorbed}:
            also = ", or is mostly made of its pairs" if said.sample else ""
            missing += [(at, f"No relation of this run has that IRI{also}.") for at in said.places]
        elif said.merged_at and said.merged_into not in found.terms:
            missing += [(said.merged_at, "The relation to merge it into is not in this run.")]
    return missing


def _property_for(parent: Term, label: str) -> Term:
    """The same label under the same predicate gives the same IRI in every run."""
    hint = "_".join(re.findall("[A-Za-z0-9]+", label.replace("→", "to")))[:60]
    return f"<urn:kg2tax:property#{hint}_{digest(parent, label)}>"


def _merged_into(term: Term, decisions: RelationDecisions, among: Container[Term] = ()) -> Term:
    """The end of a chain of merges. It stops before a relation that is not `among` those given."""
    while (into := decisions.get(term, _UNDECIDED).merged_into) and (not among or into in among):
        term = into
    return term


def _united(of_pair: Ints, leaders: Sequence[int]) -> tuple[Ints, list[int]]:
    """Moves the pairs of each cluster to its leader, which may be itself or `UNASSIGNED`.

    Gives each pair's new cluster, counted from the largest, and the leader of each new cluster.
    """
    # An unassigned pair has the index -1, and so picks the last of these.
    united = np.array([*leaders, UNASSIGNED])[of_pair]
    ranked = largest_first(united)
    return ranked, [united[rows[0]] for rows in members_of(ranked)]
