"""Describes a mention pair by its words and entity types, which needs no language model."""

import re
from itertools import pairwise

from kg2tax.discovery.text_contexts import Context
from kg2tax.sources.text.mentions import MentionPair

# The words and entity types of the paper, each known by its position.
PAPER_WEIGHTS = {"mentions": 1.0, "between": 1.0, "outside": 1.0, "types": 1.0}
# The default method adds stems and endings, so that sentences with no word in common can match.
AUTO_WEIGHTS = {
    "mentions": 1.0,
    "mention stems": 0.5,
    "mention endings": 0.5,
    "types": 0.5,
    "between": 1.0,
    "between bigrams": 0.5,
    "between endings": 0.3,
    "nearby stems": 0.75,
    "sentence stems": 0.75,
}

# The paper found two words on either side best.
WINDOW = 2
_NEARBY = 3
_STEM = 5
# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[^\W{_UNSPACED}]+|\S")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def word_context(pair: MentionPair) -> Context:
    before, after = tokens(pair.text[: pair.extent.start]), tokens(pair.text[pair.extent.end :])
    between = tokens(pair.words_of(pair.gap))
    earlier, later = (tokens(pair.words_of(span)) for span in sorted((pair.first, pair.second)))
    sides = [(before, earlier, between + later + after), (before + earlier + between, later, after)]
    places = "12" if pair.first <= pair.second else "21"
    mentions, mention_stems, endings, nearby = [], [], [], []
    for place, (left, words, right) in zip(places, sides, strict=True):
        mentions += [place + word for word in words]
        mention_stems += _stems(words)
        endings += [place + word[-length:] for word in words[-1:] for length in (2, 3)]
        nearby += [place + stem for stem in _stems(left[-_NEARBY:] + right[:_NEARBY])]
    types = (("1", pair.first_type), ("2", pair.second_type))
    return {
        "mentions": mentions,
        "mention stems": mention_stems,
        "mention endings": endings,
        "types": [place + name for place, name in types if name],
        "between": between,
        "between bigrams": [f"{a} {b}" for a, b in pairwise(["", *between, ""]) if a or b],
        "between endings": [word[-2:] for word in between if len(word) >= _STEM],
        "outside": [f"<{word}" for word in before[-WINDOW:]]
        + [f">{word}" for word in after[:WINDOW]],
        "nearby stems": nearby,
        "sentence stems": _stems(before + between + after),
    }


def _stems(words: list[str]) -> list[str]:
    """Cutting words short is crude, but works in any language that inflects at the end."""
    return [word[:_STEM] for word in words if word[0].isalnum()]
