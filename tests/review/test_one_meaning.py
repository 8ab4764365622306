"""Whatever is done on a page, its download runs, and gives what the page showed."""

import random

import pytest
from rdflib import RDFS, Graph, URIRef

import kg2tax
from kg2tax.core.resources import ONTOLOGIES
from tests.support.graphs import EXAMPLE, EXAMPLE_ONTOLOGY, written
from tests.support.kinds import CAMPUS, MUSEUM, M
from tests.support.relations import vague_graph

SOURCES = [EXAMPLE, ONTOLOGIES / "example-studio.ttl"]
WORDS = ["instr", "band", "guitar", "work", "album", "piano", "agent", "vio", "mic", "Gear", "Kit"]
WORDS += ["print", "pers", "etch"]
RUNS = [
    {"ontology": EXAMPLE_ONTOLOGY},
    {"min_probability": 0},
    {"new_classes": True},
    {"method": "smict", "ontology": EXAMPLE_ONTOLOGY},
    *[{"kinds_by": f"<{M}madeIn>"}] * 2,
    {},
]


def act(page, rng, keys):
    """Goes to some row, and presses one of the keys. Capitals stand for the bulk buttons."""
    key, steps = rng.choice(keys), ["j"] * rng.randrange(12) if rng.random() < 0.7 else ["HOME"]
    if key == "B":
        if buttons := page.texts("#bulk button"):
            page.click(rng.choice(buttons))
            page.click("Go ahead" if page.find("#go-ahead").is_displayed() else "Cancel")
        return
    page.press(*steps, key)
    if page.find("#picker").is_displayed():
        page.press(rng.choice([*WORDS, ""]), *["DOWN"] * rng.randrange(3), "ENTER", "ESCAPE")


@pytest.mark.parametrize("seed", range(len(RUNS)))
def test_a_taxonomy(page, tmp_path, seed):
    rng, report, file = random.Random(seed), tmp_path / "r.html", tmp_path / "d.txt"
    pumps = "".join(f":p{n} a :{kind}Pump ." for n, kind in enumerate(["Heat", "Oil", "Air"] * 3))
    sources, options = [*SOURCES, written(tmp_path / "pumps.ttl", pumps)], RUNS[seed % len(RUNS)]
    if "kinds_by" in options:
        sources = [MUSEUM]
    elif not options:
        sources = [written(tmp_path / "campus.ttl", CAMPUS)]
    kg2tax.induce(sources, **options).report(report)
    for _ in range(2):
        page.open(report)
        for view in ("queue", "tree"):
            page.find(f"[value={view}]").click()
            page.search(rng.choice(["", "", "a", "pump"]))
            for _ in range(12):
                act(page, rng, "aarrr12ppptmdxcu" + "B" * (rng.random() < 0.2))
        shown = sorted(map(tuple, page.run("return writtenAxioms()")))
        assert page.download(file)
        rerun = kg2tax.induce(sources, decisions=file, **options)
        assert sorted(rerun.to_frame().select("child_label", "parent_label").rows()) == shown
        rerun.report(report)


@pytest.mark.parametrize("seed", range(2))
def test_an_audit(page, tmp_path, seed):
    rng, report, file = random.Random(seed), tmp_path / "a.html", tmp_path / "d.txt"
    music = "@prefix m: <http://example.org/music#> .\n"
    circle = written(
        tmp_path / "c.ttl",
        music + "m:Opera rdfs:subClassOf m:Song . m:Song rdfs:subClassOf m:Opera .",
    )
    ontology = [EXAMPLE_ONTOLOGY, circle]
    kg2tax.audit(SOURCES, ontology=ontology).report(report)
    page.open(report)
    for _ in range(20 * seed):
        act(page, rng, "aarr112wcu")
    page.click("Fix all")
    page.click("Go ahead")
    page.select("state", "waived")
    waived = int(page.text("#status").split()[0])
    lines = [line.split()[:3] for line in page.download(file)]
    result = kg2tax.audit(SOURCES, ontology=ontology, decisions=file)
    patched = Graph().parse(ontology[0]).parse(circle)
    patched.update(result.patch())

    def above(term):
        return {
            each.n3() for each in patched.transitive_objects(URIRef(term[1:-1]), RDFS.subClassOf)
        }

    stated = {
        (child.n3(), parent.n3()) for child, parent in patched.subject_objects(RDFS.subClassOf)
    }
    assert all(parent in above(child) for verb, child, parent in lines if verb == "accept")
    assert stated.isdisjoint((child, parent) for verb, child, parent in lines if verb == "reject")
    assert len(result.waived) <= waived + len(result.added)
    if not seed:
        assert (
            len(
                {"Opera", "Song"}
                & {
                    child.split("#")[1][:-1]
                    for child, parent in stated
                    if "Opera" in parent or "Song" in parent
                }
            )
            == 1
        )
        after = kg2tax.audit(SOURCES, ontology=patched, decisions=file)
        assert not [each for each in after.warnings if "matches nothing" in each]


@pytest.mark.parametrize("seed", range(2))
def test_relations(page, tmp_path, seed):
    rng, report, file = random.Random(seed), tmp_path / "r.html", tmp_path / "d.txt"
    graph = vague_graph(tmp_path / "g.ttl")
    kg2tax.relations(graph, predicate="dct:relation").report(report)
    page.open(report)
    for _ in range(15):
        page.press("HOME", *["j"] * rng.randrange(4), rng.choice("ar123mcu"))
        if page.find("#picker").is_displayed():
            page.press("ENTER")
    rows = [row for row in page.rows if "merged" not in row and "rejected" not in row]
    page.download(file)
    result = kg2tax.relations(graph, predicate="dct:relation", decisions=file)
    assert sorted(each.support for each in result.properties) == sorted(
        int(row.split()[-2]) for row in rows
    )
