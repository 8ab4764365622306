"""What a result says of each subject: its cluster, and the tags that the taxonomy gives it."""

import numpy as np
import polars as pl

from kg2tax.dag import has_pairs
from kg2tax.export.assembly import INDIVIDUAL
from kg2tax.export.hierarchy import Hierarchy
from kg2tax.export.sections import Members
from kg2tax.export.serialising import as_ntriples
from kg2tax.model import TOP, Counts, Ints
from kg2tax.rdf.own_results import ADDED_TAG
from kg2tax.rdf.vocabulary import KG2TAX, RESERVED_STARTS, THING, TYPE
from kg2tax.tag_sets import widened

IN_CLUSTER = KG2TAX["inCluster"]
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
