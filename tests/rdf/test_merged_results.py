"""What a user has merged in is theirs if it is an ontology's, and never evidence for itself."""

import pytest
import rdflib

import kg2tax
from tests.auditing.test_audit import PANTRY, SOUND, hierarchy
from tests.stores.server import DATA_GRAPH
from tests.support.graphs import EX, KITCHEN, run, typed, written
from tests.support.tiers import slow

ONTOLOGY = ":Fruit owl:disjointWith :Tool . :Fork rdfs:subClassOf :Tool ."
# Only through the adopted axiom, Plum under Fruit, does this subject break the disjointness.
LATER = typed(KITCHEN) + typed({"Plum Fork": 1})
# Some apples lack the parents that the others have.
GAPPY = {**PANTRY, "Apple": 2}


def merged(path, text, result):
    graph = rdflib.Graph().parse(written(path.with_suffix(".ttl"), text)) + result.to_rdflib()
    graph.serialize(path, "nt", encoding="utf-8")
    return path


def verdict(*arguments, **options):
    return [(f.kind, f.child, f.parent) for f in kg2tax.audit(*arguments, **options).findings]


def figures(*arguments, **options):
    result = kg2tax.induce(*arguments, **options)
    return result.axioms, result.classes, result.summary()["expected_wrong"]


@pytest.fixture(
    params=[{"axioms_only": True, "only_new": True}, {"axioms_only": True}, {}], ids=str
)
def adopted(request, tmp_path):
    data = written(tmp_path / "data.ttl", typed(KITCHEN) + ONTOLOGY)
    result = kg2tax.induce(data, method="smict", **request.param)
    return merged(tmp_path / "ontology.nt", ONTOLOGY, result)


def test_adopted_axioms_are_audited_as_a_source_too(tmp_path, adopted):
    data = written(tmp_path / "later.nt", LATER)
    expected = verdict(data, ontology=adopted)
    assert ("disjoint", f"{EX}Fruit", f"{EX}Tool") in expected
    assert verdict([data, adopted]) == expected


def test_adopted_axioms_are_audited_in_a_store(tmp_path, adopted, store):
    data = written(tmp_path / "later.nt", LATER)
    store.load(data)
    store.load(adopted, f"{EX}ontology")
    assert verdict(store.query_url, **store.credentials) == verdict(data, ontology=adopted)


def test_additions_stay_adopted_beside_the_data_and_a_later_guess(tmp_path, oxigraph):
    first = kg2tax.induce(
        [("p", [f"{EX}Plum", f"{EX}Fruit"]), ("f", f"{EX}Fruit")],
        method="smict",
        axioms_only=True,
        only_new=True,
    )
    guesses = kg2tax.induce(written(tmp_path / "data.nt", typed(KITCHEN)), method="smict")
    path = merged(tmp_path / "a.nt", merged(tmp_path / "b.nt", LATER, first).read_text(), guesses)
    oxigraph.load(path)
    for source in (path, oxigraph.query_url):
        result = kg2tax.induce(source, method="smict")
        assert [axiom.child for axiom in result.axioms if axiom.status != "new"] == [f"{EX}Plum"]
        assert any("merged into the data" in warning for warning in result.warnings)


@pytest.mark.parametrize("predicate", ["rdf:type", *slow("dct:subject")])
@pytest.mark.parametrize("style", [{}, {"axioms_only": True, "only_new": True}], ids=str)
def test_added_tags_are_no_evidence(tmp_path, predicate, style):
    text = typed(GAPPY, predicate)
    data = written(tmp_path / "data.ttl", text)
    result = kg2tax.induce(data, predicates=predicate, add_types=True, **style)
    assert result.new_type_facts == 4
    again = merged(tmp_path / "merged.nt", text, result)
    assert figures(again, predicates=predicate) == figures(data, predicates=predicate)


@pytest.mark.parametrize("header", [True, False], ids=["whole", "header dropped"])
def test_added_types_do_not_clear_a_false_axiom_in_a_store(tmp_path, store, header):
    data = written(tmp_path / "data.nt", typed(GAPPY))
    wrong = written(tmp_path / "wrong.ttl", hierarchy(SOUND.replace("Saw Tool", "Saw Food")))
    decisions = written(tmp_path / "d.txt", f"accept {EX}Saw {EX}Food")
    result = kg2tax.induce(data, decisions=decisions, add_types=True, axioms_only=True)
    lines = merged(tmp_path / "merged.nt", typed(GAPPY), result).read_text().splitlines(True)
    kept = [line for line in lines if header or "#formatVersion>" not in line]
    store.load(path := written(tmp_path / "kept.nt", "".join(kept)), DATA_GRAPH)
    expected = verdict(data, ontology=wrong)
    assert ("unsupported", f"{EX}Saw", f"{EX}Food") in expected
    assert verdict(path, ontology=wrong) == expected
    assert verdict(store.query_url, ontology=wrong, **store.credentials) == expected


@pytest.mark.slow
def test_a_cluster_sifts_as_one_process_does(tmp_path):
    data = written(tmp_path / "data.nt", typed(GAPPY))
    added = merged(tmp_path / "a.nt", typed(GAPPY), kg2tax.induce(data, add_types=True))
    ontology = merged(tmp_path / "o.nt", ONTOLOGY, kg2tax.induce(data, axioms_only=True))
    assert figures([added, ontology], scheduler="local") == figures(data, ontology=ontology)


def test_types_that_format_2_added_are_refused_until_the_user_vouches(tmp_path, oxigraph):
    result = kg2tax.induce(written(tmp_path / "data.nt", typed(GAPPY)), add_types=True)
    lines = merged(tmp_path / "a.nt", typed(GAPPY), result).read_text().splitlines(True)
    old = "".join(line for line in lines if "#addedTag>" not in line).replace("=marked", "=True")
    oxigraph.load(path := written(tmp_path / "old.nt", old))
    for source in (path, oxigraph.query_url):
        assert "--asserted" in run("induce", source, status=1).stderr
        run("induce", source, "--asserted")
