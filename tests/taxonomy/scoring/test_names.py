"""Graphs that do not state ancestors, where names and known axioms must do the work."""

from dataclasses import replace

import numpy as np
import pytest

from kg2tax.core import arrays
from kg2tax.core.datatypes import Basis
from kg2tax.taxonomy.scoring import neighbours
from kg2tax.taxonomy.scoring.decode import select, written
from tests.taxonomy.graphs import named_edges, observations_of, one_type_each, score, typed

SHOP = ("Lamp", "Desk lamp", "Floor lamp", "Lamp shade", "Chair", "Office chair", "Chair leg")


def default_edges(observed):
    return named_edges(
        written(select(score(observed), 0.8, strict_tree=False)), observed.classes.names
    )


def row(scored, names, child, parent):
    ends = (scored.child == names.index(child)) & (scored.parent == names.index(parent))
    return np.flatnonzero(ends).item()


def test_a_name_goes_under_its_head_noun_and_not_under_its_modifier():
    observed = observations_of(one_type_each(*SHOP))
    assert default_edges(observed) == {
        ("Desk lamp", "Lamp"),
        ("Floor lamp", "Lamp"),
        ("Office chair", "Chair"),
    }
    scored = score(observed)
    at = row(scored, observed.classes.names, "Desk lamp", "Lamp")
    assert (scored.support[at], scored.basis[at]) == (0, Basis.NAMES)


def test_meaning_finds_a_parent_that_shares_no_word():
    names = ("Mammal", "Dog", "Horse", "Bird", "Sparrow", "Eagle", "Vehicle", "Truck", "Bicycle")
    observed = observations_of(one_type_each(*names))
    best = named_edges(
        written(select(score(observed), 0, strict_tree=False)), observed.classes.names
    )
    assert {("Dog", "Mammal"), ("Sparrow", "Bird"), ("Truck", "Vehicle")} <= best
    assert not {edge for edge in best if edge[0] in ("Mammal", "Bird", "Vehicle")}


def test_overlapping_occupations_are_not_nested():
    subjects = typed(
        writer=300, writer_painter=40, painter=50, politician=200, lawyer_politician=70, lawyer=25
    )
    assert not default_edges(observations_of(subjects))


def test_without_names_a_root_still_gets_its_children():
    subjects = typed(Q11_Q10=30, Q12_Q10=25, Q13_Q10=20, Q11_Q12_Q10=3, Q12_Q13_Q10=2)
    assert default_edges(observations_of(subjects)) == {(f"Q1{n}", "Q10") for n in (1, 2, 3)}


def test_without_names_overlap_is_a_guess_and_not_written():
    subjects = typed(Q10=900, Q11_Q10=90, Q11=10, Q12_Q10=180, Q12=25, Q13=300, Q14=200, Q15=150)
    observed = observations_of(subjects)
    assert not default_edges(observed)
    best = named_edges(
        written(select(score(observed), 0, strict_tree=False)), observed.classes.names
    )
    assert best == {("Q11", "Q10"), ("Q12", "Q10")}


@pytest.mark.parametrize(
    "names",
    [
        ("Gift", "Kind", "Tier", "Hund", "Katze", "Pflanze", "Gebäude", "Fahrzeug", "Werkzeug"),
        ("Température", "Capteur de température", "Pression", "Capteur de pression", "Chaudière"),
        ("犬", "猫", "建物", "病院", "学校"),
        tuple(f"Q{number}" for number in (5, 15, 515, 1515, 42, 142)),
        ("3fa9b2c1", "77d0e3fa9", "a1b2c3d4", "9c1e2a7b"),
    ],
    ids=["German", "French", "Japanese", "identifiers", "hashes"],
)
def test_other_languages_and_identifiers_do_no_harm(names):
    assert not default_edges(observations_of(one_type_each(*names)))


def test_a_part_that_states_ancestors_and_a_part_that_does_not_both_get_their_axioms():
    counted = typed(C10_C01=9, C11_C01=7, C12_C01=8, C20_C02=8, C21_C02=6, C22_C02=9)
    found = default_edges(observations_of(counted + one_type_each(*SHOP)))
    assert {("C10", "C01"), ("C21", "C02"), ("Desk lamp", "Lamp")} <= found


SENSORS = [f"{kind} sensor" for kind in ("Flow", "Light", "Noise", "Speed", "Smoke", "Wind")]
PUMPS = [f"{kind} pump" for kind in ("Heat", "Water", "Fuel", "Oil")]
KNOWN = [*((name, "Point") for name in SENSORS[1:]), *((name, "Asset") for name in PUMPS)]


