"""Scores for a taxonomy against a gold one, and for clusters against the tags."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.arrays import incidence, row_of_entries, run_starts
from kg2tax.core.dag import ancestors, has_pairs, tree_levels
from kg2tax.core.datatypes import TOP, Clusters, Counts, Ints, ScoredEdges, TagSets, Taxonomy
from kg2tax.core.errors import InputError
from kg2tax.ontology.axioms import BROADER, NARROWER, WIKIDATA_SUBCLASS_OF, links_of
from kg2tax.rdf.vocabulary import SUBCLASS_OF, THING
from kg2tax.sources.files.source import FileSource

# Classes with fewer instances than this take no part in triplet agreement.
TRIPLET_MIN_INSTANCES = 10


@dataclass(frozen=True)
class EdgeScores:
    """Edges to owl:Thing count on neither side. A share of nothing is 0.

    Attributes:
        hie_f1: The F1 of the axioms against the gold's direct ones.
        hie_precision: The share of the axioms that the gold states.
        hie_recall: The share of the gold's axioms that were found.
        ancestor_precision: The share of the entailed pairs that the gold entails too.
        ancestor_recall: The share of the gold's entailed pairs of tags that were found.
        axioms: How many were written.
        wrong_axioms: How many of them the gold does not entail.
        filler: How many name a parent that is above half of all tags, and not the direct one.
        share_right: The share of the axioms that the gold entails, leaving out the filler.
    """

    hie_f1: float
    hie_precision: float
    hie_recall: float
    ancestor_precision: float
    ancestor_recall: float
    axioms: int
    wrong_axioms: int
    filler: int  # true, but the parent is above half of all tags, as in "poodle under entity"
    share_right: float


@dataclass(frozen=True)
class CalibrationBin:
    """The first candidates whose probabilities lie in one fifth of the scale.

    Attributes:
        candidates: How many there are.
        probability: Their mean probability.
        right: The share of them that the gold entails.
    """

    candidates: int
    probability: float
    right: float


def calibration(
    scored: ScoredEdges, gold_child: Ints, gold_parent: Ints, gold_size: int
) -> tuple[tuple[CalibrationBin, ...], float]:
    """Five bins of each class's first candidate, and their mean error, weighted by size."""
    first = run_starts(scored.child) & ~np.isnan(scored.probability)
    probability = scored.probability[first]
    entailed = ancestors(max(gold_size, scored.size), gold_child, gold_parent)
    right = has_pairs(entailed, scored.child[first], scored.parent[first])
    fifth = np.minimum(probability * 5, 4).astype(np.int64)
    sizes, expected, found = (np.bincount(fifth, of, 5) for of in (None, probability, right))
    bins = tuple(
        CalibrationBin(int(size), _share(total, size), _share(hits, size))
        for size, total, hits in zip(sizes, expected, found, strict=True)
    )
    return bins, _share(np.abs(expected - found).sum(), len(probability))


def score_edges(
    taxonomy: Taxonomy, gold_child: Ints, gold_parent: Ints, gold_size: int
) -> EdgeScores:
    """Compare direct edges, and the ancestor pairs that they entail.

    Gold indices from `taxonomy.size` up to `gold_size` are classes without instances.
    """
    size, child, parent = taxonomy.size, taxonomy.child, taxonomy.parent
    proper = gold_child != gold_parent
    gold_child, gold_parent = gold_child[proper], gold_parent[proper]
    gold = incidence(gold_child, gold_parent, (gold_size, gold_size))
    entailed = ancestors(gold_size, gold_child, gold_parent)[:size, :size]
    claimed = ancestors(size, child, parent)
    is_direct, is_right = has_pairs(gold, child, parent), has_pairs(entailed, child, parent)
    is_filler = is_right & ~is_direct & (2 * entailed.sum(axis=0) > size)[parent]
    hits = int(is_direct.sum())
    ancestor_hits = claimed.multiply(entailed).nnz
    return EdgeScores(
        hie_f1=_share(2 * hits, len(child) + gold.nnz),
        hie_precision=_share(hits, len(child)),
        hie_recall=_share(hits, gold.nnz),
        ancestor_precision=_share(ancestor_hits, claimed.nnz),
        ancestor_recall=_share(ancestor_hits, entailed.nnz),
        axioms=len(child),
        wrong_axioms=int((~is_right).sum()),
        filler=int(is_filler.sum()),
        share_right=_share((is_right & ~is_filler).sum(), int((~is_filler).sum())),
    )


