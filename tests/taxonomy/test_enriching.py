"""Exports that are meant to be merged into the user's data or ontology."""

import difflib

import pytest
import rdflib
from rdflib import OWL, RDF, URIRef

import kg2tax
from tests.support.graphs import EX, KITCHEN, random_sizes, run, short, typed, written
from tests.support.tiers import slow

KG2TAX = rdflib.Namespace("urn:kg2tax:vocabulary#")
GAPS = {**KITCHEN, "Apple Fruit": 60, "Apple": 2}


def facts(graph, predicate):
    pairs = graph.subject_objects(predicate)
    return {(s, o) for s, o in pairs if s.startswith(EX) and not o.startswith(str(OWL))}


@pytest.mark.parametrize("seed", [0, *slow(1, 2, 3)])
@pytest.mark.parametrize("style", [{}, {"axioms_only": True}, {"type_memberships": True}])
def test_added_types_are_what_the_axioms_entail(tmp_path, seed, style):
    data = written(tmp_path / "data.nt", typed(random_sizes(seed)))
    result = kg2tax.induce(data, method="smict", add_types=True, **style)
    change = result.save(tmp_path / "out.owl")
    graph, stated = (
        rdflib.Graph().parse(tmp_path / "out.owl"),
        facts(rdflib.Graph().parse(data), RDF.type),
    )
    entailed = {
        (subject, above)
        for subject, tag in stated
        for above in graph.transitive_objects(tag, rdflib.RDFS.subClassOf)
        if above != OWL.Thing
    }
    assert facts(graph, RDF.type) - stated == entailed - stated != set()
    assert result.new_type_facts == len(entailed - stated)
    assert len(graph) == change.triples


def test_added_tags_keep_their_predicate_and_literal(tmp_path):
    text = "".join(
        f':{types.replace(" ", "")}{n} dcat:keyword "{name}"@en .\n'
        for types, size in GAPS.items()
        for n in range(size)
        for name in types.split()
    )
    data = written(tmp_path / "a.ttl", text)
    graph = kg2tax.induce(
        data, predicates="dcat:keyword", method="smict", add_types=True
    ).to_rdflib()
    added = {(short(s), o.n3()) for s, o in graph.subject_objects(rdflib.DCAT.keyword)}
    assert added == {("Apple0", '"Fruit"@en'), ("Apple1", '"Fruit"@en')}


def test_only_new_adds_no_type_that_the_ontology_gives(tmp_path):
    data = written(tmp_path / "a.ttl", typed(GAPS) + ":Apple rdfs:subClassOf :Fruit .")
    sizes = [
        len(facts(kg2tax.induce(data, add_types=True, only_new=only_new).to_rdflib(), RDF.type))
        for only_new in (False, True)
    ]
    assert sizes == [2, 0]


def test_a_bare_property_cannot_be_added(tmp_path):
    data = written(tmp_path / "a.ttl", typed(KITCHEN, "dct:subject"))
    run("induce", data, "--tags", "predicates", "--add-types", "-o", tmp_path / "b.ttl", status=2)


def test_new_axioms_alone_bring_no_other_classes(tmp_path):
    data = written(tmp_path / "a.ttl", typed(KITCHEN) + ":Apple rdfs:subClassOf :Fruit .")
    graph = kg2tax.induce(data, axioms_only=True, only_new=True).to_rdflib()
    classes = set(graph.subjects(RDF.type, OWL.Class))
    assert classes == {
        URIRef(EX + name) for name in ("Plum", "Pêche", "Fruit", "Fork", "Knife", "Tool")
    }
    assert set(graph.objects(None, RDF.type)) == {
        OWL.Class,
        OWL.Ontology,
        OWL.Axiom,
        OWL.AnnotationProperty,
    }


@pytest.mark.parametrize("extension", [".ttl", ".owl", *slow(".nt", ".jsonld")])
def test_one_more_class_changes_few_lines(tmp_path, extension):
    sizes = {f"C{number} Top": 6 for number in range(100)}
    texts = []
    for more in ({}, {"A Top": 6}):
        data = written(
            tmp_path / "data.nt", typed(sizes | more) + f'<{EX}A> <{rdflib.RDFS.label}> "Ace" .'
        )
        done = run("induce", data, "--method", "smict", "-o", path := tmp_path / f"out{extension}")
        texts.append(path.read_text().splitlines())
    lost = [line for line in difflib.unified_diff(*texts) if line.startswith("-")]
    assert len(lost) < 25
    assert "+ Ace under Top" in done.stdout


def test_an_axiom_carries_its_probability(tmp_path):
    result = kg2tax.induce(written(tmp_path / "data.nt", typed(KITCHEN)), min_probability=0)
    graph = result.to_rdflib()
    for axiom in result.axioms:
        node = graph.value(predicate=OWL.annotatedSource, object=URIRef(axiom.child))
        written_value = float(graph.value(node, KG2TAX.probability).value)
        assert written_value == pytest.approx(axiom.probability, abs=0.006)


@pytest.mark.parametrize(
    "style",
    [
        {"skos": True},
        {"hierarchy_predicate": f"{EX}under"},
        {"axioms_only": True, "add_types": True},
    ],
)
def test_no_style_is_read_back_as_data(tmp_path, style):
    graph = rdflib.Graph().parse(written(tmp_path / "data.nt", typed(KITCHEN)))
    first = kg2tax.induce(graph, method="smict", **style)
    graph += first.to_rdflib()
    again = kg2tax.induce(graph, method="smict", **style)
    assert (again.axioms, again.classes) == (first.axioms, first.classes)
