"""Numbers the subjects of a graph, with their links, labels and types."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kg2tax.model import Counts, Link
from kg2tax.pipeline.dataset import Dataset
from kg2tax.rdf.terms import local_names
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, RESERVED_STARTS, TYPE
from kg2tax.sources.files.table import numbered
from kg2tax.sources.protocol import Source, statements_of
from kg2tax.tag_sets import incidence

# What stands at the other end of a link to a literal or a blank node.
NOBODY = -1
_IS_IRI = "^<[^<]"


@dataclass(frozen=True)
class Subjects:
    """Every IRI that is the subject or the object of some data, in sorted order."""

    terms: pl.Series
    names: pl.Series  # a label, or else the local name
    stated: Counts  # ones from each to its tags
    is_individual: NDArray[np.bool_]  # and not a class, a tag or a property
    links: list[Link]
    # A row for each end of each triple: its `subject`, the number of its `link`, and the `other`.
    ends: pl.DataFrame


def read_subjects(source: Source, triples: pl.DataFrame, dataset: Dataset) -> Subjects:
    """`triples` are the source's `links`."""
    members, tag_sets = dataset.members, dataset.tag_sets
    assert members is not None
    triples = triples.filter(~pl.col("p").is_in(dataset.tagging.selection.predicates))
    if triples["s"].dtype == pl.String:
        triples = triples.cast(pl.Categorical(pl.Categories.random()))
    used, place = numbered(pl.concat([triples["s"], triples["o"]]))
    predicates, predicate = numbered(triples["p"])
    used, predicates = used.cast(pl.String), predicates.cast(pl.String)
    labels = statements_of(source, LABEL_PREDICATES, None)
    labels = labels.filter(pl.col("o").str.starts_with('"'))

    terms = pl.concat([used, labels["s"], members["subject"]]).unique()
    terms = terms.filter(terms.str.contains(_IS_IRI)).sort().alias("term")
    numbers = terms.to_frame().with_row_index()

    def number(some: pl.Series) -> NDArray[Any]:
        found = some.to_frame("term").join(numbers, "term", "left", maintain_order="left")
        return found["index"].cast(pl.Int32).fill_null(NOBODY).to_numpy()

    start, end = np.split(number(used)[place], 2)
    link = 2 * (predicates.rank("ordinal").cast(pl.Int32).to_numpy()[predicate] - 1)
    forwards = pl.DataFrame({"subject": start, "link": link, "other": end})
    forwards = forwards.filter(pl.col("subject") != NOBODY)
    backwards = forwards.filter(pl.col("other") != NOBODY).select(
        subject="other", link=pl.col("link") + 1, other="subject"
    )
    of_set = incidence(
        number(members["subject"]), members["set"].to_numpy(), (len(terms), len(tag_sets.weights))
    )
    schema = [
        dataset.existing.triples["s"],
        predicates,
        pl.Series([*dataset.naming.terms, *(tag.value for tag in tag_sets.tags)]),
        triples.filter(p=TYPE)["o"].unique().cast(pl.String),
    ]
    stated = (of_set @ tag_sets.sets).sorted_indices()
    return Subjects(
        terms,
        _names(terms, labels, dataset.naming.language),
        stated,
        ~(
            terms.is_in(pl.concat(schema).implode()) | terms.str.contains_any(list(RESERVED_STARTS))
        ).to_numpy(),
        [Link(term, incoming) for term in predicates.sort() for incoming in (False, True)],
        pl.concat([forwards, backwards]),
    )


def _names(terms: pl.Series, labels: pl.DataFrame, language: str | None) -> pl.Series:
    is_other = ~pl.col("o").str.ends_with(f"@{language}")
    rank = pl.col("p").cast(pl.Enum(LABEL_PREDICATES))
    if not labels["s"].is_unique().all():
        labels = labels.sort(is_other, rank, maintain_order=True).unique("s", keep="first")
    found = terms.to_frame("s").join(labels, "s", "left", maintain_order="left")
    return local_names(found["o"].fill_null(terms))
