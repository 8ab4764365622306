"""Whoever is killed, and whoever else is writing, the target holds one whole result."""

import contextlib
import itertools
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

import pytest

from kg2tax.core.errors import EndpointError, IncompleteResultError, OutputError
from kg2tax.rdf.vocabulary import KG2TAX
from kg2tax.sparql.publish import staging as lease
from kg2tax.sparql.publish.staging import Staging
from tests.sparql.relay import Response
from tests.sparql.samples import (
    TARGET,
    TARGET_IRI,
    ZOO,
    clusters_in,
    document,
    endpoint,
    working_graphs,
)
from tests.stores import STORES, Virtuoso
from tests.support.graphs import EXAMPLE, run

OLD = {"old": 3}
ON_DISK = ["oxigraph", "fuseki-tdb2-password", "virtuoso-debian", "virtuoso-7.2.16", "blazegraph"]


TIME_LIMIT = Response(500, b"Virtuoso S1TAT Error Query did not complete due to ANYTIME timeout.")


def publishes(request):
    return f"DELETE {{ GRAPH {TARGET}" in request.update


def stages_members(request):
    return b"inCluster" in request.body


def start_client(front, name, members):
    command = [sys.executable, "-m", "tests.sparql.publish_once", front.query_url, name]
    return subprocess.Popen(
        [*command, str(members), *front.credentials.values()],
        cwd=Path(__file__).parents[2],
        stderr=subprocess.PIPE,
    )


def assert_next_run_recovers(store):
    endpoint(store).publish(document("next"), TARGET)
    assert clusters_in(store) == {"next": 3}
    assert working_graphs(store) == []


class Vanished(BaseException):
    """Ends a run that can send nothing further, as if it had been killed."""


@pytest.mark.parametrize("name", ["oxigraph", "fuseki-memory", "virtuoso-7.2.16"])
def test_a_run_may_stop_before_any_update(empty_store, monkeypatch, name):
    store = empty_store(name)
    monkeypatch.setattr(lease, "_SHORTEST_LEASE", 0)
    monkeypatch.setattr(lease, "_RENEWAL_SECONDS", 600)
    assert_next_run_recovers(store)
    seen = set()
    for allowed in itertools.count():
        source = endpoint(store)
        transport, updates = source._client.transport, []

        def send(account, operation, send=transport.send, updates=updates, allowed=allowed):
            if isinstance(operation, bytes) or operation.isSparqlUpdateRequest():
                updates.append(operation)
            if len(updates) > allowed:
                raise Vanished
            return send(account, operation)

        transport.send = send
        with contextlib.suppress(Vanished):
            source.publish(document("new", 5), TARGET)
            break
        seen.add(tuple(clusters_in(store).items()))
        endpoint(store).check_target(TARGET)
        assert_next_run_recovers(store)
    assert seen == {(("next", 3),), (("new", 5),)}


@pytest.mark.parametrize("moment", [stages_members, publishes])
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_the_client_is_stopped_while_the_store_works(usual_store, relay, moment, sent):
    endpoint(usual_store).publish(document("old"), TARGET)
    reached, finished = threading.Event(), threading.Event()

    def behaviour(request, forward):
        if not moment(request) or reached.is_set():
            return forward(request)
        reached.set()
        client.send_signal(sent)
        try:
            return forward(request)
        finally:
            finished.set()

    client = start_client(relay(usual_store, behaviour), "new", 3000)
    _, complaints = client.communicate(timeout=120)
    assert client.returncode == -sent, complaints
    assert finished.wait(120)
    assert clusters_in(usual_store) in (OLD, {"new": 3000})
    if sent == signal.SIGINT:
        assert working_graphs(usual_store) == []
    assert_next_run_recovers(usual_store)


@pytest.mark.parametrize("name", ON_DISK)
def test_a_large_result_is_whole_after_every_restart(start_store, relay, pauses, name):
    """Each result replaces more than 10,000 triples of the last one, and keeps as many."""
    size, seconds = 10_500, []

    def publish(target, name):
        endpoint(target).publish(document(name, size, shared=size), TARGET)

    def assert_whole_after_restart(*names):
        store.kill()
        store.start()
        assert clusters_in(store) in [{name: size, "shared": size} for name in names]
        endpoint(store).remove(TARGET, dry_run=True)  # which proves the checksum

    def timed(request, forward):
        started, response = time.monotonic(), forward(request)
        seconds.extend([time.monotonic() - started] if publishes(request) else [])
        return response

    def killing(request, forward):
        if publishes(request):
            killer.start()
        with contextlib.suppress(OSError, HTTPException):
            response = forward(request)
            if not publishes(request):
                return response
        killer.join()
        return None

    with start_store(STORES[name]) as store:
        publish(store, "first")
        publish(relay(store, timed), "second")
        assert_whole_after_restart("second")
        killer = threading.Timer(0.6 * seconds[0], store.kill)
        with pytest.raises(EndpointError):
            publish(relay(store, killing), "first")
        assert_whole_after_restart("first", "second")
        for graph in working_graphs(store):  # spares the wait for the dead run's lease
            if ":lock:" in graph:
                store.update(f"DROP SILENT GRAPH <{graph}>")
        assert_next_run_recovers(store)


