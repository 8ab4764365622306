import random

import pyoxigraph
import pytest
import rdflib
from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef
from rdflib.compare import isomorphic

import kg2tax
from kg2tax.export.files import RDF as RDF_FILE
from kg2tax.export.files import write_file
from kg2tax.export.serialising import serialised
from kg2tax.rdf import terms
from kg2tax.rdf.triples import stated
from tests.support.graphs import EX, EXAMPLE, HEADER, KITCHEN, KITCHEN_EDGES, typed, written
from tests.support.owl_checks import hermit_accepts, profiles

KG2TAX = rdflib.Namespace("urn:kg2tax:vocabulary#")
NASTY_LABEL = '=1+1 "quoted" </script> ]]> & \\b\\u0001 \t\r\nend'
ODD_NAMES = ["123", "slash/", "Film_(genre)", "Inc.", "a%20b", "é&'"]


def write_rdf(path, blocks):
    write_file(path, RDF_FILE, serialised(blocks, path.suffix), inputs=(), force=False)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    sizes = {f"{name} Top": 6 for name in ODD_NAMES}
    extra = (
        f":Top rdfs:label {Literal(NASTY_LABEL).n3()}, 'Oben'@de, '2020-01-01'^^xsd:date .\n"
        "rdfs:seeAlso a :Top . _:blank a :Top . :Top a :Top .\n"
        + "".join(
            f":n{n} a :Top ; :made '2020-01-01'^^xsd:date ; :by :Top, 'x' .\n" for n in range(5)
        )
    )
    return written(tmp_path_factory.mktemp("data") / "awkward.ttl", typed(sizes) + extra)


@pytest.fixture(scope="module")
def two_runs(awkward):
    return [kg2tax.induce(awkward, type_memberships=True) for _ in range(2)]


@pytest.mark.slow
def test_exports_are_owl_2_dl_and_consistent(tmp_path, awkward):
    results = {
        "example.owl": kg2tax.induce(EXAMPLE),
        "example.ttl": kg2tax.induce(EXAMPLE, axioms_only=True),
        "typed.owl": kg2tax.induce(awkward, type_memberships=True),
        "pairs.owl": kg2tax.induce(awkward, tags="pairs"),
        "properties.owl": kg2tax.induce(EXAMPLE, tags="predicates"),
        "skos.owl": kg2tax.induce(EXAMPLE, skos=True),
        "under.owl": kg2tax.induce(EXAMPLE, hierarchy_predicate=f"{EX}under"),
        "added.owl": kg2tax.induce(EXAMPLE, add_types=True, axioms_only=True),
        "skos-added.owl": kg2tax.induce(EXAMPLE, add_types=True, skos=True),
        "under-added.owl": kg2tax.induce(EXAMPLE, add_types=True, hierarchy_predicate="wdt:P279"),
        "under-properties.owl": kg2tax.induce(EXAMPLE, hierarchy_predicate="rdfs:subPropertyOf"),
    }
    (tmp_path / "out").mkdir()
    paths = [tmp_path / "out" / name for name in results]
    for path, result in zip(paths, results.values(), strict=True):
        result.save(path)
    for path, result, profile in zip(paths, results.values(), profiles(*paths), strict=True):
        tops = [found for found in result.classes.values() if not found.parents]
        counts = (
            (0, 0) if path.stem.startswith(("skos", "under")) else (len(result.axioms), len(tops))
        )
        assert profile.problem == [], path.name
        assert (len(profile.annotated), len(profile.plain)) == counts, path.name
        assert hermit_accepts(path), path.name


@pytest.mark.parametrize("kind", ["ObjectProperty", "AnnotationProperty"])
def test_a_property_keeps_the_kind_that_the_ontology_gives_it(tmp_path, kind):
    declared = f"dct:subject a owl:{kind} . skos:broader a owl:{kind} . :Apple skos:broader :Food ."
    data = written(tmp_path / "data.ttl", typed(KITCHEN, "dct:subject") + declared)
    graph = kg2tax.induce(data, predicates="dct:subject", skos=True, add_types=True).to_rdflib()
    for term in (rdflib.DCTERMS.subject, rdflib.SKOS.broader):
        assert list(graph.objects(term, RDF.type)) == [OWL[kind]]


