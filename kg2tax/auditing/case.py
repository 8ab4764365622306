"""What the checks of an audit look at, and how they point at what they find."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from kg2tax.auditing.findings import Fix, Severity
from kg2tax.auditing.mending import SCHEME_PREDICATES
from kg2tax.auditing.support import AxiomSupport
from kg2tax.core.arrays import find, incidence, row_of
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import TOP, Counts, Ints, Mask, Outcome, ScoredEdges, Term
from kg2tax.ontology.axioms import links_of
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import ISO_THES, PREFERRED, SKOS, SKOS_XL, SUBCLASS_OF, TYPE
from kg2tax.sources.labels import names_of, read_classes
from kg2tax.sources.protocol import statements_of
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.export.concepts import plain_names

# A candidate parent is proposed from this probability on.
_LIKELY = 0.5
_THESAURUS_NAMESPACES = [each.iri for each in (SKOS, SKOS_XL, ISO_THES)]


@dataclass(frozen=True)
class Node:
    """A class or a concept. In a message it stands as its name."""

    iri: str
    name: str
    subjects: int = 0
    number: int = TOP  # its place in `Case.asserted`, if it was found there

    def __str__(self) -> str:
        return self.name

    def under(self, parent: "Node") -> tuple[tuple[str, str]]:
        """That one axiom, as a `Fix` accepts or rejects it."""
        return ((self.iri, parent.iri),)


NO_NODE = Node("", "")


@dataclass(frozen=True)
class Spot:
    """One place where a check finds something. With the check's texts it makes a `Finding`."""

    child: Node
    parent: Node = NO_NODE
    severity: Severity = "warning"
    shared: int = 0  # the subjects of both classes
    sets: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # of the subjects concerned
    fixes: Sequence[Fix] = ()
    proposed: Node = NO_NODE  # a better parent
    probability: float | None = None
    causes: Sequence[Node] = ()
    label: str = ""  # the literals concerned
    remarks: Sequence[str] = ()  # sentences that follow the message
    message: str = ""  # a template to use in place of the check's
    fix: str = ""  # likewise


