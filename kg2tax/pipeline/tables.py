"""Lays a fitted taxonomy and its clusters out as tables."""

import numpy as np
import polars as pl

from kg2tax.export.hierarchy import Hierarchy
from kg2tax.export.minting import cluster_for
from kg2tax.model import TOP, Clusters, Ints
from kg2tax.pipeline.fitting import ReconciledTaxonomy
from kg2tax.rdf.vocabulary import THING


def hierarchy_of(fit: ReconciledTaxonomy, clusters: Clusters) -> Hierarchy:
    tag_sets, naming = fit.dataset.tag_sets, fit.dataset.naming
    classes = pl.DataFrame(
        {
            "term": naming.terms,
            "name": naming.names,
            "subjects": tag_sets.counts,
            "predicate": [tag.predicate for tag in tag_sets.tags],
            "value": [tag.value for tag in tag_sets.tags],
        }
    )
    kept = np.flatnonzero(clusters.kept)
    table = pl.DataFrame(
        {
            "tag": kept,
            "term": classes["term"].gather(kept),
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
    table = table.with_columns(term=cluster_for(pl.col("term")))
    return Hierarchy(classes, naming.all_labels(), fit.edges, table, fit.taxonomy.unordered)


def cluster_rows(clusters: Clusters) -> Ints:
    """For each tag set, the row of its cluster in `Hierarchy.clusters`, where the root is last."""
    row_of_tag = np.append(np.cumsum(clusters.kept) - 1, clusters.kept.sum())
    return row_of_tag[clusters.of_set]