@pytest.mark.parametrize("name", ["virtuoso-debian", "virtuoso-7.2.16"])
def test_virtuoso_has_no_choice_of_plan_for_a_whole_graph(empty_store, relay, name):
    """One of its plans runs until the time limit, and it picks that one at random."""
    store = empty_store(name)
    front = relay(store)
    endpoint(front).publish(document("first"), TARGET)
    scans = {r.query for r in front.requests if TARGET in r.query and "?s ?p ?o" in r.query}
    assert scans
    for query in scans:
        plan = store.sql(f"explain('sparql {' '.join(query.split())}');")
        assert set(re.findall(r"RDF_QUAD\w*", plan)) == {"RDF_QUAD"}


def test_two_runs_at_once_do_not_mix(store):
    both_staged = threading.Barrier(2, timeout=120)

    def publish(name):
        def wait(step, done, total):
            if step == "Publishing":
                both_staged.wait()

        try:
            endpoint(store, progress=wait).publish(document(name, 8000), TARGET)
        except OutputError:
            return None
        return name

    for names in ("ab", "cd"):
        with ThreadPoolExecutor() as pool:
            winners = set(pool.map(publish, names)) - {None}
        assert clusters_in(store) in [{name: 8000} for name in winners]
        assert working_graphs(store) == []
    assert_next_run_recovers(store)


def test_a_lease_that_races_with_its_revocation_revives_nothing(oxigraph):
    writer = endpoint(oxigraph)._writer
    with ThreadPoolExecutor() as pool:
        for _ in range(100):
            run = Staging(writer, TARGET)
            run.begin()
            for update in [pool.submit(lease._take, run, 1), pool.submit(run.revoke)]:
                update.result()
            assert not run.holds_lock()
            run.clear_away()
    assert working_graphs(oxigraph) == []


def test_a_slow_update_keeps_its_lease(oxigraph, relay, monkeypatch):
    monkeypatch.setattr(lease, "_SHORTEST_LEASE", 2)
    monkeypatch.setattr(lease, "_RENEWAL_SECONDS", 0.2)
    rival_waited = []

    def rival():
        with contextlib.suppress(OutputError):
            endpoint(oxigraph).publish(document("rival"), TARGET)

    def behaviour(request, forward):
        if publishes(request):
            racing.start()
            racing.join(5)
            rival_waited.append(racing.is_alive())
        return forward(request)

    racing = threading.Thread(target=rival)
    endpoint(relay(oxigraph, behaviour)).publish(document("slow"), TARGET)
    racing.join()
    assert rival_waited == [True]
    assert clusters_in(oxigraph) in ({"slow": 3}, {"rival": 3})


def test_a_run_that_was_taken_for_dead_cannot_publish(store, relay, monkeypatch):
    monkeypatch.setattr(lease, "_SHORTEST_LEASE", 0)
    monkeypatch.setattr(lease, "_RENEWAL_SECONDS", 600)
    overtaken = []

    def behaviour(request, forward):
        if publishes(request) and not overtaken:
            overtaken.append(endpoint(store).publish(document("other"), TARGET))
        return forward(request)

    with pytest.raises(OutputError, match="Another run"):
        endpoint(relay(store, behaviour)).publish(document("slow"), TARGET)
    assert clusters_in(store) == {"other": 3}
    assert working_graphs(store) == []


@pytest.mark.parametrize(
    ("dropped", "error", "complaint"),
    [(stages_members, IncompleteResultError, "holds"), (publishes, EndpointError, "unchanged")],
)
def test_an_update_that_is_accepted_and_lost_is_noticed(
    quick_store, relay, dropped, error, complaint
):
    endpoint(quick_store).publish(document("old"), TARGET)
    front = relay(quick_store, lambda r, forward: Response(204) if dropped(r) else forward(r))
    with pytest.raises(error, match=complaint):
        endpoint(front).publish(document("new"), TARGET)
    assert clusters_in(quick_store) == OLD
    assert working_graphs(quick_store) == []


