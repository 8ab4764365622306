"""The paper's syntactic features, from a spaCy pipeline.

The paper takes chunks, functions and chains from a constituency tree. spaCy gives dependencies, so
a word's function is its dependency label, and a chain is the labels from the root down to a head.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from kg2tax.core.errors import UsageError
from kg2tax.relation_discovery.text.mentions import FeatureBlocks, MentionPair
from kg2tax.relation_discovery.text.words import WINDOW

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Parser: TypeAlias = Callable[[Iterable[MentionPair]], FeatureBlocks]

PAPER_WEIGHTS = dict.fromkeys(("parts of speech", "chunks", "functions", "chains"), 1.0)
# Grammatical tags repeat across relations far more than words do, and drown them at full weight.
AUTO_WEIGHTS = {**dict.fromkeys(PAPER_WEIGHTS, 0.1), "path": 0.7}

# A CPU parses a few hundred sentences a second.
MOST_PARSED = 200_000

_PHRASES = {"VERB": "VP", "AUX": "VP", "ADP": "PP", "ADJ": "ADJP", "ADV": "ADVP"}


def load_parser(model: str) -> Parser:
    """`model` is an installed pipeline or a folder. Nothing is downloaded."""
    try:
        import spacy
    except ImportError as error:
        advice = "Install kg2tax with its [spacy] extra."
        raise UsageError("`spacy` needs spaCy.", advice) from error
    try:
        pipeline = spacy.load(model, exclude=["ner"])
    except OSError as error:
        raise UsageError(f"spaCy cannot load {model}.", "Install that pipeline first.") from error
    if "parser" not in pipeline.pipe_names:
        raise UsageError(f"The spaCy pipeline {model} has no parser.")

    def describe(pairs: Iterable[MentionPair]) -> FeatureBlocks:
        texts = ((pair.text, pair) for pair in pairs)
        parsed = pipeline.pipe(texts, as_tuples=True, batch_size=64)
        schema = dict.fromkeys(AUTO_WEIGHTS, pl.List(pl.String))
        table = pl.LazyFrame([_context(*each) for each in parsed], schema).with_row_index("row")
        return {name: table.select("row", feature=name).explode("feature") for name in schema}

    return describe


def _context(document: "Doc", pair: MentionPair) -> dict[str, list[str]]:
    """A feature starts with its place: in mention 1 or 2, or before, between or after them."""
    first = _overlapping(document, pair.start1, pair.end1)
    second = _overlapping(document, pair.start2, pair.end2)
    left, right = sorted((first, second), key=lambda words: words[0].i)
    after = max(first[-1].i, second[-1].i) + 1
    windows = {
        "1": first,
        "2": second,
        "<": list(document[max(left[0].i - WINDOW, 0) : left[0].i]),
        "=": list(document[left[-1].i + 1 : right[0].i]),
        ">": list(document[after : after + WINDOW]),
    }
    placed = [(place, word) for place, words in windows.items() for word in words]
    chunks, functions = _chunks(document)
    # A mention's head is its word nearest to the root.
    lines = [min(map(_from_root, words), key=len) for words in (first, second)]
    chains = ["/".join(word.dep_ for word in line) for line in lines]
    return {
        "parts of speech": [place + (word.tag_ or word.pos_) for place, word in placed],
        "chunks": [place + chunks[word.i] for place, word in placed],
        "functions": [place + functions[word.i] for place, word in placed],
        "chains": ["1" + chains[0], "2" + chains[1]],
        "path": _path(*lines),
    }


def _overlapping(document: "Doc", start: int, end: int) -> "list[Token]":
    return [word for word in document if word.idx < end and start < word.idx + len(word)]


def _chunks(document: "Doc") -> tuple[list[str], list[str]]:
    """Each word's chunk tag, and its grammatical function if it heads its chunk.

    "B-NP" begins a noun phrase, "I-NP" is inside one, and "O" is outside any phrase.
    """
    phrases = [_PHRASES.get(word.pos_) for word in document]
    tags = [
        f"{'I' if at and phrases[at - 1] == phrase else 'B'}-{phrase}" if phrase else "O"
        for at, phrase in enumerate(phrases)
    ]
    functions = [word.dep_ for word in document]
    # spaCy finds noun phrases in some languages only.
    for chunk in document.noun_chunks if document.vocab.get_noun_chunks else ():
        tags[chunk.start : chunk.end] = ["B-NP", *["I-NP"] * (len(chunk) - 1)]
        functions[chunk.start : chunk.end] = ["NOFUNC"] * len(chunk)
        functions[chunk.root.i] = f"NP-{chunk.root.dep_}"
    return tags, functions


def _from_root(word: "Token") -> "list[Token]":
    return [word, *word.ancestors][::-1]


def _path(first: "list[Token]", second: "list[Token]") -> list[str]:
    """The words that link the two heads, which skips the clauses that merely stand between."""
    shared = sum(one == other for one, other in zip(first, second, strict=False))
    linking = first[max(shared - 1, 0) : -1] + second[shared:-1]
    return [(word.lemma_ or word.text).lower() for word in linking if word != second[-1]]
