"""Results go into named graphs whole, and nothing else is ever overwritten."""

import polars as pl
import pytest

from kg2tax.core.errors import InputError, OutputError
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import KG2TAX, LABEL, OWL, SUBCLASS_OF
from kg2tax.sources.protocol import Selection
from kg2tax.sparql.publish import GraphChange
from kg2tax.sparql.publish.writer import Writer
from tests.sparql.samples import (
    AWKWARD,
    AWKWARD_TEXT,
    HEADER,
    TARGET,
    TARGET_IRI,
    ZOO,
    as_text,
    assert_same_tags,
    canonical,
    clusters_in,
    document,
    endpoint,
    from_file,
    working_graphs,
)
from tests.stores.server import DATA_GRAPH

MEMBERSHIP = f"{ZOO['animal0']} {KG2TAX['inCluster']} <urn:kg2tax:cluster:first>"
EDITS = {
    "added": f"INSERT DATA {{ GRAPH {TARGET} {{ {ZOO['Dog']} {LABEL} 'mine' }} }}",
    "deleted": f"DELETE DATA {{ GRAPH {TARGET} {{ {MEMBERSHIP} }} }}",
    "changed IRI": f"DELETE DATA {{ GRAPH {TARGET} {{ {MEMBERSHIP} }} }}; "
    f"INSERT DATA {{ GRAPH {TARGET} {{ {MEMBERSHIP.replace('first', 'mine')} }} }}",
    "changed label": f"WITH {TARGET} DELETE {{ ?s {LABEL} ?o }} INSERT {{ ?s {LABEL} 'mine' }} "
    f"WHERE {{ ?s {LABEL} ?o }}",
    "changed evidence": f"WITH {TARGET} DELETE {{ ?s {KG2TAX['support']} 1 }} "
    f"INSERT {{ ?s {KG2TAX['support']} 9 }} WHERE {{ ?s {KG2TAX['support']} 1 }}",
}


def texts(result):
    rows = pl.concat(result.blocks()).iter_rows()
    return {tuple("_:" if t.startswith("_:") else text_of(t) for t in row) for row in rows}


@pytest.mark.parametrize("uploads", [True, False], ids=["graph store", "updates alone"])
def test_a_result_replaces_the_last_one(store, monkeypatch, uploads):
    if not uploads:
        monkeypatch.setattr(Writer, "_try_upload", lambda *_: False)
    store.load(AWKWARD)
    sizes = store.sizes()
    first, second = document("first", members=30), document("second", members=1200, axioms=90)

    change = endpoint(store).publish(first, TARGET)
    assert change == GraphChange(0, first.size + 2)
    change = endpoint(store).publish(second, TARGET)
    assert change == GraphChange(first.size + 2, second.size + 2)

    assert store.sizes() == {**sizes, TARGET_IRI: second.size + 2}
    stored = store.triples(TARGET_IRI)
    assert texts(second) - stored == {
        (text_of(HEADER), text_of(KG2TAX["tripleCount"]), str(second.size))
    }
    assert (text_of(HEADER), text_of(LABEL), AWKWARD_TEXT) in stored
    whole_axioms = store.select(
        f"SELECT ?a {{ GRAPH {TARGET} {{ ?a a {OWL['Axiom']}; {OWL['annotatedSource']} ?s; "
        f"{KG2TAX['support']} ?n }} }}"
    )
    assert len(whole_axioms) == 90
    endpoint(store).check_target(TARGET)


def test_a_result_is_never_read_as_data(any_store):
    any_store.load(AWKWARD)
    endpoint(any_store).publish(document("first"), TARGET)
    source, oracle = endpoint(any_store), from_file(AWKWARD)
    assert_same_tags(source, oracle, Selection((), bare=True))
    assert canonical(source.schema()) == canonical(oracle.schema())
    assert [g.kind for g in source.survey().graphs if g.name == TARGET] == ["result"]
    with pytest.raises(InputError, match="holds no data"):
        endpoint(any_store, graphs=[TARGET]).schema()


def test_an_exported_file_in_a_graph_of_its_own_is_passed_over(store):
    store.load(AWKWARD)
    exported = as_text(pl.concat(document("first").blocks()))
    store.load(exported, None if store.has_default_graph else TARGET_IRI)
    assert len(endpoint(store).statements([SUBCLASS_OF], None)) == 1


def assert_left_alone(store, graph, complaint, **options):
    before = store.sizes(), store.triples(graph)
    for act in (
        lambda source: source.check_target(f"<{graph}>"),
        lambda source: source.publish(document("second"), f"<{graph}>"),
        lambda source: source.publish(document("second"), f"<{graph}>", dry_run=True),
        lambda source: source.remove(f"<{graph}>"),
    ):
        with pytest.raises(OutputError, match=complaint):
            act(endpoint(store, **options))
    assert (store.sizes(), store.triples(graph)) == before


def test_a_graph_of_data_is_refused(any_store):
    any_store.load(AWKWARD)
    assert_left_alone(any_store, DATA_GRAPH, "did not publish")
    assert_left_alone(any_store, DATA_GRAPH, "is being read", graphs=[f"<{DATA_GRAPH}>"])
    assert_left_alone(any_store, "urn:kg2tax:staging:mine", "keeps for staging")


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_result_is_refused(any_store, edit):
    endpoint(any_store).publish(document("first"), TARGET)
    any_store.update(EDITS[edit])
    assert_left_alone(any_store, TARGET_IRI, "added to or changed")


def test_an_edit_made_during_staging_is_noticed(any_store):
    endpoint(any_store).publish(document("first"), TARGET)

    def edit(step, done, total):
        if step == "Publishing":
            any_store.update(EDITS["changed IRI"])

    with pytest.raises(OutputError, match="added to or changed"):
        endpoint(any_store, progress=edit).publish(document("second"), TARGET)
    assert clusters_in(any_store) == {"first": 2, "mine": 1}
    assert working_graphs(any_store) == []


def test_a_dry_run_changes_nothing(store):
    first, second = document("first"), document("second", members=9)
    endpoint(store).publish(first, TARGET)
    before = store.sizes()
    change = endpoint(store).publish(second, TARGET, dry_run=True)
    assert change == GraphChange(first.size + 2, second.size + 2)
    change = endpoint(store).remove(TARGET, dry_run=True)
    assert change == GraphChange(first.size + 2, 0)
    assert (store.sizes(), clusters_in(store)) == (before, {"first": 3})


def test_remove_deletes_a_result(any_store):
    any_store.load(AWKWARD)
    before, result = any_store.sizes(), document("first")
    endpoint(any_store).publish(result, TARGET)
    assert endpoint(any_store).remove(TARGET) == GraphChange(result.size + 2, 0)
    assert any_store.sizes() == before
    with pytest.raises(InputError, match="no graph"):
        endpoint(any_store).remove(TARGET)


def test_stored_statements_come_from_the_result_alone(store):
    store.load(AWKWARD)
    assert endpoint(store).stored_statements(TARGET, [SUBCLASS_OF]).is_empty()
    endpoint(store).publish(document("first", axioms=1), TARGET)
    stored = endpoint(store).stored_statements(TARGET, [SUBCLASS_OF, OWL["annotatedSource"]])
    assert stored.rows() == [(ZOO["Espèce-first0"], SUBCLASS_OF, ZOO["Animal"])]
