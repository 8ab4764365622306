"""The decisions file, which all commands share.

Each line is one decision, in one of the `FORMS`. The review pages read and write the same lines.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, LimitError, UsageError
from kg2tax.ontology.indexed import MAX_DEPTH
from kg2tax.options import PathName
from kg2tax.rdf.terms import local_name, parse_iri, parse_predicate, path_text
from kg2tax.sources.files.inputs import text_in

# Each form, and the question that it answers. Two lines contradict each other if they answer one
# question about the same thing differently. A word in capitals stands for a value.
FORMS = {
    "accept CHILD PARENT": "axiom",
    "reject CHILD PARENT": "axiom",
    "waive KIND CHILD PARENT": "finding",
    "waive KIND CHILD": "finding",
    "accept class CLASS": "class",
    "reject class CLASS": "class",
    "rename class CLASS NAME": "class name",
    "identify class CLASS IRI": "class iri",
    "accept split TYPE PATH": "split",
    "reject split TYPE PATH": "split",
    "merge tag TAG INTO": "tag",
    "drop tag TAG": "tag",
    "keep tag TAG": "tag",
    "accept type TYPE": "type",
    "reject type TYPE": "type",
    "accept type TYPE SUBJECT": "type",
    "reject type TYPE SUBJECT": "type",
    "accept relation RELATION": "relation",
    "reject relation RELATION": "relation",
    "merge relation RELATION INTO": "relation",
    "rename relation RELATION NAME": "relation name",
    "identify relation RELATION IRI": "relation iri",
    "recognise relation RELATION SAMPLE": "relation sample",
}
# The values that say what a line is about; the others are part of its answer.
ABOUT = ("KIND", "CHILD", "PARENT", "CLASS", "RELATION", "TAG", "TYPE", "SUBJECT", "PATH")

# A hash starts a comment only where it starts a word, so IRIs and quoted names may hold one.
# An IRI in brackets may also hold a space from outside ASCII.
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|<[^<> \t]*>(?!\S)|#.*|\S+')
# A count and some digests of a relation's pairs, such as `12:0123abcd,ffffffff`.
_SAMPLE = re.compile(r"\d{1,12}:[0-9a-f]{8}(,[0-9a-f]{8})*")
# So many lines that match nothing get a warning each. One more warning lists the rest.
_SPELT_OUT = 20

FindingKey: TypeAlias = tuple[str, Term, Term | None]  # kind, child, parent


@dataclass(frozen=True)
class Place:
    """Where a decision stands. As text: `decisions.txt, line 3`."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"

    def error(self, cause: str, advice: str = "") -> InputError:
        return InputError(f"{self}: {cause}", advice, source=self.file, line=self.line)


@dataclass(frozen=True)
class InventionDecision:
    """All the lines about one class or relation that kg2tax made up."""

    places: tuple[Place, ...] = ()
    accept: bool = True  # to name a thing, or give it an IRI, is to accept it
    verdict_at: Place | None = None  # the line that accepts or rejects it outright
    name: str | None = None
    iri: Term | None = None  # the user's own, to be written in place of kg2tax's
    merged_into: Term | None = None  # relations only; merges never form a circle
    merged_at: Place | None = None
    sample: str | None = None  # relations only: finds its pairs again after the data has changed


@dataclass(frozen=True)
class Decisions:
    """`Decisions()` holds none. Classes and relations go by the IRI that kg2tax gave them."""

    path: Path | None = None
    text: str = ""  # the file as it is, for the page to start from
    # Whether each axiom is accepted, sorted by child and parent.
    axioms: Mapping[tuple[Term, Term], tuple[bool, Place]] = field(default_factory=dict)
    waivers: Mapping[FindingKey, Place] = field(default_factory=dict)
    classes: Mapping[Term, InventionDecision] = field(default_factory=dict)
    relations: Mapping[Term, InventionDecision] = field(default_factory=dict)
    # What each tag is merged into in the end, or None if it is dropped.
    tags: Mapping[Term, tuple[Term | None, Place]] = field(default_factory=dict)
    kept_tags: frozenset[Term] = frozenset()  # those that are no synonyms of another
    # Whether a type is accepted, for one subject or for all that it is proposed for.
    types: Mapping[tuple[Term, Term | None], tuple[bool, Place]] = field(default_factory=dict)
    # Whether the split of a class by a path is accepted, for each spelling of that path.
    splits: Mapping[tuple[Term, Term], tuple[bool, Place]] = field(default_factory=dict)

    @cached_property
    def merges(self) -> dict[Term, Term]:
        """The class that is kept, for each tag that is merged."""
        return {tag: into for tag, (into, _) in self.tags.items() if into}

    @property
    def own_iris(self) -> dict[Term, Term]:
        """The user's IRI, for each invented class that has one."""
        return {term: made.iri for term, made in self.classes.items() if made.iri}

    @cached_property
    def left_out(self) -> dict[Term, Place]:
        """The rejected classes and the dropped tags."""
        rejected = {term: made.places[-1] for term, made in self.classes.items() if not made.accept}
        return rejected | {tag: place for tag, (into, place) in self.tags.items() if not into}


