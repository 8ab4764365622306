"""An engine that kg2tax has no special knowledge of: rdflib, behind a bare HTTP server."""

from types import SimpleNamespace

import pytest
import rdflib

import kg2tax
from tests.sparql.relay import Response
from tests.support.graphs import KITCHEN, outcome, typed, written

pytestmark = pytest.mark.slow


@pytest.fixture
def serve(relay):
    def start(graph):
        def answer(request, _forward):
            try:
                if request.query:
                    return Response(200, graph.query(request.query).serialize(format="json"))
                graph.update(request.update)
            except Exception as error:
                return Response(400, str(error).encode())
            return Response(204)

        return relay(SimpleNamespace(query_url="/sparql", credentials={}), answer).query_url

    return start


@pytest.mark.parametrize("kind", [rdflib.Graph, rdflib.Dataset])
def test_reading_gives_the_result_of_the_file(serve, tmp_path, kind):
    path, graph = written(tmp_path / "kitchen.nt", typed(KITCHEN)), kind()
    graph.parse(path)
    assert outcome(kg2tax.induce(serve(graph))) == outcome(kg2tax.induce(path))


def test_a_result_is_published_and_removed(serve, tmp_path):
    path, dataset = written(tmp_path / "kitchen.nt", typed(KITCHEN)), rdflib.Dataset()
    dataset.parse(path)
    url, target = serve(dataset), rdflib.URIRef("http://example.org/taxonomy")
    change = kg2tax.induce(url).publish(str(target))
    assert len(dataset.graph(target)) == change.triples > 0
    kg2tax.remove(url, str(target))
    assert len(dataset.graph(target)) == 0
