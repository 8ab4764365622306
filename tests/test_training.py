"""The parts of the training script that need no optimiser."""

import numpy as np
import pytest

from kg2tax.taxonomy import weights
from kg2tax.taxonomy.habits import habits_of
from training import graphs, simulations
from training.corpus import AS_PUBLISHED, FOLDS, UNTRAINED, WITH_ANCESTORS, family_of


@pytest.mark.parametrize("name", [*AS_PUBLISHED, *WITH_ANCESTORS, "dbpedia-leaf"])
def test_every_scored_set_is_held_out_once_or_never_trained_on(name):
    assert sum(family_of(name) in fold for fold in FOLDS) == (name not in UNTRAINED)


@pytest.mark.parametrize("seed", range(5))
def test_filling_in_ancestors_puts_every_tag_inside_those_above_it(seed):
    rng = np.random.default_rng(seed)
    graph = graphs.with_ancestors(simulations.clean_tree(rng), 1, rng)
    observed = graph.observed()
    child, parent = graph.above.nonzero()
    assert len(child)
    assert (observed.cooccurrence.supports(child, parent) == graph.counts[child]).all()


def test_unrelated_tags_do_not_look_like_stated_ancestors():
    rng = np.random.default_rng(0)
    observed = [simulations.unrelated(rng).observed() for _ in range(20)]
    stated = [
        habits_of(each.tag_sets, each.cooccurrence.whole).ancestors_stated for each in observed
    ]
    assert np.mean(np.array(stated) >= 0.5) <= 0.1


def test_the_shipped_weights_stay_under_twenty_megabytes():
    size = sum(path.stat().st_size for path in weights.SHIPPED.rglob("*") if path.is_file())
    assert 1e6 < size < 20e6
