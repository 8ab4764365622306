from fractions import Fraction

import numpy as np

from kg2tax.core.datatypes import TOP
from kg2tax.taxonomy.clusters import assign_clusters
from tests.taxonomy.graphs import (
    messy_subjects,
    random_tree,
    reachable,
    tag_sets_of,
    taxonomy_with,
    typed,
)


def random_cases():
    for seed in range(30):
        tag_sets, names = tag_sets_of([*messy_subjects(seed), set()])
        edges = random_tree(np.random.default_rng(seed), len(names))
        yield tag_sets, edges, assign_clusters(tag_sets, taxonomy_with(len(names), edges))


def test_each_set_joins_a_path_of_highest_jaccard_overlap(any_block_size):
    for tag_sets, edges, clusters in random_cases():
        paths = [reachable(edges, tag) | {tag} for tag in range(len(tag_sets.tags))]
        for row, cluster in zip(tag_sets.sets.toarray(), clusters.of_set, strict=True):
            tags = set(np.flatnonzero(row).tolist())
            overlaps = [Fraction(len(tags & path), len(tags | path)) for path in paths]
            assert overlaps[cluster] == max(overlaps) if tags else cluster == TOP


def test_pruning_hangs_each_cluster_on_the_nearest_survivor():
    for tag_sets, edges, clusters in random_cases():
        tags, parent_of = range(len(tag_sets.tags)), dict(edges)
        own = [tag_sets.weights[clusters.of_set == tag].sum() for tag in tags]
        for tag in tags:
            total = own[tag] + sum(own[other] for other in tags if tag in reachable(edges, other))
            above = parent_of.get(tag, TOP)
            assert (clusters.own_size[tag], clusters.total_size[tag]) == (own[tag], total)
            assert clusters.kept[tag] == (own[tag] > 0 or (above == TOP and total > 0))
            while above != TOP and not clusters.kept[above]:
                above = parent_of.get(above, TOP)
            assert clusters.parent[tag] == above


def own_sizes(subjects, edges, **options):
    tag_sets, names = tag_sets_of(subjects)
    numbered = {(names.index(child), names.index(parent)) for child, parent in edges}
    clusters = assign_clusters(tag_sets, taxonomy_with(len(names), numbered), **options)
    return {name: size for name, size in zip(names, clusters.own_size, strict=True) if size}


def test_by_rarity_prefers_the_distinctive_topic_to_the_deep_one():
    subjects, edges = typed(Dog_Animal=9, Dog_Animal_Robot=1), {("Dog", "Animal")}
    assert own_sizes(subjects, edges) == {"Dog": 10}
    assert own_sizes(subjects, edges, by_rarity=True) == {"Dog": 9, "Robot": 1}


def test_by_rarity_empties_a_cluster_that_misses_most_of_its_tag():
    subjects = typed(Film=5, Film_Drama=1, Film_Drama_War=4, Film_Drama_Crime=4)
    edges = {(genre, "Film") for genre in ("Drama", "War", "Crime")}
    assert own_sizes(subjects, edges, by_rarity=True) == {"Film": 6, "War": 4, "Crime": 4}
