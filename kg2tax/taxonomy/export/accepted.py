"""The part of a taxonomy that the user has accepted, and whether the data bears it out."""

from collections.abc import Iterator

from kg2tax.core.arrays import ends
from kg2tax.core.datatypes import Edge
from kg2tax.core.regime import BORNE_OUT
from kg2tax.taxonomy.export.hierarchy import Hierarchy
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy


def accepted_part(hierarchy: Hierarchy) -> tuple[set[int], list[Edge]]:
    """The classes and the axioms.

    To accept a defined class is to accept the axioms that follow from its definition, and to accept
    an invented parent is to accept its children. Any other axiom needs a line of its own.
    """
    result = hierarchy.result
    dataset, number, size = result.dataset, result.naming.number, result.taxonomy.size
    decisions = dataset.decisions
    terms = {term for term, made in decisions.classes.items() if made.accept}
    for division in dataset.discovery.divisions:
        if decisions.splits.get(division.key, (False,))[0]:
            terms.update(each.term for each in division.classes)
    named = {number.get(result.minted.get(term, term), size) for term in terms}
    classes = {at for at in named if at < size}
    classes.update(at for at, own in result.definitions.items() if terms & {d.term for d in own})
    invented = classes.intersection(map(number.get, result.invented_parents))
    edges = {edge for edge in result.rules.accepted if max(edge) < size}
    written = hierarchy.edges.select("child", "parent", "basis").rows()
    edges.update((low, high) for low, high, _ in written if high in invented)
    classes.update(*edges)
    edges.update(
        (low, high) for low, high, basis in written if basis == "values" and {low, high} <= classes
    )
    placed = {low for low, high in edges if high in result.definitions}
    for at in classes.intersection(result.definitions).difference(placed):
        base, *others = {number.get(each.base, size) for each in result.definitions[at]}
        if base < size and not others and at >= dataset.tag_count:
            edges.add((at, base))
    return classes.union(*edges), sorted(edges)


def unsupported(result: ReconciledTaxonomy) -> Iterator[tuple[Edge, int, int]]:
    """The accepted axioms that the data does not bear out, each with its support and its subjects.

    Its child has no subjects, or most of those lack the parent where broader tags are usual.
    """
    dataset, accepted = result.dataset, sorted(result.rules.accepted)
    child, parent = ends(accepted)
    parents, sizes = set(result.taxonomy.parent.tolist()), result.class_sets.counts
    supports = dataset.cooccurrence.supports(child, parent).tolist()
    for (low, high), support in zip(accepted, supports, strict=True):
        subjects = int(sizes[low]) if low < len(sizes) else 0
        is_tested = max(low, high) < dataset.tag_count and result.scored.ancestors_stated >= 0.5
        is_gone = not subjects and low not in parents
        if is_gone or (is_tested and support < BORNE_OUT * subjects):
            yield (low, high), support, subjects
