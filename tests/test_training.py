from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from kg2tax.core.errors import InputError
from kg2tax.core.regime import regime_of
from kg2tax.taxonomy.scoring import Scorer, score
from kg2tax.taxonomy.scoring.decode import select, written
from kg2tax.taxonomy.scoring.evidence.wording import Wording
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.network import Network
from kg2tax.taxonomy.scoring.predicting import SHIPPED
from tests.taxonomy.graphs import named_edges, observations_of, one_type_each, typed
from training import corpus, graphs, simulations
from training.corpus import FOLDS, SETS, UNTRAINED, family_of
from training.languages import foreign
from training.manifest import write_manifest
from training.taxonomies import BareTaxonomy


@pytest.mark.parametrize("name", SETS)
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
        regime_of(each.tag_sets, each.cooccurrence.whole).ancestors_stated for each in observed
    ]
    assert np.mean(np.array(stated) >= 0.5) <= 0.1


def test_the_shipped_weights_stay_under_twenty_megabytes():
    size = sum(path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file())
    assert 1e6 < size < 20e6


def test_the_weights_expect_only_features_that_are_measured(monkeypatch):
    measured, inputs = set(), Network.inputs
    monkeypatch.setattr(
        Network, "inputs", lambda self, named: measured.update(named) or inputs(self, named)
    )
    subjects = one_type_each("Lamp", "Desk lamp", "Chair") + typed(Dog_Animal=9, Cat_Animal=9) * 4
    observed = observations_of(subjects, known=[("Desk lamp", "Lamp")])
    count = len(observed.classes)
    classes = replace(
        observed.classes, definitions=["A thing."] * count, other_names=[[("", "item")]] * count
    )
    score(replace(observed, classes=classes), Scorer())
    networks = Scorer().model.networks.values()
    assert {name for network in networks for name in network.features} == measured


def test_a_feature_that_the_weights_lack_is_an_error(monkeypatch):
    measure = Wording.measure
    monkeypatch.setattr(Wording, "measure", lambda *pairs: measure(*pairs) | {"new": 0})
    with pytest.raises(InputError, match="new"):
        score(observations_of(one_type_each("Lamp", "Desk lamp")), Scorer())


@pytest.mark.slow
def test_a_fold_learns_from_no_axiom_of_its_own_gold(shared_data):
    def learnt(example, everything=False):
        graph = example.graph
        children = graph.above.nonzero()[0]
        pairs = zip(graph.named(graph.above), example.teaches[children], strict=True)
        return {pair for pair, teaches in pairs if teaches or everything}

    examples, spared = corpus.examples(shared_data, 0), 0
    for fold in FOLDS:
        golds = [corpus.read_graph(shared_data, name) for name in SETS if family_of(name) in fold]
        gold = {pair for graph in golds for pair in graph.named(graph.direct)}
        for example in examples:
            if example.family not in fold:
                assert not gold & learnt(example)
                spared += len(gold & learnt(example, everything=True))
    assert spared


@pytest.mark.slow
def test_a_tiny_model_trains_from_end_to_end(tmp_path):
    from training.english import save_english
    from training.scorer import RECIPES, Measured, train_networks
    from training.vectors import distil

    rng = np.random.default_rng(0)
    heads = ["lamp", "chair", "pump", "sensor", "table", "valve"]
    modifiers = ["desk", "floor", "heat", "water", "office", "garden"]
    names = [*heads, *(f"{modifier} {head}" for head in heads for modifier in modifiers)]
    edges = np.array([(at, at // 6 - 1) for at in range(6, len(names))])
    taxonomy = BareTaxonomy(names, edges, names, np.arange(len(names)), np.ones(len(names)))
    encoded = rng.normal(size=(len(names), 384)).astype(np.float32)
    save_english(
        tmp_path / "english", distil(names, encoded, heads), [taxonomy], {"go": 1}, 0, steps=12
    )

    made = [simulations.populated(taxonomy, rng) for _ in range(3)]
    made += [
        *map(partial(foreign, rng=rng), made),
        *(simulations.clean_tree(rng) for _ in range(20)),
    ]
    examples = [corpus.Example("", graph, 1, np.ones(len(graph.names), bool)) for graph in made]
    recipes = {name: replace(recipe, steps=150, members=2) for name, recipe in RECIPES.items()}
    train_networks(
        [Measured(each, English(tmp_path / "english")) for each in examples], tmp_path, 0, recipes
    )
    write_manifest(tmp_path, {})

    subjects = one_type_each("boat", "motor boat", "river boat", "kiln", "lime kiln")
    for observed, expected in (
        (observations_of(subjects), {("motor boat", "boat"), ("lime kiln", "kiln")}),
        (observations_of(typed(C2_C1=9, C3_C1=9)), {("C2", "C1"), ("C3", "C1")}),
    ):
        guess = written(select(score(observed, Scorer(tmp_path)), 0, strict_tree=False))
        assert expected <= named_edges(guess, observed.classes.names)
