from collections import Counter
from itertools import permutations
from statistics import mean

import numpy as np
from pytest import approx

from kg2tax.taxonomy.clusters import assign_clusters
from kg2tax.taxonomy.metrics import score_clusters, score_edges, triplet_agreement
from tests.taxonomy.graphs import (
    arrays_of,
    messy_subjects,
    random_edges,
    random_tree,
    reachable,
    tag_sets_of,
    taxonomy_with,
)


def f1(first, second):
    return 2 * len(first & second) / (len(first) + len(second))


def closure(edges, size):
    return {(a, b) for a in range(size) for b in reachable(edges, a) if a != b and b < size}


def test_edge_scores_match_their_definitions():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        edges = random_tree(rng, 8)
        # Classes 8 and 9 have no instances, and the gold may have cycles.
        stated = random_tree(rng, 10) | random_edges(rng, 10, 3, cycles=True)
        scores = score_edges(taxonomy_with(8, edges), *arrays_of(stated), 10)
        gold = {(child, parent) for child, parent in stated if child != parent}
        claimed, entailed = closure(edges, 8), closure(gold, 8)
        below = Counter(parent for _, parent in entailed)
        filler = {edge for edge in edges & entailed - gold if below[edge[1]] > 4}
        assert vars(scores) == approx(
            {
                "hie_f1": f1(edges, gold),
                "hie_precision": len(edges & gold) / len(edges),
                "hie_recall": len(edges & gold) / len(gold),
                "ancestor_precision": len(claimed & entailed) / len(claimed),
                "ancestor_recall": len(claimed & entailed) / len(entailed),
                "axioms": len(edges),
                "wrong_axioms": len(edges - entailed),
                "filler": len(filler),
                "share_right": len(edges & entailed - filler) / len(edges - filler),
            }
        )


def test_no_edges_score_nothing():
    scores = score_edges(taxonomy_with(2, set()), *arrays_of({(1, 0)}), 2)
    assert set(vars(scores).values()) == {0}


def test_cluster_scores_match_their_definitions():
    for seed in range(30):
        tag_sets, names = tag_sets_of([*messy_subjects(seed), set()])
        edges = random_tree(np.random.default_rng(seed), len(names))
        clusters = assign_clusters(tag_sets, taxonomy_with(len(names), edges))
        set_of_subject = np.repeat(np.arange(len(tag_sets.weights)), tag_sets.weights)
        carriers = [set(np.flatnonzero(has)) for has in tag_sets.sets.toarray()[set_of_subject].T]
        paths = [reachable(edges, own) | {own} for own in clusters.of_set[set_of_subject]]
        members = {
            cluster: {subject for subject, path in enumerate(paths) if cluster in path}
            for cluster in np.flatnonzero(clusters.kept)
        }
        sub_f1, tag_f1 = score_clusters(tag_sets, clusters)
        assert sub_f1 == approx(mean(f1(members[tag], carriers[tag]) for tag in members))
        best = [max(f1(inside, tagged) for inside in members.values()) for tagged in carriers]
        assert tag_f1 == approx(mean(best))


def test_triplet_agreement_matches_its_definition():
    def closer(edges, classes):
        above = {tag: reachable(edges, tag) | {tag} for tag in classes}
        return {
            (a, b, c)
            for a, b, c in permutations(classes, 3)
            if len(above[a] & above[b]) > len(above[a] & above[c])
        }

    classes = np.arange(3, 11)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        edges, gold = random_tree(rng, 12), random_tree(rng, 14) | random_edges(rng, 14, 4)
        wanted = closer(gold, classes)
        found = triplet_agreement(taxonomy_with(12, edges), *arrays_of(gold), 14, classes)
        assert found == approx(len(wanted & closer(edges, classes)) / len(wanted))
        assert triplet_agreement(taxonomy_with(12, set()), *arrays_of(gold), 14, classes) == 0
