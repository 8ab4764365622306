"""Takes the class axioms out of an ontology's triples."""

import re
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace

import polars as pl

from kg2tax.core.dag import reacher
from kg2tax.core.datatypes import Link, Term
from kg2tax.rdf import vocabulary
from kg2tax.rdf.vocabulary import OWL, PROV, RDF, RDFS, SKOS, SUBCLASS_OF, TYPE

Pair = tuple[Term, Term]

BROADER, NARROWER = SKOS.all("broader narrower")
DOWNWARDS = (NARROWER, *vocabulary.ISO_NARROWER)
WIKIDATA_SUBCLASS_OF = "<http://www.wikidata.org/prop/direct/P279>"
_UPWARDS = (SUBCLASS_OF, BROADER, *vocabulary.ISO_BROADER, WIKIDATA_SUBCLASS_OF)
_SUPERSEDED_BY = ("<http://schema.org/supersededBy>", "<https://schema.org/supersededBy>")
_REPLACED_BY = "<http://purl.org/dc/terms/isReplacedBy>"
_TRUE = ('"true"', '"1"')  # how a literal that is true begins
# A result of kg2tax declares these for its own header. They are no classes of the user's.
_BOOKKEEPING = {*PROV.all("Activity Entity SoftwareAgent"), *SKOS.all("Concept ConceptScheme")}


@dataclass(frozen=True)
class ClassAxioms:
    """What an ontology says about its classes. A pair has the child first.

    A class expression takes part as its blank node. So `:Mother owl:equivalentClass [
    owl:intersectionOf (:Woman :Parent) ]` puts Mother under that node, and the node under Woman.
    """

    classes: frozenset[Term] = frozenset()  # named ones only
    stated: frozenset[Pair] = frozenset()  # child and parent of each triple of the hierarchy
    implied: frozenset[Pair] = frozenset()  # by equivalence, intersection or union
    disjoint: tuple[tuple[Term, ...], ...] = ()  # the classes of each tuple exclude one another
    related: frozenset[Pair] = frozenset()  # by skos:related, so neither may be above the other
    deprecated: Mapping[Term, Term | None] = field(default_factory=dict)  # with any replacement
    transitive: frozenset[Pair] = frozenset()  # those of the implied that SKOS spells out
    parts: frozenset[Pair] = frozenset()  # a class, and one that each of its instances is part of
    domains: frozenset[tuple[Link, Term]] = frozenset()  # a range is that of an incoming link
    partitive: frozenset[Pair] = frozenset()  # a thesaurus's links from a part or an instance
    individuals: frozenset[Term] = frozenset()  # those that the definitions of classes name

    @property
    def linked(self) -> set[Term]:
        """The classes that have a parent or a child."""
        return {term for pair in self.stated | self.implied for term in pair}

    def with_equivalents(self, pairs: Iterable[Pair]) -> "ClassAxioms":
        """Makes the two of each pair equivalent, if the second is one of the classes."""
        known = {pair for pair in pairs if pair[1] in self.classes}
        both_ways = known | {(other, one) for one, other in known}
        return replace(self, implied=self.implied | both_ways) if known else self

    def without(self, rejected: Collection[Pair]) -> "ClassAxioms":
        """The transitive links that rested on the rejected axioms go with them."""
        stated = self.stated.difference(rejected)
        lost = lineage_changes(self.stated, stated)[0] if self.transitive else set()
        return replace(self, stated=stated, implied=self.implied - (self.transitive & lost))


def lineage_changes(before: Set[Pair], after: Set[Pair]) -> tuple[set[Pair], set[Pair]]:
    """The pairs of a class and an ancestor that a change of the links takes away, and adds."""
    changed = {child for child, _ in before ^ after}
    below = reacher((parent, child) for child, parent in before | after)(changed) | changed
    old, new = (
        {(low, high) for low in below for high in above([low])}
        for above in (reacher(before), reacher(after))
    )
    return old - new, new - old


def links_of(triples: pl.DataFrame, hierarchy_predicate: Term | None = None) -> pl.DataFrame:
    """The triples that state a parent, with the further columns `child` and `parent`."""
    predicates = [*_UPWARDS, *DOWNWARDS, hierarchy_predicate]
    downwards = pl.col("p").is_in(DOWNWARDS)
    return triples.filter(pl.col("p").is_in(predicates)).with_columns(
        child=pl.when(downwards).then("o").otherwise("s"),
        parent=pl.when(downwards).then("s").otherwise("o"),
    )


