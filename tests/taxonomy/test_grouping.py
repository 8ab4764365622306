from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Link, PropertyUse
from kg2tax.taxonomy.new_classes import with_groups
from kg2tax.taxonomy.scoring import Scorer
from tests.taxonomy.graphs import (
    named_edges,
    observations_of,
    one_type_each,
    reachable,
    taxonomy_with,
)


def grouped(uses, edges=(), **options):
    """`uses` gives the properties of each class's subjects. Returns the edges and labels."""
    observed = observations_of(one_type_each(*uses, each=12), **options)
    names, links = observed.classes.names, sorted({link for used in uses.values() for link in used})
    counts = [[12 * (link in uses.get(name, ())) for link in links] for name in names[: len(uses)]]
    use = PropertyUse(tuple(Link(link, False) for link in links), csr_array(np.array(counts, int)))
    given = taxonomy_with(
        len(names), {(names.index(low), names.index(high)) for low, high in edges}
    )
    taxonomy, labels = with_groups(
        replace(observed, properties=use), given, links, Scorer().model.english
    )
    return named_edges(taxonomy, [*names, *labels]), labels


def unused(*names):
    return dict.fromkeys(names, ())


def test_names_that_end_alike_get_a_class_of_that_name():
    names = (
        "Air_Temperature_Sensor",
        "WaterTemperatureSensor",
        "Flow sensor",
        "Fake sensor",
        "Fan",
    )
    edges, _ = grouped(unused(*names))
    assert edges == {
        ("Air_Temperature_Sensor", "Temperature sensor"),
        ("WaterTemperatureSensor", "Temperature sensor"),
        ("Temperature sensor", "Sensor"),
        ("Flow sensor", "Sensor"),
    }


def test_no_class_is_invented_twice():
    assert grouped(unused("Sensor", "Flow sensor", "Light sensor")) == (set(), ())


def test_a_group_stands_under_the_parent_of_its_members():
    professors = ("FullProfessor", "AssociateProfessor")
    edges, _ = grouped(unused(*professors, "Faculty"), [(name, "Faculty") for name in professors])
    assert edges == {*((name, "Professor") for name in professors), ("Professor", "Faculty")}


def test_classes_that_an_ontology_has_placed_stay():
    known = [("Flow sensor", "Point")]
    assert not grouped(unused("Flow sensor", "Light sensor"), classes=["Point"], known=known)[1]


def test_properties_gather_classes_under_a_noun_that_fits_them_all():
    uses = {
        **dict.fromkeys(("Violin", "Flute", "Trumpet", "Cello"), ("maker", "pitch", "label")),
        **dict.fromkeys(("Lake", "River", "Ocean", "Creek"), ("depth", "country", "label")),
    }
    edges, _ = grouped(uses)
    assert "Musical instrument" in reachable(edges, "Violin") & reachable(edges, "Flute")
    assert reachable(edges, "Lake") & reachable(edges, "River")
    assert not reachable(edges, "Violin") & reachable(edges, "Lake")


def test_without_such_a_noun_no_class_is_invented():
    uses = {
        **dict.fromkeys(("C001", "C002"), ("maker", "pitch")),
        **dict.fromkeys(("C003", "C004", "C005", "C006"), ("depth", "country")),
    }
    assert grouped(uses) == (set(), ())


@pytest.mark.parametrize("seed", range(10))
def test_any_use_of_properties_gives_a_tree_with_distinct_labels(seed):
    rng = np.random.default_rng(seed)
    words = ("red", "old", "tall", "door", "wheel", "engine", "river", "school")
    names = {" ".join(rng.choice(words, rng.integers(1, 4))) for _ in range(40)}
    uses = {name: tuple(rng.choice(list("abcdefgh"), rng.integers(0, 4))) for name in sorted(names)}
    edges, labels = grouped(uses)
    assert labels
    assert len({*labels, *names}) == len(labels) + len(names)
    assert len(dict(edges)) == len(edges)
    for label in labels:
        assert label not in reachable(edges, label)
        assert sum(parent == label for _, parent in edges) >= 2
