"""Every store gives the answers that a file gives."""

import polars as pl
import pytest

from kg2tax.core.errors import InputError, UsageError
from kg2tax.rdf.vocabulary import LABEL, LABEL_PREDICATES, OWL, SUBCLASS_OF, TYPE, path_term
from kg2tax.sources.protocol import Selection
from tests.sparql.samples import (
    AWKWARD,
    ZOO,
    assert_same_answers,
    assert_same_pairs,
    assert_same_tags,
    assert_same_use,
    comparable,
    endpoint,
    from_file,
    herd,
)
from tests.stores import STORES, Virtuoso


def test_every_answer_is_the_files(any_store):
    any_store.load(AWKWARD)
    assert_same_answers(endpoint(any_store), from_file(AWKWARD))


def test_every_answer_is_the_files_when_graphs_repeat_triples(store):
    store.load(AWKWARD, None if store.has_default_graph else "http://example.org/graphs/all")
    repeated = f"{ZOO['rex']} a {ZOO['Dog']}; {ZOO['chases']} {ZOO['tom']}; {ZOO['note']} 'x' ."
    store.load(repeated, "http://example.org/graphs/one")
    store.load(repeated + f"{ZOO['Dog']} {LABEL} 'dog'@en .", "http://example.org/graphs/two")
    assert_same_answers(endpoint(store), from_file(AWKWARD))


@pytest.mark.parametrize("graphs", [1, 12, 2100])
def test_a_subjects_tags_are_gathered_from_all_graphs(store, tmp_path, graphs):
    triples = [f"{ZOO[f's{n % 5}']} a {ZOO[f'T{n % 11}']} ." for n in range(graphs)]
    for start in range(0, graphs, 500):
        quads = [f"GRAPH <urn:g:{n}> {{ {triples[n]} }}" for n in range(graphs)[start:][:500]]
        store.update(f"INSERT DATA {{ {' '.join(quads)} }}")
    store.load(f"{ZOO['s0']} a {ZOO['Staged']} .", "urn:kg2tax:staging:left:over")
    if store.has_default_graph:
        triples.append(f"{ZOO['s0']} a {ZOO['InDefault']} .")
        store.load(triples[-1], None)
    (tmp_path / "all.ttl").write_text("\n".join(triples))
    assert_same_tags(endpoint(store), from_file(tmp_path / "all.ttl"), Selection())


def test_a_property_path_gives_the_tags_of_the_file(store, tmp_path):
    """One step is in another graph, one passes a blank node, and one goes backwards."""
    first = ":a :event :e1, [ :gave :Vase ] . :b :event :e1, :e2 . :c :event 'text' ."
    second = ":e1 :gave :Pot, :Vase . :e2 :gave :Pot, 'jug' . :Pot skosxl:prefLabel :label ."
    prefixes = f"@prefix : <{ZOO.iri}> . @prefix skosxl: <http://www.w3.org/2008/05/skos-xl#> ."
    parts = [first, second, ":label skosxl:literalForm 'pot'@en . :a a :Object ."]
    for number, part in enumerate(parts):
        store.load(prefixes + part, f"urn:g:{number}")
    (tmp_path / "all.ttl").write_text(prefixes + " ".join(parts))
    source, oracle = endpoint(store), from_file(tmp_path / "all.ttl")
    forwards = path_term([(ZOO["event"], False), (ZOO["gave"], False)])
    backwards = path_term([(ZOO["gave"], True), (ZOO["event"], True)])
    for predicates in [(forwards,), (backwards,), (forwards, TYPE), (forwards, backwards)]:
        assert_same_tags(source, oracle, Selection(predicates))
    assert_same_tags(source, oracle, Selection((forwards, TYPE), bare=True))
    assert_same_tags(source, oracle, Selection((forwards,), subject_class=ZOO["Object"]))
    assert_same_use(source, oracle, Selection((forwards,)))
    for about in (None, [ZOO["Pot"], ZOO["Vase"]]):
        labels = source.statements(LABEL_PREDICATES, about)
        assert labels["o"].to_list() == ['"pot"@en']
        assert labels.equals(oracle.statements(LABEL_PREDICATES, about))


def test_same_as_is_noticed_only_between_tagged_subjects(store):
    store.load(AWKWARD)
    for other, is_tagged in [("elsewhere", False), ("fido", True)]:
        store.load(f"{ZOO['rex']} {OWL['sameAs']} {ZOO[other]} .")
        assert endpoint(store).read_tags(Selection(), subjects=False).same_subjects == is_tagged


def test_the_graphs_that_state_a_triple_are_named(store):
    dog, cat, fox = ((ZOO[name], SUBCLASS_OF, ZOO["Animal"]) for name in ("Dog", "Cat", "Fox"))
    expected = {("<urn:g:a>", *dog), ("<urn:g:b>", *dog)}
    expected |= {(None, *cat)} if store.has_default_graph else set()
    for graph, *triple in expected:
        store.load(" ".join(triple) + " .", graph and graph[1:-1])
    asked = pl.DataFrame([dog, cat, fox], ["s", "p", "o"], orient="row")
    assert set(endpoint(store).graphs_of(asked).rows()) == expected


def test_only_the_named_graphs_are_read(any_store):
    any_store.load(AWKWARD, "http://example.org/graphs/zoo")
    any_store.load(f"{ZOO['rex']} a {ZOO['Robot']} .", "http://example.org/graphs/other")
    source = endpoint(any_store, graphs=["<http://example.org/graphs/zoo>"])
    assert_same_tags(source, from_file(AWKWARD), Selection())


