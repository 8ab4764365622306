import io

import pandas as pd
import polars as pl
import pytest
import rdflib

import kg2tax
from tests.support.graphs import KITCHEN, outcome, typed

GRAPH = rdflib.Graph().parse(data=typed(KITCHEN), format="nt")
PAIRS = [(str(subject), str(tag)) for subject, tag in GRAPH.subject_objects()]


@pytest.mark.parametrize(
    "make",
    [
        list,
        iter,
        lambda pairs: [*pairs, ("x", pd.NA), (float("nan"), "y")],
        set,
        lambda pairs: [list(pair) for pair in pairs],
        lambda pairs: GRAPH.subject_objects(),
        lambda pairs: GRAPH.query("SELECT ?s ?o { ?s a ?o }"),
        lambda pairs: pl.DataFrame(pairs, ["item", "tag"], orient="row"),
        lambda pairs: pl.DataFrame(pairs, ["a", "b"], orient="row").lazy().group_by("a").agg("b"),
        lambda pairs: pd.DataFrame([*pairs, ("x", None)], columns=["item", "tag"]),
        lambda pairs: {s: [tag for other, tag in pairs if other == s] for s, _ in pairs},
    ],
)
def test_pairs_and_frames_give_what_the_graph_gives(make):
    assert outcome(kg2tax.induce(make(PAIRS))) == outcome(kg2tax.induce(GRAPH))


def test_plain_values_are_keywords_and_the_export_is_valid(tmp_path):
    frame = pd.DataFrame(
        {"item": [1, 2, None, 3], "tag": ["Jazz; Music", "jazz ", "Folk", 'a "b"']}
    )
    result = kg2tax.induce(frame, split=";", add_types=True)
    sizes = {each.label: each.subjects for each in result.classes.values()}
    assert sizes == {"Jazz": 2, "Music": 1, 'a "b"': 1}
    assert set(result.memberships()) == {f"https://relative.invalid/{n}" for n in (1, 2, 3)}
    result.save(tmp_path / "out.owl")
    types = rdflib.Graph().parse(tmp_path / "out.owl").objects(None, rdflib.RDF.type)
    assert not any(isinstance(kind, rdflib.Literal) for kind in types)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (pl.DataFrame({"a": [1], "b": [2], "c": [3]}), {}, "3 columns"),
        ([("a", "b"), ("a", "b", "c")], {}, "not a pair"),
        ([("http://example.org/a b", "c")], {}, "Invalid IRI"),
        ([(["a"], "b")], {}, "Cannot read the pair"),
        (io.StringIO("<a> <b> <c> ."), {}, "StringIO is not a source"),
        (pd.DataFrame({"a": [], "b": []}), {}, "no tags"),
        (PAIRS, {"predicates": "dct:subject"}, "no predicates"),
        (PAIRS, {"graphs": "urn:g"}, "needs files"),
    ],
)
def test_refusals(source, options, message):
    with pytest.raises(kg2tax.Kg2taxError, match=message):
        kg2tax.induce(source, **options)
