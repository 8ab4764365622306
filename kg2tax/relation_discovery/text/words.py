"""Describes a mention pair by its words and entity types, which needs no language model."""

import re
from itertools import accumulate

import polars as pl

from kg2tax.relation_discovery.text.mentions import FeatureBlocks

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
# So many words on either side of a mention are near it.
_NEARBY = 3
# A stem is the first so many letters of a word.
_STEM = 5
# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]"
_TOKEN = rf"[\w--{_UNSPACED}]+|\S"

# The parts of a text, in reading order.
BEFORE, EARLIER, BETWEEN, LATER, AFTER = range(5)


def is_unspaced(word: str) -> bool:
    return bool(re.match(_UNSPACED, word))


def words_of(pairs: pl.DataFrame) -> pl.DataFrame:
    """A row for each `word`: its pair's `row`, its `part`, and where it stands `at` in the text.

    `at` counts words. So do `edge1` to `edge4`, which are where the parts after `BEFORE` start: in
    "Today [Ana] moved to [Lyon]." they are 1, 2, 4 and 5. `swapped` says that the second mention is
    the earlier. The words of each part are together, and in order.
    """
    text = pl.col("text")
    starts, ends = ([pl.col(f"{edge}{at}") for at in "12"] for edge in ("start", "end"))
    swapped = (starts[0] > starts[1]) | ((starts[0] == starts[1]) & (ends[0] > ends[1]))

    def earlier(first: pl.Expr, second: pl.Expr) -> pl.Expr:
        return pl.when(swapped).then(second).otherwise(first)

    spans = [
        (pl.lit(0), earlier(*starts)),
        (earlier(*starts), earlier(*ends)),
        (pl.min_horizontal(ends), pl.max_horizontal(starts)),
        (earlier(*starts[::-1]), earlier(*ends[::-1])),
        (pl.max_horizontal(ends), text.str.len_chars()),
    ]
    parts = {}
    for part, (start, end) in enumerate(spans):
        piece = text.str.slice(start, (end - start).clip(0))
        parts[f"words{part}"] = piece.str.to_lowercase().str.extract_all(_TOKEN)
    lists = pairs.with_row_index("row").select("row", **parts, swapped=swapped)
    sizes = [pl.col(name).list.len().cast(pl.Int32) for name in parts]
    edges = [pl.lit(0, pl.Int32), *accumulate(sizes)]
    return pl.concat(
        lists.filter(sizes[part] > 0)
        .select(
            "row",
            "swapped",
            part=pl.lit(part, pl.Int8),
            **{f"edge{at}": edges[at] for at in (EARLIER, BETWEEN, LATER, AFTER)},
            at=pl.int_ranges(edges[part], edges[part + 1], dtype=pl.Int32),
            word=name,
        )
        .explode("at", "word")
        for part, name in enumerate(parts)
    )


def word_features(pairs: pl.DataFrame) -> FeatureBlocks:
    """Where it matters which mention a word belongs to, its feature starts with 1 or 2.

    "[Ana] moved to [Lyon]" has the mentions "1ana" and "2lyon", and the bigrams " moved",
    "moved to" and "to ".
    """
    word, stem, part, at = map(pl.col, ("word", "stem", "part", "at"))
    # Cutting words short is crude, but works in any language that inflects at the end.
    stems = pl.when(word.str.contains(r"^[\pL\pN]")).then(word.str.head(_STEM))
    words = words_of(pairs).with_columns(stem=stems).lazy()
    edge = [pl.col(f"edge{number}") for number in range(AFTER + 1)]

    def block(*kinds: tuple[pl.Expr, pl.Expr]) -> pl.LazyFrame:
        return pl.concat(words.filter(where).select("row", feature=what) for where, what in kinds)

    def place(mention: int) -> pl.Expr:
        is_second = pl.col("swapped") == (mention == EARLIER)
        return pl.when(is_second).then(pl.lit("2")).otherwise(pl.lit("1"))

    def near(mention: int) -> pl.Expr:
        reach = at.is_between(edge[mention] - _NEARBY, edge[mention + 1] + _NEARBY, "left")
        return reach & (part != mention)

    def last_of(some_part: int) -> pl.Expr:
        return (part == some_part) & (at == edge[some_part + 1] - 1)

    both = EARLIER, LATER
    in_mention, between = (part == EARLIER) | (part == LATER), part == BETWEEN
    previous = pl.when(at > edge[BETWEEN]).then(word.shift()).otherwise(pl.lit(""))
    numbered = pairs.lazy().with_row_index("row")
    types = [pl.lit(number) + pl.col(f"type{number}").replace("", None) for number in "12"]
    return {
        "mentions": block(*((part == each, place(each) + word) for each in both)),
        "mention stems": block((in_mention, stem)),
        "mention endings": block(
            *((last_of(each), place(each) + word.str.tail(n)) for each in both for n in (2, 3))
        ),
        "types": pl.concat(numbered.select("row", feature=kind).drop_nulls() for kind in types),
        "between": block((between, word)),
        "between bigrams": block((between, previous + " " + word), (last_of(BETWEEN), word + " ")),
        "between endings": block((between & (word.str.len_chars() >= _STEM), word.str.tail(2))),
        "outside": block(
            ((part == BEFORE) & (at >= edge[EARLIER] - WINDOW), "<" + word),
            ((part == AFTER) & (at < edge[AFTER] + WINDOW), ">" + word),
        ),
        "nearby stems": block(*((near(each), place(each) + stem) for each in both)),
        "sentence stems": block((~in_mention, stem)),
    }