def test_a_hierarchy_predicate_that_owl_reserves_is_refused():
    with pytest.raises(kg2tax.UsageError, match="hierarchy_predicate"):
        kg2tax.induce(EXAMPLE, hierarchy_predicate="owl:sameAs")


@pytest.mark.slow
def test_the_checks_can_fail(tmp_path):
    def ontology(name, text):
        path = tmp_path / name
        rdflib.Graph().parse(data=f"{HEADER} :o a owl:Ontology . {text}").serialize(path, "xml")
        return path

    reserved = ontology("reserved.owl", ":A a owl:Class ; rdfs:subClassOf owl:NamedIndividual .")
    punned = ontology("punned.owl", ":p a owl:ObjectProperty, owl:DatatypeProperty . :a :p :b, 1 .")
    assert all(profile.problem for profile in profiles(reserved, punned))
    empty = ":B a owl:Class . :A a owl:Class ; rdfs:subClassOf :B ; owl:disjointWith :B ."
    assert not hermit_accepts(ontology("unsatisfiable.owl", empty))
    assert not hermit_accepts(ontology("inconsistent.owl", empty + " :a a :A ."))


@pytest.mark.parametrize("extension", [".owl", ".RDF", ".ttl", ".nt", ".jsonld"])
def test_every_syntax_reads_back_the_same_and_reruns_to_the_same_bytes(
    tmp_path, two_runs, extension
):
    result, rerun = two_runs
    path = tmp_path / f"out{extension}"
    change = result.save(path)
    syntax = {".ttl": "turtle", ".nt": "nt", ".jsonld": "json-ld"}.get(extension, "xml")
    graph = rdflib.Graph().parse(path, format=syntax)
    assert isomorphic(graph, result.to_rdflib())
    assert len(graph) == change.triples
    assert Literal(NASTY_LABEL) in set(graph.objects(URIRef(f"{EX}Top"), RDFS.label))
    for name in ODD_NAMES:
        assert (URIRef(EX + name), RDFS.subClassOf, URIRef(f"{EX}Top")) in graph
    first = path.read_bytes()
    rerun.save(path)
    assert path.read_bytes() == first


def test_characters_that_xml_cannot_hold_are_replaced_there_only(tmp_path):
    source = written(tmp_path / "a.ttl", typed(KITCHEN) + r':Fruit rdfs:label "a\u0001\bz" .')
    result = kg2tax.induce(source)
    for name, label in {"out.owl": "a\ufffd\ufffdz", "out.ttl": "a\x01\x08z"}.items():
        result.save(tmp_path / name)
        graph = rdflib.Graph().parse(tmp_path / name)
        assert graph.value(URIRef(f"{EX}Fruit"), RDFS.label) == Literal(label)


def test_what_an_export_holds(tmp_path):
    result = kg2tax.induce(written(tmp_path / "data.nt", typed(KITCHEN)))
    graph = result.to_rdflib()
    (header,) = graph.subjects(RDF.type, OWL.Ontology)
    assert graph.value(header, OWL.versionIRI)
    assert graph.value(graph.value(header, KG2TAX.generatedBy), RDFS.label)
    assert graph.value(header, KG2TAX.source)
    assert graph.value(header, KG2TAX.setting)
    foreign = {c for c in graph.subjects(RDF.type, OWL.Class) if "example.org" not in c}
    assert [str(graph.value(each, RDFS.label)) for each in foreign] == ["kg2tax cluster"]
    assert str(tmp_path) not in graph.serialize(format="nt")
    assert set(graph.subjects(RDFS.subClassOf, OWL.Thing)) == {
        URIRef(EX + "Fruit"),
        URIRef(EX + "Tool"),
    }
    evidence = graph.value(predicate=OWL.annotatedSource, object=URIRef(f"{EX}Apple"))
    assert graph.value(evidence, KG2TAX.support).value == KITCHEN["Apple Fruit"]
    assert graph.value(evidence, KG2TAX.confidence).value == 1
    members = list(graph.subject_objects(KG2TAX.inCluster))
    assert len(members) == len(dict(members)) == sum(KITCHEN.values())
    for subject, cluster in members:
        assert subject.startswith(graph.value(cluster, KG2TAX.clusterTag))
        assert list(graph.objects(subject, RDF.type)) == [OWL.NamedIndividual]
    (root,) = (each for each in result.clusters if not each.parent)
    assert (root.tag, root.subjects) == (str(OWL.Thing), len(members))
    apple = result.to_owlready2().world[f"{EX}Apple"]
    assert [parent.iri for parent in apple.is_a] == [f"{EX}Fruit"]


