"""Takes the class axioms out of an ontology's triples."""

from dataclasses import dataclass

import polars as pl

from kg2tax.model import Term
from kg2tax.rdf.vocabulary import OWL, RDF, RDFS, SUBCLASS_OF, TYPE, is_reserved

Pair = tuple[Term, Term]


@dataclass(frozen=True)
class Ontology:
    """Class expressions take part as blank nodes, which links the named classes inside them."""

    classes: frozenset[Term] = frozenset()  # named ones only
    stated: frozenset[Pair] = frozenset()  # child and parent of each rdfs:subClassOf
    implied: frozenset[Pair] = frozenset()  # by equivalence, intersection or union
    disjoint: tuple[tuple[Term, ...], ...] = ()  # the classes of each tuple exclude one another


def read_ontology(triples: pl.DataFrame) -> Ontology:
    def pairs(predicate: Term) -> list[Pair]:
        return list(triples.filter(p=predicate).select("s", "o").iter_rows())

    def typed(kind: Term) -> set[Term]:
        return set(triples.filter(p=TYPE, o=kind)["s"])

    first, rest = dict(pairs(RDF["first"])), dict(pairs(RDF["rest"]))

    def lists(predicate: Term) -> list[tuple[Term, tuple[Term, ...]]]:
        return [(owner, _items(head, first, rest)) for owner, head in pairs(predicate)]

    partitions = lists(OWL["disjointUnionOf"])
    equivalent = pairs(OWL["equivalentClass"])
    implied = [
        *equivalent,
        *((second, one) for one, second in equivalent),
        *((whole, part) for whole, parts in lists(OWL["intersectionOf"]) for part in parts),
        *((part, whole) for whole, parts in lists(OWL["unionOf"]) + partitions for part in parts),
    ]
    exclusive = typed(OWL["AllDisjointClasses"])
    disjoint = [
        *pairs(OWL["disjointWith"]),
        *pairs(OWL["complementOf"]),
        *(parts for _, parts in partitions),
        *(members for axiom, members in lists(OWL["members"]) if axiom in exclusive),
    ]
    stated = pairs(SUBCLASS_OF)
    mentioned = {term for terms in (*stated, *implied, *disjoint) for term in terms}
    return Ontology(
        frozenset(filter(is_named_class, mentioned | typed(OWL["Class"]) | typed(RDFS["Class"]))),
        _proper(stated),
        _proper(implied),
        tuple(sorted({tuple(sorted(terms)) for terms in disjoint})),
    )


def is_named_class(term: Term) -> bool:
    return term.startswith("<") and not is_reserved(term)


def _proper(edges: list[Pair]) -> frozenset[Pair]:
    return frozenset(
        (child, parent)
        for child, parent in edges
        if child != parent and not is_reserved(child) and not is_reserved(parent)
    )


def _items(node: Term, first: dict[Term, Term], rest: dict[Term, Term]) -> tuple[Term, ...]:
    cells: dict[Term, Term] = {}
    # A malformed list may run in a circle.
    while node in first and node not in cells:
        cells[node] = first[node]
        node = rest.get(node, "")
    return tuple(cells.values())
