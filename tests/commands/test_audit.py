import gzip
import random

import pytest

import kg2tax
from tests.support.graphs import (
    EX,
    EXAMPLE,
    EXAMPLE_GOLD,
    EXAMPLE_ONTOLOGY,
    KITCHEN,
    run_json,
    short,
    typed,
    written,
)


def found(result, kind):
    return {
        (short(f.child), f.parent and short(f.parent)): f for f in result.findings if f.kind == kind
    }


def test_each_kind_of_finding():
    result = kg2tax.audit(EXAMPLE, ontology=EXAMPLE_ONTOLOGY)
    (flute,) = found(result, "unsupported").values()
    assert (flute.severity, flute.child_subjects, flute.shared_subjects) == ("error", 11, 0)
    assert short(flute.proposed_parent) == "Woodwind"
    assert all("flute" in subject for subject in flute.examples) and flute.examples
    assert set(found(result, "inverted")) == {("Band", "JazzBand")}
    assert set(found(result, "unused")) == {("Bagpipe", None)}
    assert [set(pair) for pair in found(result, "same_instances")] == [{"Piano", "GrandPiano"}]
    assert len(found(result, "missing_type")["Song", "VocalWork"].examples) == 3
    missing = found(result, "missing")
    assert ("Viola", "BowedInstrument") in missing
    assert missing.keys().isdisjoint({("Violin", "BowedInstrument"), ("Musician", "Agent")})


def test_the_exit_status_follows_the_errors():
    assert (
        run_json("audit", EXAMPLE, "--ontology", EXAMPLE_ONTOLOGY, status=1)["counts"]["error"] == 2
    )
    assert run_json("audit", EXAMPLE, "--ontology", EXAMPLE_GOLD)["counts"]["error"] == 0


def test_subjects_in_disjoint_classes(tmp_path):
    axioms = ":Fruit rdfs:subClassOf :Food . :Food owl:disjointWith :Tool ."
    path = written(tmp_path / "a.ttl", typed({**KITCHEN, "Fruit Tool": 1}) + axioms)
    (clash,) = found(kg2tax.audit(path), "disjoint").values()
    assert (clash.shared_subjects, clash.examples) == (1, (f"{EX}Fruit-Tool-0",))


@pytest.mark.parametrize("root", ["", " Item"])
def test_a_store_of_most_specific_types_contradicts_nothing(tmp_path, root):
    sizes = {name + root: 9 for name in ("Apple", "Plum", "Fruit", "Fork", "Tool")}
    axioms = "".join(
        ":{} rdfs:subClassOf :{} .\n".format(*edge.split())
        for edge in ("Apple Fruit", "Plum Fruit", "Fork Tool", "Fruit Item", "Tool Item")
    )
    assert kg2tax.audit(written(tmp_path / "a.ttl", typed(sizes) + axioms)).findings == ()


@pytest.mark.parametrize(
    ("axiom", "kind"), [(("Apple", "Tool"), "unsupported"), (("Fruit", "Apple"), "inverted")]
)
def test_an_ontology_of_one_wrong_axiom(tmp_path, axiom, kind):
    path = written(tmp_path / "a.ttl", typed(KITCHEN) + ":{} rdfs:subClassOf :{} .".format(*axiom))
    assert found(kg2tax.audit(path), kind)[axiom].severity == "error"


@pytest.mark.parametrize("seed", range(3))
def test_moved_leaves_are_caught_and_sound_axioms_are_not(shared_data, tmp_path, seed):
    data = shared_data / "taxonomy" / "dbpedia.nt.gz"

    def pairs(path):
        lines = gzip.decompress(path.read_bytes()).decode().splitlines()
        return [(words[0][1:-1], words[2][1:-1]) for words in map(str.split, lines)]

    subjects = {}
    for subject, tag in pairs(data):
        subjects.setdefault(tag, set()).add(subject)
    gold = pairs(data.with_name("dbpedia.gold.nt.gz"))
    attested = {
        (low, high)
        for low, high in gold
        if len(subjects[low] & subjects[high]) >= max(30, 0.9 * len(subjects[low]))
    }
    rng, parents = random.Random(seed), sorted({high for _, high in gold})
    moved = dict(rng.sample(sorted(edge for edge in attested if edge[0] not in parents), 20))
    wrong = {
        (low, rng.choice([high for high in parents if not subjects[low] & subjects[high]]))
        for low in moved
    }
    axioms = [edge for edge in gold if edge[0] not in moved] + sorted(wrong)
    ontology = "".join(f"<{low}> rdfs:subClassOf <{high}> .\n" for low, high in axioms)
    result = kg2tax.audit(data, ontology=written(tmp_path / "moved.ttl", ontology))
    flagged = {
        (f.child, f.parent): f for f in result.findings if f.kind in ("unsupported", "inverted")
    }
    assert wrong <= flagged.keys()
    assert sum(flagged[edge].proposed_parent == moved[edge[0]] for edge in wrong) >= 17
    assert attested.isdisjoint(flagged)