@dataclass(frozen=True)
class _Line:
    verb: str
    question: str
    values: dict[str, str]
    place: Place = field(compare=False)


def load_decisions(path: PathName | None, aliases: Mapping[Term, Term] | None = None) -> Decisions:
    """Raises `InputError` for a line that has no known form, or that contradicts another.

    Each of the `aliases` is read as the class that it stands for.
    """
    if path is None:
        return Decisions()
    file = Path(path)
    text = text_in(file)
    answers: dict[tuple[str | None, ...], _Line] = {}
    for number, written in enumerate(text.split("\n"), start=1):
        if words := [word for word in _WORD.findall(written) if not word.startswith("#")]:
            # Warnings reach reports, which must not show the user's folders.
            line = _parsed(words, Place(file.name, number))
            for slot in line.values.keys() - {"IRI"} if aliases else ():
                line.values[slot] = (aliases or {}).get(line.values[slot], line.values[slot])
            earlier = answers.setdefault((line.question, *map(line.values.get, ABOUT)), line)
            if earlier != line:
                cause = f"{line.place} contradicts {earlier.place}."
                raise InputError(cause, "Remove one.", source=file.name, line=number)
    lines, axioms, waivers, types, splits = list(answers.values()), {}, {}, {}, {}
    for line in lines:
        values, verdict = line.values, (line.verb == "accept", line.place)
        if line.question == "axiom":
            axioms[values["CHILD"], values["PARENT"]] = verdict
        elif line.question == "finding":
            waivers[values["KIND"], values["CHILD"], values.get("PARENT")] = line.place
        elif line.question == "type":
            types[values["TYPE"], values.get("SUBJECT")] = verdict
        elif line.question == "split":
            for spelling in parse_predicate(values["PATH"]):
                splits[values["TYPE"], spelling] = verdict
    top_down(_merges(lines, "RELATION"), "this would merge a relation into itself.")
    classes, relations = _inventions(lines, "CLASS"), _inventions(lines, "RELATION")
    kept = frozenset(each.values["TAG"] for each in lines if each.verb == "keep")
    axioms = dict(sorted(axioms.items()))
    tags = _retagged(lines)
    return Decisions(file, text, axioms, waivers, classes, relations, tags, kept, types, splits)


def unmatched_warnings(unmatched: Iterable[tuple[Place, str]]) -> list[str]:
    """Names every line, and gives the reason for the first few.

    >>> unmatched_warnings([(Place("d.txt", 3), "No subject has the class Fork.")])
    ['d.txt, line 3: this decision matches nothing. No subject has the class Fork.']
    """
    found = sorted(unmatched, key=lambda item: item[0].line)
    warnings = [f"{place}: this decision matches nothing. {why}" for place, why in found]
    if rest := [place for place, _ in found[_SPELT_OUT:]]:
        numbers = ", ".join(str(place.line) for place in rest)
        warnings[_SPELT_OUT:] = [f"{rest[0].file}: these lines match nothing either: {numbers}."]
    return warnings


def top_down(links: Mapping[tuple[Term, Term], Place], circular: str) -> list[Term]:
    """The terms of these links, each after all that it leads to.

    Refuses a chain of over `MAX_DEPTH` links, and a circle. The error for a circle blames the
    latest of its lines with the text `circular`, in which `{0}` and `{1}` are that link's ends.
    """
    onward: dict[Term, list[Term]] = {}
    for start, end in links:
        onward.setdefault(start, []).append(end)
    try:
        order = list(TopologicalSorter(onward).static_order())
    except CycleError as error:
        last = max(pairwise(reversed(error.args[1])), key=lambda link: links[link].line)
        raise links[last].error(circular.format(*map(local_name, last))) from None
    depth: dict[Term, int] = {}
    for term in order:
        depth[term] = max((depth[end] + 1 for end in onward.get(term, ())), default=0)
        if depth[term] > MAX_DEPTH:
            place = links[term, max(onward[term], key=depth.__getitem__)]
            cause = f"this chain of decisions is over {MAX_DEPTH:,} levels deep, the limit."
            raise LimitError(f"{place}: {cause}", limit=MAX_DEPTH)
    return order


