import pytest

from kg2tax.rdf.terms import abbreviated, local_name, parse_predicate, path_steps


@pytest.mark.parametrize(
    ("term", "name"),
    [("<http://e/a/b/>", "b"), ("<urn:x:b>", "b"), ("<http://e/a:b>", "a:b"), ('"a/b"@en', "a/b")],
)
def test_local_names(term, name):
    assert local_name(term) == name


def test_a_path_reads_back_from_its_spelling():
    (path,) = parse_predicate("<http://example.org/a,b#%5E>/ ^dct:subject")
    assert path_steps(path) == (
        ("<http://example.org/a,b#%5E>", False),
        ("<http://purl.org/dc/terms/subject>", True),
    )
    assert parse_predicate(abbreviated(path)) == (path,)


def test_an_iri_with_slashes_is_no_path():
    for text in ("http://example.org/a:b/c:d", "dbr:AC/DC"):
        assert not path_steps(*parse_predicate(text))
