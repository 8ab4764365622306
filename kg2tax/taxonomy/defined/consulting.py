"""Has a language model judge the splits, and name the classes of those that are written.

The values of an attribute may be people or addresses. So the model judges by the names of the class
and the properties, and sees a value only once that names a class.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kg2tax.chat.answers_file import NAME, SPLIT
from kg2tax.chat.consultant import Consultant
from kg2tax.chat.requests import NAME_SCHEMA, WordQuestions, one_line
from kg2tax.core.datatypes import Tag, Term
from kg2tax.rdf.terms import text_of
from kg2tax.taxonomy.defined import Defined, Division, Verdict
from kg2tax.taxonomy.defined.iris import class_iri
from kg2tax.taxonomy.defined.judging import ATTRIBUTE, DOUBTFUL, KIND, Judge
from kg2tax.taxonomy.defined.wording import capitalised

_MOST_WORDS = 6  # in a name
_ON_SPLITS = """Each question names a class of a knowledge graph, and a property of its members, or
a path of two. You do not see the values. Say whether they are kinds of that class, for which a
careful ontology engineer would make subclasses, as for prints and paintings among a museum's
objects. The other answer is attribute: a place, a maker, a status, a gender, a measure, a topic, or
the kind of something else that the member only has or is linked to.

Answer like {"1":{"verdict":"kind","sureness":"sure"}}. The sureness is sure, probable or guess."""
_ON_NAMES = """Each question is about a new subclass of a class in a knowledge graph, and says what
its members have. Give it a plain, singular name of one to four words in the graph's language, which
completes "each member is a". Keep the draft if it is such a name already: "Painting" stays, and
"Physics" among prizes becomes "Physics prize". Give different classes different names. If a code
means nothing to you, say guess.

Answer like {"1":{"name":"Physics prize","sureness":"sure"}}. The sureness is sure, probable or
guess."""
# Plain cases, which a model must get right for its verdicts and its names to count.
_TESTS = {
    ("Vehicle", "body style"): KIND,
    ("Person", "place of birth"): ATTRIBUTE,
    ("Book", "publisher"): ATTRIBUTE,
    ("Instrument", "instrument family"): KIND,
    ("Patient", "blood type"): ATTRIBUTE,
    ("Animal", "species"): KIND,
}
_TEST_IRIS = [f"urn:kg2tax:test:{'-'.join(names).replace(' ', '-')}" for names in _TESTS]


@dataclass(frozen=True)
class Consultation:
    consultant: Consultant
    judge: Judge

    def judged(self, divisions: Sequence[Division], *, has_shapes: bool) -> list[Division]:
        """A verdict that is only a guess, or that denies what the names say, leaves a doubt.

        The plain cases are also put to a model that only `has_shapes` to name.
        """
        names, search = self.judge.names, self.judge.search
        iris = [text_of(class_iri(each.base, (Tag(each.path),))) for each in divisions]
        asked = {
            iri: (names[each.base], search.path_name(each.path))
            for iri, each in zip(iris, divisions, strict=True)
            if each.is_open
        }
        if not (asked or has_shapes):
            return list(divisions)
        asked |= zip(_TEST_IRIS, _TESTS, strict=True)
        entries = {iri: {"class": of, "property": path} for iri, (of, path) in asked.items()}
        field = {"verdict": {"enum": [KIND, ATTRIBUTE]}}
        rows = self._answers(WordQuestions(SPLIT, _ON_SPLITS, field, _in_lines(entries)))
        if not self.is_capable:
            self.consultant.warnings.append(
                "The model misjudged plain cases of kinds and attributes, so its verdicts on "
                "splits and its names for their classes are left out."
            )
            return list(divisions)
        said = {iri: (words, sureness) for iri, words, sureness in rows}
        return [
            self._with_verdict(each, *said[iri]) if iri in said else each
            for iri, each in zip(iris, divisions, strict=True)
        ]

    def _with_verdict(self, division: Division, said: str, sureness: str) -> Division:
        verdict: Verdict = KIND if said == KIND else ATTRIBUTE
        reason = f"The model takes its values for {verdict}s ({sureness})."
        if sureness == "guess":
            is_raised = (division.verdict, verdict) == (ATTRIBUTE, KIND)
            return replace(division, verdict=DOUBTFUL, reason=reason) if is_raised else division
        if verdict == KIND and (doubt := self.judge.doubt(division)):
            verdict, reason = DOUBTFUL, f"{reason} {doubt}"
        elif (division.verdict, verdict) == (KIND, ATTRIBUTE):
            verdict, reason = DOUBTFUL, f"{reason} {division.reason}"
        return replace(division, verdict=verdict, reason=reason, is_open=False)

    def named(self, classes: Mapping[Defined, str]) -> dict[Term, str]:
        """The model's names for some classes, each of which comes with what its members have."""
        if not self.is_capable:
            return {}
        entries = {
            text_of(each.term): {
                "class": self.judge.names.get(each.base, "Thing"),
                "members have": having,
                "draft": each.name,
            }
            for each, having in classes.items()
        }
        questions = WordQuestions(NAME, _ON_NAMES, {"name": NAME_SCHEMA}, _in_lines(entries))
        return {
            f"<{iri}>": capitalised(name)
            for iri, name, sureness in self._answers(questions)
            if sureness != "guess" and 0 < len(name.split()) <= _MOST_WORDS
        }

    @property
    def is_capable(self) -> bool:
        """A file that the user has written holds no tests, and so fails none."""
        said = dict(self.consultant.file.rows(SPLIT).select("child", "words").rows())
        expected = zip(_TEST_IRIS, _TESTS.values(), strict=True)
        return all(said.get(iri, verdict) == verdict for iri, verdict in expected)

    def _answers(self, questions: WordQuestions) -> Iterator[tuple[Any, ...]]:
        rows = self.consultant.answers_to(questions, is_vital=False)
        return rows.select("child", "words", "sureness").iter_rows()


def _in_lines(entries: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, Any]]:
    return {
        iri: {key: one_line(text, 300) for key, text in each.items()}
        for iri, each in entries.items()
    }
