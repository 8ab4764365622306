"""What a result says of each subject: its cluster, and the tags that the taxonomy gives it.

All subjects with the same tags get the same facts. So a table of facts has the columns `p` and `o`,
and `group`, which is the number of the tag set.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kg2tax.core.arrays import row_of_entries, widened
from kg2tax.core.dag import closure, has_pairs
from kg2tax.core.datatypes import TOP
from kg2tax.core.errors import UsageError
from kg2tax.export.assembly import INDIVIDUAL
from kg2tax.export.sections import Members
from kg2tax.options import InduceOptions
from kg2tax.rdf.own_results import ADDED_TAG
from kg2tax.rdf.triples import as_ntriples
from kg2tax.rdf.vocabulary import IN_CLUSTER, RESERVED_STARTS, TYPE
from kg2tax.taxonomy.export.hierarchy import Hierarchy


def subject_facts(
    hierarchy: Hierarchy, options: InduceOptions, entailed: pl.DataFrame | None
) -> pl.DataFrame:
    """The cluster of each tag set, any class of that cluster, and any `entailed_tags`."""
    rows = hierarchy.cluster_of_set
    clusters = hierarchy.clusters.select("tag", "term", "class_term")[rows]
    group = pl.int_range(pl.len()).alias("group")
    memberships = clusters.select(group, p=pl.lit(IN_CLUSTER), o="term")
    facts = [] if options["axioms_only"] else [memberships]
    added = memberships.clear() if entailed is None else entailed
    if options["type_memberships"]:
        types = clusters.select(group, p=pl.lit(TYPE), o="class_term")
        tag = clusters["tag"].to_numpy()
        stated = widened(hierarchy.result.dataset.instances, len(hierarchy.classes))
        is_known = (tag == TOP) | has_pairs(stated, np.arange(len(tag)), tag)
        facts.append(types.filter(is_known))
        added = pl.concat([types.filter(~is_known), added])
    # A fact that the source lacks gets a mark, so that later runs do not take it as evidence.
    marks = added.with_columns(p=pl.lit(ADDED_TAG))
    return pl.concat([*facts, pl.concat([added, marks]).unique(maintain_order=True)])


def described(members: pl.DataFrame, facts: pl.DataFrame, *, declare: bool) -> Members:
    """Gives each `subject` of the `members` the facts of its `set`.

    A file must `declare` each as an individual. In a store, that would add to the user's types.
    """
    if declare:
        groups = facts.select("group").unique()
        facts = pl.concat([groups.with_columns(p=pl.lit(TYPE), o=pl.lit(INDIVIDUAL)), facts])
    # OWL 2 DL allows none of its own terms as an individual.
    reserved = pl.any_horizontal(map(pl.col("subject").str.starts_with, RESERVED_STARTS))
    subjects = members.filter(~reserved).select(s="subject", group=pl.col("set").cast(pl.Int64))
    return Members(subjects, facts)


def membership_lines(facts: pl.DataFrame, members: pl.DataFrame) -> bytes:
    return as_ntriples(described(members, facts, declare=True).blocks())


def entailed_tags(hierarchy: Hierarchy, defined: Sequence[int], *, only_new: bool) -> pl.DataFrame:
    """The tags that the taxonomy entails and the source lacks, as facts.

    Each of the `defined` classes that is made for a tag, such as a keyword, is also a type.

    With `only_new`, those that the existing ontology's axioms already entail are left out.
    """
    sets = widened(hierarchy.result.dataset.tag_sets.sets, len(hierarchy.classes))
    if only_new:
        known = hierarchy.edges.filter(pl.col("status") != "new")
        sets = closure(sets, known["child"].to_numpy(), known["parent"].to_numpy())
    classes, whole = hierarchy.classes, hierarchy.result.all_memberships
    gained = whole - sets
    gained.eliminate_zeros()
    of_tags = np.array(
        [at for at in defined if classes["predicate"][at] not in ("", TYPE)], np.int64
    )
    types = classes[of_tags].select(p=pl.lit(TYPE), o="term")
    facts = (
        triples[given.indices.astype(np.int64)].with_columns(group=row_of_entries(given))
        for triples, given in ((_tag_triples(classes), gained), (types, whole[:, of_tags]))
    )
    return pl.concat(facts).drop_nulls().select("group", "p", "o")


def _tag_triples(classes: pl.DataFrame) -> pl.DataFrame:
    """The predicate and object that give each class to a subject, or null if none does."""
    is_tag = pl.col("predicate") != ""
    tags = classes.filter(is_tag)
    if (tags["value"] == "").any() or tags["predicate"].str.starts_with("<urn:kg2tax:").any():
        raise UsageError("`add_types=True` needs tags that are the objects of one triple each.")
    predicate = tags["predicate"][0] if tags["predicate"].n_unique() == 1 else TYPE
    # A class that kg2tax invented is a type, but it is none of the user's topics or keywords.
    can_be_object = pl.lit(predicate == TYPE) | ~pl.col("is_made")
    return classes.select(
        p=pl.when(is_tag).then("predicate").otherwise(pl.lit(predicate)),
        o=pl.when(is_tag).then("value").when(can_be_object).then("term"),
    )
