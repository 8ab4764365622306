"""A finished taxonomy as tables, which the writers and the report read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from kg2tax.core.datatypes import TOP, Ints
from kg2tax.export.minting import cluster_for
from kg2tax.rdf.vocabulary import THING
from kg2tax.taxonomy.candidates import axiom_table, candidate_table
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy


@dataclass(frozen=True)
class Hierarchy:
    """Classes go by their row in `classes`, and `TOP` stands for owl:Thing."""

    # term, name, subjects, and the tag it stands for: predicate, value.
    classes: pl.DataFrame
    # term, label, preferred (by SKOS): at least one literal for each class.
    labels: pl.DataFrame
    # child, parent, support, confidence, probability, basis, status, accepted.
    # Each child's strongest parent comes first.
    edges: pl.DataFrame
    # tag, term, parent (the tag of the cluster above, or null), members, subjects.
    clusters: pl.DataFrame
    # Classes that neither counts nor names can order.
    unordered: tuple[tuple[int, ...], ...]
    # term, other, label: a row for each label of a tag that a decision has merged into the term.
    merged: pl.DataFrame


# MERGED: Lays a taxonomy and its clusters out as the tables that exports and pages are made from.


@dataclass(frozen=True)
class ResultTables:
    result: ReconciledTaxonomy

    @cached_property
    def classes(self) -> pl.DataFrame:
        """Every class that could be a parent. Those that are `written` come first.

        Columns: `term`, `label`, `name` (which tells equal labels apart), `subjects`, `written`,
        `invented`, and `minted`, the IRI that kg2tax gave to an invented class.
        """
        naming, counts = self.result.naming, self.result.class_sets.counts
        subjects = np.pad(counts, (0, len(naming.terms) - len(counts)))
        minted = {term: own for own, term in self.result.minted.items()}
        label = pl.Series(naming.names)
        name = label if naming.shown == naming.names else pl.Series(naming.shown)
        table = pl.DataFrame({"term": naming.terms, "name": name, "label": label})
        return table.with_columns(
            subjects=subjects,
            written=np.arange(len(table)) < len(counts),
            invented=pl.col("term").is_in(list(minted)),
            minted=pl.col("term").replace_strict(minted, default=None, return_dtype=pl.String),
        )

    @cached_property
    def candidates(self) -> pl.DataFrame:
        return candidate_table(self.result)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        result, tags = self.result, self.result.class_sets.tags
        written, others = self.classes.head(len(tags)), self.classes.slice(len(tags))
        # Nearly every tag is its own class, and then shares that column's memory.
        own = [at for at, tag in enumerate(tags) if tag.value != result.naming.terms[at]]
        predicates = pl.Series([tag.predicate for tag in tags], dtype=pl.Categorical)
        classes = written.select(
            "term",
            "name",
            "subjects",
            predicate=predicates.cast(pl.String),
            value=written["term"].clone().scatter(own, [tags[at].value for at in own]),
        )
        labels = result.naming.all_labels()
        if len(others):
            labels = labels.join(others, "term", "anti", maintain_order="left")
        edges, clusters = axiom_table(result), self._clusters()
        return Hierarchy(
            classes, labels, edges, clusters, result.taxonomy.unordered, result.dataset.merged
        )

    @property
    def cluster_of_set(self) -> Ints:
        """For each tag set, the row of its cluster in `hierarchy`, where the root is last."""
        clusters = self.result.clusters
        row_of_tag = np.append(np.cumsum(clusters.kept) - 1, clusters.kept.sum())
        return row_of_tag[clusters.of_set]

    def _clusters(self) -> pl.DataFrame:
        clusters, tag_sets = self.result.clusters, self.result.dataset.tag_sets
        kept = np.flatnonzero(clusters.kept)
        table = pl.DataFrame(
            {
                "tag": kept,
                "term": self.classes["term"].gather(kept),
                "parent": clusters.parent[kept],
                "members": clusters.own_size[kept],
                "subjects": clusters.total_size[kept],
            }
        )
        unplaced = int(tag_sets.weights[clusters.of_set == TOP].sum())
        if unplaced or (table["parent"] == TOP).sum() > 1:
            root = [(TOP, THING, None, unplaced, tag_sets.subject_count)]
            table = table.vstack(pl.DataFrame(root, table.schema, orient="row"))
        else:
            # A single top cluster is the root itself.
            table = table.with_columns(pl.col("parent").replace(TOP, None))
        return table.with_columns(term=cluster_for(pl.col("term")))
