"""The tag triples that a taxonomy entails and the source lacks."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.dag import closure
from kg2tax.errors import UsageError
from kg2tax.export.hierarchy import Hierarchy
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.model import Counts, TagSets
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.segments import row_of_entries


def entailed_tags(hierarchy: Hierarchy, tag_sets: TagSets, *, only_new: bool) -> pl.DataFrame:
    """What the subjects of each tag set gain, as the columns `group`, `p` and `o`.

    With `only_new`, they gain nothing that the existing ontology's axioms already give them.
    """
    own = tag_sets.sets
    sets = csr_array(
        (own.data, own.indices, own.indptr), shape=(own.shape[0], len(hierarchy.classes))
    )
    if only_new:
        sets = _closure(sets, hierarchy.edges.filter(pl.col("status") != "new"))
    gained = _closure(sets, hierarchy.edges) - sets
    gained.eliminate_zeros()
    facts = _tag_triples(hierarchy.classes)[gained.indices.astype(np.int64)]
    return facts.with_columns(group=row_of_entries(gained)).drop_nulls().select("group", "p", "o")


def _closure(sets: Counts, edges: pl.DataFrame) -> Counts:
    child, parent = (edges[end].to_numpy().astype(np.int64) for end in ("child", "parent"))
    return closure(sets, child, parent)


def _tag_triples(classes: pl.DataFrame) -> pl.DataFrame:
    """The predicate and object that give each class to a subject, or null if none does."""
    is_tag = pl.col("predicate") != ""
    tags = classes.filter(is_tag)
    if (tags["value"] == "").any() or tags["predicate"].str.starts_with("<urn:kg2tax:").any():
        raise UsageError("`add_types=True` needs tags that are the objects of one triple each.")
    predicate = tags["predicate"][0] if tags["predicate"].n_unique() == 1 else TYPE
    # A class that kg2tax invented is a type, but it is none of the user's topics or keywords.
    can_be_object = pl.lit(predicate == TYPE) | ~pl.col("term").str.starts_with(MINTED_CLASS)
    return classes.select(
        p=pl.when(is_tag).then("predicate").otherwise(pl.lit(predicate)),
        o=pl.when(is_tag).then("value").when(can_be_object).then("term"),
    )