def test_a_lost_reply_to_the_publishing_update_is_no_failure(store, relay):
    def behaviour(request, forward):
        response = forward(request)
        return None if publishes(request) else response

    endpoint(relay(store, behaviour)).publish(document("new"), TARGET)
    assert clusters_in(store) == {"new": 3}


def tearing(store):
    """Leaves half a result, as an update does that meets the time limit of Virtuoso 7.2.16."""

    def behaviour(request, forward):
        response = forward(request)
        if not publishes(request) or response.status != 200:
            return response
        store.update(f"DELETE WHERE {{ GRAPH {TARGET} {{ ?s ?p <urn:kg2tax:cluster:new> }} }}")
        return TIME_LIMIT

    return behaviour


def test_a_torn_result_is_mended_by_this_run_or_the_next(empty_store, relay):
    store = empty_store("virtuoso-7.2.16")
    source = endpoint(relay(store, tearing(store)))
    source.publish(document("new"), TARGET)
    assert (clusters_in(store), working_graphs(store)) == ({"new": 3}, [])
    assert "MaxQueryExecutionTime" in source.warnings[0]

    steps = []

    def interrupt(step, done, total):
        if step == "Publishing" and done:
            steps.append(step)
        if len(steps) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        endpoint(relay(store, tearing(store)), progress=interrupt).publish(document("new"), TARGET)
    assert clusters_in(store) == {}
    assert TARGET_IRI in store.sizes()

    store.load("<urn:my:s> <urn:my:p> <urn:my:o> .", TARGET_IRI)
    with pytest.raises(OutputError):
        endpoint(store).check_target(TARGET)
    store.update(f"DELETE WHERE {{ GRAPH {TARGET} {{ <urn:my:s> ?p ?o }} }}")
    assert_next_run_recovers(store)


@pytest.mark.parametrize("from_conda", [False, True], ids=["debian", "7.2.16"])
def test_an_update_that_meets_a_real_time_limit_leaves_a_whole_result(
    start_store, relay, from_conda
):
    endless = """INSERT { GRAPH <urn:g:count> { <urn:a> <urn:b> ?n } } WHERE {
        SELECT (COUNT(*) AS ?n) {
            ?a ?b ?c . ?d ?e ?f . ?g ?h ?i FILTER(STRLEN(CONCAT(STR(?c), STR(?f), STR(?i))) = 1)
        } }; INSERT"""

    def behaviour(request, forward):
        if publishes(request):
            request = request.with_update(request.update.replace("INSERT", endless))
        return forward(request)

    with start_store(Virtuoso, seconds=6, from_conda=from_conda) as store:
        endpoint(store).publish(document("old"), TARGET)
        # The older one rolls back. The newer one keeps the deletions, and kg2tax mends the graph.
        refusal = pytest.raises(EndpointError, match=r"unchanged.*time limit")
        with contextlib.nullcontext() if from_conda else refusal:
            endpoint(relay(store, behaviour)).publish(document("new"), TARGET)
        assert clusters_in(store) == ({"new": 3} if from_conda else OLD)
        assert working_graphs(store) == []


def test_the_repair_is_reported_and_slow_drops_leave_nothing(empty_store, relay, monkeypatch):
    store = empty_store("virtuoso-7.2.16")
    store.load(EXAMPLE)
    endpoint(store).publish(document("old"), TARGET)
    slow_drops = []

    def behaviour(request, forward):
        stale = re.search("DROP SILENT GRAPH (<[^>]*:stale:[^>]*>)", request.update)
        if stale and request.headers["Authorization"] and len(slow_drops) < 3:
            slow_drops.append(request)
            one = f"{{ GRAPH {stale[1]} {{ {ZOO[f'animal{len(slow_drops) - 1}']} ?p ?o }} }}"
            store.update(f"DELETE WHERE {one}")
            return TIME_LIMIT
        response = forward(request)
        if publishes(request) and response.status == 200:
            store.update(f"DELETE WHERE {{ GRAPH {TARGET} {{ ?s {KG2TAX['inCluster']} ?o }} }}")
            return TIME_LIMIT
        return response

    monkeypatch.setenv("KG2TAX_PASSWORD", store.password)
    url = relay(store, behaviour).query_url
    done = run("induce", url, "--user", store.user, "--to-graph", TARGET_IRI)
    assert "piece by piece" in done.stderr
    assert (len(slow_drops), working_graphs(store)) == (3, [])