@dataclass(frozen=True)
class Case:
    """The ontology and the data under audit.

    Classes are numbered as in `asserted`: the tags, the other named classes, and then the class
    expressions. Subjects are handled as rows of the dataset's tag sets.
    """

    inputs: Inputs
    dataset: Dataset
    asserted: IndexedAxioms  # with those that the decisions reject
    support: AxiomSupport
    scored: ScoredEdges  # the candidates that `induce` would weigh, with their outcomes
    # A class, a parent that a language model does not confirm, and the one it names or `TOP`.
    doubted: Sequence[tuple[int, int, int]]

    def spots(
        self,
        child: Ints,
        parent: Ints | int = TOP,
        where: Mask | bool = True,
        severity: ArrayLike = "warning",
    ) -> Iterator[Spot]:
        """A spot for each entry `where` it says so, the child with the most subjects first.

        Each argument is an array with an entry for each child, or one value for them all.
        """
        child, parents, wanted, severities = np.broadcast_arrays(child, parent, where, severity)
        rows = np.lexsort((parents, child, -self._sizes[child]))
        rows = rows[wanted[rows]]
        shared = self.dataset.cooccurrence.supports(child[rows], parents[rows].clip(0))
        columns = (each.tolist() for each in (child[rows], parents[rows], severities[rows], shared))
        for low, high, level, both in zip(*columns, strict=True):
            yield Spot(self.node(low), self.node(high), level, 0 if high == TOP else both)

    def node(self, number: int) -> Node:
        if number == TOP:
            return NO_NODE
        names = self.dataset.naming.shown
        name = names[number] if number < len(names) else ""
        return Node(text_of(self.asserted.terms[number]), name, int(self._sizes[number]), number)

    def is_named(self, node: Node) -> bool:
        """A class expression is not, and so no finding can be about it."""
        return node.number < len(self.dataset.naming.terms)

    def sets_of(self, node: Node) -> Ints:
        return row_of(self._sets_by_class, node.number)

    def sets_of_child(self, spot: Spot, *, with_parent: bool) -> Ints:
        """The child's tag sets that have the parent too, or those that lack it."""
        own = self.sets_of(spot.child)
        _, has_parent = find(self.sets_of(spot.parent), own)
        return own[has_parent if with_parent else ~has_parent]

    def is_within(self, child: int, parent: int) -> bool:
        """Whether the ontology has the one class at or below the other."""
        return parent in row_of(self.asserted.lineages, child)

    def stated_parents(self, child: Node) -> list[int]:
        parents = row_of(self.asserted.stated_parents, child.number).tolist()
        return [parent for parent in parents if self.asserted.named[parent]]

    def probability(self, child: Node, parent: Node) -> float:
        first, last = np.searchsorted(self.scored.child, [child.number, child.number + 1])
        row = first + self.scored.parent[first:last].tolist().index(parent.number)
        return round(float(self.scored.probability[row]), 3)

    def with_proposal(self, spot: Spot) -> Spot:
        """With the child's likeliest parent, if one is likely and not yet stated."""
        if spot.child.number not in self._proposals:
            return spot
        proposed = self.node(self._proposals[spot.child.number])
        return replace(spot, proposed=proposed, probability=self.probability(spot.child, proposed))

    def placing(self, child: Node, parent: Node, *reject: tuple[str, str]) -> list[Fix]:
        """The fix that puts a class under a parent, unless there is none or it is there already."""
        if parent is NO_NODE or parent.number in self.stated_parents(child):
            return []
        title = f"{'Move' if reject else 'Put'} {child} under {parent}"
        return [Fix(title, child.under(parent), reject)]

    def moving(self, spot: Spot) -> list[Fix]:
        """The fixes that take the child from under the parent: to the proposed one, or just away.

        They reject each stated axiom of the child that leads to the parent, directly or not.
        """
        child, parent = spot.child, spot.parent.number
        wrong = (at for at in self.stated_parents(child) if self.is_within(at, parent))
        reject = tuple((child.iri, self.node(at).iri) for at in wrong)
        if not reject:
            return []
        return [*self.placing(child, spot.proposed, *reject), Fix("Remove the axiom", (), reject)]

    @cached_property
    def used(self) -> Mask:
        """The classes that have subjects, or a class below them that has."""
        return np.asarray(self.asserted.lineages[: self.dataset.tag_count].sum(axis=0) > 0)

    @cached_property
    def new_axioms(self) -> Mask:
        """The candidates that `induce` would write, and that add something to the ontology.

        Flute under Instrument adds nothing if Flute under Woodwind is new too, and the ontology has
        Woodwind under Instrument.
        """
        child, parent, above = self.scored.child, self.scored.parent, self.asserted.above
        new: Mask = (self.scored.outcome == Outcome.WRITTEN) & ~self.asserted.deprecated[child]
        new &= ~self.asserted.entails(child, parent)
        implied = incidence(child[new], parent[new], above.shape) @ self.asserted.strictly_above
        return new & ~has_pairs(implied.sorted_indices(), child, parent)

    @cached_property
    def lacks_data(self) -> bool:
        """Whether the source is an ontology alone, with at most some values of its own.

        Those are the subjects that its definitions name. Others count as its values too if they are
        no more than its classes, and leave most of those empty.
        """
        dataset = self.dataset
        tag_sets, ontology, members = dataset.tag_sets, dataset.ontology, dataset.members
        if not tag_sets.tags:
            return True
        assert members is not None
        if dataset.existing.names or tag_sets.tags[0].predicate != TYPE:
            return False
        is_typed = np.diff(tag_sets.sets.indptr) > 0
        named = members.filter(pl.col("subject").is_in(list(ontology.individuals)))["set"]
        others = tag_sets.weights[is_typed].sum() - is_typed[named.to_numpy()].sum()
        used = np.unique(dataset.asserted.lineages[: dataset.tag_count].indices)
        classes = len(ontology.classes)
        return bool(not others or (others <= classes and 2 * len(used) < classes))

    @cached_property
    def schemes(self) -> pl.DataFrame:
        """The triples that put a concept in a scheme, or at its top."""
        sources = self.inputs.describers
        return pl.concat(statements_of(each, SCHEME_PREDICATES, None) for each in sources)

    @cached_property
    def thesaurus(self) -> "Thesaurus":
        return Thesaurus(self.inputs, self.dataset.undecided or self.dataset, self.schemes)

    @cached_property
    def _sizes(self) -> Ints:
        return np.asarray(self._sets_by_class @ self.dataset.tag_sets.weights)

    @cached_property
    def _sets_by_class(self) -> Counts:
        return self.asserted.widened(self.dataset.tag_sets.sets).T.tocsr()

    @cached_property
    def _proposals(self) -> dict[int, int]:
        asserted, scored = self.asserted, self.scored
        possible = (scored.outcome != Outcome.REJECTED) & ~asserted.deprecated[scored.parent]
        possible &= ~asserted.entails(scored.parent, scored.child)
        likely = (scored.probability >= _LIKELY) | (scored.outcome == Outcome.WRITTEN)
        rows = np.flatnonzero(possible & likely & ~asserted.states(scored.child, scored.parent))
        children, first = np.unique(scored.child[rows], return_index=True)
        return dict(zip(children.tolist(), scored.parent[rows[first]].tolist(), strict=True))


