"""The OWL class expression of each defined class, as triples and in words.

A class below a defined one would inherit its restriction: with King under Ruler, a reasoner would
give every king a second role. So a definition takes in the classes below it as alternatives:

    Ruler ≡ Person and ((role value ruler) or (role value king))

Every axiom under a defined class is then true by construction, and entails no property value.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from kg2tax.core.arrays import edges_of, pairs_of
from kg2tax.core.datatypes import Edge, Link, Tag, Term
from kg2tax.rdf.minting import digest
from kg2tax.rdf.terms import is_iri, is_literal, local_name, steps_of
from kg2tax.rdf.triples import EXPRESSION_NODE, Triple
from kg2tax.rdf.vocabulary import MINTED_CLASS, OWL, RDF, RDFS, SUBCLASS_OF, THING, TO_LITERAL, TYPE
from kg2tax.taxonomy.defined import Defined
from kg2tax.taxonomy.defined.values import can_define, key_of, property_kinds
from kg2tax.taxonomy.defined.wording import in_words
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy

_AND, _OR = OWL.all("intersectionOf unionOf")
_ANY = (THING, RDFS["Literal"])
_MOST_IN_WORDS = 6  # of the alternatives


class _Joined(NamedTuple):
    by: Term
    parts: tuple["Expression", ...]


# A named class, a restriction to a value, or several of those.
Expression: TypeAlias = Term | Tag | _Joined


def _joined(by: Term, parts: Iterable[Expression]) -> Expression:
    inner = (p.parts if isinstance(p, _Joined) and p.by == by else (p,) for p in parts)
    flat = tuple(dict.fromkeys(part for some in inner for part in some if part != THING))
    return flat[0] if len(flat) == 1 else _Joined(by, flat)


def _restricted(tag: Tag) -> tuple[tuple[Link, ...], Term]:
    """The steps of a restriction, and its value. A link has a class in place of that."""
    key = key_of(tag)
    return steps_of(key.predicate), tag.value if key.value else _ANY[tag.value == TO_LITERAL]


def _expression(own: Sequence[Defined], children: Sequence[Term]) -> Expression:
    by_base: dict[Term, list[Expression]] = defaultdict(list)
    for each in own:
        by_base[each.base].append(_joined(_AND, (_joined(_OR, clause) for clause in each.clauses)))
    by_base[own[0].base] += children
    whole = (_joined(_AND, [base, _joined(_OR, parts)]) for base, parts in by_base.items())
    return _joined(_OR, whole)


@dataclass(frozen=True)
class Definitions:
    """With `of_tags`, the classes that kg2tax makes for keywords and for pairs get one too."""

    result: ReconciledTaxonomy
    of_tags: bool
    written_as: Mapping[Term, Term]
    edges: Sequence[Edge] | None = None  # if only some of the taxonomy's are written

    @cached_property
    def property_kinds(self) -> Mapping[Term, Term]:
        dataset = self.result.dataset
        if dataset.discovery.classes or not self._made_for_tags:
            return dataset.discovery.property_kinds
        read = dataset.tagging.read_tags
        return property_kinds(read, np.ones(len(read), np.int64), dataset.existing.property_kinds)

    @cached_property
    def _made_for_tags(self) -> set[int]:
        tags = self.result.dataset.tag_sets.tags if self.of_tags else ()
        terms = self.result.naming.terms
        return {
            at for at, tag in enumerate(tags) if tag.value and terms[at].startswith(MINTED_CLASS)
        }

    @cached_property
    def classes(self) -> dict[int, list[Defined]]:
        """A tag's class takes in every spelling that was read, or else has no definition."""
        tagging, spellings = self.result.dataset.tagging, defaultdict(list)
        if self._made_for_tags:
            every, became = np.arange(len(tagging.read_tags)), tagging.tags_of_read_tag
            for read, at in pairs_of(*((every, every) if became is None else edges_of(became))):
                spellings[at].append(tagging.read_tags[read])
        found = {at: list(each) for at, each in self.result.definitions.items()}
        for at in sorted(self._made_for_tags):
            if all(can_define(tag, self.property_kinds) for tag in spellings[at]):
                found[at] = [Defined("", "", THING, (tuple(spellings[at]),))]
        return dict(sorted(found.items()))

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        every = pairs_of(self.result.taxonomy.child, self.result.taxonomy.parent)
        for child, parent in every if self.edges is None else self.edges:
            found[parent].append(child)
        return found

    def is_equivalent(self, at: int) -> bool:
        """A class of the data has members of its own. Its definition can only add to those."""
        return at >= self.result.dataset.tag_count or at in self._made_for_tags

    def _named_children(self, at: int) -> list[Term]:
        """Those that the definition of a class must name, to take them in."""
        children, own = self._children[at] if self.is_equivalent(at) else [], self.classes[at]
        return [
            self.result.naming.terms[low] for low in children if not self._is_taken_in(low, own)
        ]

    def _is_taken_in(self, child: int, own: list[Defined]) -> bool:
        """Whether one of these definitions holds all that the child does."""

        def holds(high: Defined, low: Defined) -> bool:
            met = (any(set(part) <= set(whole) for part in low.clauses) for whole in high.clauses)
            return high.base == low.base and all(met)

        lower = self.classes.get(child, []) if self.is_equivalent(child) else []
        is_held = bool(lower) and all(any(holds(high, low) for high in own) for low in lower)
        return is_held and all(self._is_taken_in(below, own) for below in self._children[child])

    def of_class_in_words(self, at: int) -> str:
        return self.in_words(self.classes[at], self._named_children(at))

    def in_words(self, own: Sequence[Defined], children: Sequence[Term] = ()) -> str:
        """In the manner of Protégé, with names in place of IRIs."""
        found, naming = self.result.dataset.discovery, self.result.naming

        def name(term: Term) -> str:
            if is_literal(term):
                return term.partition("^^<")[0]
            text = naming.name_of.get(term) or found.names.get(term) or local_name(term)
            return f"'{text}'" if " " in (text := in_words(text)) else text

        def words(part: Expression) -> str:
            if isinstance(part, Tag):
                steps, end = _restricted(part)
                *before, last = ("inverse " * back + name(step) for step, back in steps)
                text = f"{last} {'some' if end in _ANY else 'value'} {name(end)}"
                return (
                    "".join(f"({step} some " for step in before) + f"({text})" + ")" * len(before)
                )
            if isinstance(part, str):
                return name(part)
            shown = list(map(words, part.parts[:_MOST_IN_WORDS]))
            shown += [f"{len(part.parts) - len(shown):,} more"] * (len(shown) < len(part.parts))
            return f"({(' and ' if part.by == _AND else ' or ').join(shown)})"

        return words(_expression(own, children))[1:-1]

    def triples(self, at: int) -> list[Triple]:
        """Blank nodes are named after the class, so that one more class changes no other line."""
        term = self.result.naming.terms[at]
        start, numbers, found = f"{EXPRESSION_NODE}{digest(term)}n", count(), list[Triple]()

        def node(*facts: tuple[Term, Term]) -> Term:
            label = f"{start}{next(numbers)}"
            found.extend((label, predicate, value) for predicate, value in facts)
            return label

        def spelt(part: Expression) -> Term:
            if isinstance(part, str):
                return self.written_as.get(part, part)
            if isinstance(part, Tag):
                steps, end = _restricted(part)
                inner = OWL["someValuesFrom" if end in _ANY else "hasValue"], end
                for step, is_backwards in reversed(steps):
                    on = node((OWL["inverseOf"], step)) if is_backwards else step
                    made = node((TYPE, OWL["Restriction"]), (OWL["onProperty"], on), inner)
                    inner = OWL["someValuesFrom"], made
                return made
            rest = RDF["nil"]
            for item in reversed(list(map(spelt, part.parts))):
                rest = node((RDF["first"], item), (RDF["rest"], rest))
            return node((TYPE, OWL["Class"]), (part.by, rest))

        own, whole = spelt(term), spelt(_expression(self.classes[at], self._named_children(at)))
        if self.is_equivalent(at):
            return [(own, OWL["equivalentClass"], whole), *found]
        return [*found, (whole, SUBCLASS_OF, own)]

    def declarations(self, classes: Iterable[int], *, individuals: bool) -> Iterator[Triple]:
        """Of the properties in these definitions, and perhaps of their values."""
        tags = {
            tag for at in classes for each in self.classes[at] for c in each.clauses for tag in c
        }
        for step in sorted({step.predicate for tag in tags for step in steps_of(tag.predicate)}):
            yield step, TYPE, self.property_kinds[step]
        for value in sorted(
            {tag.value for tag in tags if individuals and is_iri(key_of(tag).value)}
        ):
            yield value, TYPE, OWL["NamedIndividual"]
