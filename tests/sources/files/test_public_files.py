import pytest

import kg2tax
from tests.support.graphs import edges, run

SAME_AS_CLEAN = [
    *("clean.ttl", "byte-order-mark.ttl", "latin1.rdf", "named-individuals.ttl", "owl-xml.owx"),
    *("named-graph-only.nq", "stated-in-two-graphs.nq", "turtle-saved-as.owl"),
]
PUBLISHED = ["wine.rdf", "starwars.ttl", "dpv-loc.jsonld", "soda_brick.ttl", "npg-thesterms.n3.gz"]


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_awkward_files_give_the_clean_result(shared_inputs, name):
    result = kg2tax.induce(shared_inputs / name)
    animals = {(child, "Animal") for child in ("Dog", "Cat", "Écureuil")}
    assert edges(result) == animals | {("Oak", "Tree"), ("Elm", "Tree")}
    assert len(result.memberships()) == 42


@pytest.mark.parametrize(
    ("name", "cause"),
    [("cut-off.rdf", "end of data"), ("bad-iri-line-3.nt", "line 3"), ("empty.ttl", "no triples")],
)
def test_broken_files_fail_and_write_nothing(shared_inputs, tmp_path, name, cause):
    done = run("induce", shared_inputs / name, "-o", tmp_path / "out.owl", status=1)
    assert name in done.stderr
    assert cause in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_files_run(shared_data, tmp_path, name):
    run("induce", shared_data / "published" / name, "-o", tmp_path / "out.ttl")
    assert "kg2tax:inCluster <" in (tmp_path / "out.ttl").read_text()
