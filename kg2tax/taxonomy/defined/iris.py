"""The IRI of a defined class, which spells its definition out.

So the IRI is the same in every run, and a decision that names the class is enough to write it
again, whatever has become of the data. The paintings among the objects of a museum are

    urn:kg2tax:class#http://example.org/Object,type=http://example.org/terms/painting

A comma starts a clause, and a plus stands between its alternatives. A semicolon stands between two
steps, and an exclamation mark before a step that goes backwards. An IRI in the namespace of the one
before it has only its last part.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import quote, unquote

from kg2tax.core.datatypes import Link, Tag, Term
from kg2tax.rdf.terms import iri, is_literal, literal, steps_of, text_of
from kg2tax.rdf.vocabulary import MINTED_CLASS, path_term
from kg2tax.taxonomy.defined import Clause

_NAMESPACE = re.compile("(?:.*[/#])?")


def path_of(steps: Sequence[Link]) -> Term:
    return path_term(steps) if steps[1:] or steps[0].incoming else steps[0].predicate


class _Speller:
    """Spells or reads the terms of one IRI, in their order."""

    def __init__(self) -> None:
        self._namespace = ""

    def spelt(self, term: Term) -> str:
        if is_literal(term):
            datatype = term.rpartition('"')[2].strip("^<>")
            return f"'{quote(text_of(term), safe='')}'{quote(datatype, safe=':/')}"
        before, name = self._namespace, self._entered(term[1:-1])
        is_short = name and before and before == self._namespace
        return quote(name, safe="") if is_short else quote(term[1:-1], safe=":/")

    def read(self, word: str) -> Term:
        if word.startswith("'"):
            _, text, datatype = map(unquote, word.split("'"))
            return literal(text, datatype=iri(datatype) if datatype else None)
        whole = unquote(word) if ":" in word else self._namespace + unquote(word)
        self._entered(whole)
        return iri(whole)

    def _entered(self, text: str) -> str:
        self._namespace = _NAMESPACE.findall(text)[0]
        return text.removeprefix(self._namespace)


def class_iri(base: Term, *clauses: Clause) -> Term:
    """A tag without a value asks for any.

    >>> class_iri("<http://a.org/Work>", (Tag("<http://a.org/type>", '"oil, canvas"'),))
    "<urn:kg2tax:class#http://a.org/Work,type='oil%2C%20canvas'>"
    """
    speller = _Speller()

    def spelt(tag: Tag) -> str:
        steps = ";".join("!" * back + speller.spelt(step) for step, back in steps_of(tag.predicate))
        return f"{steps}={speller.spelt(tag.value)}" if tag.value else steps

    parts = [speller.spelt(base), *("+".join(map(spelt, clause)) for clause in clauses)]
    return f"{MINTED_CLASS}{','.join(parts)}>"


def definition_in(term: Term) -> tuple[Term, tuple[Clause, ...]] | None:
    """The base and the clauses, if `class_iri` has made this IRI."""
    if not (term.startswith(MINTED_CLASS) and "," in term):
        return None
    speller, (first, *parts) = _Speller(), term[len(MINTED_CLASS) : -1].split(",")

    def read(condition: str) -> Tag:
        words, _, value = condition.partition("=")
        steps = [Link(speller.read(word.lstrip("!")), word[:1] == "!") for word in words.split(";")]
        return Tag(path_of(steps), value and speller.read(value))

    with suppress(ValueError):
        base = speller.read(first)
        clauses = tuple(tuple(map(read, part.split("+"))) for part in parts)
        if class_iri(base, *clauses) == term:
            return base, clauses
    return None
