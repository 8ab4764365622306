"""Tells the splits into kinds from those by an attribute, and gives a reason for each verdict."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kg2tax.core.datatypes import Counts, Ints, Term
from kg2tax.core.regime import NEARLY_ALL
from kg2tax.rdf.terms import is_literal, steps_of, text_of
from kg2tax.taxonomy.defined import Division, Verdict, wording
from kg2tax.taxonomy.defined.search import Search
from kg2tax.taxonomy.defined.wording import is_nameless, words_in

KIND, DOUBTFUL, ATTRIBUTE = Verdict
# A split that takes in less of its class than this share leaves the class as it was.
_LEAST_SHARE = 0.25
# With more values to a subject they are keywords, and with more in all they are a flat list.
_MOST_EACH, _MOST_CLASSES = 3, 500
_MEASURE = re.compile(r"[-+\d.,:TZ ]+|true|false|yes|no|[yn]", re.IGNORECASE)
_MEDIA_TYPE = re.compile(r"(?:.*/)?(?:application|audio|image|text|video)/[\w.+-]+")


@dataclass(frozen=True)
class Judge:
    search: Search
    names: Mapping[Term, str]  # of the classes and the values
    sizes: Mapping[Term, int]
    # The words of each class that shares no subject with the given one.
    strangers: Callable[[Term], set[tuple[str, ...]]]

    def judged(self, division: Division) -> Division:
        """The names give the verdict. The values can only lower it."""
        verdict, reason = self._by_names(division)
        is_minor = not wording.SMALL_PRINT.isdisjoint(words_in(self.names[division.base]))
        division = replace(division, verdict=verdict, reason=reason, is_minor=is_minor)
        if reason := self._not_kinds(division):
            return replace(division, verdict=ATTRIBUTE, reason=reason, is_open=False)
        if verdict != ATTRIBUTE and (reason := self.doubt(division)):
            return replace(division, verdict=DOUBTFUL, reason=reason, is_open=False)
        return division

    def _by_names(self, division: Division) -> tuple[Verdict, str]:
        *before, last = (step.predicate for step in steps_of(division.path))
        hint, name = self.search.hints[last], self.search.names[last]
        own = words_in(self.names[division.base])
        is_person = not wording.PEOPLE.isdisjoint(own)
        if word := hint.attribute(own):
            return ATTRIBUTE, f'"{word}" in the name of the property makes it an attribute.'
        if before:
            first = self.search.hints[before[0]]
            classifies = first.is_sure or not wording.CLASSIFYING.isdisjoint(first.others)
            holds = is_person or not wording.HOLDING.isdisjoint(first.others)
            if first.attribute(own) or not (classifies or holds):
                return ATTRIBUTE, "The values are the kinds of something that the subject has."
            if classifies and not wording.OUTCOMES.isdisjoint(hint.others):
                return KIND, "The path leads through a node that classifies the subject."
        elif not wording.CLASSIFYING.isdisjoint(own[-1:]) and own[-1] not in hint.others:
            return ATTRIBUTE, "The members classify something else, which the values are about."
        if is_nameless(name):
            return DOUBTFUL, "The property has no name to go by."
        if not hint.word:
            return ATTRIBUTE, "Nothing in the name of the property speaks of kinds."
        if not (hint.is_sure or (is_person and hint.word in wording.POSTS)):
            return (
                DOUBTFUL,
                f'"{hint.word}" in the name of the property may or may not mean a kind.',
            )
        about = tuple(word for word in hint.others if word not in ("ha", "has", "of", "is"))
        is_own = not about or before or set(about).intersection(own)
        if not is_own and about in self.strangers(division.base):
            return DOUBTFUL, f"The name of the property is about another class: {about[-1]}."
        return KIND, f'"{hint.word}" in the name of the property says that its values are kinds.'

    def _not_kinds(self, division: Division) -> str:
        def mostly(test: Callable[[Term], object]) -> bool:
            passing = sum(each.subjects for each in division.classes if test(each.value))
            return 2 * passing > sum(each.subjects for each in division.classes)

        if mostly(lambda value: is_literal(value) and _MEASURE.fullmatch(text_of(value))):
            return "The values are numbers, dates or flags."
        if mostly(lambda value: _MEDIA_TYPE.fullmatch(text_of(value))):
            return "The values are the formats of files."
        # In French and Italian, one word means both genre and gender.
        genders = {(word,) for word in wording.GENDERS}
        return "The values are genders." * mostly(lambda v: words_in(self.names[v]) in genders)

    def doubt(self, division: Division) -> str:
        """Why the split should wait for a decision, even if its values are kinds."""
        share = division.subjects / self.sizes[division.base]
        tops = [each for each in division.classes if not each.parents]
        if share < _LEAST_SHARE:
            return f"Only {share:.0%} of the members have one of its common values."
        if sum(each.subjects for each in tops) > _MOST_EACH * division.subjects:
            return "Each member has many values, as it would have keywords."
        return f"It gives a flat list of {len(tops):,} classes." * (len(tops) > _MOST_CLASSES)


@dataclass(frozen=True)
class Overlaps:
    """How the splits of one class relate, by the subjects that their classes share."""

    shared: Counts
    number: Mapping[Term, int]

    def between(self, one: Division, other: Division) -> Ints:
        rows, columns = ([self.number[c.term] for c in each.classes] for each in (one, other))
        return np.asarray(self.shared[rows][:, columns].toarray())

    def nests(self, fine: Division, coarse: Division) -> bool:
        """Whether each class of one lies within a class of the other, as genera do in families.

        Any split seems to, if one class of the other holds nearly all subjects. So the subjects
        that do not fit must be a tenth of those that are outside that class.
        """
        shared = self.between(fine, coarse)
        misfits, by_chance = (
            shared.sum() - fit for fit in (shared.max(1).sum(), shared.sum(0).max())
        )
        meet = 2 * shared.sum() >= fine.subjects
        return bool(meet and by_chance > 0 and misfits <= (1 - NEARLY_ALL) * by_chance)

    def repeats(self, one: Division, other: Division) -> bool:
        """Whether nearly each class of one has nearly the members of a class of the other."""
        own, others = (np.array([c.subjects for c in each.classes]) for each in (one, other))
        is_same = self.between(one, other) >= NEARLY_ALL * np.maximum.outer(own, others)
        return bool(is_same.any(axis=1).mean() >= NEARLY_ALL)


def compared(divisions: Sequence[Division], overlaps: Overlaps, search: Search) -> list[Division]:
    """The splits of one class, of which the first win where several give the same classes.

    A doubtful split whose values nest with those of a kind is another level of that hierarchy.
    """
    found = list(divisions)
    kinds = [each for each in found if each.verdict == KIND]
    for kind in kinds:  # grows
        for at, each in enumerate(found):
            is_open = each.verdict == DOUBTFUL and each.is_open
            if is_open and (overlaps.nests(each, kind) or overlaps.nests(kind, each)):
                reason = f"Its values nest with those of {search.path_name(kind.path)}."
                found[at] = replace(each, verdict=KIND, reason=reason)
                kinds.append(found[at])
    kept: list[Division] = []
    for each in sorted(found, key=lambda each: (each.verdict != KIND, each not in divisions)):
        firsts = (other for other in kept if ATTRIBUTE not in (each.verdict, other.verdict))
        if same := next((other for other in firsts if overlaps.repeats(each, other)), None):
            reason = f"It gives the same classes as {search.path_name(same.path)}."
            each = replace(each, verdict=ATTRIBUTE, reason=reason)
        kept.append(each)
    return kept
