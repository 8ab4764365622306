"""Splits the name of a class or property into words."""

import re

# An acronym, or a letter and those after it that are not Latin capitals.
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-ZÀ-Þ]*")


def words_of(name: str) -> tuple[str, ...]:
    """The runs of letters in a name, in lower case. Digits are dropped: they are identifiers.

    >>> words_of("HVACZone_sensor0042")
    ('hvac', 'zone', 'sensor')
    """
    return tuple(map(str.lower, _WORD.findall(name)))
