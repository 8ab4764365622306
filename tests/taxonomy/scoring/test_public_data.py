"""Guards both methods against regressions on the public data.

The shipped weights were trained on most of these sets, so the manual's figures come from elsewhere.
"""

from functools import cache

import pytest

import kg2tax

# The least Hie-F1 of the best guess, and the least share of the default's axioms that are right.
FLOORS = {
    "iimb": (0.91, 0.9),
    "dbpedia": (0.90, 0.9),
    "wordnet": (0.78, 0.9),
    "life": (0.95, 0.95),
    "nell": (0.83, 0.85),
    "go": (0.47, 0.8),
    "tate": (0.42, 0.8),
    "audioset": (0.40, 0.8),
    "brick": (0.55, 0.9),
    "wd-occupations": (0.28, 0.75),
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


@pytest.mark.parametrize("name", FLOORS)
def test_auto_keeps_its_quality(scores, name):
    found, (best_guess, right) = scores(name), FLOORS[name]
    assert found.best_guess.hie_f1 >= best_guess
    assert found.axioms >= 20
    assert found.share_right >= right


def test_new_classes_have_plain_names(shared_data):
    result = kg2tax.induce(shared_data / "published" / "rice_brick.ttl.gz", new_classes=True)
    names = {each.label for iri, each in result.classes.items() if iri.startswith("urn:kg2tax:")}
    assert {"Sensor", "Command"} <= names
    assert not any("," in name or " or " in name for name in names)
