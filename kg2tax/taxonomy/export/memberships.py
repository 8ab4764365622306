"""What a result says of each subject: its cluster, and the tags that the taxonomy gives it."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.dag import closure, has_pairs
from kg2tax.core.datatypes import TOP, Counts, Ints, TagSets
from kg2tax.core.errors import UsageError
from kg2tax.core.segments import row_of_entries, widened
from kg2tax.export.assembly import INDIVIDUAL
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.export.sections import Members
from kg2tax.export.serialising import as_ntriples
from kg2tax.rdf.own_results import ADDED_TAG
from kg2tax.rdf.vocabulary import IN_CLUSTER, RESERVED_STARTS, THING, TYPE
from kg2tax.taxonomy.export.hierarchy import Hierarchy

# A fact holds for all subjects of one tag set, which is its `group`.
NO_FACTS = pl.DataFrame(schema={"group": pl.Int64, "p": pl.String, "o": pl.String})


def cluster_terms(hierarchy: Hierarchy) -> pl.DataFrame:
    """For each cluster, its own term and its class's: `cluster_term`, `class_term`."""
    # The root's tag, TOP, picks the last of these.
    classes = pl.concat([hierarchy.classes["term"], pl.Series([THING])])
    clusters = hierarchy.clusters
    return clusters.select(cluster_term="term", class_term=classes.gather(clusters["tag"]))


def cluster_facts(hierarchy: Hierarchy, cluster_of_set: Ints) -> pl.DataFrame:
    return _of_each_set(IN_CLUSTER, hierarchy.clusters["term"].gather(cluster_of_set))


def cluster_types(
    hierarchy: Hierarchy, cluster_of_set: Ints, instances: Counts
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The class of each cluster as a type: the facts that the source has, and the others."""
    facts = _of_each_set(TYPE, cluster_terms(hierarchy)["class_term"].gather(cluster_of_set))
    tag = hierarchy.clusters["tag"].to_numpy()[cluster_of_set]
    stated = widened(instances, len(hierarchy.classes))
    is_known = (tag == TOP) | has_pairs(stated, np.arange(len(tag)), tag)
    return facts.filter(is_known), facts.filter(~is_known)


def marked(added: pl.DataFrame) -> pl.DataFrame:
    """With the mark by which later runs know each of these facts to be no evidence."""
    return pl.concat([added, added.with_columns(p=pl.lit(ADDED_TAG))]).unique(maintain_order=True)


def described(members: pl.DataFrame, facts: pl.DataFrame, *, declare: bool) -> Members:
    """In a store, declaring each subject would add a type to the user's own data."""
    if declare:
        groups = facts.select("group").unique()
        facts = pl.concat([groups.with_columns(p=pl.lit(TYPE), o=pl.lit(INDIVIDUAL)), facts])
    # OWL 2 DL allows none of its own terms as an individual.
    reserved = pl.any_horizontal(map(pl.col("subject").str.starts_with, RESERVED_STARTS))
    subjects = members.filter(~reserved).select(s="subject", group=pl.col("set").cast(pl.Int64))
    return Members(subjects, facts)


def membership_lines(facts: pl.DataFrame, members: pl.DataFrame) -> bytes:
    return as_ntriples(described(members, facts, declare=True).blocks())


def _of_each_set(predicate: str, values: pl.Series) -> pl.DataFrame:
    return values.to_frame("o").select(group=pl.int_range(pl.len()), p=pl.lit(predicate), o="o")


# MERGED: The tag triples that a taxonomy entails and the source lacks.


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
