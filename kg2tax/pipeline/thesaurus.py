"""What a SKOS result takes over from its sources unchanged."""

from collections.abc import Sequence

import polars as pl

from kg2tax.model import Term
from kg2tax.pipeline.naming import Naming
from kg2tax.rdf.vocabulary import OWL, SKOS, TYPE
from kg2tax.sources.protocol import Source, statements_of

_MEMBER, _NOTATION, _ALTERNATIVE = SKOS.all("member notation altLabel")


def kept_statements(
    sources: Sequence[Source], naming: Naming, concepts: Sequence[Term]
) -> pl.DataFrame:
    """The notations and other labels of the concepts, and the collections that hold them."""
    own = naming.facts.filter(
        pl.col("p").is_in([_NOTATION, _ALTERNATIVE]), pl.col("s").is_in(concepts)
    )
    members = pl.concat(statements_of(each, [_MEMBER], None) for each in sources)
    members = members.filter(pl.col("o").is_in([*concepts, *members["s"]]))
    collections = members["s"].unique()
    parts = [
        collections.to_frame().with_columns(p=pl.lit(TYPE), o=pl.lit(kind))
        for kind in (OWL["NamedIndividual"], SKOS["Collection"])
    ]
    if len(collections):
        predicates = [SKOS["prefLabel"], _NOTATION]
        parts += (statements_of(each, predicates, collections.to_list()) for each in sources)
    return pl.concat([own, members, *parts]).unique().sort("s", "p", "o")
