"""Cuts Turtle into tokens, and spells those that are terms as N-Triples does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyoxigraph
from numpy.typing import NDArray

from kg2tax.model import Ints, Mask
from kg2tax.rdf.vocabulary import TYPE, XSD
from kg2tax.segments import spans
from kg2tax.sources.files.lines import is_canonical
from kg2tax.sources.files.table import numbered

_IRI = r'<[^<>" \t\r\n]*>'
_LETTER = r"""(?:[^ \t\r\n<>"'\\#.,;()\[\]{}]|\\.)"""
_WORD = rf"{_LETTER}(?:\.*{_LETTER})*"
_STRING = "|".join(
    rf"{q * 3}(?:{q}{{0,2}}(?:[^{q}\\]|\\.))*{q * 3}|{q}(?:[^{q}\\\r\n]|\\.)*{q}" for q in "\"'"
)
_LITERAL = rf"(?:{_STRING})(?:@[A-Za-z0-9-]+|\^\^(?:{_IRI}|{_WORD}))?"
# Every character but white space is in some token, so nothing can go unseen.
_TOKEN = rf"{_IRI}|{_LITERAL}|{_WORD}|#[^\r\n]*|[^ \t\r\n]"
_NAME_START = r"A-Za-z0-9_\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u02FF\u037F-\u1FFF\u3001-\uD7FF"
_PLAIN_NAME = rf"[A-Za-z0-9_-]*:[{_NAME_START}%][{_NAME_START}%.:-]*"

# The kind of a token is its first character, and that of a term its first in N-Triples.
IRI, BLANK, LITERAL, COMMENT = b'<_"#'
_MARKS = [*"a.,;[]{}", "GRAPH", "graph"]
_ANY_STATEMENT = "<urn:s> <urn:p> "


@dataclass(frozen=True)
class Prologue:
    """The directives that open a document."""

    text: bytes
    base: str  # before any of them
    prefixes: Mapping[str, str]


@dataclass(frozen=True)
class Tokens:
    order: Ints  # of the distinct tokens in the text, without the comments
    # For each distinct token:
    kinds: NDArray[np.uint8]
    terms: pl.Series
    is_canonical: Mask  # if not, it may still be invalid


def tokens_of(chunk: bytes, prologue: Prologue) -> Tokens:
    """Raises `SyntaxError` for any token that is no term, comment or simple mark."""
    try:
        tokens, order = _by_words(chunk) or _distinct(_found(pl.Series([chunk]).cast(pl.String)))
    except pl.exceptions.ComputeError as error:
        raise SyntaxError("not UTF-8") from error
    kinds = _first_bytes(tokens)
    is_mark = tokens.is_in(_MARKS).to_numpy() | (kinds == COMMENT)
    terms = _expanded(tokens, prologue.prefixes).scatter(np.flatnonzero(is_mark), TYPE)
    # A parser takes the dots out of a path.
    is_sure = is_canonical(terms) & ~terms.str.contains("/.", literal=True)
    if len(others := (~is_sure).arg_true()):
        spelt = _parsed(tokens.gather(others), prologue)
        terms.scatter(others, spelt)
        is_sure.scatter(others, is_canonical(spelt))
    kinds = np.where(is_mark, kinds, _first_bytes(terms))
    return Tokens(order[kinds[order] != COMMENT], kinds, terms, is_sure.to_numpy())


def _by_words(chunk: bytes) -> tuple[pl.Series, Ints] | None:
    """Cuts at white space, in half the time. None if a string or a comment could hold some."""
    if b'"' in chunk:
        return None
    words, order = _distinct(pl.read_lines(chunk.replace(b" ", b"\n")).to_series())
    is_token = words.str.contains(f"^(?:{_TOKEN})$").to_numpy()
    # The others are empty, or have a tab or a mark attached.
    others = words.filter(~is_token)
    tokens = pl.concat([words.filter(is_token), _found(others)])
    if (tokens.str.starts_with("#") | tokens.str.starts_with("'")).any():
        return None
    counts = np.ones(len(words), dtype=np.int64)
    counts[~is_token] = others.str.count_matches(_TOKEN)
    starts = np.where(is_token, np.cumsum(is_token), np.cumsum(counts * ~is_token) + is_token.sum())
    return tokens, spans((starts - counts)[order], counts[order])


def _first_bytes(texts: pl.Series) -> NDArray[np.uint8]:
    return texts.cast(pl.Binary).bin.get(0).to_numpy()


def _found(texts: pl.Series) -> pl.Series:
    return texts.str.extract_all(_TOKEN).explode().drop_nulls()


def _distinct(texts: pl.Series) -> tuple[pl.Series, Ints]:
    distinct, order = numbered(texts.cast(pl.Categorical(pl.Categories.random())))
    return distinct.cast(pl.String), order


def _expanded(tokens: pl.Series, prefixes: Mapping[str, str]) -> pl.Series:
    """With the commonest short forms written out. An unknown prefix leaves no valid term."""
    starts = {short: f"<{namespace}" for short, namespace in prefixes.items()}

    def iris(names: pl.Series) -> pl.Series:
        prefix, name = names.str.splitn(":", 2).struct.unnest()
        return prefix.replace_strict(starts, default="?", return_dtype=pl.String) + name + ">"

    def typed(literals: pl.Series) -> pl.Series:
        text, datatype = literals.str.splitn("^^", 2).struct.unnest()
        return text + "^^" + iris(datatype)

    spellings: dict[str, Callable[[pl.Series], pl.Series]] = {
        _PLAIN_NAME: iris,
        rf'"[^"^]*"\^\^{_PLAIN_NAME}': typed,
        r"-?[0-9]+": lambda numbers: '"' + numbers + f'"^^{XSD["integer"]}',
        r"-?[0-9]+\.[0-9]+": lambda numbers: '"' + numbers + f'"^^{XSD["decimal"]}',
    }
    terms = tokens.clone()
    for form, spell in spellings.items():
        if len(places := tokens.str.contains(f"^{form}$").arg_true()):
            terms.scatter(places, spell(tokens.gather(places)))
    return terms


def _parsed(tokens: pl.Series, prologue: Prologue) -> pl.Series:
    """Each token as the parser spells it, where it is the object of a statement."""
    statements = (_ANY_STATEMENT + tokens + " .\n").str.join("").cast(pl.Binary).item()
    quads = pyoxigraph.parse(
        prologue.text + b"\n" + statements,
        pyoxigraph.RdfFormat.TRIG,
        base_iri=prologue.base,
        lenient=True,
    )
    lines = pl.read_lines(pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.N_QUADS) or b"")
    terms = lines.to_series().str.strip_prefix(_ANY_STATEMENT).str.strip_suffix(" .")
    if len(terms) != len(tokens):
        raise SyntaxError("not one term for each token")
    return terms
