"""Phrases that warnings, errors and summaries share."""

from collections.abc import Iterable


def first_few(items: Iterable[object], most: int = 5) -> str:
    """
    >>> first_few("abc", 2), first_few([7])
    ('a, b and 1 more', '7')
    """
    texts = list(map(str, items))
    return ", ".join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)


def counted(number: int, noun: str, plural: str = "") -> str:
    """
    >>> counted(1, "axiom"), counted(1200, "class", "classes")
    ('1 axiom', '1,200 classes')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