def test_a_misspelt_graph_is_an_error_that_lists_the_real_ones(store):
    store.load(AWKWARD, "http://example.org/graphs/zoo")
    with pytest.raises(InputError, match=r"graphs/zo holds no data.*in: http://\S+/graphs/zoo\.$"):
        endpoint(store, graphs=["<http://example.org/graphs/zo>"]).schema()


def test_an_empty_store_is_an_error(store):
    with pytest.raises(InputError, match="holds no data"):
        endpoint(store).read_tags(Selection(), subjects=True)


def test_a_predicate_that_matches_nothing_gives_no_tags(store):
    store.load(AWKWARD)
    selection = Selection((ZOO["absent"],))
    found = endpoint(store).read_tags(selection, subjects=True)
    assert comparable(found) == comparable(from_file(AWKWARD).read_tags(selection, subjects=True))


def test_the_survey_tells_data_from_system_graphs(any_store):
    any_store.load(f"{ZOO['rex']} a {ZOO['Dog']} .", "urn:g:dogs")
    any_store.load(f"{ZOO['rex']} a {ZOO['Cat']} .", "urn:kg2tax:staging:left:over")
    graphs = endpoint(any_store).survey().graphs
    own = [(graph.name, graph.triples, graph.kind) for graph in graphs if graph.kind != "system"]
    assert own == [("<urn:g:dogs>", 1, "data"), ("<urn:kg2tax:staging:left:over>", 1, "result")]
    assert (len(graphs) > len(own)) == isinstance(any_store, Virtuoso)


def test_more_rows_than_a_row_cap_allows(usual_store, tmp_path):
    path = herd(tmp_path, 12_000, kinds=10_500)
    usual_store.load(path)
    source, oracle = endpoint(usual_store), from_file(path)
    assert_same_tags(source, oracle, Selection())
    assert_same_pairs(source, oracle, ZOO["follows"])
    subjects = oracle.statements([LABEL], None)["s"].to_list()
    for about in (None, subjects, subjects[:2500]):
        assert source.statements([LABEL], about).equals(oracle.statements([LABEL], about))


@pytest.mark.parametrize("variable", ["s", "animal"])
def test_a_subject_query_restricts_the_subjects(store, variable):
    store.load(AWKWARD)
    query = f"""# Animals, each more than once. }}
        PREFIX zoo: <{ZOO.iri}>  PREFIX rdf: <http://example.org/not-rdf#>
        SELECT ?{variable} WHERE {{ ?{variable} a zoo:Animal, ?o }} # the end"""
    source, oracle = endpoint(store), from_file(AWKWARD)
    expected = oracle.read_tags(Selection(subject_class=ZOO["Animal"]), subjects=True)
    found = source.read_tags(Selection(subject_query=query), subjects=True)
    assert comparable(found) == comparable(expected)


def test_a_subject_query_keeps_its_limit_beside_a_subject_class(store):
    store.load(AWKWARD)
    query = (
        f"SELECT DISTINCT ?s {{ ?s {ZOO['chases']} ?o FILTER(!isBlank(?s)) }} ORDER BY ?s LIMIT 3"
    )
    for subject_class, expected in [(None, "fido nothing rex"), (ZOO["Dog"], "fido rex")]:
        for limit, names in [("3", expected), ("1", "fido")]:
            selection = Selection(subject_class=subject_class, subject_query=query[:-1] + limit)
            members = endpoint(store).read_tags(selection, subjects=True).members
            assert tuple(members["subject"]) == ZOO.all(names)


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("SELECT ?s { ?s a ?o } } } DROP ALL", "not a valid SPARQL query"),
        ("DELETE WHERE { ?s ?p ?o }", "not a valid SPARQL query"),
        ("ASK { ?s a ?o }", "one variable"),
        ("SELECT * { ?s a ?o }", "one variable"),
        ("SELECT ?s ?o { ?s a ?o }", "one variable"),
        ("SELECT ?s FROM <urn:g> { ?s a ?o }", "`graphs`"),
    ],
)
def test_an_unfit_subject_query_is_refused(oxigraph, query, complaint):
    oxigraph.load(AWKWARD)
    with pytest.raises(UsageError, match=complaint):
        endpoint(oxigraph).read_tags(Selection(subject_query=query), subjects=False)


@pytest.mark.parametrize("name", ["virtuoso-debian", "virtuoso-7.2.16"])
def test_invalid_iris_count_and_are_never_passed_on(empty_store, name):
    store = empty_store(name)
    store.load(f"{ZOO['rex']} a {ZOO['Dog']} .")
    store.update(
        f"""INSERT {{ GRAPH <urn:g:bad> {{ ?bad a {ZOO["Dog"]} . {ZOO["rex"]} a ?bad }} }}
        WHERE {{ BIND(IRI("http://example.org/a b|c> }}") AS ?bad) }}"""
    )
    source = endpoint(store)
    reading = source.read_tags(Selection(), subjects=True)
    assert [tag.value for tag in reading.tag_sets.tags] == [ZOO["Dog"]]
    assert reading.tag_sets.subject_count == 2
    assert reading.members["subject"].to_list() == [ZOO["rex"]]
    assert "not valid RDF" in source.warnings[0]


@pytest.mark.parametrize("kind", ["oxigraph", "fuseki-memory", "virtuoso-debian"])
def test_public_data_reads_as_from_its_file(start_store, shared_data, kind):
    # A server of its own, since emptying one takes as long as filling it.
    with start_store(STORES[kind]) as store:
        for name in ("dbpedia", "life"):
            path = shared_data / "taxonomy" / f"{name}.nt.gz"
            store.load(path, f"urn:g:{name}")
            source = endpoint(store, graphs=[f"<urn:g:{name}>"])
            assert_same_tags(source, from_file(path), Selection())
