"""Row caps, time limits and changing data give the whole answer or an error, never a part."""

import itertools
import re

import pytest

from kg2tax.core.errors import IncompleteResultError
from kg2tax.rdf.vocabulary import LABEL
from kg2tax.sources.protocol import Selection
from kg2tax.sparql.binding import Query
from tests.sparql.relay import Response
from tests.sparql.samples import (
    AWKWARD,
    TARGET,
    ZOO,
    assert_same_answers,
    assert_same_pairs,
    assert_same_tags,
    assert_same_use,
    comparable,
    document,
    endpoint,
    from_file,
    herd,
)
from tests.stores import Blazegraph, Fuseki, Virtuoso
from tests.stores.server import DATA_GRAPH


def capped(cap, ignores_offset=False):
    def behaviour(request, forward):
        if ignores_offset:
            request = request.with_query(re.sub(r"OFFSET \d+", "", request.query))
        response = forward(request)
        return response.with_rows(response.rows[:cap]) if response.status == 200 else response

    return behaviour


def reads_all_tag_sets(request):
    return "GROUP_CONCAT" in request.query and "OFFSET" not in request.query


@pytest.mark.parametrize(("name", "cap"), [("oxigraph", 1), ("oxigraph", 20), ("fuseki-memory", 5)])
def test_a_silent_row_cap_changes_no_answer(empty_store, relay, name, cap):
    store = empty_store(name)
    store.load(AWKWARD)
    assert_same_answers(endpoint(relay(store, capped(cap))), from_file(AWKWARD))


def test_virtuoso_with_a_tiny_row_cap(start_store):
    with start_store(Virtuoso, row_cap=7) as store:
        store.load(AWKWARD)
        assert_same_answers(endpoint(store), from_file(AWKWARD))


