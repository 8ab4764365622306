"""Saving and publishing, which all results do alike."""

import pytest

import kg2tax
from tests.support.graphs import EX, KITCHEN, typed, written


def test_a_save_says_how_the_earlier_result_differs(tmp_path):
    path = tmp_path / "out.ttl"
    kg2tax.induce(written(tmp_path / "a.nt", typed(KITCHEN))).save(path)
    earlier = path.read_bytes()
    data = written(tmp_path / "b.nt", typed(KITCHEN).replace("#Plum>", "#Pear>"))
    change = kg2tax.induce(data).save(path, dry_run=True)
    assert change.added == ((f"{EX}Pear", f"{EX}Fruit"),)
    assert change.removed == ((f"{EX}Plum", f"{EX}Fruit"),)
    assert path.read_bytes() == earlier


def test_another_store_gets_none_of_the_sources_credentials(tmp_path, monkeypatch):
    def connect(endpoint, options):
        raise LookupError(options)

    result = kg2tax.induce(written(tmp_path / "a.nt", typed(KITCHEN)), user="ann", password="x")
    monkeypatch.setattr("kg2tax.export.results.connect", connect)
    with pytest.raises(LookupError) as stopped:
        result.publish("urn:graph", "another store", timeout=5)
    assert stopped.value.args == ({"timeout": 5},)
