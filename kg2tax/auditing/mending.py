"""The triples that go and come with a change to a hierarchy, in the ontology's own habits.

A thesaurus says one thing in several ways: by inverse links, by transitive ones, and by naming its
top concepts. Left as they were, those would contradict the change.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.ontology.axioms import DOWNWARDS, Pair, lineage_changes, links_of
from kg2tax.rdf.vocabulary import SKOS, SUBCLASS_OF

SCHEME_PREDICATES = _IN_SCHEME, _TOP_OF, _HAS_TOP = SKOS.all("inScheme topConceptOf hasTopConcept")
_TRANSITIVE = SKOS.all("broaderTransitive narrowerTransitive")
_DOWNWARDS = (*DOWNWARDS, _TRANSITIVE[1], _HAS_TOP)
_Triple = tuple[Term, Term, Term]


class Mending(NamedTuple):
    """Tables of triples."""

    removed: pl.DataFrame
    added: pl.DataFrame
    links: pl.DataFrame  # those of the hierarchy, before the change


def mend(
    triples: pl.DataFrame,
    hierarchy: frozenset[Pair],
    removed: Collection[Pair],
    added: Collection[Pair],
    hierarchy_predicate: Term | None,
) -> Mending:
    """`triples` are those of one place, which may hold only a part of the whole `hierarchy`."""
    named = triples.filter(pl.all_horizontal(pl.col("s", "o").str.starts_with("<")))
    link_predicates = set(links_of(named, hierarchy_predicate)["p"])
    # Each predicate's pairs, the lower end first.
    pairs: dict[Term, set[Pair]] = defaultdict(set)
    wanted = [*link_predicates, *_TRANSITIVE, *SCHEME_PREDICATES]
    for s, p, o in named.filter(pl.col("p").is_in(wanted)).iter_rows():
        pairs[p].add((o, s) if p in _DOWNWARDS else (s, o))
    links = {p: pairs[p] & hierarchy for p in sorted(link_predicates)}
    own = set().union(*links.values())

    def is_habit(predicate: Term) -> bool:
        return 2 * len(pairs[predicate] & own) > len(own)

    commonest = max(links, key=lambda p: len(links[p])) if own else SUBCLASS_OF
    spelt = [hierarchy_predicate] if hierarchy_predicate else {commonest, *filter(is_habit, links)}
    after = hierarchy.difference(removed).union(added)
    lost, gained = lineage_changes(hierarchy, after)
    gone = [(p, pair) for p in links for pair in links[p].intersection(removed)]
    gone += [(p, pair) for p in _TRANSITIVE for pair in pairs[p] & lost]
    new = [(p, pair) for p in spelt for pair in added]
    new += [(p, pair) for p in filter(is_habit, _TRANSITIVE) for pair in gained]

    schemes, parents = defaultdict(set), defaultdict(set)
    for concept, scheme in pairs[_IN_SCHEME] | pairs[_TOP_OF] | pairs[_HAS_TOP]:
        schemes[concept].add(scheme)
    for child, parent in after:
        parents[child].add(parent)

    known = {concept for pair in hierarchy for concept in pair}
    newcomers = {
        (concept, scheme)
        for pair in added
        for concept, other in (pair, pair[::-1])
        if concept not in known and not schemes[concept]
        for scheme in schemes[other]
    }
    new += [(_IN_SCHEME, pair) for pair in newcomers if pairs[_IN_SCHEME]]

    def is_top(concept: Term, scheme: Term) -> bool:
        return not any(scheme in (schemes[parent] or [scheme]) for parent in parents[concept])

    placed, freed = ({child for child, _ in changed} for changed in (added, removed))
    # A concept that names no scheme was in that of its ancestors.
    homes = {
        (concept, scheme)
        for concept, ancestor in lost
        if concept in freed
        for scheme in schemes[concept] or schemes[ancestor]
    }
    for p in (p for p in (_TOP_OF, _HAS_TOP) if pairs[p]):
        gone += [(p, pair) for pair in pairs[p] if pair[0] in placed and not is_top(*pair)]
        new += [(p, pair) for pair in homes | newcomers if is_top(*pair)]
    every_link = [(p, pair) for p in links for pair in links[p]]
    return Mending(*(_table(_triples(found)) for found in (gone, new, every_link)))


def _triples(found: list[tuple[Term, Pair]]) -> Iterator[_Triple]:
    for predicate, (low, high) in found:
        yield (high, predicate, low) if predicate in _DOWNWARDS else (low, predicate, high)


def _table(triples: Iterator[_Triple]) -> pl.DataFrame:
    return pl.DataFrame(sorted(triples), dict.fromkeys("spo", pl.String), orient="row")
