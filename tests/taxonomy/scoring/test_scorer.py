import string
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import kg2tax
from kg2tax.core import cooccurrence as pair_counts
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.datatypes import Basis
from kg2tax.taxonomy.scoring import PARTS
from kg2tax.taxonomy.scoring.counts import despite_omissions
from kg2tax.taxonomy.scoring.counts.beliefs import _evidence, fit_per_subject
from kg2tax.taxonomy.scoring.counts.misses import UNINFORMED
from kg2tax.taxonomy.scoring.counts.ordering import Pairs
from kg2tax.taxonomy.scoring.decode import select, written
from kg2tax.taxonomy.scoring.observations import ClassTable
from kg2tax.taxonomy.smict import induce_smict
from tests.support.graphs import EXAMPLE
from tests.taxonomy.graphs import (
    arrays_of,
    messy_subjects,
    named_edges,
    observations_of,
    random_edges,
    random_subjects,
    random_tree,
    reachable,
    score,
    tag_sets_of,
    typed,
)


def induced(subjects, min_probability=0, strict_tree=False):
    observed = observations_of(subjects)
    return written(
        select(score(observed), min_probability, strict_tree=strict_tree)
    ), observed.classes.names


def edges_of(subjects, **options):
    return named_edges(*induced(subjects, **options))


def edges(text):
    return {tuple(edge.split("<")) for edge in text.split()}


def decided_by_names(taxonomy, names):
    return {names[child] for child in taxonomy.child[taxonomy.basis == Basis.NAMES]}


@pytest.mark.parametrize("each", [1, 2, 3, 50])
@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        ("Dog_Animal Cat_Animal", "Dog<Animal Cat<Animal"),
        ("Dog_Animal Cat_Animal Oak_Tree Elm_Tree", "Dog<Animal Cat<Animal Oak<Tree Elm<Tree"),
        ("Dog_Animal Animal", "Dog<Animal"),
        (
            "Dog_Mammal_Animal Cat_Mammal_Animal Bird_Animal",
            "Dog<Mammal Cat<Mammal Mammal<Animal Bird<Animal",
        ),
        ("C01 C02", ""),
        ("Dog", ""),
    ],
)
def test_small_clean_graphs_get_the_obvious_answer(kinds, expected, each):
    taxonomy, names = induced(typed(**dict.fromkeys(kinds.split(), each)))
    assert named_edges(taxonomy, names) == edges(expected)
    assert not decided_by_names(taxonomy, names)
    assert taxonomy.unordered == ()
    if each > 1:
        assert edges_of(typed(**dict.fromkeys(kinds.split(), each)), min_probability=0.8) == edges(
            expected
        )


@pytest.mark.parametrize(("topics", "missing", "least"), [(1, 0, 1), (3, 0, 0.97), (2, 0.2, 0.9)])
def test_recovers_a_planted_tree(topics, missing, least):
    found, planted = set(), set()
    for seed in range(3):
        rng = np.random.default_rng(seed)
        tree = random_tree(rng, 40)
        subjects = random_subjects(rng, tree, 40, 1500, topics=topics, missing=missing)
        found |= {(seed, *edge) for edge in edges_of(subjects)}
        planted |= {(seed, f"t{child}", f"t{parent}") for child, parent in tree}
    assert len(found & planted) >= least * max(len(found), len(planted))


@pytest.mark.parametrize("strict_tree", [False, True])
def test_never_a_cycle_or_a_redundant_edge(strict_tree, any_block_size):
    several_parents = False
    for seed in range(12):
        subjects = messy_subjects(seed)
        taxonomy, names = induced(subjects, strict_tree=strict_tree)
        found = named_edges(taxonomy, names)
        assert len(found) == len(taxonomy.child)
        for child, parent in found:
            assert child not in reachable(found, child)
            assert parent not in reachable(found - {(child, parent)}, child)
        pairs = zip(taxonomy.child, taxonomy.parent, strict=True)
        shared = [sum({names[c], names[p]} <= tags for tags in subjects) for c, p in pairs]
        assert taxonomy.support.tolist() == shared
        several_parents |= len(set(taxonomy.child)) < len(found)
    assert several_parents != strict_tree


def test_the_order_of_the_input_changes_nothing():
    for seed in range(8):
        subjects = messy_subjects(seed)
        forwards = [sorted(tags) for tags in subjects]
        assert edges_of(forwards) == edges_of([tags[::-1] for tags in forwards[::-1]])


