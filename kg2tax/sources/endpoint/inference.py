"""Notices a reasoner that cannot be turned off, and takes back the types that it has added."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.model import Counts, Tag
from kg2tax.rdf.vocabulary import RDFS, RESERVED_STARTS, SUBCLASS_OF, TYPE
from kg2tax.sources.endpoint.reads import statements
from kg2tax.sparql.reader import Reader, Table
from kg2tax.sparql.scope import Scope
from kg2tax.tag_sets import incidence

WARNING = (
    "The store infers types from its ontology. A type that a subclass axiom entails is no evidence "
    "for that axiom, so such types are left out. An endpoint without the reasoner gives more."
)


def has_reasoner(reader: Reader, scope: Scope) -> bool:
    """Reasoners make each class a subclass of itself, which no author of an ontology does."""
    classes = reader.probe(Table(scope.unsifted.bind("ontology/some_subclasses"), ["s"]))["s"]
    axioms = statements(reader, scope.unsifted, [SUBCLASS_OF], classes.to_list())
    return 0 < len(classes) == len(axioms.filter(pl.col("s") == pl.col("o")))


def typing_axioms(schema: pl.DataFrame) -> pl.DataFrame:
    """The user's axioms from which a reasoner derives types."""
    ends = (pl.col(end).str.starts_with(start) for end in "so" for start in RESERVED_STARTS)
    gives_types = pl.col("p").is_in([SUBCLASS_OF, *RDFS.all("domain range")])
    return schema.filter(gives_types, ~pl.any_horizontal(ends), pl.col("s") != pl.col("o"))


def without_entailed(tags: Sequence[Tag], rows: Counts, axioms: pl.DataFrame) -> Counts:
    """Each row with only its most specific types. A reasoner's `axioms` are transitively closed."""
    column = {tag.value: place for place, tag in enumerate(tags) if tag.predicate == TYPE}
    pairs = set(axioms.filter(p=SUBCLASS_OF).select("s", "o").iter_rows())
    strict = [
        (column[child], column[parent])
        for child, parent in pairs
        if child in column and parent in column and (parent, child) not in pairs
    ]
    children, parents = np.array(strict, dtype=np.int64).reshape(-1, 2).T
    entailed = rows @ incidence(children, parents, (len(tags), len(tags)))
    kept = csr_array(rows - rows.multiply(entailed.sign()))
    kept.eliminate_zeros()
    return kept
