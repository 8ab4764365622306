import numpy as np
import pytest
from scipy.sparse import csr_array

from kg2tax.dag import depths
from kg2tax.model import Basis, Link, PropertyUse, Tag
from kg2tax.taxonomy.cooccurrence import cooccurrence
from kg2tax.taxonomy.counts import induce_auto
from kg2tax.taxonomy.grouping import group_classes, needs_grouping, with_groups
from tests.taxonomy.graphs import named_edges, reachable, tag_sets_of, typed

PEOPLE = {"Poet": "born wrote", "Judge": "born court", "Pilot": "born flies"}
PLACES = {"Town": "area ^born mayor", "Farm": "area ^born", "Port": "area ^born ships"}


def induced(subjects):
    tag_sets, names = tag_sets_of(subjects)
    return tag_sets, induce_auto(tag_sets, cooccurrence(tag_sets), names), names


def grouped(classes, *, root=(), counts=None):
    """`classes` gives the links of all the subjects of each class, with ^ for incoming."""
    counts = counts or {}
    subjects = [{name, *root} for name in classes for _ in range(counts.get(name, 12))]
    tag_sets, taxonomy, names = induced(subjects)
    spelt = sorted({link for links in classes.values() for link in links.split()})
    used = np.array([[link in classes.get(name, "").split() for link in spelt] for name in names])
    link_names = [link.lstrip("^") for link in spelt]
    links = tuple(Link(f"<{link.lstrip('^')}>", link[0] == "^") for link in spelt)
    use = PropertyUse(links, csr_array(used * tag_sets.counts[:, np.newaxis]))
    loose = needs_grouping(tag_sets, taxonomy)
    groups = group_classes(tag_sets.counts, use, names, link_names, loose)
    new_tags = [Tag("", label) for label in groups.labels]
    return *with_groups(tag_sets, taxonomy, groups, new_tags), [*names, *groups.labels]


@pytest.mark.parametrize("each", [1, 30])
def test_classes_that_share_properties_get_a_labelled_parent(each):
    classes = PEOPLE | PLACES | {"Idea": "", "Tune": "key"}
    tag_sets, taxonomy, names = grouped(classes, counts=dict.fromkeys(classes, each))
    assert named_edges(taxonomy, names) == {
        *((name, "Things with born") for name in PEOPLE),
        *((name, "Things with area, or targets of born") for name in PLACES),
    }
    assert set(taxonomy.basis) == {Basis.PROPERTIES}
    assert set(taxonomy.support) == {each}
    assert tag_sets.counts[len(classes) :].tolist() == [3 * each] * 2


@pytest.mark.parametrize("links", ["same same same same", "north south east west"])
def test_no_group_is_made_without_a_link_that_sets_it_apart(links):
    _, taxonomy, names = grouped(dict(zip("ABCD", links.split(), strict=True)))
    assert (names, len(taxonomy.child)) == (list("ABCD"), 0)


def test_groups_go_between_a_universal_root_and_its_classes():
    classes = {f"{name}{n}": links for name, links in (PEOPLE | PLACES).items() for n in (1, 2)}
    _, taxonomy, names = grouped(classes, root={"Entity"})
    found = named_edges(taxonomy, names)
    assert {child for child, parent in found if parent == "Entity"} == {
        "Things with born",
        "Things with area, or targets of born",
    }
    assert all("Entity" in reachable(found, name) for name in classes)
    assert len(found) == len(names) - 1
    assert taxonomy.support[taxonomy.parent == names.index("Entity")].tolist() == [72, 72]


def test_a_long_list_of_like_classes_is_divided_by_name():
    heads = ("Sensor", "Alarm", "Setpoint")
    points = {f"{kind}{head}": "^point" for kind in ("Air", "Gas", "Oil", "Ice") for head in heads}
    _, taxonomy, names = grouped(points | PEOPLE)
    found = named_edges(taxonomy, names)
    assert {("GasAlarm", "Kinds of alarm"), ("Kinds of alarm", "Targets of point")} <= found
    by_name = {names[child] for child in taxonomy.child[taxonomy.basis == Basis.NAMES]}
    assert by_name == set(points)


def test_small_classes_join_the_groups_that_larger_ones_form():
    classes = {f"{name}{n}": links for name, links in (PEOPLE | PLACES).items() for n in range(6)}
    small = {"Bard": "born wrote", "Tune": "key"}
    _, taxonomy, names = grouped(classes | small, counts=dict.fromkeys(small, 1))
    parents = dict(named_edges(taxonomy, names))
    assert parents["Bard"] == parents["Poet0"]
    assert "Tune" not in parents


def test_random_graphs_get_shallow_trees_with_distinct_labels():
    for seed in range(15):
        rng = np.random.default_rng(seed)
        classes = {
            f"C{n}": " ".join(f"p{link}" for link in rng.integers(25, size=rng.integers(5)))
            for n in range(rng.integers(10, 60))
        }
        tag_sets, taxonomy, names = grouped(classes)
        assert len(set(names)) == len(names) > len(classes)
        assert 1 <= depths(taxonomy.size, taxonomy.child, taxonomy.parent).max() <= 4
        assert np.bincount(taxonomy.parent)[len(classes) :].min() >= 2
        together = cooccurrence(tag_sets).toarray()
        assert (together[taxonomy.child, taxonomy.parent] == taxonomy.support).all()


@pytest.mark.parametrize(
    ("subjects", "loose"),
    [
        (typed(Dog=5, Cat=5, Oak=5), {"Dog", "Cat", "Oak"}),
        (typed(Dog=50, Cat=50, Oak=50, Dog_Pug=2), {"Dog", "Cat", "Oak"}),
        (typed(Dog_Animal=5, Cat_Animal=5, Oak=5), set()),
        (typed(Dog_Animal=5, Cat_Animal=5, Owl_Animal=5), set()),
        ([{"Entity", letter} for letter in "ABCDEFGHIJ"], set("ABCDEFGHIJ")),
        (typed(Dog=5), set()),
    ],
)
def test_only_graphs_with_one_type_per_subject_need_grouping(subjects, loose):
    tag_sets, taxonomy, names = induced(subjects)
    assert {names[tag] for tag in np.flatnonzero(needs_grouping(tag_sets, taxonomy))} == loose
