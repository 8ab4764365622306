"""Runs a real Dask scheduler with two worker processes."""

import gc
import gzip
import os
import random
import signal
import time
import zipfile
from functools import partial

import pytest
from dask.base import compute
from distributed import LocalCluster
from rdflib import Graph

import kg2tax
from kg2tax.rdf.own_results import GUESSES_WARNING
from kg2tax.sources.dask import shards
from kg2tax.sources.files.parsing import Scan
from tests.support.graphs import EX, KITCHEN, outcome, random_sizes, run, typed, written
from tests.support.kinds import CAMPUS, MUSEUM, defined

pytestmark = pytest.mark.slow
deal = partial(shards.deal, scan=Scan(), wanted=None, incoming=False)


@pytest.fixture(scope="module")
def cluster():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as running:
        yield running


@pytest.fixture(params=[1, 2], ids="{} rounds".format)
def rounds(request, monkeypatch):
    if request.param == 2:
        monkeypatch.setattr(shards, "MOST_IN_ONE_ROUND", 1)


@pytest.fixture
def dump(tmp_path, monkeypatch):
    """Scattered and repeated triples, in files that are each cut into many shards."""
    monkeypatch.setattr(shards, "SHARD_BYTES", 20_000)
    extra = (
        f'<{EX}C1> <http://www.w3.org/2000/01/rdf-schema#label> "First"@en .\n'
        f"<{EX}C2> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <{EX}C0> .\n"
    )
    lines = (typed(random_sizes(3)) + extra).splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    folder = tmp_path / "dump"
    folder.mkdir()
    blank = typed({"C1": 1}).replace(f"<{EX}C1-0>", "_:b")
    written(folder / "a.nt", "".join(lines[:500]) + blank)
    written(folder / "b.nq", "".join(lines[300:]).replace(" .\n", f" <{EX}g> .\n") + blank)
    (folder / "c.nt.gz").write_bytes(gzip.compress("".join(lines[::7]).encode()))
    return folder


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_support": 25},
        {"graphs": f"{EX}g"},
        {"subject_class": f"{EX}C0"},
        {"tags": "pairs"},
    ],
    ids=str,
)
def test_the_result_is_that_of_one_process(cluster, rounds, dump, tmp_path, options):
    kg2tax.induce(dump / "*", **options).save(tmp_path / "one.nt")
    shared = kg2tax.induce(dump / "*", scheduler=cluster.scheduler_address, **options)
    shared.save(tmp_path / "many.nt")
    assert (tmp_path / "many.nt").read_bytes() == (tmp_path / "one.nt").read_bytes()


def test_classes_are_grouped_as_in_one_process(cluster, rounds, shared_data):
    path = shared_data / "taxonomy" / "dbpedia-leaf.nt.gz"
    alone = kg2tax.induce(path, new_classes=True)
    assert alone.summary()["invented_classes"]
    shared = kg2tax.induce(path, new_classes=True, scheduler=cluster.scheduler_address)
    assert outcome(shared) == outcome(alone)


@pytest.mark.parametrize("step", ["Reading shards", "Grouping subjects"])
def test_a_killed_worker_changes_nothing(cluster, rounds, dump, step):
    killed = []

    def kill_one(name, done, total):
        if name == step and not killed:
            killed.append(next(iter(cluster.workers.values())).pid)
            os.kill(killed[0], signal.SIGKILL)

    cluster.wait_for_workers(2)
    result = kg2tax.induce(dump / "*", scheduler=cluster.scheduler_address, progress=kill_one)
    assert killed
    assert outcome(result) == outcome(kg2tax.induce(dump / "*"))


def test_parts_hold_the_memberships_and_replace_only_parts(cluster, dump, tmp_path):
    kg2tax.induce(dump / "*").save(tmp_path / "whole.nt")
    folder = tmp_path / "parts"
    folder.mkdir()
    written(folder / "memberships-99999.nt", "stale")
    command = ["induce", dump / "*", "--scheduler", cluster.scheduler_address, "--parts", folder]
    run(*command, "-o", tmp_path / "rest.nt")

    def lines(*paths):
        found = (line for path in paths for line in path.read_text().splitlines())
        return sorted(line for line in found if "tripleCount" not in line and line[0] != "#")

    assert "#inCluster> <urn:kg2tax:cluster" not in (tmp_path / "rest.nt").read_text()
    assert lines(tmp_path / "rest.nt", *folder.iterdir()) == lines(tmp_path / "whole.nt")
    notes = written(folder / "notes.txt", "mine")
    assert "more than kg2tax's part files" in run(*command, status=1).stderr
    assert notes.exists()


