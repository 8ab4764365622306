"""Makes one tag of a keyword, however people have typed it.

All of it works on tag sets, so every kind of source gives the same result.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Mask, Tag, TagSets, Term
from kg2tax.core.errors import InputError
from kg2tax.rdf.terms import iri, language_of, literal, main_language, text_of
from kg2tax.rdf.vocabulary import XSD, is_reserved

# A comma between digits is part of a number or of a chemical name.
_SEPARATORS = {",": r"(?<!\d),|,(?!\d)", ";": ";", "|": r"\|"}
# Marks of direction, zero-width spaces and soft hyphens. The joiners are part of some scripts.
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_DATE = re.compile(r"[12]\d{3}(?:[-/]\d\d?){0,2}(?:[TZ+ ][\d:.+Z-]*)?")
_MEASURE_TYPES = XSD.all("date dateTime gYear gYearMonth time duration decimal double float")


@dataclass(frozen=True)
class Keywords:
    # For the column of each string or xsd:anyURI: the tags that it gives, which may be none.
    of_column: dict[int, list[Term]]
    language: str | None
    warnings: tuple[str, ...]
    separator: str | None = None  # at which many of them look as if they should be split


def clean_keywords(
    tag_sets: TagSets,
    values: pl.Series,
    *,
    language: str | None,
    split: str | None,
    are_keywords: bool,
) -> Keywords:
    """One tag for all spellings of a keyword, in one language. `values` are those of the tags.

    `are_keywords` is False for `tags="pairs"`, where a string may be a name or a whole sentence. It
    then need not be in the language asked for, and a comma in it is no sign of a list.
    """
    languages = {
        column: language_of(tag_sets.tags[column].value)
        for column in (values.str.starts_with('"') & ~values.str.ends_with(">")).arg_true()
    }
    iris = {
        column: [term]
        for column in values.str.ends_with(f'"^^{XSD["anyURI"]}').arg_true()
        if (term := _as_iri(text_of(tag_sets.tags[column].value).strip()))
    }
    if not languages:
        return Keywords(iris, None, ())
    chosen, warnings = _choose_language(tag_sets, languages, language, are_keywords)
    counts = tag_sets.counts.tolist()
    texts = {
        column: _parts(text_of(tag_sets.tags[column].value), split)
        for column, tag in languages.items()
        if not tag or main_language(tag) == chosen
    }
    uses: Counter[tuple[str, str]] = Counter()
    for column, parts in texts.items():
        for part in parts:
            uses[part, languages[column]] += counts[column]
    commonest: dict[str, Term] = {}
    for text, tag in sorted(uses, key=lambda each: (each[0][-1] in ",;:", -uses[each], each)):
        if folded(text) not in commonest:
            term = _as_iri(text) if re.match("<?https?://", text) else None
            commonest[folded(text)] = term or literal(text, language=tag)
    separator = None
    if are_keywords and not split:
        counted = [(text, count) for (text, _), count in uses.items()]
        lists = ((each, found) for each in _SEPARATORS if (found := lists_in(counted, each)))
        separator, example = next(lists, (None, ""))
    if separator:
        warnings.append(
            f"Tags such as {example[:80]!r} look like several keywords in one string, and each "
            f"counts as one tag. To take them apart, set `split` to '{separator}'."
        )
    of_column = {
        column: [commonest[folded(part)] for part in texts.get(column, ())] for column in languages
    }
    return Keywords(of_column | iris, chosen or None, tuple(warnings), separator)


def measures(tags: Sequence[Tag]) -> Mask:
    """Which tags are years, dates or measurements. These overlap, but none is a kind of another."""
    texts = {at: text_of(tag.value) for at, tag in enumerate(tags) if tag.value[:1] == '"'}
    # Among other whole numbers, such as the codes of a classification, 1990 is no year.
    has_codes = any(text.isdigit() and not _DATE.fullmatch(text) for text in texts.values())
    found = np.zeros(len(tags), dtype=np.bool_)
    for at, text in texts.items():
        is_date = _DATE.fullmatch(text) and not (has_codes and text.isdigit())
        found[at] = bool(is_date) or tags[at].value.endswith(_MEASURE_TYPES)
    return found


def folded(text: str) -> str:
    """What two spellings of one keyword have in common. Case matters in an IRI.

    >>> folded("Soil  erosion,"), folded("...")
    ('soil erosion', '...')
    """
    if "://" in text:
        return text
    plain = " ".join(_parts(text, None)).casefold()
    return plain.rstrip(",;:. ") or plain


def _as_iri(text: str) -> Term | None:
    """The IRI that a literal holds, unless it is one of RDF's or OWL's, which are no classes."""
    with suppress(ValueError):
        term = iri(text.strip("<>"))
        return None if is_reserved(term) else term
    return None


def _parts(text: str, split: str | None) -> list[str]:
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    parts = (" ".join(part.split()) for part in (text.split(split) if split else [text]))
    return list(filter(None, parts))


def _choose_language(
    tag_sets: TagSets, languages: dict[int, str], asked: str | None, are_keywords: bool
) -> tuple[str, list[str]]:
    """The one language to keep beside untagged strings, which is "" to keep those alone."""
    columns: dict[str, list[int]] = {}
    for column, tag in languages.items():
        columns.setdefault(main_language(tag), []).append(column)
    if set(columns) == {""}:
        return "", []
    by_tag = tag_sets.sets.tocsc()
    sets = {name: np.unique(by_tag[:, found].indices) for name, found in columns.items()}
    subjects = {name: int(tag_sets.weights[found].sum()) for name, found in sets.items()}
    ranked = sorted(filter(None, subjects), key=lambda name: (-subjects[name], name != "en", name))
    if asked:
        fitting = [name for name in ranked if f"{name}-".startswith(f"{main_language(asked)}-")]
        if not fitting and "" not in subjects and are_keywords:
            raise InputError(
                f"No tag is in the language {asked!r}.",
                f"Set `language` to one of: {', '.join(ranked)}.",
            )
        return next(iter(fitting), ""), []
    chosen = ranked[0]
    if subjects.get("", 0) > subjects[chosen]:
        both = tag_sets.weights[np.intersect1d(sets[""], sets[chosen])].sum()
        texts = {at: text_of(tag_sets.tags[at].value).casefold() for at in languages}
        untagged = {texts[at] for at in columns[""]}
        uses = tag_sets.counts[columns[chosen]]
        alike = uses[[texts[at] in untagged for at in columns[chosen]]].sum()
        # The tagged strings are translations if most of their subjects have untagged ones too, and
        # at least half are other words than those: "Music", "Musik"@de.
        chosen = "" if 2 * both > subjects[chosen] and 2 * alike <= uses.sum() else chosen
    others = [name for name in ranked if name != chosen]
    kept = f"in {chosen}" if chosen else "without a language"
    warning = (
        f"Only the literal tags {kept} are read, as most subjects have those. "
        f"Choose another with `language`: {', '.join(others[:10])}."
    )
    return chosen, [warning] if others else []


def lists_in(uses: Sequence[tuple[str, int]], separator: str) -> str | None:
    """An example, if over a fifth of the uses of strings are lists with this separator.

    "water, river" counts as a list if "water" or "river" is also an item of another string.
    """
    if not any(separator in text for text, _ in uses):
        return None
    pattern = re.compile(_SEPARATORS[separator])
    items = {text: {item.strip().casefold() for item in pattern.split(text)} for text, _ in uses}
    seen = Counter(item for found in items.values() for item in found)
    lists = [
        (count, text)
        for text, count in uses
        if len(items[text]) > 1 and any(seen[item] > 1 for item in items[text])
    ]
    is_common = 5 * sum(count for count, _ in lists) > sum(count for _, count in uses)
    return max(lists)[1] if is_common else None
