"""What the sources say about how classes relate, short of subclass axioms."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from kg2tax.dag import ancestors, has_pairs
from kg2tax.model import Counts, Ints, Mask, PropertyUse, TagSets, Term
from kg2tax.ontology.axioms import ClassAxioms
from kg2tax.ontology.indexed import IndexedAxioms, ends
from kg2tax.pipeline.naming import Naming
from kg2tax.rdf.vocabulary import (
    BROAD_MATCH,
    NARROW_MATCH,
    PART_OF_PREDICATES,
    SAME_PREDICATES,
    TYPE,
    WELL_KNOWN,
)
from kg2tax.scoring.pairs import edges_of
from kg2tax.scoring.regime import NEARLY_ALL
from kg2tax.tag_sets import incidence

_OWN_CLASSES = "urn:kg2tax:"


def linked(naming: Naming, predicates: Sequence[Term], size: int) -> Counts:
    """Ones between the first so many classes, where a triple with such a predicate joins them."""
    facts = naming.facts.filter(pl.col("p").is_in(predicates))
    return _among(facts.select("s", "o").rows(), naming.terms[:size])


def mapped_edges(naming: Naming, asserted: IndexedAxioms, size: int) -> Ints:
    """A class goes under its broader match, and under the parents of its exact one."""
    same = linked(naming, SAME_PREDICATES, size)
    broader = linked(naming, [BROAD_MATCH], size) + linked(naming, [NARROW_MATCH], size).T
    if same.nnz:
        same = same + same.T
        broader = broader + same @ asserted.parents[:size, :size]
        # A parent that has a match of its own stands for that.
        is_matched = np.diff(same.indptr) > 0
        broader = broader @ same + broader.multiply(~is_matched).tocsr()
    child, parent = edges_of((broader > 0).tocsr())
    return np.asarray(np.column_stack([child, parent])[child != parent])


def domain_edges(
    tag_sets: TagSets, use: PropertyUse | None, ontology: ClassAxioms, terms: Sequence[Term]
) -> Ints:
    """From a type to the domain or range of each property that nearly all its subjects use."""
    if use is None or not ontology.domains:
        return np.empty((0, 2), dtype=np.int64)
    link, number = (dict(zip(keys, range(len(keys)), strict=True)) for keys in (use.links, terms))
    pairs = [
        (link[one], number[to]) for one, to in ontology.domains if one in link and to in number
    ]
    tag, used = edges_of(use.subjects)
    is_type = np.array([each.predicate == TYPE for each in tag_sets.tags])
    usual = is_type[tag] & (use.subjects.data >= NEARLY_ALL * tag_sets.counts[tag])
    uses = incidence(tag[usual], used[usual], (len(terms), len(link)))
    inside = (uses @ incidence(*ends(pairs), (len(link), len(terms)))).sign()
    # Two classes that share their properties say nothing about which is the broader.
    child, parent = edges_of((inside > inside.T).tocsr())
    return np.column_stack([child, parent])


def parts_of(naming: Naming, ontology: ClassAxioms, asserted: IndexedAxioms) -> Counts:
    """Ones from each class to the wholes that it, or a class above it, is a part of."""
    size = len(naming.terms)
    direct = linked(naming, PART_OF_PREDICATES, size) + _among(ontology.parts, naming.terms)
    if not direct.nnz:
        return direct
    return (asserted.lineages[:size, :size] @ ancestors(size, *edges_of(direct))).tocsr()


def mistaken_for_kinds(
    ontology: ClassAxioms, asserted: IndexedAxioms, child: Ints, parent: Ints
) -> Mask:
    """Which new edges rest on a thesaurus's link from a part or an instance.

    A wheel is no kind of car, nor of anything that the car is under, and a car is no kind of wheel.
    """
    links = _among(ontology.partitive - ontology.stated, asserted.terms)
    if not links.nnz:
        return np.zeros(len(child), dtype=np.bool_)
    wholes = asserted.lineages @ links
    above = wholes @ asserted.plus(child, parent).plus(*edges_of(links)).lineages
    return has_pairs((above + wholes.T).tocsr().sorted_indices(), child, parent)


def owners(terms: Sequence[Term], namespaces: Sequence[str]) -> Ints:
    """A number for each vocabulary of someone else, and 0 for the user's own classes.

    Without `namespaces`, all is the user's but the well-known vocabularies.
    """
    iris = pl.Series(terms, dtype=pl.String).str.strip_chars("<>")
    vocabulary = iris.str.extract(f"^https?://((?:{'|'.join(WELL_KNOWN)}))")
    if namespaces:
        is_own = iris.str.contains(
            f"^(?:{'|'.join(map(pl.escape_regex, [*namespaces, _OWN_CLASSES]))})"
        )
        vocabulary = vocabulary.fill_null(iris.str.replace("[^/#:]*$", "")).set(is_own, None)
    return vocabulary.rank("dense").fill_null(0).to_numpy().astype(np.int64)


def _among(pairs: Collection[tuple[Term, Term]], terms: Sequence[Term]) -> Counts:
    number = {term: place for place, term in enumerate(terms)} if pairs else {}
    edges = [(number[one], number[other]) for one, other in pairs if {one, other} <= number.keys()]
    return incidence(*ends(edges), (len(terms), len(terms)))
