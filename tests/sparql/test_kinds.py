"""A store gives the splits that its data gives as a file."""

import pytest

import kg2tax
from tests.sparql.relay import Response
from tests.support.graphs import HEADER, outcome, written
from tests.support.kinds import MUSEUM, M, defined, valued

RESULT = "http://example.org/graphs/taxonomy"
AWKWARD = (
    valued({'"Öl \\"a\\"\\tb"@de': 9, '"öl \\"A\\" b"@de': 5, '"ink"': 8, "[]": 3}, ":category {}")
    + valued(link=":classifiedBy [ :assigned {} ]", of="Find")
    + '[] a :Work ; :category "ink" . :untyped :category "ink" . :Work0 :category 7 .'
)


def test_splits_are_those_of_the_file_and_their_definitions_are_published(any_store, tmp_path):
    sources = [MUSEUM, written(tmp_path / "g.ttl", AWKWARD)]
    for source in sources:
        any_store.load(source)
    any_store.load(HEADER + valued(link=":category 'ink'"), "http://example.org/graphs/more")
    sources.append(written(tmp_path / "more.ttl", valued(link=":category 'ink'")))
    options = {"kinds_by": f"<{M}madeIn>", "add_types": True}
    from_file = kg2tax.induce(sources, **options)
    assert {"Curator", "Japan", "Etching", "Bust (find)"} < set(defined(from_file))
    for _ in range(2):
        result = kg2tax.induce(any_store.query_url, **options, **any_store.credentials)
        assert (outcome(result), result.splits) == (outcome(from_file), from_file.splits)
        assert not result.publish(RESULT).removed
    whole = """PREFIX owl: <http://www.w3.org/2002/07/owl#> SELECT DISTINCT ?class { GRAPH <%s> {
        ?class owl:equivalentClass ?all . ?all owl:intersectionOf ?list . ?list ?first ?base } }"""
    assert len(any_store.select(whole % RESULT)) == len(defined(from_file))
    assert kg2tax.remove(any_store.query_url, RESULT, **any_store.credentials)


def test_a_sample_finds_the_kinds(any_store):
    any_store.load(MUSEUM)
    whole = kg2tax.induce(any_store.query_url, sample=200, **any_store.credentials)
    assert whole.classes == kg2tax.induce(MUSEUM).classes
    part = kg2tax.induce(any_store.query_url, sample=80, **any_store.credentials)
    assert defined(part)["Print"] == pytest.approx(52, abs=12)
    assert part.classes[f"{M}Artwork"].subjects == 126


def test_the_queries_are_no_more_for_more_subjects(quick_store, relay):
    sent = []
    for size in (20, 3000):
        quick_store.load(HEADER + valued({":print": size, ":bust": size}))
        counting = relay(quick_store)
        assert defined(kg2tax.induce(counting.query_url))
        sent.append(len(counting.requests))
    assert sent[0] == sent[1]


def test_a_store_that_cannot_afford_the_search_costs_no_class(quick_store, relay, tmp_path, pauses):
    def slow_on_values(request, forward):
        is_search = "objectType" in request.query and "COUNT" in request.query
        return Response(503, b"Query timed out") if is_search else forward(request)

    quick_store.load(MUSEUM)
    url, whole = relay(quick_store, slow_on_values).query_url, kg2tax.induce(quick_store.query_url)
    result = kg2tax.induce(url)
    assert (defined(result), result.summary()["classes"]) == ({}, 2)
    assert "could not afford it" in result.warnings[0]
    whole.publish(RESULT)
    with pytest.raises(kg2tax.OutputError, match="12 classes that this run could not look for"):
        result.publish(RESULT)
    accepted = written(tmp_path / "d.txt", f"accept class {whole.splits[0].classes[0].iri}")
    with pytest.raises(kg2tax.EndpointError):
        kg2tax.induce(url, decisions=accepted)
