import random

import pytest

from kg2tax.rdf.addresses import public_name, safe_address


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("http://ann:SEKRET/x1@host/d.ttl", "http://host/d.ttl"),
        ("ann:SEKRET/x1@host/d.ttl", "host/d.ttl"),
        ("http:/ann:SEKRET@host/sparql", "http:/host/sparql"),
        ("SEKRET@host/sparql", "host/sparql"),
        ("example.org/sparql?key=SEKRET", "example.org/sparql"),
        ("http://host/sparql?mail=ann@host&key=SEKRET", "http://host/sparql"),
        ("http://host:8080/films/sparql;jsessionid=SEKRET", "http://host:8080/films/sparql"),
        ("http://host/films;jsessionid=SEKRET/sparql", "http://host/films/sparql"),
        ("http://host/SEKRET/sparql", "http://host/…/sparql"),
        ("http://host/api-key/sesame/sparql", "http://host/api-key/…/sparql"),
        ("localhost:3030/0a1b2c3d4e5f/query#SEKRET", "localhost:3030/…/query"),
        ("s3://key:SEKRET@dumps/2024/part-00001.nt.gz", "s3://dumps/2024/part-00001.nt.gz"),
    ],
)
def test_secrets_are_cut_and_the_rest_is_kept(typed, shown):
    assert safe_address(typed) == shown


@pytest.mark.parametrize(
    "text",
    [
        "data/Q3 2024/FILMS.ttl",
        "C:\\data\\me@home.ttl",
        "dct:subject",
        "http://[::1]:7200/repositories/myGraph",
    ],
)
def test_other_text_stays(text):
    assert safe_address(text) == text


def test_no_part_of_any_password_shows():
    rng = random.Random(0)
    for _ in range(2000):
        password = "XX".join(["", *rng.choices("/?#@:;%& \\[]=", k=rng.randrange(5)), ""])
        for scheme in ("http://", "https://", ""):
            address = f"{scheme}ann:{password}@example.org/sparql"
            assert safe_address(address) == f"{scheme}example.org/sparql"
            assert "XX" not in public_name(address) or not scheme


def test_a_published_name_has_no_path():
    assert public_name("https://example.org/sesame/sparql?x=1") == "https://example.org/…/sparql"
    assert public_name("https://example.org/sparql/sesame") == "https://example.org/…"
    assert public_name("http://localhost:8890/sparql") == "http://localhost:8890/sparql"
    assert public_name("/home/ann/secret project/films.ttl") == "films.ttl"