@pytest.mark.parametrize(("each", "both"), [(3, 3), (10, 5), (40, 10), (100, 20)])
@pytest.mark.parametrize("root", ["", "_Vehicle"])
def test_a_class_can_have_two_parents(each, both, root):
    subjects = typed(**{f"Car{root}": each, f"Boat{root}": each, f"Amphibian_Car_Boat{root}": both})
    above = edges("Car<Vehicle Boat<Vehicle" if root else "")
    assert edges_of(subjects) == edges("Amphibian<Car Amphibian<Boat") | above
    assert edges_of(subjects, strict_tree=True) - above in map(
        edges, ["Amphibian<Car", "Amphibian<Boat"]
    )


def test_a_stray_subject_does_not_break_a_clean_edge():
    subjects = typed(Dog_Mammal_Animal=49, Dog_Animal=1, Cat_Mammal_Animal=40, Bird_Animal=30)
    expected = edges("Dog<Mammal Cat<Mammal Mammal<Animal Bird<Animal")
    assert edges_of(subjects, min_probability=0.8) == expected


def test_a_few_forgotten_types_do_not_cost_a_class_its_parent():
    found = kg2tax.induce(EXAMPLE).to_frame().select("child_label", "parent_label").rows()
    assert {("Composer", "Musician"), ("Song", "Vocal work")} <= set(found)


@pytest.mark.parametrize(
    ("strays", "moved"), [("Poet_Person", True), ("Poet_Athlete_Person", False)]
)
def test_a_subject_with_a_rival_type_has_not_merely_lost_one(strays, moved):
    subjects = typed(Poet_Writer_Person=40, Writer_Person=30, Athlete_Person=90, **{strays: 4})
    tag_sets, names = tag_sets_of(subjects)
    athlete, person, poet, writer = map(names.index, ["Athlete", "Person", "Poet", "Writer"])
    tree = Pairs(*np.array([(athlete, person, 90), (poet, person, 44), (writer, person, 70)]).T)
    mended = despite_omissions(tag_sets, Pairs(*np.array([(poet, writer, 40)]).T), tree)
    assert mended.parent_of(4)[poet] == (writer if moved else person)


def test_overlapping_siblings_are_not_nested_by_chance():
    rng = np.random.default_rng(0)
    rates = 0.6 / np.arange(1, 41)
    films = [
        {"Film", *(f"g{n}" for n in np.flatnonzero(rng.random(40) < rates))} for _ in range(100)
    ]
    tag_sets, names = tag_sets_of(films + typed(Person=100))
    together = Cooccurrence(tag_sets).whole

    def nested(taxonomy):
        return sum(parent != "Film" for _, parent in named_edges(taxonomy, names))

    assert nested(induced(films + typed(Person=100))[0]) <= 3
    assert nested(induce_smict(tag_sets, together)) > 20


@pytest.mark.parametrize(("narrow", "broad"), [("PassengerVan", "Van"), ("boardgame", "game")])
def test_a_longer_name_goes_under_its_twin(narrow, broad):
    taxonomy, names = induced([{narrow, broad, "Item"}] * 4 + typed(Hat_Item=4))
    assert named_edges(taxonomy, names) == {(narrow, broad), (broad, "Item"), ("Hat", "Item")}
    assert decided_by_names(taxonomy, names) == {narrow}
    assert taxonomy.unordered == ()


@pytest.mark.parametrize("twins", [("Xylo", "Quux"), ("C1", "C12", "C123"), range(100, 400)])
def test_twins_that_names_cannot_order_are_siblings_and_reported(twins):
    twins = set(map(str, twins))
    taxonomy, names = induced([{*twins, "Item"}] * 4 + typed(Hat_Item=4))
    assert named_edges(taxonomy, names) == {(tag, "Item") for tag in {*twins, "Hat"}}
    assert [{names[tag] for tag in group} for group in taxonomy.unordered] == [twins]


@pytest.mark.parametrize(("upper", "lower"), [("orum", "ix"), ("ix", "orum")])
def test_the_graph_teaches_which_endings_are_general(upper, lower):
    stems = ["".join(letters) for letters in product("bdfgklmnpr", "aeiou", "stv")]
    subjects = [
        {"All", stems[family] + upper, stems[genus] + lower}
        for family in range(40)
        for genus in range(family * 3, family * 3 + 3)
    ]
    taxonomy, names = induced([*subjects, {"All", f"zuz{upper}", f"waw{lower}"}])
    assert (f"waw{lower}", f"zuz{upper}") in named_edges(taxonomy, names)
    assert decided_by_names(taxonomy, names) == {f"waw{lower}"}