def read_axioms(triples: pl.DataFrame, hierarchy_predicate: Term | None = None) -> ClassAxioms:
    """The axioms of RDFS, OWL and SKOS. The user's `hierarchy_predicate` states parents too."""

    def pairs(predicate: Term) -> list[Pair]:
        return list(triples.filter(p=predicate).select("s", "o").iter_rows())

    def typed(*kinds: Term) -> set[Term]:
        return set(triples.filter(pl.col("o").is_in(kinds), p=TYPE)["s"])

    first, rest = dict(pairs(RDF["first"])), dict(pairs(RDF["rest"]))

    def lists(predicate: Term) -> list[tuple[Term, tuple[Term, ...]]]:
        return [(owner, list_items(head, first, rest)) for owner, head in pairs(predicate)]

    partitions = lists(OWL["disjointUnionOf"])
    equivalent = pairs(OWL["equivalentClass"])
    transitive = pairs(SKOS["broaderTransitive"])
    transitive += [(child, parent) for parent, child in pairs(SKOS["narrowerTransitive"])]
    implied = [
        *equivalent,
        *((second, one) for one, second in equivalent),
        *((whole, part) for whole, parts in lists(OWL["intersectionOf"]) for part in parts),
        *((part, whole) for whole, parts in lists(OWL["unionOf"]) + partitions for part in parts),
        *transitive,
    ]
    exclusive = typed(OWL["AllDisjointClasses"])
    disjoint = [
        *pairs(OWL["disjointWith"]),
        *pairs(OWL["complementOf"]),
        *(parts for _, parts in partitions),
        *(members for axiom, members in lists(OWL["members"]) if axiom in exclusive),
    ]
    links = links_of(triples, hierarchy_predicate)
    stated = links.select("child", "parent")
    related = pairs(SKOS["related"])
    successors = sorted(pair for predicate in _SUPERSEDED_BY for pair in pairs(predicate))
    flagged = {term for term, value in pairs(OWL["deprecated"]) if value.lower().startswith(_TRUE)}
    deprecated = {*flagged, *typed(OWL["DeprecatedClass"]), *dict(successors)}
    replacement = dict(sorted(pairs(_REPLACED_BY)) + successors)
    declared = typed(*OWL.all("Class DeprecatedClass"), RDFS["Class"], *vocabulary.SHAPE_CLASSES)
    mentioned = {term for terms in (*implied, *disjoint, *related) for term in terms}
    others = pl.Series(list(mentioned | declared - _BOOKKEEPING), dtype=pl.String)
    terms = pl.concat([others, *stated]).unique().to_frame("term")
    of_property = dict(pairs(OWL["onProperty"]))
    wholes = {
        restriction: whole
        for restriction, whole in pairs(OWL["someValuesFrom"]) + pairs(OWL["allValuesFrom"])
        if _means_part_of(of_property.get(restriction, ""))
    }
    restricted = stated.filter(pl.col("parent").is_in(list(wholes))).rows()
    domains = [(Link(predicate, False), of) for predicate, of in pairs(RDFS["domain"])]
    ranges = [(Link(predicate, True), of) for predicate, of in pairs(RDFS["range"])]
    enumerated = [values for _, values in lists(OWL["oneOf"])]
    return ClassAxioms(
        frozenset(terms.filter(_is_class("term"), pl.col("term").str.starts_with("<"))["term"]),
        _proper(stated),
        _proper(implied),
        tuple(sorted({tuple(sorted(terms)) for terms in disjoint})),
        _proper(related),
        {term: replacement.get(term) for term in deprecated},
        frozenset(transitive),
        frozenset((part, wholes[restriction]) for part, restriction in restricted),
        frozenset(domains + ranges),
        _partitive(links),
        frozenset(value for _, value in pairs(OWL["hasValue"])).union(*enumerated),
    )


def _partitive(links: pl.DataFrame) -> frozenset[Pair]:
    """The links that ISO 25964 marks as from a part or an instance, and not from a kind.

    Such a link is often stated as skos:broader too, which says nothing either way. If any other
    predicate states it as well, such as rdfs:subClassOf, it counts as from a kind.
    """
    is_partitive = pl.col("p").is_in([*vocabulary.ISO_BROADER[1:], *vocabulary.ISO_NARROWER[1:]])
    is_generic = ~is_partitive & ~pl.col("p").is_in([BROADER, NARROWER])
    ends = ["child", "parent"]
    return _proper(links.filter(is_partitive).join(links.filter(is_generic), ends, "anti")[ends])


def _means_part_of(predicate: Term) -> bool:
    return predicate in vocabulary.PART_OF_PREDICATES or bool(
        re.search("(?i)part[_-]?of>$", predicate)
    )


def _is_class(column: str) -> pl.Expr:
    """Literals, triple terms and the terms of RDF and OWL are no classes of the user's."""
    return ~pl.any_horizontal(
        map(pl.col(column).str.starts_with, ('"', "<<", *vocabulary.RESERVED_STARTS))
    )


def _proper(edges: list[Pair] | pl.DataFrame) -> frozenset[Pair]:
    """Those of the edges that are between two different classes."""
    table = pl.DataFrame(edges, {"child": pl.String, "parent": pl.String}, orient="row")
    distinct_ends = pl.col("child") != pl.col("parent")
    return frozenset(table.filter(distinct_ends, _is_class("child"), _is_class("parent")).rows())


def list_items(node: Term, first: dict[Term, Term], rest: dict[Term, Term]) -> tuple[Term, ...]:
    """The items of an RDF list, given the rdf:first and rdf:rest of every cell."""
    cells: dict[Term, Term] = {}
    # A malformed list may run in a circle.
    while node in first and node not in cells:
        cells[node] = first[node]
        node = rest.get(node, "")
    return tuple(cells.values())
