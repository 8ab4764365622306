"""What the classifier sees of a subject: its links, its neighbours, its name and its IRI."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from kg2tax.core.arrays import edges_of, incidence, strongest
from kg2tax.core.datatypes import Counts, Ints, Link, Mask, Sparse, Term
from kg2tax.rdf.terms import local_names
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, RESERVED_STARTS, TYPE
from kg2tax.sources.labels import own_kinds
from kg2tax.sources.protocol import Source, statements_of
from kg2tax.sources.tag_sets import numbered_terms
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.type_prediction.graph import evened

# What stands at the other end of a link to a literal or a blank node.
NOBODY = -1
_IS_IRI = "^<[^<]"  # a triple term starts with two brackets
# A neighbour is described by so many of its types, or of its links if it has no type.
_MOST_TRAITS = 3
_MOST_LETTERS = 120  # of a name
# These families say what kind of thing a subject is, whether or not its neighbours have types.
# `strangers` compares subjects by them, and calls their features *traits*.
_TRAITS = ("link", "neighbour", "word", "namespace")
# A key that pairs a link with another number is link · `LINK_STEP` + number.
LINK_STEP = 1 << 32


@dataclass(frozen=True)
class Subjects:
    """Every IRI that is the subject or the object of some data, in sorted order."""

    terms: pl.Series
    names: pl.Series  # a label, or else the local name
    stated: Counts  # ones from each to its tags
    is_individual: Mask  # and not a class, a tag or a property
    links: list[Link]  # each predicate outgoing, and then incoming
    label_predicates: list[Term]
    # A row for each end of each triple: its `subject`, the number of its `link`, and the `other`.
    ends: pl.DataFrame

    @cached_property
    def uses(self) -> Counts:
        """Ones from each subject to its links."""
        return _ones(self.ends, "link", (len(self.terms), len(self.links)))


def read_subjects(sources: Sequence[Source], triples: pl.DataFrame, dataset: Dataset) -> Subjects:
    """`triples` are the `links` of the first source. The others are the ontology's files."""
    members, tag_sets = dataset.members, dataset.tag_sets
    assert members is not None
    triples = triples.filter(~pl.col("p").is_in(dataset.tagging.selection.predicates))
    if triples["s"].dtype == pl.String:
        triples = triples.cast(pl.Categorical(pl.Categories.random()))
    used, place = numbered_terms(pl.concat([triples["s"], triples["o"]]))
    predicates, predicate = numbered_terms(triples["p"])
    used, predicates = used.cast(pl.String), predicates.cast(pl.String)
    naming, labels = _labels(sources, dataset.naming.language)

    terms = pl.concat([used, labels["s"], members["subject"]]).unique()
    terms = terms.filter(terms.str.contains(_IS_IRI)).sort()
    numbers = pl.int_range(len(terms), dtype=pl.Int32, eager=True)

    def number(some: pl.Series) -> Ints:
        return some.replace_strict(terms, numbers, default=NOBODY).to_numpy()

    start, end = np.split(number(used)[place], 2)
    link = 2 * (predicates.rank("ordinal").cast(pl.Int32).to_numpy()[predicate] - 1)
    forwards = pl.DataFrame({"subject": start, "link": link, "other": end})
    forwards = forwards.filter(pl.col("subject") != NOBODY)
    backwards = forwards.filter(pl.col("other") != NOBODY).select(
        subject="other", link=pl.col("link") + 1, other="subject"
    )
    shape = len(terms), len(tag_sets.weights)
    of_set = incidence(number(members["subject"]), members["set"].to_numpy(), shape)
    is_reserved = terms.str.contains_any(list(RESERVED_STARTS))
    schema = [
        dataset.existing.triples["s"],
        predicates,
        pl.Series([*dataset.naming.terms, *(tag.value for tag in tag_sets.tags)]),
        triples.filter(p=TYPE)["o"].unique().cast(pl.String),
    ]
    is_schema = terms.is_in(pl.concat(schema).implode()) | is_reserved
    names = local_names(terms.replace(labels["s"], labels["o"]))
    stated, ends = (of_set @ tag_sets.sets).sorted_indices(), pl.concat([forwards, backwards])
    links = [Link(term, incoming) for term in predicates.sort() for incoming in (False, True)]
    return Subjects(terms, names, stated, ~is_schema.to_numpy(), links, naming, ends)


def _labels(sources: Sequence[Source], language: str | None) -> tuple[list[Term], pl.DataFrame]:
    """The predicates of labels, with their sub-properties, and each subject's best such triple.

    The language decides first, and then the order of the predicates. `best_labels` ranks more
    finely, but takes three times as long, which shows on millions of subjects.
    """
    own = sorted(kind for kind, known in own_kinds(sources).items() if known in LABEL_PREDICATES)
    predicates = [*LABEL_PREDICATES, *own]
    labels = statements_of(sources[0], predicates, None).filter(pl.col("o").str.starts_with('"'))
    order = ~pl.col("o").str.ends_with(f"@{language}"), pl.col("p").cast(pl.Enum(predicates))
    return predicates, labels.sort(order, maintain_order=True).unique("s", keep="first")