class Thesaurus:
    """The SKOS concepts, also those that have no place in the hierarchy and so no number.

    Attributes:
        concepts: What is typed as a concept, or stands in a link of SKOS.
        links: The triples of those links.
        looped: What a link makes its own parent.
        labels: The concepts' preferred, alternative and hidden labels, as triples.
        labelled: The concepts that have any label.
        described: Those that have a label or a type.
        absent: Those that a link leads to, and of which nothing else is said.
    """

    def __init__(self, inputs: Inputs, dataset: Dataset, schemes: pl.DataFrame) -> None:
        existing, classes = dataset.existing, list(dataset.ontology.classes)
        triples = existing.triples.filter(pl.col("s").is_in(classes), pl.col("o").is_in(classes))
        # Every class is its own subclass, and reasoners say so.
        links = links_of(triples, existing.hierarchy_predicate).filter(pl.col("p") != SUBCLASS_OF)
        self.looped = set(links.filter(pl.col("s") == pl.col("o"))["s"])
        links = pl.concat([links.select("s", "p", "o"), triples.filter(p=SKOS["related"])])
        self.links = links.filter(pl.col("p").str.contains_any(_THESAURUS_NAMESPACES))
        linked = {*self.links["s"], *self.links["o"]}
        types = _types(inputs, dataset, linked)
        self.concepts = concepts = linked.union(types.filter(o=SKOS["Concept"])["s"])

        naming = dataset.naming
        if others := sorted(concepts.difference(naming.terms)):
            labels, facts = read_classes(inputs.describers, others, naming.language)
            naming = naming.plus(others, names_of(others, labels), labels, facts)
        self._names = dict(zip(naming.terms, naming.shown, strict=True))
        self._sizes = dict(zip(naming.terms, dataset.tag_sets.counts.tolist(), strict=False))
        preferred = naming.labels.filter("preferred")
        preferred = preferred.select(s="term", p=pl.lit(PREFERRED), o="label")
        further = plain_names(naming.facts).filter(pl.col("p") != SKOS["notation"])
        self.labels = pl.concat([preferred, further]).filter(pl.col("s").is_in(concepts)).unique()

        self.labelled = concepts.intersection(naming.labels["term"])
        self.described = self.labelled | concepts.intersection(types["s"])
        bare = concepts.difference(self.described, self.links["s"], naming.facts["s"], schemes["s"])
        # Where most concepts are bare, their descriptions are kept elsewhere and none is absent.
        self.absent = bare if 2 * len(self.described) >= len(concepts) else set()

    def node(self, concept: Term) -> Node:
        return Node(text_of(concept), self._names[concept], self._sizes.get(concept, 0))

    def spots(self, labels: pl.DataFrame) -> Iterator[Spot]:
        """A spot for each concept in some of the `labels`, with its texts among them."""
        texts = labels.group_by("s").agg(pl.col("o").unique().sort().str.join(", ")).sort("s")
        return (Spot(self.node(concept), label=text) for concept, text in texts.iter_rows())


def _types(inputs: Inputs, dataset: Dataset, linked: set[Term]) -> pl.DataFrame:
    """The rdf:type triples that may be about concepts.

    A source that is only a thesaurus is asked for all of them. One with data has too many, so it is
    asked about the tags and the `linked` concepts alone.
    """
    tags = dataset.tag_sets.tags
    topics = (value for predicate, value in tags if predicate != TYPE)
    is_data = not all(any(start in value for start in _THESAURUS_NAMESPACES) for _, value in tags)
    about = sorted(linked.union(topics)) if is_data else None
    in_files = (files.statements([TYPE], None) for files in dataset.existing.files)
    return pl.concat([statements_of(inputs.source, [TYPE], about), *in_files])
