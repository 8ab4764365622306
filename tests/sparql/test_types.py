import kg2tax
from tests.sparql.samples import TARGET_IRI
from tests.support.graphs import written
from tests.support.subjects import people_and_films


def test_a_store_gives_the_types_that_the_file_does_and_takes_them(store, tmp_path):
    data = written(tmp_path / "data.ttl", people_and_films() + ":film3 :crew [ :size 9 ] .")
    store.load(data)
    expected = kg2tax.types(data).candidates()
    result = kg2tax.types(store.query_url, **store.credentials)
    assert result.candidates().equals(expected)
    result.publish(TARGET_IRI)
    typed = store.select(f"SELECT ?s ?o {{ GRAPH <{TARGET_IRI}> {{ ?s a ?o }} }}")
    assert len(typed) >= len(result.to_frame()) > 0
    assert kg2tax.types(store.query_url, **store.credentials).candidates().equals(expected)
