"""Chooses the features of mention pairs for a method."""

from collections.abc import Iterable, Sequence

from kg2tax.discovery.discover import Method
from kg2tax.discovery.text_contexts import Context, TextContexts
from kg2tax.errors import LimitError
from kg2tax.model import Ints
from kg2tax.sources.text import syntax, words
from kg2tax.sources.text.mentions import MentionPair


def contexts_of(
    pairs: Sequence[MentionPair], method: Method, parse: syntax.Parser | None = None
) -> TextContexts:
    if parse and len(pairs) > syntax.MOST_PARSED:
        raise LimitError(
            f"{len(pairs):,} pairs are too many to parse; the limit is {syntax.MOST_PARSED:,}. "
            "Leave out --spacy."
        )
    weights: dict[str, float] = {}
    for features in (words, syntax) if parse else (words,):
        weights |= features.AUTO_WEIGHTS if method == "auto" else features.PAPER_WEIGHTS

    def describe(rows: Ints) -> Iterable[Context]:
        chosen = [pairs[row] for row in rows.tolist()]
        lexical = map(words.word_context, chosen)
        if not parse:
            return lexical
        return ({**one, **other} for one, other in zip(lexical, parse(chosen), strict=True))

    return TextContexts(len(pairs), weights, describe)