def features_of(
    subjects: Subjects, examples: Ints, untyped: Ints
) -> tuple[Sparse, pl.DataFrame, list[Counts]]:
    """A feature is learnt if two of the `examples` have it. For a trait the `untyped` count too.

    Returns:
        The matrix of subjects by learnt features. A table with the `family` and the `key` of each
        of its columns. And for each family of `_TRAITS`, ones from the subjects to its traits.
    """
    size, ends, uses = len(subjects.terms), subjects.ends, subjects.uses
    sampled = np.append(examples, untyped)
    is_untyped = pl.Series(np.diff(subjects.stated.indptr) == 0)
    # A link from a subject to itself would show its hidden types as those of a neighbour.
    ends = ends.filter(pl.col("other") != NOBODY, pl.col("other") != pl.col("subject"))
    # Long numbers are identifiers, and all count as one word.
    names = subjects.names.str.head(_MOST_LETTERS).str.replace(r"^\d{5,}$", "0")
    named = pl.DataFrame({"name": names, "term": subjects.terms, "links": np.diff(uses.indptr)})
    named = named.with_columns(subject=pl.int_range(size, dtype=pl.Int32))
    to_untyped = ends.filter(is_untyped.gather(ends["other"]))
    # Each has the columns `subject` and `key`. They are lazy, as whole they would fill the memory.
    families = {
        "link": subjects.ends.lazy().select("subject", key="link"),
        "neighbour": _paired(ends.lazy(), "other"),
        "neighbour's type": _by_traits(ends, subjects.stated),
        "neighbour's link": _by_traits(to_untyped, uses),
    }
    for family, listed in _OF_NAMES.items():
        families[family] = named.lazy().select("subject", key=listed).explode("key").drop_nulls()
    blocks, meanings, traits = [], [], []
    for family, table in families.items():
        among = pl.Series(sampled if family in _TRAITS else examples, dtype=pl.Int32)
        seen = table.filter(pl.col("subject").is_in(among.implode())).unique()
        repeated = seen.group_by("key").len().filter(pl.col("len") > 1)
        keys = repeated.select("key").sort("key").collect(engine="streaming")
        cells = table.join(keys.lazy().with_row_index("column"), "key").drop("key")
        having = _ones(cells.collect(engine="streaming"), "column", (size, len(keys)))
        if family in _TRAITS:
            traits.append(having)
            is_learnt = having[examples].sum(axis=0) > 1
            having, keys = having[:, np.flatnonzero(is_learnt)], keys.filter(is_learnt)
        blocks.append(evened(having))
        meanings.append(keys.select(pl.col("key").cast(pl.String), family=pl.lit(family)))
    return hstack(blocks, "csr"), pl.concat(meanings), traits


_NAME = pl.col("name")
_WORDS = _NAME.str.to_lowercase().str.extract_all(r"\w+")
# The first word, the last word, a remark in brackets, the second word, and the logarithm of the
# number of links. Each key starts with a sign that tells it from the others, and that `explaining`
# turns into words.
_FORM = pl.concat_list(
    "^" + _NAME.str.extract(r"\w+", 0),
    "$" + _NAME.str.extract(r"(\w+)\W*$"),
    "(" + _NAME.str.extract(r"\((.*)\)"),
    "~" + _NAME.str.extract(r"^\w+ (\w+)"),
    "=" + (pl.col("links") + 1).log(2).floor().cast(pl.String),
)
# "Apollo 13" has the endings "13" and " 13", and the shape "Aa 00".
_SHAPE = _NAME.str.replace_all(r"\p{Lu}", "A").str.replace_all(r"\p{Ll}+", "a")
_LETTERS = pl.concat_list(
    "-" + _NAME.str.tail(2), "-" + _NAME.str.tail(3), "#" + _SHAPE.str.replace_all(r"\d", "0")
)
_NAMESPACE = pl.concat_list(pl.col("term").str.replace("[^/#:]*$", ""))
_OF_NAMES = {"word": _WORDS, "form": _FORM, "letters": _LETTERS, "namespace": _NAMESPACE}


def _paired(rows: pl.LazyFrame, column: str) -> pl.LazyFrame:
    return rows.select("subject", key=pl.col("link").cast(pl.Int64) * LINK_STEP + pl.col(column))


def _by_traits(ends: pl.DataFrame, traits: Counts) -> pl.LazyFrame:
    """Pairs each link with the neighbour's rarest types or links, which say the most about it.

    One that five subjects or fewer have comes last, since little can be learnt from it.
    """
    sizes = np.bincount(traits.indices, minlength=traits.shape[1])[traits.indices]
    rarity = np.where(sizes > 5, 1 / np.log1p(sizes), 1e-3)
    kept = strongest(csr_array((rarity, traits.indices, traits.indptr), traits.shape), _MOST_TRAITS)
    of_node = pl.LazyFrame(list(edges_of(kept)), {"other": pl.Int32, "trait": pl.Int32})
    return _paired(ends.lazy().join(of_node, "other"), "trait")


def _ones(table: pl.DataFrame, column: str, shape: tuple[int, int]) -> Sparse:
    """As `incidence`, but with one byte for each entry, since there may be tens of millions."""
    rows, columns = (table[name].cast(pl.Int32).to_numpy() for name in ("subject", column))
    return csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape)