def _parsed(words: list[str], place: Place) -> _Line:
    verb = words[0].lower()
    alike = [form for form in FORMS if form.startswith(f"{verb} ")]
    # `accept class X` also fits `accept CHILD PARENT`, so the later forms are tried first.
    for form in reversed([form for form in alike if len(form.split()) == len(words)]):
        given = dict(zip(form.split(), words, strict=True))
        if all(slot.isupper() or slot == word.lower() for slot, word in given.items()):
            values = {slot: _value(slot, given[slot], place) for slot in filter(str.isupper, given)}
            if "PARENT" in values and values["CHILD"] == values["PARENT"]:
                raise place.error("the child and the parent are the same class.")
            return _Line(verb, FORMS[form], values, place)
    expected = " or ".join(f"`{form}`" for form in alike or list(FORMS)[:2])
    expected = expected.replace("NAME", '"NAME"') + ("" if alike else " or another decision")
    raise place.error(f"expected {expected}, not: {' '.join(words)[:200]}")


def _value(slot: str, word: str, place: Place) -> str:
    if slot == "KIND":
        return word.lower()
    if slot == "SAMPLE":
        if not _SAMPLE.fullmatch(word):
            raise place.error("this sample is damaged.", "Download the decisions again.")
        return word
    if slot == "NAME":
        return _name(word, place)
    try:
        return path_text(parse_predicate(word)[0]) if slot == "PATH" else parse_iri(word)
    except UsageError as error:
        raise place.error(error.cause, error.advice) from error


def _name(word: str, place: Place) -> str:
    try:
        name = " ".join(json.loads(word, strict=False).split()) if word[0] == '"' else ""
        name.encode()  # an escape may spell half a character
    except ValueError:
        name = ""
    if not name:
        raise place.error(f"expected a name in straight double quotes, not: {word[:200]}")
    return name


def _retagged(lines: list[_Line]) -> dict[Term, tuple[Term | None, Place]]:
    """Follows chains of merges: if A is merged into B, and B into C, then A becomes C."""
    on_tags = (each for each in lines if each.question == "tag")
    changing = {each.values["TAG"]: each for each in on_tags if each.verb != "keep"}
    becomes = {tag: line.values.get("INTO") for tag, line in changing.items()}
    for tag in top_down(_merges(lines, "TAG"), "this would merge {0} into itself."):
        if (into := becomes.get(tag)) in becomes:
            becomes[tag] = becomes[into]
    return {tag: (becomes[tag], line.place) for tag, line in changing.items()}


def _merges(lines: list[_Line], slot: str) -> dict[tuple[Term, Term], Place]:
    merging = (each for each in lines if each.verb == "merge" and slot in each.values)
    return {(each.values[slot], each.values["INTO"]): each.place for each in merging}


def _inventions(lines: list[_Line], slot: str) -> dict[Term, InventionDecision]:
    """Gathers the lines about each class or each relation, as the `slot` says."""
    fields = {"NAME": "name", "IRI": "iri", "INTO": "merged_into", "SAMPLE": "sample"}
    found: dict[Term, InventionDecision] = {}
    giving_iri: dict[Term, _Line] = {}
    for line in (each for each in lines if slot in each.values):
        said: dict[str, Any] = {fields[k]: v for k, v in line.values.items() if k in fields}
        if "iri" in said and (other := giving_iri.setdefault(said["iri"], line)) is not line:
            raise line.place.error(f"{other.place} gives this IRI to something else.")
        if line.verb == "merge":
            said["merged_at"] = line.place
        elif line.verb in ("accept", "reject"):
            said |= {"accept": line.verb == "accept", "verdict_at": line.place}
        so_far = found.get(line.values[slot], InventionDecision())
        found[line.values[slot]] = replace(so_far, places=(*so_far.places, line.place), **said)
    return found
