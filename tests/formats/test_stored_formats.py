"""What an earlier release stored must still open whole. The files here are never regenerated."""

import shutil
from functools import partial
from pathlib import Path

import pytest

import kg2tax
from kg2tax.export.assembly import FORMAT
from tests.support.graphs import edges

HERE = Path(__file__).parent
DATA = HERE / "data.ttl"
TARGET = "http://example.org/taxonomy"
EDGES = {("Apple", "Fruit"), ("Pêche", "Fruit"), ("Fork", "Tool"), ("Knife", "Tool")}

# The data is too small for the default method to be sure of.
induce = partial(kg2tax.induce, method="smict")
every_format = pytest.mark.parametrize("number", range(1, FORMAT + 1))


@every_format
def test_an_export_is_an_ontology_with_all_its_axioms(number):
    result = induce(DATA, ontology=HERE / f"taxonomy-{number}.ttl")
    assert edges(result) == EDGES
    assert {axiom.status for axiom in result.axioms} == {"known"}


@every_format
@pytest.mark.parametrize(
    ("kind", "job"),
    [
        ("taxonomy", induce),
        ("relations", lambda s: kg2tax.relations(s, predicate="dct:relation")),
    ],
)
def test_an_export_is_passed_over_as_input_and_compared_as_output(number, kind, job, tmp_path):
    export = shutil.copy(HERE / f"{kind}-{number}.ttl", tmp_path)
    result = job([DATA, export])
    assert any("Nothing was read from" in warning for warning in result.warnings)
    # Format 1 has no checksum to show that it is unchanged.
    change = result.save(export, force=number == 1)
    assert (change.replaces_result, change.added, change.removed) == (True, (), ())


@every_format
def test_a_published_graph_is_passed_over_and_replaced(number, oxigraph):
    oxigraph.load(DATA)
    oxigraph.load(HERE / f"graph-{number}.ttl", TARGET)
    result = induce(oxigraph.query_url)
    assert {axiom.status for axiom in result.axioms} == {"new"}
    change = result.publish(TARGET)
    assert (change.replaces_result, change.added, change.removed) == (True, (), ())


def test_decisions_are_honoured():
    result = induce(DATA, decisions=HERE / "decisions-1.txt")
    assert edges(result) == EDGES - {("Fork", "Tool")} | {("Fork", "Knife")}