def test_a_row_cap_costs_no_more_requests_for_more_data(oxigraph, relay, tmp_path):
    requests = []
    for size in (500, 5000):
        path = herd(tmp_path, size, kinds=size // 2)
        oxigraph.clear()
        oxigraph.load(path)
        front = relay(oxigraph, capped(100, ignores_offset=True))
        source, oracle = endpoint(front), from_file(path)
        assert_same_tags(source, oracle, Selection())
        assert_same_pairs(source, oracle, ZOO["follows"])
        requests.append(sum("subClassOf" not in request.query for request in front.requests))
    assert requests[0] == requests[1]


def test_blank_nodes_that_cannot_be_paged_are_refused_without_a_loop(zoo, relay):
    front = relay(zoo, capped(5, ignores_offset=True))
    with pytest.raises(IncompleteResultError):
        endpoint(front).schema()
    assert len(front.requests) < 20


def test_blank_nodes_numbered_afresh_in_each_page_are_not_merged(empty_store, relay):
    store = empty_store("fuseki-memory")
    store.load(AWKWARD)

    def without_packing(request, forward):
        return Response(500) if "MD5" in request.query else capped(5)(request, forward)

    with pytest.raises(IncompleteResultError):
        endpoint(relay(store, without_packing)).schema()


@pytest.mark.parametrize("damage", ["a line", "the row"])
def test_rows_that_come_with_their_count_are_held_against_it(zoo, relay, damage):
    damaged = []

    def behaviour(request, forward):
        response = forward(request)
        rows = response.rows
        if rows and {"rows", "lines"} <= set(rows[0]):
            damaged.append(request)
            rows[0]["lines"]["value"] = rows[0]["lines"]["value"].partition("\n")[2]
            response = response.with_rows(rows if damage == "a line" else [])
        return Response(200, response.body, {"Server": "Oxigraph"})

    assert_same_answers(endpoint(relay(zoo, behaviour)), from_file(AWKWARD))
    assert damaged


def without_last_tags(response):
    """Every subject is still counted, as after one of Virtuoso's timeouts."""
    rows = response.rows
    for cell in (row["tags"] for row in rows if "tags" in row):
        cell["value"] = cell["value"].rsplit("\t", 1)[0]
    return response.with_rows([row for row in rows if "lines" not in row])


FAULTS = {
    "partial aggregates": without_last_tags,
    "status 206": lambda response: Response(206, response.body),
    "Virtuoso's header": lambda response: Response(200, response.body, {"X-SQL-State": "S1TAT"}),
    "appended error": lambda response: Response(200, response.body + b"\n## Query cancelled"),
    "error in mid-answer": lambda response: Response(200, response.body[:90] + b" at java.util"),
    "short body": lambda r: Response(200, r.body[:50], {"Content-Length": len(r.body)}),
    "no rows": lambda response: response.with_rows([]),
    "Fuseki's 503": lambda response: Response(503, b"Query timed out"),
    "gateway timeout": lambda response: Response(504),
    "out of memory": lambda response: Response(500, b"Java heap space"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_query_that_is_too_much_is_split(zoo, relay, pauses, fault):
    def behaviour(request, forward):
        response = forward(request)
        return FAULTS[fault](response) if reads_all_tag_sets(request) else response

    front = relay(zoo, behaviour)
    assert_same_tags(endpoint(front), from_file(AWKWARD), Selection())
    assert any("OFFSET" in request.query for request in front.requests)


@pytest.mark.parametrize("fault", FAULTS)
def test_it_is_refused_if_the_parts_fail_too(zoo, relay, pauses, fault):
    def behaviour(request, forward):
        response = forward(request)
        return FAULTS[fault](response) if "GROUP_CONCAT" in request.query else response

    with pytest.raises(IncompleteResultError, match="`sample=50`"):
        endpoint(relay(zoo, behaviour)).read_tags(Selection(), subjects=False)


@pytest.mark.parametrize("subjects", [True, False])
def test_slices_that_overlap_are_refused(oxigraph, relay, tmp_path, subjects):
    oxigraph.load(herd(tmp_path, 8))

    def behaviour(request, forward):
        too_much = reads_all_tag_sets(request)
        return Response(504) if too_much else capped(None, ignores_offset=True)(request, forward)

    with pytest.raises(IncompleteResultError):
        endpoint(relay(oxigraph, behaviour)).read_tags(Selection(), subjects=subjects)


def test_slices_that_overlap_and_still_give_each_tags_total_are_refused(quick_store, relay):
    sets = ["A B", "C D", "A C", "B D"]
    lines = (f"{ZOO[f's{n}']} a {ZOO[tag]} ." for n in range(4) for tag in sets[n].split())
    quick_store.load("".join(lines))

    def behaviour(request, forward):
        query = re.sub(
            r"(LIMIT \d+ OFFSET) (\d+)",
            lambda m: f"ORDER BY ?s {m[1]} {int(m[2]) % 2}",
            request.query,
        )
        return Response(504) if reads_all_tag_sets(request) else forward(request.with_query(query))

    with pytest.raises(IncompleteResultError):
        endpoint(relay(quick_store, behaviour)).read_tags(Selection(), subjects=False)


# On the smaller graph, Virtuoso plans the copies of one slice in different ways.
@pytest.mark.parametrize("size", [20, 300])
def test_every_store_can_answer_in_parts(store, relay, tmp_path, size):
    path = herd(tmp_path, size)
    store.load(path)

    def behaviour(request, forward):
        is_large = "?partner" in request.query or request.query.count(ZOO.iri) > 100
        is_whole = reads_all_tag_sets(request) and "?tags" in request.query
        return Response(504) if is_large or is_whole else forward(request)

    source, oracle = endpoint(relay(store, behaviour)), from_file(path)
    assert_same_tags(source, oracle, Selection())
    assert_same_tags(source, oracle, Selection((), bare=True, subject_class=ZOO["Family1"]))
    assert_same_use(source, oracle, Selection())
    assert_same_pairs(source, oracle, ZOO["follows"])


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (Fuseki, {"options": ["--timeout=3000"]}),
        (Virtuoso, {"seconds": 3}),
        (Virtuoso, {"seconds": 3, "from_conda": True}),
        (Blazegraph, {"seconds": 3}),
    ],
    ids=["fuseki", "virtuoso-debian", "virtuoso-7.2.16", "blazegraph"],
)
def test_a_real_time_limit_is_named_and_gives_no_partial_count(
    start_store, tmp_path, kind, options
):
    triples = " ".join(f"GRAPH <{DATA_GRAPH}> {{ ?s{n} a ?o{n} }}" for n in range(3))
    endless = f"SELECT ?s0 {{ {triples} FILTER(STRLEN(CONCAT(STR(?o0), STR(?o1), STR(?o2))) = 1) }}"
    with start_store(kind, **options) as store:
        store.load(herd(tmp_path, 1000))
        with pytest.raises(IncompleteResultError, match="stopped at its time limit"):
            endpoint(store)._reader.count(Query(endless))


@pytest.mark.parametrize("prefix", ["nodeID://", "_:", ""])
def test_blank_nodes_that_are_passed_off_as_iris(zoo, relay, prefix):
    def behaviour(request, forward):
        rows = forward(request).rows
        for cell in (cell for row in rows for cell in row.values() if cell["type"] == "bnode"):
            cell.update(type="uri", value=prefix + cell["value"])
        return Response(200).with_rows(rows)

    for selection in (Selection(), Selection((ZOO["chases"],))):
        assert_same_tags(endpoint(relay(zoo, behaviour)), from_file(AWKWARD), selection)


def test_a_subject_query_with_a_limit_runs_first_on_blazegraph(empty_store, relay, tmp_path):
    """Left to itself, it joins every tag triple with every subject."""
    store = empty_store("blazegraph")
    store.load(herd(tmp_path, 100))
    front = relay(store)
    selection = Selection(subject_query=f"SELECT ?s {{ ?s a {ZOO['Animal']} }} LIMIT 20")
    assert endpoint(front).read_tags(selection, subjects=True).tag_sets.subject_count == 20
    restricted = [request.query for request in front.requests if "LIMIT 20\n" in request.query]
    assert restricted
    assert all('optimizer> "None"' in query for query in restricted)


def test_a_store_that_cannot_list_its_graphs_in_time_is_read_and_written(store, relay):
    store.load(AWKWARD)

    def behaviour(request, forward):
        lists = re.search(r"GRAPH \?graph \{ (\?s \?p \?o )?\}", request.query)
        return Response(504) if lists and "LIMIT" not in request.query else forward(request)

    front = relay(store, behaviour)
    endpoint(front).publish(document("first"), TARGET)
    assert_same_tags(endpoint(front), from_file(AWKWARD), Selection((), bare=True))
    with pytest.raises(IncompleteResultError, match="`sample=50`"):
        endpoint(front).survey()


def adding(store, number):
    triples = f"{ZOO[f'new{number}']} a {ZOO['Dog']}; {LABEL} 'new' ."
    store.update(f"INSERT DATA {{ GRAPH <{DATA_GRAPH}> {{ {triples} }} }}")
    return triples


def test_data_that_changes_once_is_read_again(zoo, relay, tmp_path):
    added = []

    def behaviour(request, forward):
        # After the first slice, so that the slices alone would show a state that never was.
        if re.search("OFFSET [1-9]", request.query) and not added:
            added.append(adding(zoo, 0))
        return Response(504) if reads_all_tag_sets(request) else forward(request)

    found = endpoint(relay(zoo, behaviour)).read_tags(Selection(), subjects=True)
    (tmp_path / "added.ttl").write_text(added[0])
    expected = from_file(AWKWARD, tmp_path / "added.ttl").read_tags(Selection(), subjects=True)
    assert comparable(found) == comparable(expected)


@pytest.mark.parametrize(
    "read",
    [
        lambda source: source.read_tags(Selection(), subjects=True),
        lambda source: source.statements([LABEL], None),
        lambda source: source.survey(),
    ],
    ids=["tags", "statements", "survey"],
)
def test_data_that_keeps_changing_is_refused(zoo, relay, read):
    numbers = itertools.count()

    def behaviour(request, forward):
        adding(zoo, next(numbers))
        return forward(request)

    with pytest.raises(IncompleteResultError, match="kept changing"):
        read(endpoint(relay(zoo, behaviour)))


def test_rows_that_fall_short_of_their_count_are_read_again(quick_store, relay):
    quick_store.load(AWKWARD)
    expected = from_file(AWKWARD).statements([LABEL], None)
    assert len(expected) > 2
    assert endpoint(relay(quick_store, capped(2))).statements([LABEL], None).equals(expected)


def test_tag_sets_that_fall_short_of_their_counts_are_read_again(quick_store, relay):
    def behaviour(request, forward):
        response = forward(request)
        return without_last_tags(response) if reads_all_tag_sets(request) else response

    quick_store.load(AWKWARD)
    source = endpoint(relay(quick_store, behaviour))
    assert_same_tags(source, from_file(AWKWARD), Selection(), subjects=[False])
