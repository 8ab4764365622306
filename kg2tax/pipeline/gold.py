"""A hierarchy that is known to be right, to score a result against."""

import polars as pl

from kg2tax.errors import InputError
from kg2tax.model import Ints
from kg2tax.ontology.axioms import BROADER, NARROWER, WIKIDATA_SUBCLASS_OF, links_of
from kg2tax.rdf.vocabulary import SUBCLASS_OF, THING
from kg2tax.sources.files.source import FileSource


def gold_edges(gold: FileSource) -> pl.DataFrame:
    links = links_of(gold.statements((SUBCLASS_OF, BROADER, NARROWER, WIKIDATA_SUBCLASS_OF), None))
    edges = links.select("child", "parent").filter(pl.col("parent") != THING)
    if edges.is_empty():
        names = ", ".join(gold.names)
        raise InputError(f"{names} has no rdfs:subClassOf or skos:broader triple.", source=names)
    return edges


def numbered(edges: pl.DataFrame, terms: list[str]) -> tuple[Ints, Ints, int]:
    """Children, parents and the number of classes. The gold's others come after the `terms`."""
    classes = pl.concat([pl.Series(terms), *edges]).unique(maintain_order=True)
    child, parent = (end.cast(pl.Enum(classes)).to_physical().cast(pl.Int64) for end in edges)
    return child.to_numpy(), parent.to_numpy(), len(classes)
