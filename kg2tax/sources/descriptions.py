"""Finds what sources say about classes in words, beside their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kg2tax.model import Term
from kg2tax.rdf.terms import local_names, main_language
from kg2tax.rdf.vocabulary import DEFINITION_PREDICATES, OTHER_NAME_PREDICATES
from kg2tax.sources.labels import label_statements
from kg2tax.sources.protocol import Source

_PREDICATES = (*DEFINITION_PREDICATES, *OTHER_NAME_PREDICATES)


@dataclass(frozen=True)
class Descriptions:
    definitions: dict[Term, str]
    other_names: dict[Term, list[str]]


def read_descriptions(
    sources: Sequence[Source], terms: Sequence[Term], language: str | None
) -> Descriptions:
    """Those in this language come first, and then those in none or in English."""
    found = label_statements(sources, terms, _PREDICATES)
    order = {"en": 2, "": 1, main_language(language or "en"): 0}
    found = found.with_columns(text=local_names(found["o"])).sort(
        pl.col("language").replace_strict(order, default=3),
        pl.col("p").cast(pl.Enum(_PREDICATES)),
        "o",
    )
    defining = pl.col("p").is_in(DEFINITION_PREDICATES)
    return Descriptions(
        dict(found.filter(defining).group_by("s").agg(pl.first("text")).iter_rows()),
        dict(found.filter(~defining).group_by("s").agg("text").iter_rows()),
    )
