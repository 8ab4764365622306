"""Each of these once crashed a parser, or filled the memory."""

import gzip
import json

import pytest

import kg2tax
from kg2tax.sources.files import limits, lines
from tests.support.graphs import EX, KITCHEN, KITCHEN_EDGES, edges, typed, written

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
XML = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns="{EX}">{{}}</rdf:RDF>'


def triple_terms(depth, gap=" "):
    return f"<{EX}a> <{EX}p> " + f"<<({gap}_:a <{EX}p> " * depth + "_:b" + " )>>" * depth + " .\n"


def chained(count, form):
    terms = {f"t{n}": form(f"t{n + 1}") for n in range(count)} | {f"t{count}": EX}
    return json.dumps({"@context": terms, "@id": f"{EX}a", "@type": f"{EX}Fruit"})


DEEP = {
    "terms.nt": triple_terms(100_000),
    "terms.ttl": triple_terms(100_000, "\n"),
    "comments.ttl": triple_terms(100_000, " # )>>\n"),
    "late.rdf": XML.format("<Fruit/>" * 20_000 + "<Fruit><p>" * 20_000 + "</p></Fruit>" * 20_000),
    "escaped.jsonld": chained(20_000, str).replace("@context", "\\u0040context"),
    "prefixes.jsonld": chained(20_000, lambda term: f"{term}:x/"),
    "aliases.jsonld": chained(20_000, lambda term: {"@id": term}),
    "lines.ndjsonld": chained(20_000, str),
    "graphs.jsonld": "[{" + '"@graph":[{' * 300 + "}]" * 301,
    "elements.rdf": XML.format("<Fruit><part>" * 1100 + "</part></Fruit>" * 1100),
    "terms.rdf": XML.format(
        '<Fruit><p rdf:parseType="Triple">' * 50_000 + "<Fruit/>" + "</p></Fruit>" * 50_000
    ).replace("<rdf:RDF", '<rdf:RDF rdf:version="1.2"'),
    "classes.ofn": f"Ontology(SubClassOf(<{EX}a> {'ObjectComplementOf(' * 20_000}",
}


@pytest.mark.parametrize("name", DEEP)
def test_deep_nesting_is_refused(tmp_path, name):
    with pytest.raises(kg2tax.LimitError, match=f"{name} nests .* levels deep") as refusal:
        kg2tax.induce(written(tmp_path / name, DEEP[name]))
    assert refusal.value.limit in (500, 2048)


@pytest.mark.parametrize("name", ["a.nt", "a.ttl"])
def test_nesting_within_the_limit_and_brackets_in_literals_are_read(tmp_path, name):
    code = f'<{EX}a> <{EX}code> "1<<(n)" .\n' * 1000
    path = written(tmp_path / name, typed(KITCHEN) + triple_terms(500) * 2 + code)
    assert edges(kg2tax.induce(path, method="smict")) == KITCHEN_EDGES


def test_a_long_context_without_chains_is_read(tmp_path):
    assert kg2tax.induce(written(tmp_path / "a.jsonld", chained(2000, EX.__add__))).classes


def test_a_context_that_runs_in_a_circle(tmp_path):
    text = chained(20_000, str).replace(f'"{EX}"', '"t0"')
    with pytest.raises(kg2tax.InputError, match="by itself"):
        kg2tax.induce(written(tmp_path / "a.jsonld", text))


@pytest.mark.parametrize(
    ("name", "start", "what"),
    [
        ("a.nt", "", "a line"),
        ("a.jsonl", "", "a line"),
        ("a.jsonld", '{"a": "', "a size"),
        ("a.ofn", "", "a size"),
        ("a.rdf", XML.format("<Fruit><name>")[:-10], "a text"),
        ("a.ttl", "<urn:a> <urn:b> '", "a term"),
    ],
)
def test_what_has_no_end_is_refused_before_it_is_read(tmp_path, monkeypatch, name, start, what):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "MOST_LINE_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "MOST_WHOLE_BYTES", 2 << 20)
    path = tmp_path / f"{name}.gz"
    # The end is damaged, so a reader that got there would fail in another way.
    path.write_bytes(gzip.compress(start.encode()) + gzip.compress(b"x" * (1 << 20)) * 40 + b"end")
    with pytest.raises(kg2tax.LimitError, match=f"{name}.gz has {what} of over"):
        kg2tax.induce(path)


@pytest.mark.parametrize("filler", ["\n", " \r\n", "# note\n"])
def test_blank_lines_never_reach_the_parser_and_still_count(tmp_path, monkeypatch, filler):
    parsed, parse = [], lines._parse_line
    monkeypatch.setattr(lines, "_parse_line", lambda line: parse(parsed.append(line) or line))
    path = written(tmp_path / "a.nt", filler * 100_000 + "nonsense\n" * 1000)
    with pytest.raises(kg2tax.InputError, match="line 100001"):
        kg2tax.induce(path)
    assert parsed == [b"nonsense"]


def test_a_small_graph_with_very_many_tags_on_one_subject_is_refused():
    with pytest.raises(kg2tax.LimitError, match="has 6,000 tags"):
        kg2tax.induce([("one", f"{EX}t{number}") for number in range(6000)])
