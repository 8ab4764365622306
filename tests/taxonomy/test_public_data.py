"""The figures that both methods must reach on the public data."""

from functools import cache
from statistics import mean

import pytest

import kg2tax

TARGETS = {
    "iimb": 0.85,
    "dbpedia": 0.90,
    "wordnet": 0.78,
    "life": 0.96,
    "nell": 0.85,
    "audioset": 0.40,
    "go": 0.45,
    "tate": 0.40,
}


@pytest.fixture(scope="module")
def scores(shared_data):
    @cache
    def evaluate(name, alpha=None):
        stem = shared_data / "taxonomy" / name
        method = "smict" if alpha else "auto"
        return kg2tax.evaluate(f"{stem}.nt.gz", f"{stem}.gold.nt.gz", method=method, alpha=alpha)

    return evaluate


# From an independent implementation, as means over random orders of ties.
@pytest.mark.parametrize(
    ("name", "alpha", "expected", "clusters"),
    [
        ("iimb", 0.7, {"hie_f1": 0.247, "sub_f1": 0.841, "tag_f1": 0.812}, 61),
        ("iimb", 0.9, {"hie_f1": 0.123, "sub_f1": 0.863, "tag_f1": 0.839}, 65),
        ("dbpedia", 0.7, {"hie_f1": 0.880, "sub_f1": 0.968, "tag_f1": 0.963}, 394),
        ("wordnet", 0.7, {"hie_f1": 0.690, "sub_f1": 0.910, "tag_f1": 0.891}, 1193),
        ("life", 0.7, {"hie_f1": 0.860}, None),
    ],
)
def test_smict_reproduces_the_reference_figures(scores, name, alpha, expected, clusters):
    found = scores(name, alpha)
    assert {key: getattr(found, key) for key in expected} == pytest.approx(expected, abs=0.013)
    assert clusters is None or abs(found.clusters - clusters) <= 3


@pytest.mark.parametrize("name", TARGETS)
def test_auto_reaches_its_target(scores, name):
    assert scores(name).hie_f1 >= TARGETS[name]
    assert not scores(name).warnings


def test_auto_makes_under_half_the_wrong_axioms(scores):
    assert (
        mean(scores(name).wrong_axioms / scores(name, 0.7).wrong_axioms for name in TARGETS) < 0.5
    )


def test_auto_says_little_where_the_data_holds_little(scores):
    assert scores("stw").wrong_axioms <= 280
    assert "little hierarchy" in " ".join(scores("stw").warnings)


def test_grouping_agrees_with_the_gold_on_most_triplets(scores):
    assert scores("dbpedia-leaf").triplet_agreement >= 0.70