def test_random_names_order_few_twins():
    rng = np.random.default_rng(0)
    names = iter("".join(rng.choice(list(string.ascii_lowercase), 8)) for _ in range(10**4))
    families = [next(names) for _ in range(300)]
    subjects = [{"All", family, next(names)} for family in families for _ in range(3)]
    taxonomy, _ = induced(subjects + [{"All", next(names), next(names)} for _ in range(100)])
    assert len(taxonomy.unordered) >= 80


def test_names_turn_round_a_nearly_equal_pair():
    taxonomy, names = induced(
        typed(RaceHorse_Horse_Animal=75, RaceHorse_Animal=2, Dog_Animal=60, Cat_Animal=60)
    )
    assert named_edges(taxonomy, names) == edges(
        "RaceHorse<Horse Horse<Animal Dog<Animal Cat<Animal"
    )
    assert decided_by_names(taxonomy, names) == {"RaceHorse"}


def test_subjects_without_any_ancestor_show_which_of_a_pair_is_specific():
    subjects = typed(River_Stream_Water=90, River=10, Lake_Water=80, Lake=8, Hill=100)
    assert edges_of(subjects) == edges("River<Stream Stream<Water Lake<Water")


@pytest.mark.parametrize("size", [12, 300])
def test_unrelated_keywords_get_no_parents(size):
    rng = np.random.default_rng(0)
    odds = 1 / np.arange(10, size + 10)
    subjects = [set(rng.choice(size, 3, p=odds / odds.sum()).tolist()) for _ in range(400)]
    assert not edges_of(subjects, min_probability=0.8)
    assert score(observations_of(subjects)).ancestors_stated < 0.5


@pytest.mark.parametrize("width", [2, 3, 5])
def test_sliding_windows_are_no_hierarchy(width):
    subjects = [{f"Y{year}" for year in range(start, start + width)} for start in range(1990, 2020)]
    assert not edges_of(subjects * 20, min_probability=0.8)


@pytest.mark.parametrize("each", [2, 6, 20])
def test_a_clean_hierarchy_counts_as_stating_its_ancestors(each):
    assert score(observations_of(typed(Dog_Animal=each, Cat_Animal=each))).ancestors_stated > 0.5


def test_a_town_is_not_written_under_its_country():
    rng = np.random.default_rng(0)

    def picture():
        town = rng.integers(120)
        themes = rng.choice(40, 4, replace=False)
        return {f"T{town:03}", "Towns", f"T9{town % 6:02}", "Countries"} | {
            tag for theme in themes for tag in (f"T8{theme:02}", f"T7{theme % 8:02}")
        }

    subjects = [picture() for _ in range(900)] + [{f"T9{n:02}", "Countries"} for n in range(6)]
    subjects += [{f"T8{n:02}", f"T7{n % 8:02}"} for n in range(40)]
    found = edges_of(subjects, min_probability=0.8)
    assert not {edge for edge in found if edge[1].startswith("T9")}
    assert {(f"T8{n:02}", f"T7{n % 8:02}") for n in range(40)} <= edges_of(subjects)


def test_thinning_a_dense_graph_keeps_its_hierarchy_and_exact_supports(monkeypatch):
    rng = np.random.default_rng(0)
    subjects = random_subjects(rng, random_tree(rng, 60), 60, 2000, topics=3)
    whole, names = induced(subjects)
    monkeypatch.setattr(pair_counts, "_MANY_PAIRS", 0)
    monkeypatch.setattr(pair_counts, "_MOST_PARTNERS", 12)
    observed = observations_of(subjects)
    assert observed.cooccurrence.main_overlaps().nnz <= 12 * 60
    thinned, _ = induced(subjects)
    assert named_edges(thinned, names) == named_edges(whole, names)
    assert thinned.support.sum() == whole.support.sum()


def test_a_near_miss_gets_a_probability_even_where_it_loses():
    subjects = typed(Media_Site_Firm=340, Media_Firm=1, Site_Place=7, Shop_Firm=900, Town_Place=500)
    observed = observations_of(subjects)
    scored, number = score(observed), observed.classes.names.index
    (row,) = np.flatnonzero((scored.child == number("Site")) & (scored.parent == number("Media")))
    assert scored.support[row] == 340
    assert scored.probability[row] < 0.5