def score_clusters(tag_sets: TagSets, clusters: Clusters) -> tuple[float, float]:
    """Sub-F1 and Tag-F1: the F1 of the subjects in or below a cluster against those of a tag.

    Sub-F1 averages over the surviving clusters, each with its own tag. Tag-F1 averages over all
    tags, each with the cluster that suits it best.
    """
    size = len(clusters.kept)
    placed = np.flatnonzero(clusters.of_set != TOP)
    members = csr_array(
        (tag_sets.weights[placed], (clusters.of_set[placed], placed)),
        shape=(size, len(clusters.of_set)),
    )
    own_tags = members @ tag_sets.sets

    # From the deepest level up, `carried` counts for each cluster of the level and each tag the
    # subjects in or below the cluster that carry the tag.
    with_own_tag, best = np.zeros(size), np.zeros(size)
    below = np.empty(0, dtype=np.int64)
    carried: Counts = csr_array((0, size), dtype=np.int64)
    for level in reversed(tree_levels(clusters.parent)):
        level = level[clusters.kept[level]]
        places = np.searchsorted(level, clusters.parent[below])
        lift = incidence(places, np.arange(len(below)), (len(level), len(below)))
        carried, below = own_tags[level] + lift @ carried, level
        cluster, tag = level[row_of_entries(carried)], carried.indices
        f1 = 2 * carried.data / (clusters.total_size[cluster] + tag_sets.counts[tag])
        np.maximum.at(best, tag, f1)
        with_own_tag[tag[cluster == tag]] = f1[cluster == tag]
    return _share(with_own_tag.sum(), int(clusters.kept.sum())), _share(best.sum(), size)


def triplet_agreement(
    taxonomy: Taxonomy, gold_child: Ints, gold_parent: Ints, gold_size: int, classes: Ints
) -> float:
    """How often the taxonomy agrees with the gold that a is closer to b than to c.

    Closer means sharing more ancestors, a class being one of its own. The three are distinct
    members of `classes`, whose indices must mean the same on both sides. Other indices need not,
    so invented parent classes can be scored against gold classes without instances.
    """
    gold = _lineages(gold_size, gold_child, gold_parent, classes)
    found = _lineages(taxonomy.size, taxonomy.child, taxonomy.parent, classes)
    gold_members, found_members = gold.T.tocsr(), found.T.tocsr()
    agreed = triplets = 0
    for place in range(len(classes)):
        in_gold = np.delete((gold[[place]] @ gold_members).toarray(), place)
        in_found = np.delete((found[[place]] @ found_members).toarray(), place)
        # With this class as a: table[i, j] counts the others that share i ancestors with it in the
        # gold and j in the taxonomy. A triplet agrees if c is lower than b in both.
        table = np.zeros((in_gold.max(initial=0) + 1, in_found.max(initial=0) + 1), dtype=np.int64)
        np.add.at(table, (in_gold, in_found), 1)
        no_closer = table.cumsum(axis=0).cumsum(axis=1)
        agreed += int((table[1:, 1:] * no_closer[:-1, :-1]).sum())
        triplets += int(table[1:].sum(axis=1) @ no_closer[:-1, -1])
    return _share(agreed, triplets)


def _lineages(size: int, child: Ints, parent: Ints, classes: Ints) -> Counts:
    themselves = incidence(np.arange(len(classes)), classes, (len(classes), size))
    return ancestors(size, child, parent)[classes] + themselves


def _share(part: float, whole: int) -> float:
    return float(part / whole) if whole else 0.0


def gold_edges(gold: FileSource) -> pl.DataFrame:
    """The `child` and `parent` of each link in a hierarchy that is known to be right."""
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
