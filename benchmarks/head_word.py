"""A baseline that goes by names alone: "pipe organ" is a kind of "organ"."""

import re
from collections.abc import Sequence

import numpy as np

from kg2tax.core.datatypes import Basis, Taxonomy

_PREPOSITION = re.compile(r" (?:of|in|by|for|with) ")


def head_word_rule(names: Sequence[str]) -> Taxonomy:
    """The parent is the longest other name that a name ends with, before any preposition."""
    plain = [re.sub(r"(?<=\w\w[^s])s\b", "", _spaced(name).lower()) for name in names]
    number = {name: at for at, name in reversed(list(enumerate(plain)))}
    edges = []
    for child, name in enumerate(plain):
        words = _PREPOSITION.split(name)[0].split()
        endings = (" ".join(words[start:]) for start in range(len(words)))
        edges += [(child, number[end]) for end in endings if end in number and end != name][:1]
    children, parents = np.array(edges, dtype=np.int64).reshape(-1, 2).T
    return Taxonomy(
        len(names), children, parents, 0 * children, 0 * children + Basis.NAMES
    ).sorted()


def _spaced(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).split())
