import pytest
from rdflib import OWL, RDF, RDFS, Graph, URIRef
from rdflib.compare import isomorphic

import kg2tax
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import KG2TAX
from tests.support.owl_checks import hermit_accepts, profiles
from tests.support.relations import FILMS, json_lines, sentences, vague_graph

AWKWARD = r"""
:Person rdfs:label "1 \"odd\" <b>name</b> (x)." . :Country rdfs:label "国" .
:Person-1 dct:relation owl:Thing .
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("relations")
    declared = "dct:relation a owl:AnnotationProperty ."
    sources = {
        "awkward": (vague_graph(tmp_path / "a.ttl", extra=AWKWARD), "dct:relation"),
        "built-in": (vague_graph(tmp_path / "b.ttl", predicate="rdfs:seeAlso"), "rdfs:seeAlso"),
        "declared": (vague_graph(tmp_path / "c.ttl", extra=declared), "dct:relation"),
        "text": (json_lines(tmp_path / "s.jsonl", sentences(60)), None),
    }
    return {name: kg2tax.relations(path, predicate=p) for name, (path, p) in sources.items()}


@pytest.mark.slow
def test_exports_are_owl_2_dl(results, tmp_path):
    paths = []
    for name, result in results.items():
        for suffix in (".owl", ".ttl"):
            paths.append(tmp_path / f"{name}{suffix}")
            result.save(paths[-1])
    assert [profile.problem for profile in profiles(*paths)] == [[]] * len(paths)
    assert hermit_accepts(tmp_path / "awkward.owl")


@pytest.mark.parametrize("suffix", [".owl", ".ttl", ".nt", ".jsonld"])
def test_every_syntax_reads_back_whole(results, tmp_path, suffix):
    for result in results.values():
        change = result.save(tmp_path / f"out{suffix}")
        graph = Graph().parse(tmp_path / f"out{suffix}")
        assert isomorphic(graph, result.to_rdflib())
        assert len(graph) == change.triples


def test_sub_properties_are_of_their_parents_kind_and_restate_their_pairs(results):
    for name, result in results.items():
        graph = result.to_rdflib()
        links = dict(graph.subject_objects(RDFS.subPropertyOf))
        assert set(links) == {URIRef(each.iri) for each in result.properties}
        kind = OWL.AnnotationProperty if name in ("built-in", "declared") else OWL.ObjectProperty
        assert {t for link in (*links, *links.values()) for t in graph.objects(link, RDF.type)} == {
            kind
        }
        restated = sum(len(set(graph.subject_objects(link))) for link in links)
        assert restated == (60 if name == "text" else sum(FILMS.values()))
        for each in result.properties:
            link = URIRef(each.iri)
            assert graph.value(link, URIRef(text_of(KG2TAX["support"]))).value == each.support
            assert graph.value(link, RDFS.label).value == each.label


def test_a_mention_has_its_words_as_its_label(results):
    graph = results["text"].to_rdflib()
    (music,) = (URIRef(each.iri) for each in results["text"].properties if "play" in each.label)
    names = {graph.value(thing, RDFS.label).value for thing in graph.objects(None, music)}
    assert names == {"oboe", "cello", "harp", "tuba", "sitar"}
