"""A finished taxonomy and its clusters, as the tables that exports and pages are made from."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl

from kg2tax.core.datatypes import TOP, Ints, Term
from kg2tax.rdf.own_results import CLUSTER
from kg2tax.rdf.vocabulary import MINTED_CLASS, THING
from kg2tax.taxonomy.candidates import axiom_table, candidate_table
from kg2tax.taxonomy.dataset.ontology import respelt
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy


class Hierarchy:
    """Classes go by their row in `classes`, and `TOP` stands for owl:Thing.

    Attributes:
        all_classes: Every class that could be a parent, with its `term`, its `label`, a `name`
            that tells equal labels apart, the number of its `subjects`, and whether it `is_made`
            by kg2tax.
        classes: The first rows of that, which are the classes that are written. Each also has the
            `predicate` and `value` of its tag. The predicate is empty for a class that is no tag.
        labels: `term`, `label` and `preferred` (by SKOS), with at least one row for each class.
        edges: `child`, `parent`, `support`, `confidence`, `probability`, `basis`, `status` and
            `accepted`. Each child's strongest parent comes first.
        clusters: `tag`, `parent` (the tag of the cluster above, or null), `members`, `subjects`,
            and the terms of the cluster, its class and its parent: `term`, `class_term` and
            `parent_term`. A root for owl:Thing, if one is needed, is the last row.
        merged: `term`, `other` and `label`, with a row for each label of a tag that a decision has
            merged into the term.
    """

    def __init__(self, result: ReconciledTaxonomy, written_as: Mapping[Term, Term]) -> None:
        """`written_as` has the user's IRIs for classes that kg2tax has made."""
        naming, tags, counts = result.naming, result.class_sets.tags, result.class_sets.counts
        self.result = result
        self.merged = respelt(result.dataset.merged, written_as, ("term", "other"))
        names = pl.DataFrame({"term": naming.terms, "name": naming.shown, "label": naming.names})
        names = names.with_columns(is_made=pl.col("term").str.starts_with(MINTED_CLASS))
        names, labels = (
            respelt(each, written_as, ["term"]) for each in (names, naming.all_labels())
        )
        self.all_classes = names.with_columns(subjects=np.pad(counts, (0, len(names) - len(tags))))
        self.classes = self.all_classes.head(len(tags)).with_columns(
            predicate=pl.Series([tag.predicate for tag in tags]),
            value=pl.Series([tag.value for tag in tags]),
        )
        unwritten = self.all_classes.slice(len(tags))
        self.labels = labels.join(unwritten, "term", "anti", maintain_order="left")
        self.edges, self.clusters = axiom_table(result), self._clusters()

    @cached_property
    def candidates(self) -> pl.DataFrame:
        return candidate_table(self.result)

    @property
    def cluster_of_set(self) -> Ints:
        """For each tag set, the row of its cluster."""
        clusters = self.result.clusters
        # As an index, `TOP` picks the last entry, which is the root's row.
        row_of_tag = np.append(np.cumsum(clusters.kept) - 1, clusters.kept.sum())
        return row_of_tag[clusters.of_set]

    def _clusters(self) -> pl.DataFrame:
        clusters, tag_sets = self.result.clusters, self.result.dataset.tag_sets
        table = pl.DataFrame({"parent": clusters.parent}).with_columns(
            tag=pl.int_range(pl.len()), members=clusters.own_size, subjects=clusters.total_size
        )
        table = table.filter(clusters.kept).select("tag", "parent", "members", "subjects")
        unplaced = int(tag_sets.weights[clusters.of_set == TOP].sum())
        if unplaced or (table["parent"] == TOP).sum() > 1:
            root = [(TOP, None, unplaced, tag_sets.subject_count)]
            table = table.vstack(pl.DataFrame(root, table.schema, orient="row"))
        else:
            # A single top cluster is the root itself.
            table = table.with_columns(pl.col("parent").replace(TOP, None))
        terms = pl.concat([self.classes["term"], pl.Series([THING])])
        own, above = (pl.lit(terms.gather(table[column])) for column in ("tag", "parent"))
        return table.with_columns(
            term=cluster_for(own), class_term=own, parent_term=cluster_for(above)
        )


def cluster_for(class_term: pl.Expr) -> pl.Expr:
    # An IRI may have square brackets only around an IPv6 host, and a URN has no host.
    inner = class_term.str.strip_prefix("<").str.replace_many({"[": "%5B", "]": "%5D"})
    return pl.lit(CLUSTER) + inner
