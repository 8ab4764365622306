"""What a model is asked about classes, and how its replies become rows of the answers file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kg2tax.chat.answers_file import NEW_PARENT
from kg2tax.chat.requests import NAME_SCHEMA, Request, in_batches, one_line, tokens_of
from kg2tax.taxonomy.consulting.catalogue import ShownClasses

BETWEEN_WORDS = " | "
_NAMES_SCHEMA = {"type": "array", "items": NAME_SCHEMA, "maxItems": 3}
# The reply to one question, with its line in the schema.
_REPLY_TOKENS = 38
# The tokens that a request needs beside its instructions, its questions and its list of classes.
_FRAME_TOKENS = 150
# The share of the other tokens for the questions and their replies. The list has the rest.
_FOR_QUESTIONS = 0.42
# The keys of a reply that name a class which is no parent, and their columns in the answers file.
LINKS = {"same": "same_as", "part_of": "part_of", "topic_of": "topic_of"}

_ENTRIES = """A question gives a class's name, and maybe what it "means", other names ("aka"), its
number of subjects ("size"), tags that most of those also carry ("meets", which need not be
parents), and parents that the owner has rejected ("not")."""
_KIND = """Every instance of a class must be an instance of its parent. Among fields, genres or
subject headings, a parent is the next broader one. A whole, a material or a related class is no
parent."""
_BROADER = """These are the concepts of a thesaurus. A parent is the next broader concept, of which
this one is a kind, a part, a case or a subtopic. A concept that is merely related is no parent."""
_PARENTS = """You arrange the classes of a knowledge graph in a taxonomy. Find the most specific
direct parent of each class among the graph's other classes. If you recognise the vocabulary that
they come from, recall its published hierarchy and follow that, passing over any class that this
graph lacks. Otherwise go by meaning. {meaning} {entries}

Answer like {{"1":{{"parents":["oak"],"sureness":"sure"}},"2":{{"parents":[],"sureness":"guess"}}}}.
- parents: if you see "all classes", the one best parent, spelt as listed. Look through the whole
list for the narrowest. Give none only if no class is above this one, not even a very broad one. If
you see only "some classes", give up to three ever broader names in the graph's language. Start with
the direct parent that you expect, listed or not, and end with the narrowest listed one that fits.
The first that exists is used.
- sureness: sure if you would stake the graph on it, else probable or guess.
Add these only where they apply:
- second: a further direct parent that you are just as sure of, and that is not above the first.
- same: a class that means exactly the same.
- part_of, topic_of: a class that could be mistaken for a parent, but of which this is only a part
or a topic.
A question with a "note" is asked a second time. Weigh the note, and answer afresh."""
_NEW_PARENTS = """These classes of a knowledge graph have no parent, or only the broad one in their
"note", because the classes directly above them are missing. Name those, as a careful ontology
engineer would. {meaning} {entries}

Answer like {{"1":{{"parents":["Bowed instrument","Instrument"],"sureness":"sure"}}}}.
- parents: up to three ever broader new classes, each of which also holds another of the graph's
classes. Use plain, singular names in the graph's language, spelt the same each time. Give no
lists, no classes that exist, and nothing as wide as thing or entity. Give none if none is needed.
- sureness: sure, probable or guess."""


@dataclass(frozen=True)
class ParentQuestions:
    classes: ShownClasses
    concepts: bool
    question: str  # as the answers file has it: `PARENT`, `SECOND_LOOK` or `NEW_PARENT`
    notes: Mapping[int, str]  # what else the model is told about some classes

    def name(self, item: int) -> str:
        return self.classes.names[item]

    def requests(self, items: Sequence[int], context: int, most: int) -> Iterator[Request]:
        template, optional = _PARENTS, dict.fromkeys(["second", *LINKS], NAME_SCHEMA)
        if self.question == NEW_PARENT:
            template, optional = _NEW_PARENTS, {}
        meaning = _BROADER if self.concepts else _KIND
        instructions = template.format(meaning=meaning, entries=_ENTRIES)
        fields = {"parents": _NAMES_SCHEMA, **optional}
        room = context - tokens_of(instructions) - _FRAME_TOKENS
        entries = {item: self.classes.entry(item) for item in self.classes.in_order(items)}
        for item in entries.keys() & self.notes:
            entries[item]["note"] = self.notes[item]

        def cost(item: int) -> float:
            return tokens_of(entries[item]) + _REPLY_TOKENS

        for batch in in_batches(list(entries), cost, _FOR_QUESTIONS * room, most):
            listing = self.classes.listing(batch, room - sum(map(cost, batch)))
            yield Request(batch, instructions, [entries[item] for item in batch], listing, fields)

    def rows(self, item: int, answer: Mapping[str, Any]) -> list[dict[str, str]]:
        """A row for the first of the names that is a class, and one for any second parent.

        The names before it are kept as `words`. An answer of the wrong shape gives no row.
        """
        classes, given = self.classes, answer.get("parents")
        if not isinstance(given, list | str):
            return []
        words = list(filter(None, map(one_line, given[:3] if isinstance(given, list) else [given])))
        row = {
            "child": classes.iri(item),
            "child_label": classes.names[item],
            "question": self.question,
            "digest": classes.digest(item),
        }
        if self.question == NEW_PARENT:
            return [row | {"words": BETWEEN_WORDS.join(words)}]

        def other(name: object) -> int | None:
            found = classes.find(one_line(name)) if name else None
            return None if found == item else found

        found = list(map(other, words))
        first = next((at for at, number in enumerate(found) if number is not None), len(found))
        parents = dict.fromkeys([*found[first : first + 1], other(answer.get("second"))])
        rows = [
            {**row, "parent": classes.iri(number), "parent_label": classes.names[number]}
            for number in parents
            if number is not None
        ] or [row]
        rows[0] |= {column: classes.iri(other(answer.get(key))) for key, column in LINKS.items()}
        rows[0]["words"] = BETWEEN_WORDS.join(words[:first])
        return rows
