import random

import polars as pl

from kg2tax.rdf.terms import (
    abbreviated,
    literal,
    literals,
    local_name,
    local_names,
    parse_predicate,
    path_steps,
)

PIECES = [*'ab/#:%"\\ >\n\x01\x7f\x85é\ufffe', "%41"]


def texts():
    rng = random.Random(0)
    return ["".join(rng.choices(PIECES, k=rng.randrange(5))) for _ in range(3000)]


def test_columns_of_terms_come_out_as_single_terms_do():
    assert literals(pl.Series(texts())).to_list() == list(map(literal, texts()))
    iris = [f"<{start}{text}>" for text in texts() for start in ("http://e/", "urn:a")]
    terms = [*iris, *map(literal, texts()), *parse_predicate("dct:a/dct:b")]
    assert local_names(pl.Series(terms)).to_list() == list(map(local_name, terms))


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
