"""The `.rq` files run as they stand, and parameters cannot change what they mean."""

import pytest

from kg2tax.resources import QUERIES
from kg2tax.sparql.binding import Query, bind
from tests.sparql.samples import AWKWARD, ZOO

FILES = sorted(QUERIES.glob("*.rq"))


def test_every_query_runs_unbound(store):
    store.load(AWKWARD, None if store.has_default_graph else "urn:g:zoo")
    answers = {path.stem: store.select(path.read_text()) for path in FILES}
    counts = {row["o"]["value"]: row["triples"]["value"] for row in answers["tag_counts"]}
    assert counts[f"{ZOO.iri}Dog"] == "4"
    assert all(answers[name] for name in ("tag_sets", "tag_sets_with_subjects", "packed_lines"))


def test_every_query_explains_itself_and_is_used():
    code = "".join(path.read_text() for path in (QUERIES.parent / "kg2tax/sparql").glob("*.py"))
    for path in FILES:
        assert path.read_text().startswith("# ")
        assert f'"{path.stem}"' in code or f'"{path.stem.rpartition("_")[0]}_{{' in code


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
        bind("statements", **values)


def test_a_bound_value_is_never_read_as_a_marker():
    inner = Query("{ ?s ?p ?o } # param limit")
    assert bind("page", rows=inner, limit=7).text.count("LIMIT 7") == 1
    assert inner.text in bind("page", rows=inner, limit=7).text