def test_known_axioms_place_a_class_under_one_without_subjects():
    subjects = one_type_each(*SENSORS, *PUMPS)
    observed = observations_of(subjects, ["Point", "Asset"], known=KNOWN)
    scored = score(observed)
    at = row(scored, observed.classes.names, "Flow sensor", "Point")
    assert at == np.searchsorted(scored.child, scored.child[at])
    assert scored.probability[at] > 0.6
    assert scored.basis[at] == Basis.ONTOLOGY

    deprecated = np.array([name == "Point" for name in observed.classes.names])
    assert not deprecated[score(replace(observed, deprecated=deprecated)).parent].any()


def probabilities(observed):
    scored, names = score(observed), observed.classes.names
    rows = zip(scored.child, scored.parent, scored.probability, strict=True)
    return {(names[child], names[parent]): value for child, parent, value in rows}


def test_working_in_parts_changes_nothing(monkeypatch):
    observed = observations_of(
        one_type_each(*SHOP, *SENSORS, *PUMPS), ["Point", "Asset"], known=KNOWN
    )
    whole = score(observed)
    monkeypatch.setattr(arrays, "_PART", 40)
    in_parts = score(observed)
    assert in_parts.parent.tolist() == whole.parent.tolist()
    assert in_parts.probability.tolist() == whole.probability.tolist()


def test_neighbours_are_found_in_blocks_of_bounded_size(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK", 50)
    originals = np.random.default_rng(0).normal(size=(300, 16))
    originals /= np.linalg.norm(originals, axis=1, keepdims=True)
    vectors = np.vstack([originals, originals + 1e-4])
    blocks = neighbours.neighbourhoods(vectors)
    assert max(map(len, blocks)) <= 50
    assert sorted(np.concatenate(blocks)) == list(range(600))
    nearest = neighbours.best_matches(vectors, vectors, np.arange(600), blocks, 1).indices
    assert np.mean(nearest == (np.arange(600) + 300) % 600) > 0.9


@pytest.mark.parametrize(
    ("name", "lookalike"),
    [
        ("Non-volatile memory", "Volatile memory"),
        ("Volatile memory", "Non-volatile memory"),
        ("NonResident", "Resident"),
        ("Nonresident", "Resident"),
        ("UnPublishAction", "PublishAction"),
        ("Irregular verb", "Regular verb"),
        ("Invertebrate", "Vertebrate"),
        ("Nicht rostende Stähle", "Rostende Stähle"),
        ("Nichtraucher", "Raucher"),
        ("Kaffee ohne Milch", "Milch"),
        ("Niet betaalde facturen", "Betaalde facturen"),
        ("Onverharde wegen", "Verharde wegen"),
        ("Non-fumeur", "Fumeur"),
        ("Eau non potable", "Eau potable"),
        ("Agua no potable", "Agua potable"),
        ("Ticket category", "Ticket"),
        ("Type of ticket", "Ticket"),
        ("Erase disk", "Disk"),
    ],
)
def test_a_name_is_no_kind_of_what_it_negates_classifies_or_acts_on(name, lookalike):
    assert (
        probabilities(observations_of(one_type_each(name, lookalike))).get((name, lookalike), 0)
        < 0.3
    )


def test_a_negated_adjective_leaves_the_head_noun_a_parent():
    names = ("Memory", "Volatile memory", "Non-volatile memory", "Agency", "UN agency")
    assert default_edges(observations_of(one_type_each(*names))) == {
        ("Volatile memory", "Memory"),
        ("Non-volatile memory", "Memory"),
        ("UN agency", "Agency"),
    }


def test_a_word_that_may_be_a_verb_is_one_only_among_commands():
    nouns = ("Tank", "Test tank", "Copper tank")
    assert ("Test tank", "Tank") in default_edges(observations_of(one_type_each(*nouns)))
    among_commands = one_type_each(*nouns, "Inspect tank", "Remove tank")
    assert default_edges(observations_of(among_commands)) == {("Copper tank", "Tank")}


def test_a_verb_before_a_word_for_a_doing_makes_no_command():
    names = ("Action", "Erase action", "Publish action")
    assert default_edges(observations_of(one_type_each(*names))) == {
        (name, "Action") for name in names[1:]
    }


def test_counts_alone_do_not_put_a_name_under_its_opposite():
    subjects = typed(NonResident_Resident_Person=20, Resident_Person=30, Guest_Person=25)
    assert default_edges(observations_of(subjects)) == {
        (name, "Person") for name in ("NonResident", "Resident", "Guest")
    }
