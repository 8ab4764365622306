"""Tells by their content which column identifies the subjects, and which could give tags."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import polars as pl

from kg2tax.core.errors import InputError
from kg2tax.sources.sheets.lists import STEP, tags_in
from kg2tax.sources.sheets.tables import Column, Table

EACH_ROW = "#"  # in place of the subjects' column

_SAMPLED = 20_000
_YES = ("1", "1.0", "x", "y", "yes", "true", "ja", "oui", "✓", "✔")
_NO = ("0", "0.0", "n", "no", "false", "nein", "non")
_OF_TAGS = re.compile(
    r"(?i)\b(?:tag|keyword|subjects|topic|theme|categor|genre|schlagw|stichw|mots?.cl|trefw|palabra)"
)
_OF_IDENTIFIERS = re.compile(
    r"(?i:(?<![a-z])(?:id|key|no|nr|number|identifier|sku|[ui]ri|doi))\W*$"
)
_OF_LEVELS = re.compile(
    r"(?i)(?<![a-z])(?:level|lvl|tier|depth|ebene|niveau|nivel|livello|l)\W*_?\d"
)
_CODE = r"^\S*\d\S*$|://"


@dataclass(frozen=True)
class Choice:
    """One way to read a table."""

    subject: Column | None  # None if each row is a subject
    tags: Sequence[Column]

    @property
    def names(self) -> list[str]:
        """As `columns` takes them."""
        tags = dict.fromkeys(each.name for each in self.tags)
        subject = self.subject.name if self.subject else EACH_ROW
        return [
            f"column {self.subject.number}" if self.subject and subject in tags else subject,
            *tags,
        ]


@dataclass(frozen=True)
class Candidate:
    """Columns that could give tags. The figures are from their first rows."""

    columns: Sequence[Column]
    tags: int
    coverage: float
    examples: tuple[str, ...]
    worth: float


def marked(column: Column) -> pl.DataFrame:
    """The rows that say yes, each with the heading for its text."""
    rows = column.cells.filter(pl.col("text").str.to_lowercase().is_in(_YES))
    return rows.with_columns(text=pl.lit(column.name))


def one_hot(columns: Sequence[Column]) -> list[Column]:
    """Those that only say yes or no to their heading, if there are several."""

    def are_marks(cells: pl.Series) -> bool:
        texts = set(cells.unique().head(9).str.to_lowercase())
        return len(texts - set(_NO)) <= 1 and texts <= {*_YES, *_NO}

    found = [c for c in columns if c.heading and are_marks(c.texts[:9]) and are_marks(c.texts)]
    return found if sum(not each.cells.is_empty() for each in found) > 1 else []


def levels(columns: Sequence[Column]) -> list[Column]:
    """Those whose headings put each below the last: Level 1 and 2, or Class and Subclass."""
    found = [each for each in columns if _OF_LEVELS.search(each.heading)]
    found.sort(key=lambda each: int(re.findall(r"\d{1,9}", each.heading)[-1]))
    if len({_stem(each) for each in found}) == 1:
        return found if found[1:] else []
    bare = {re.sub(r"[\W_]", "", each.heading).casefold(): each for each in columns}
    for top in bare:
        names = [top, f"sub{top}", f"subsub{top}"]
        if top and names[1] in bare:
            return [bare[name] for name in names if name in bare]
    return []


def _stem(column: Column) -> str:
    return re.sub(r"[\W_]*\d+\W*", "", column.heading).casefold()


def _families(columns: Sequence[Column]) -> list[list[Column]]:
    """Columns that go together, as Tag 1 and Tag 2 do."""
    together = [one_hot(columns), levels(columns)]
    by_stem = defaultdict[object, list[Column]](list)
    taken = {each for family in together for each in family}
    for each in columns:
        if each not in taken and not each.cells.is_empty():
            by_stem[_stem(each) or each].append(each)
    return [family for family in (*together, *by_stem.values()) if family]


def candidates(table: Table) -> list[Candidate]:
    """The likeliest come first: short words that recur, in lists, under a fitting heading."""
    found, marks = [], set(one_hot(table.columns))
    for family in _families(table.columns):
        cells = pl.concat(marked(c) if c in marks else _some_tags(table, c) for c in family)
        uses = cells["text"].str.replace_all(STEP, " > ").value_counts(name="uses")
        uses = uses.sort("uses", "text", descending=[True, False])
        recurring = uses.filter(pl.col("uses") > 1)
        if len(recurring) < 2 and not _OF_TAGS.search(family[0].heading):
            continue
        is_plain = pl.col("text").str.contains(r"^[^\d,]{2,50}$|://| > ")
        share = sum(recurring.filter(is_plain)["uses"]) + 0.1 * sum(recurring["uses"])
        coverage = min(cells["row"].n_unique() / min(table.rows, _SAMPLED), 1)
        worth = share / max(len(cells), 1) * (len(recurring) * coverage) ** 0.5
        signs = bool(_OF_TAGS.search(family[0].heading)) + cells["row"].is_duplicated().any()
        worth = (worth + 0.01) * 3**signs
        found.append(Candidate(family, len(uses), coverage, tuple(uses["text"][:3]), worth))
    return sorted(found, key=lambda each: -each.worth)


def _some_tags(table: Table, column: Column) -> pl.DataFrame:
    some = replace(column, cells=column.cells.head(_SAMPLED))
    with suppress(InputError):
        return tags_in(table, some, None, None).cells
    return some.cells[:0]


def subject_for(table: Table, tags: Sequence[Column]) -> Column | None:
    """A column that is never empty, and is unique or headed like an identifier. It may recur then,
    since a subject may have a row for each tag."""
    full = [c for c in table.columns if c not in tags and len(c.cells) == table.rows]
    named = (c for c in full if _OF_IDENTIFIERS.search(c.heading))
    many = next((c for c in named if 20 * c.texts.n_unique() > table.rows), None)
    unique = [c for c in full if c.texts.n_unique() == table.rows and not many]
    # Amounts may differ from each other by chance.
    codes = (c for c in unique if c is table.columns[0] or c.texts.str.contains(r"\p{L}").all())
    return many or min(codes, key=lambda c: not _is_coded(c), default=None)


def _is_coded(column: Column) -> bool:
    return bool(column.texts.head(_SAMPLED).str.contains(_CODE).all())


def only_choice(table: Table) -> Choice | None:
    """The way to read it, if there is no other and it leaves no column out."""
    first, *others = choices(table)
    unused = (c for c in table.columns if c is not first.subject and c not in first.tags)
    return None if others or any(len(each.cells) for each in unused) else first


def choices(table: Table) -> list[Choice]:
    """The ways to read it, the likeliest first."""
    columns = [each for each in table.columns if not each.cells.is_empty()]
    families = _families(table.columns)
    if len(families) == 1 and (not columns[1:] or not subject_for(table, columns[1:])):
        texts = _some_tags(table, columns[0])["text"]
        if not columns[1:] and (texts.str.contains(r"^\S*\d$").all() or texts.is_unique().all()):
            cause = f"only {columns[0].name} is filled, and it looks like the subjects."
            raise table.error(cause, "If it holds tags, name it in `columns`.")
        return [Choice(None, families[0])]
    if len(families) == 2 and min(map(len, families)) == 1 < max(map(len, families)):
        tags = max(families, key=len)
        if subject := subject_for(table, tags):
            return [Choice(subject, tags)]
    if len(columns) == 2:
        return _of_two(table, *columns)
    found = [Choice(subject_for(table, each.columns), each.columns) for each in candidates(table)]
    return found or [Choice(subject_for(table, columns[-1:]), columns[-1:])]


def _of_two(table: Table, first: Column, second: Column) -> list[Choice]:
    """The first sign that only one of the columns shows makes that the subjects'."""
    usual, swapped = Choice(first, [second]), Choice(second, [first])

    def signs(column: Column) -> list[bool]:
        items = _some_tags(table, column)["text"]
        return [
            bool(_OF_IDENTIFIERS.search(column.heading)),
            not items.is_duplicated().any(),
            _is_coded(column),
            not _OF_TAGS.search(column.heading),
        ]

    for of_first, of_second in zip(signs(first), signs(second), strict=True):
        if of_first != of_second:
            is_record = _has_few_repeats(first, second) or _is_coded(first if of_first else second)
            if is_record or _OF_IDENTIFIERS.search((first if of_first else second).heading):
                return [usual if of_first else swapped]
    if not _has_few_repeats(first, second):
        return [Choice(None, [first, second]), usual, swapped]
    some = first.texts.head(_SAMPLED)
    is_grouped = 1 + sum(a != b for a, b in pairwise(some)) == some.n_unique()
    is_finer = first.texts.n_unique() >= second.texts.n_unique()
    return [usual] if is_grouped or is_finer else [usual, swapped]


def _has_few_repeats(first: Column, second: Column) -> bool:
    """A subject has a tag once. If many rows are alike, the rows themselves are the subjects."""
    pairs = first.cells.head(_SAMPLED).join(second.cells.head(_SAMPLED), "row").drop("row")
    return pairs.n_unique() >= 0.7 * len(pairs)