def test_styles(tmp_path):
    source = written(tmp_path / "data.nt", typed(KITCHEN))
    assert KG2TAX.inCluster not in set(
        kg2tax.induce(source, axioms_only=True).to_rdflib().predicates()
    )
    concepts = kg2tax.induce(source, skos=True).to_rdflib()
    assert RDFS.subClassOf not in set(concepts.predicates())
    assert set(concepts.subject_objects(SKOS.broader)) == {
        (URIRef(EX + child), URIRef(EX + parent)) for child, parent in KITCHEN_EDGES
    }
    membership = URIRef(f"{EX}Fork-Tool-0"), RDF.type, URIRef(f"{EX}Fork")
    assert membership in kg2tax.induce(source, type_memberships=True).to_rdflib()


def test_a_term_that_owl_reserves_is_no_individual(two_runs):
    assert (RDFS.seeAlso, None, None) not in two_runs[0].to_rdflib()


def test_the_vocabulary_declares_every_term_that_is_used(awkward):
    vocabulary = rdflib.Graph().parse(EXAMPLE.with_name("kg2tax.ttl"))
    graph = kg2tax.induce(awkward, tags="pairs").to_rdflib()
    used = {term for triple in graph for term in triple if term.startswith(str(KG2TAX))}
    assert len(used) > 12
    for term in used:
        assert graph.value(term, RDF.type) == vocabulary.value(term, RDF.type) is not None


@pytest.mark.parametrize("extension", [".owl", ".ttl", ".jsonld"])
def test_any_terms_read_back_the_same(tmp_path, extension):
    rng = random.Random(0)
    iris = [f"<{EX}{name}>" for name in ("a&b", "é'", "x/", "1")]
    iris += [f"<{OWL}{name}>" for name in ("Class", "a.", "")] + [
        f"<{EX}{OWL}Class>".replace("#", "/", 1)
    ]
    predicates = [
        f"<{iri}>" for iri in (RDF.type, RDFS.label, f"{EX}1a.b", f"{EX}a&тема", "urn:x:y")
    ]

    def literal():
        text = "".join(
            rng.choices(["\\", '"', "n", "u0001", "\t\r\n\x7f", "<&>", "@en", "^^", "7"], k=4)
        )
        kind = rng.choice([{}, {"language": "en-gb"}, {"datatype": iris[0]}])
        return terms.literal(text, **kind)

    objects = [
        *iris,
        *(literal() for _ in range(60)),
        terms.integer(7),
        f'"7"^^<{rdflib.XSD.decimal}>',
    ]
    rows = [(rng.choice([*iris, "_:b"]), rng.choice(predicates), value) for value in objects * 2]
    write_rdf(path := tmp_path / f"a{extension}", stated(sorted(rows)).iter_slices(25))
    syntax = pyoxigraph.RdfFormat.RDF_XML if extension == ".owl" else None
    quads = pyoxigraph.parse(path=path, format=syntax)
    assert {(str(q.subject), str(q.predicate), str(q.object)) for q in quads} == set(rows)


def test_a_predicate_that_xml_cannot_spell_is_refused(tmp_path):
    with pytest.raises(kg2tax.OutputError, match="cannot spell"):
        write_rdf(tmp_path / "a.owl", [stated([("<a:b>", "<a:1>", "<a:b>")])])
    assert list(tmp_path.iterdir()) == []
