"""The triples that go and come with a change to a hierarchy, in the ontology's own habits.

A thesaurus says one thing in several ways: by inverse links, by transitive ones, and by naming its
top concepts. Left as they were, those would contradict the change.

A pair has its lower end first, whichever way its triple runs. `:Fruit skos:narrower :Apple` is the
pair (Apple, Fruit), and `:scheme skos:hasTopConcept :Fruit` is (Fruit, scheme).
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import polars as pl

from kg2tax.core.dag import grouped
from kg2tax.core.datatypes import Term
from kg2tax.ontology.axioms import DOWNWARDS, Pair, lineage_changes, links_of
from kg2tax.rdf.triples import stated
from kg2tax.rdf.vocabulary import SKOS, SUBCLASS_OF

SCHEME_PREDICATES = _IN_SCHEME, _TOP_OF, _HAS_TOP = SKOS.all("inScheme topConceptOf hasTopConcept")
_TRANSITIVE = SKOS.all("broaderTransitive narrowerTransitive")
_DOWNWARDS = (*DOWNWARDS, _TRANSITIVE[1], _HAS_TOP)
# A predicate, the pairs that it no longer links, and those that it now does.
_Edit = tuple[Term, Collection[Pair], Collection[Pair]]


class Changes(NamedTuple):
    """The axioms that the decisions add to a hierarchy, and those that they remove from it."""

    added: frozenset[Pair]
    removed: frozenset[Pair]

    def applied_to(self, hierarchy: frozenset[Pair]) -> frozenset[Pair]:
        return hierarchy - self.removed | self.added


class Schemes:
    """The concept schemes that each concept is in (`homes`), and is a top concept of (`tops`)."""

    def __init__(self, triples: pl.DataFrame) -> None:
        self.pairs = pairs = _pairs_of(triples, SCHEME_PREDICATES)
        self.tops = grouped(pairs[_TOP_OF] | pairs[_HAS_TOP])
        self.homes = grouped(pairs[_IN_SCHEME] | pairs[_TOP_OF] | pairs[_HAS_TOP])

    def may_hold(self, scheme: Term, concept: Term) -> bool:
        """A concept that names no scheme may be in any."""
        return scheme in self.homes[concept] or not self.homes[concept]


def mend(
    triples: pl.DataFrame, hierarchy: frozenset[Pair], changes: Changes, predicate: Term | None
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The triples to remove, those to add, and the links of the hierarchy before the change.

    `triples` are those of one place, which may hold only a part of the whole `hierarchy`.
    `predicate` is the user's `hierarchy_predicate`.
    """
    named = triples.filter(pl.all_horizontal(pl.col("s", "o").str.starts_with("<")))
    in_use = sorted(set(links_of(named, predicate)["p"]))
    links = {p: pairs & hierarchy for p, pairs in _pairs_of(named, in_use).items()}
    own = set().union(*links.values())
    lost, gained = lineage_changes(hierarchy, changes.applied_to(hierarchy))

    edits: list[_Edit] = [(p, pairs & changes.removed, ()) for p, pairs in links.items()]
    edits += [(p, (), changes.added) for p in ([predicate] if predicate else _usual(links, own))]
    for p, pairs in _pairs_of(named, _TRANSITIVE).items():
        edits.append((p, pairs & lost, gained if _is_habit(pairs, own) else ()))
    edits += _scheme_edits(Schemes(named), hierarchy, changes, lost)
    removed = _triples_of((p, gone) for p, gone, _ in edits)
    added = _triples_of((p, new) for p, _, new in edits)
    return removed, added, _triples_of(links.items())


def _is_habit(pairs: set[Pair], links: set[Pair]) -> bool:
    """Whether most of the links are also stated with the predicate of these pairs."""
    return 2 * len(pairs & links) > len(links)


def _usual(links: dict[Term, set[Pair]], own: set[Pair]) -> set[Term]:
    """The predicates for a new link: the commonest, and any other that most links have too."""
    commonest = max(links, key=lambda p: len(links[p])) if own else SUBCLASS_OF
    return {commonest, *(p for p, pairs in links.items() if _is_habit(pairs, own))}


def _scheme_edits(
    schemes: Schemes, hierarchy: frozenset[Pair], changes: Changes, lost: set[Pair]
) -> Iterator[_Edit]:
    """A concept is a top concept of a scheme for as long as it has no parent in that scheme.

    Only those predicates are written that the thesaurus uses already.
    """
    parents = grouped(changes.applied_to(hierarchy))

    def is_top(concept: Term, scheme: Term) -> bool:
        return not any(schemes.may_hold(scheme, parent) for parent in parents[concept])

    newcomers = _newcomers(schemes, hierarchy, changes.added)
    if schemes.pairs[_IN_SCHEME]:
        yield _IN_SCHEME, (), newcomers
    placed, freed = grouped(changes.added), grouped(changes.removed)
    may_be_top = set(newcomers)
    for concept, ancestor in lost:
        if concept in freed:
            # A concept that names no scheme was in those of the ancestors that it has lost.
            homes = schemes.homes[concept] or schemes.homes[ancestor]
            may_be_top.update((concept, scheme) for scheme in homes)
    for p in (_TOP_OF, _HAS_TOP):
        if tops := schemes.pairs[p]:
            demoted = [pair for pair in tops if pair[0] in placed and not is_top(*pair)]
            yield p, demoted, [pair for pair in may_be_top if is_top(*pair)]


def _newcomers(schemes: Schemes, hierarchy: frozenset[Pair], added: Collection[Pair]) -> set[Pair]:
    """A concept that is new to the thesaurus joins the schemes of the one that it is linked to."""
    known = {concept for pair in hierarchy for concept in pair}
    joining: set[Pair] = set()
    for concept, other in (*added, *(pair[::-1] for pair in added)):
        if concept not in known and not schemes.homes[concept]:
            joining.update((concept, scheme) for scheme in schemes.homes[other])
    return joining


def _pairs_of(triples: pl.DataFrame, predicates: Iterable[Term]) -> dict[Term, set[Pair]]:
    ends = {p: ("o", "s") if p in _DOWNWARDS else ("s", "o") for p in predicates}
    return {p: set(triples.filter(p=p).select(columns).rows()) for p, columns in ends.items()}


def _triples_of(found: Iterable[tuple[Term, Collection[Pair]]]) -> pl.DataFrame:
    triples = []
    for p, pairs in found:
        triples += [(high, p, low) if p in _DOWNWARDS else (low, p, high) for low, high in pairs]
    return stated(sorted(triples))