def test_a_merged_result_and_labels_at_the_end_of_a_path(cluster, dump, tmp_path):
    xl = "http://www.w3.org/2008/05/skos-xl#"
    written(dump / "d.nt", f'<{EX}C3> <{xl}prefLabel> _:l .\n_:l <{xl}literalForm> "Third" .\n')
    written(dump / "README.txt", "Not RDF.")
    clean = kg2tax.induce(dump, method="smict")
    clean.save(tmp_path / "result.nt")
    with (dump / "a.nt").open("a") as file:
        file.write((tmp_path / "result.nt").read_text())
    merged = kg2tax.induce(dump, method="smict", scheduler=cluster.scheduler_address)
    assert outcome(merged) == outcome(clean)
    assert merged.classes[f"{EX}C3"].label == "Third"
    assert merged.warnings == (*clean.warnings, GUESSES_WARNING)


def test_urls(cluster, dump, tmp_path):
    with zipfile.ZipFile(tmp_path / "dump.zip", "w") as archive:
        for path in dump.iterdir():
            archive.write(path, path.name)
    expected = outcome(kg2tax.induce(dump / "*"))
    for url in (f"file://{dump}/*", f"zip://*::{tmp_path}/dump.zip"):
        assert outcome(kg2tax.induce(url, scheduler=cluster.scheduler_address)) == expected


def test_a_bad_line_in_a_late_shard_is_named_and_leaves_no_client(cluster, dump):
    with (dump / "a.nt").open("a") as file:
        file.write("nonsense\n")
    with pytest.raises(kg2tax.InputError, match=r"a\.nt, line 502"):
        kg2tax.induce(dump / "*", scheduler=cluster.scheduler_address)
    deadline = time.monotonic() + 30
    while set(cluster.scheduler.clients) - {"fire-and-forget"}:
        assert time.monotonic() < deadline
        gc.collect()
        time.sleep(0.05)


@pytest.mark.parametrize("size", [1, 97, 128, 129, 130, 1000])
def test_shards_cover_each_line_once(tmp_path, monkeypatch, size):
    monkeypatch.setattr(shards, "SHARD_BYTES", size)
    path = written(tmp_path / "a.nt", "\ufeff" + typed({"Apple Fruit": 4}))
    planned, _ = shards.plan(shards.remote_or_local_inputs([str(path)]))
    counts = [deal(shard, 1)[1].triples for shard in planned]
    assert sum(count.total() for count in counts) == 8


def test_two_rounds_fill_the_buckets_evenly_with_fewer_tasks(tmp_path, monkeypatch):
    path = written(tmp_path / "a.nt", typed({"Apple Fruit": 5000}))
    monkeypatch.setattr(shards, "SHARD_BYTES", path.stat().st_size // 78)
    planned, count = shards.plan(shards.remote_or_local_inputs([str(path)]))
    _, tasks = shards.dealing_tasks(planned, deal, count)
    assert len({key for task in tasks for key in task.dask}) < len(planned) * count / 3
    tables = [
        shards.bucket_table(pieces, ["0m0 "], None) for pieces in compute(*tasks, scheduler="sync")
    ]
    subjects = [table["s"].n_unique() for table in tables]
    assert sum(subjects) == 5000
    assert max(subjects) < 2 * 5000 / count


def test_a_local_cluster_and_its_refusals(tmp_path):
    path = written(tmp_path / "a.nt", typed(KITCHEN))
    assert outcome(kg2tax.induce(path, scheduler="local")) == outcome(kg2tax.induce(path))
    turtle = written(tmp_path / "a.ttl", typed(KITCHEN))
    assert "a.ttl is neither" in run("induce", turtle, "--scheduler", "local", status=2).stderr


def test_kinds_are_found_along_paths_that_cross_buckets(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 20_000)
    path = tmp_path / "museum.nt"
    Graph().parse(MUSEUM).serialize(path, "nt", encoding="utf-8")
    alone, shared = kg2tax.induce(path), kg2tax.induce(path, scheduler=cluster.scheduler_address)
    assert "Curator" in defined(shared)
    assert (outcome(shared), shared.splits) == (outcome(alone), alone.splits)
    shared.save_parts(tmp_path / "parts")
    lines = "".join(part.read_text("utf-8") for part in (tmp_path / "parts").glob("*.nt"))
    assert lines.count("role=curator>") == 10


def test_a_graph_without_types_gets_the_same_classes(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 3000)
    path = tmp_path / "campus.nt"
    Graph().parse(written(tmp_path / "c.ttl", CAMPUS)).serialize(path, "nt", encoding="utf-8")
    shared = kg2tax.induce(path, scheduler=cluster.scheduler_address)
    assert outcome(shared) == outcome(kg2tax.induce(path))
