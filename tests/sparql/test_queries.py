"""The `.rq` files run as they stand, and parameters cannot change what they mean."""

import pyoxigraph
import pytest

from kg2tax.core.resources import QUERIES
from kg2tax.sparql.binding import Query, bind
from tests.sparql.samples import AWKWARD, ZOO
from tests.stores import Blazegraph

FILES = sorted(QUERIES.rglob("*.rq"))


def test_every_query_runs_unbound(store):
    store.load(AWKWARD, None if store.has_default_graph else "urn:g:zoo")
    # Another store would try to reach the services that are built into Blazegraph.
    files = [p for p in FILES if "blazegraph" not in p.name or isinstance(store, Blazegraph)]
    answers = {f"{path.parent.name}/{path.stem}": store.select(path.read_text()) for path in files}
    counts = {row["o"]["value"]: row["triples"]["value"] for row in answers["tags/counts"]}
    assert counts[f"{ZOO.iri}Dog"] == "4"
    for name in ("tags/sets", "tags/sets_with_subjects", "rows/packed_lines"):
        assert answers[name]


def test_the_columns_of_each_query_are_those_of_its_answer():
    for path in (path for path in FILES if "blazegraph" not in path.name):
        query = bind(f"{path.parent.name}/{path.stem}")
        variables = pyoxigraph.Store().query(query.text).variables
        assert query.columns == [variable.value for variable in variables], path


def test_every_update_runs_unbound(oxigraph):
    updates = {path.stem: path.read_text() for path in QUERIES.rglob("*.ru")}
    for update in updates.values():
        for step in ("lock", "insert", "replace", "lock"):
            oxigraph.update(updates[step])
        oxigraph.update(update)
    assert oxigraph.sizes().keys() >= {"urn:example:taxonomy"}


@pytest.mark.parametrize(
    "values",
    [
        {"p": ["<http://example.org/a> } DROP ALL { <http://example.org/b>"]},
        {"p": ["<http://example.org/\\u003E>"]},
        {"p": ["<http://example.org/a\nb>"]},
        {"p": ["<relative>"]},
        {"p": ["_:blank"]},
        {"p": ['"text"']},
        {"p": []},
        {"p": "?s ?p ?o"},
        {"p": -1},
        {"misspelt": [ZOO["a"]]},
    ],
    ids=str,
)
def test_only_iris_and_numbers_are_bound(values):
    with pytest.raises(ValueError):
        bind("ontology/statements", **values)


def test_a_bound_value_is_never_read_as_a_marker():
    inner = Query("{ ?s ?p ?o } # param limit")
    assert bind("rows/page", rows=inner, limit=7).text.count("LIMIT 7") == 1
    assert inner.text in bind("rows/page", rows=inner, limit=7).text