def test_the_fit_of_a_subject_is_its_mean_log_likelihood_ratio():
    # Of 1,000 subjects, the parent has 100. They include 15 of the child's 20.
    counts, pair = np.array([20, 100, 1000]), Pairs(np.array([0]), np.array([1]), np.array([15]))
    as_child = 15 * np.log(0.75 / 100) + 5 * np.log(0.25 / 900)
    by_chance = 20 * np.log(1 / 1000)
    fit = fit_per_subject(pair, counts, -np.log([100]))
    assert fit == pytest.approx((as_child - by_chance) / 20, abs=1e-3)


ODD_NAMES = [
    "",
    " ",
    "(x)",
    "of",
    "a/b",
    "犬",
    "1990",
    "Thing",
    "dog",
    "Dogs",
    "x" * 500,
    "é and ß",
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_any_names_and_axioms_give_a_well_formed_table(seed):
    rng = np.random.default_rng(seed)
    plain = observations_of(messy_subjects(seed)[: rng.choice([1, 3, 80])], ["c"] * rng.integers(3))
    size = len(plain.classes.names)
    known = np.column_stack(arrays_of(random_edges(rng, size, rng.choice([0, 2, 20]))))
    names = [" ".join(rng.choice(ODD_NAMES, rng.integers(1, 3))) for _ in range(size)]
    observed = replace(plain, classes=ClassTable(names), known=known)
    scored = score(observed)
    assert len({*zip(scored.child, scored.parent, strict=True)}) == len(scored.child)
    assert (scored.child != scored.parent).all()
    assert (np.diff(scored.child) >= 0).all()
    assert ((scored.probability >= 0) & (scored.probability < 1)).all()
    assert set(scored.parts) <= set(PARTS)
    log_odds = sum(scored.parts.values())
    assert scored.probability == pytest.approx(1 / (1 + np.exp(-log_odds)), abs=1e-4)
    assert "ontology" not in scored.parts or len(known)


def test_the_ontology_informs_a_graph_that_states_ancestors():
    subjects = typed(**{f"C1{n}_C01": 12 for n in range(10)}, **{f"C1{n}": 4 for n in range(10)})
    subjects += typed(**{f"C2{n}_C02": 9 for n in range(30)}, C01=20)
    plain = observations_of(subjects)
    informed = score(observations_of(subjects, known=[(f"C1{n}", "C01") for n in range(8)]))
    number = plain.classes.names.index
    (row,) = np.flatnonzero((informed.child == number("C19")) & (informed.parent == number("C01")))
    assert informed.ancestors_stated > 0.5
    assert informed.parts["ontology"][row] > 0
    assert "ontology" not in score(plain).parts


@pytest.mark.parametrize("named", ["Band", "Act"])
def test_a_name_chooses_between_parents_that_the_counts_find_equal(named):
    sizes = {f"Jazz{named}_Band_Act": 2, "Band_Act": 6, "Band": 20, "Act": 20}
    sizes |= {f"K{at}_G{at % 3}": 10 for at in range(9)}  # so that the graph states ancestors
    taxonomy, names = induced(typed(**sizes), strict_tree=True)
    assert (f"Jazz{named}", named) in named_edges(taxonomy, names)
    assert f"Jazz{named}" in decided_by_names(taxonomy, names)


def test_a_near_miss_gains_less_from_its_size_where_siblings_overlap():
    """Tag 0 has 200 subjects. Tag 1 holds 190 of them, and the larger tag 2 holds all."""
    pairs = Pairs(np.array([0, 0]), np.array([1, 2]), np.array([190, 200]))
    counts = np.array([200, 300, 3000, 10_000])
    seldom_missing = np.where(np.arange(len(UNINFORMED)) == 0, 1, 1e-6)

    def gain(overlap):
        """What the near miss gains if it explains each subject better by 1 in the log."""
        draw = -np.log(counts[pairs.parent])
        plain, better = (
            _evidence(pairs, counts, np.add(draw, [more, 0]), seldom_missing, overlap)
            for more in (0, 1)
        )
        return better[0] - plain[0]

    assert 0 < gain(overlap=1) < gain(overlap=0) / 2
