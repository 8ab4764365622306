"""The pages of an audit, of relations and of an evaluation, and what holds for every page."""

import pytest
from rdflib import RDFS, Graph, URIRef

import kg2tax
from tests.support.graphs import EX, run, written
from tests.support.relations import vague_graph
from tests.support.subjects import people_and_films, written_types

ONTOLOGY = """
:Bowed rdfs:subClassOf :Instrument . :Wind rdfs:subClassOf :Instrument .
:Violin rdfs:subClassOf :Bowed . :Viola rdfs:subClassOf :Bowed . :Oboe rdfs:subClassOf :Wind .
:Poet rdfs:subClassOf :Person . :Painter rdfs:subClassOf :Person .
:Gomringer rdfs:subClassOf :Person . :FluteCase a owl:Class . :Cello a owl:Class .
:Flute rdfs:subClassOf :Bowed .
"""
MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture
def ontology(tmp_path):
    return written(tmp_path / "ours.ttl", ONTOLOGY)


def test_an_audit_from_its_findings_to_a_patch(music, ontology, page, tmp_path):
    report, file = tmp_path / "a.html", tmp_path / "d.txt"
    command = "audit", music, "--ontology", ontology, "--report", report
    run(*command, status=1)
    page.open(report)
    assert page.text("h1") == "Audit of music.ttl, against ours.ttl"
    page.search("flute")
    assert not any("FluteCase" in row for row in page.rows)
    page.search("bowed flute")
    page.select("severity", "error")
    page.select("kind", "unsupported")
    assert len(page.rows) == 1
    assert "Move Flute under Wind" in page.text("#detail")
    page.press("1")
    page.open(report)
    page.search("flute case")
    page.press("w")

    page.reload()
    page.download(file)
    kg2tax.audit(music, ontology=ontology, decisions=file).report(report)
    patched = Graph().parse(ontology)
    patched.update(kg2tax.audit(music, ontology=ontology, decisions=file).patch())
    assert list(patched.objects(URIRef(EX + "Flute"), RDFS.subClassOf)) == [URIRef(EX + "Wind")]
    page.open(report)
    page.select("state", "waived")
    assert [row.split()[1] for row in page.rows] == ["FluteCase"]
    page.press("c")
    assert not any(line.startswith("waive") for line in page.download(file))


def test_relations_from_the_page_to_the_next_run(page, tmp_path):
    report, file = tmp_path / "r.html", tmp_path / "d.txt"
    graph = vague_graph(tmp_path / "g.ttl")
    kg2tax.relations(graph, predicate="dct:relation").report(report)
    page.open(report)
    assert page.chosen == "Person → Country 60 32%"
    filled, whole = (page.find(f"#list .meter{part}").rect["width"] for part in (" span", ""))
    assert filled / whole == pytest.approx(60 / 185, abs=0.03)
    assert "A sample of 30 of 60" in page.text("#detail")
    page.press("e", "based in", "ENTER", "DOWN", "DOWN", "r")
    assert page.chosen.startswith("Studio → Country")
    page.press(str(page.texts("#detail li .link").index("based in") + 1))
    assert page.text("#said") == "Merged Studio → Country into based in."

    page.reload()
    page.download(file)
    later = vague_graph(tmp_path / "g.ttl", extra=':Country rdfs:label "Land" .')
    result = kg2tax.relations(later, predicate="dct:relation", decisions=file)
    found = [(each.label, each.support) for each in result.properties]
    assert found == [("based in", 90), ("Film → Person", 50)]
    result.report(report)
    page.open(report)
    page.select("state", "reject")
    page.click("Take back the decision on the relation Person → Studio")
    assert not any("Person_to_Studio" in line for line in page.download(file))


def test_an_evaluation_names_its_gold_and_marks_the_best_alpha(music, ontology, page, tmp_path):
    result = kg2tax.evaluate(music, ontology, alpha=0.3, sweep=True)
    result.report(tmp_path / "e.html")
    page.open(tmp_path / "e.html")
    assert "against ours.ttl" in page.text("h1")
    methods = page.texts("#scores tbody th")
    assert len(methods) == len(set(methods))
    assert any(method.startswith("auto") for method in methods)
    assert page.texts("tr.best th") == [f"smict, α {result.best_alpha:.2f} best α for smict"]


@pytest.mark.parametrize("kind", ["taxonomy", "audit", "relations", "evaluation"])
def test_every_page_is_accessible_fits_a_phone_and_keeps_labels_text(
    kind, music, ontology, page, tmp_path
):
    labels = "".join(f":{name} rdfs:label '{MARKUP}' .\n" for name in ("Flute", "Country"))
    source = vague_graph(tmp_path / "<img src=y>.ttl", extra=labels)
    if kind != "relations":
        written(source, music.read_text("utf-8") + labels)
    {
        "taxonomy": lambda: kg2tax.induce(source, min_probability=0),
        "audit": lambda: kg2tax.audit(source, ontology=ontology),
        "relations": lambda: kg2tax.relations(source, predicate="dct:relation"),
        "evaluation": lambda: kg2tax.evaluate(source, ontology, sweep=True),
    }[kind]().report(tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    assert page.texts("img") == []
    assert page.accessibility_faults() == []
    if kind == "evaluation":
        assert page.texts("#calibration table tbody tr")
    else:
        assert MARKUP in page.text("#list")
    if kind == "taxonomy":
        page.press("a", "r", "ENTER")
        assert page.accessibility_faults() == []
        page.press("p")
        assert page.accessibility_faults() == []
        page.press("ESCAPE")
    page.narrow(400)
    assert not page.is_cut_off()
    if kind != "evaluation":
        page.find("#list > [aria-selected=true]").click()
        assert page.is_wholly_in_view("#detail h2")


def test_types_are_decided_by_class_and_by_subject(page, tmp_path):
    data, file = written(tmp_path / "a.ttl", people_and_films()), tmp_path / "d.txt"
    kg2tax.types(data).report(tmp_path / "a.html")
    page.open(tmp_path / "a.html")
    page.search("film")
    page.click("Accept film0 as Film")
    page.press("r")
    shown = int(page.text("#written"))
    assert not page.accessibility_faults()
    page.download(file)
    found = written_types(kg2tax.types(data, decisions=file))
    assert len(found) == shown
    assert {name for name, kind in found if kind == "Film"} == {"film0"}
