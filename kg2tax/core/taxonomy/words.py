"""Splits the name of a class or property into words."""

import re

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_CAMEL_HUMPS = re.compile(r"(?<=[a-zß-öø-ÿ])(?=[A-ZÀ-ÖØ-Þ])|(?<=[A-Z])(?=[A-Z][a-z])")


def words_of(name: str) -> list[str]:
    """The runs of letters in a name, in lower case. Digits are dropped: they are identifiers.

    >>> words_of("HVACZone_sensor0042")
    ['hvac', 'zone', 'sensor']
    """
    if name.isalpha() and name[1:].islower():
        return [name.lower()]
    return _CAMEL_HUMPS.sub(" ", _NOT_LETTERS.sub(" ", name)).lower().split()
