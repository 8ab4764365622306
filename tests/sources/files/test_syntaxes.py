import bz2
import gzip
import lzma
import random

import pytest
import rdflib
from rdflib.compare import isomorphic

import kg2tax
from kg2tax.export.serialising import as_ntriples
from kg2tax.sources.files import FileSource, file_inputs
from tests.support.graphs import (
    EX,
    KITCHEN,
    KITCHEN_EDGES,
    edges,
    outcome,
    run_json,
    typed,
    written,
)

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
LINES = typed(KITCHEN)


def spelt(syntax):
    if syntax == "trig":
        return f"<{EX}g> {{\n{LINES}}}"
    if syntax == "nquads":
        return LINES.replace(" .\n", f" <{EX}g> .\n")
    return rdflib.Graph().parse(data=LINES, format="nt").serialize(format=syntax)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    result = kg2tax.induce(written(tmp_path_factory.mktemp("clean") / "clean.nt", LINES))
    assert edges(result) == KITCHEN_EDGES
    assert len(result.memberships()) == sum(KITCHEN.values())
    return outcome(result)


SYNTAXES = {
    "nt": "nt",
    "nquads": "nq",
    "turtle": "ttl",
    "trig": "trig",
    "n3": "n3",
    "xml": "rdf",
    "pretty-xml": "xml",
    "json-ld": "jsonld",
}


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("name", ["data.{}", "DATA.{}", "data.owl", "data"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_every_syntax_under_any_name(tmp_path, expected, syntax, name, start):
    extension = SYNTAXES[syntax].upper() if name.isupper() else SYNTAXES[syntax]
    path = tmp_path / name.format(extension)
    path.write_bytes((start + spelt(syntax)).encode())
    assert outcome(kg2tax.induce(path)) == expected


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_standard_input(syntax):
    printed = run_json("induce", "-", input=gzip.compress(spelt(syntax).encode()))
    assert len(printed["axioms"]) == len(KITCHEN_EDGES)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compression(tmp_path, expected, suffix, module):
    path = tmp_path / f"data.nt.{suffix}"
    packed = module.compress(LINES.encode())
    path.write_bytes(packed)
    assert outcome(kg2tax.induce(path)) == expected
    middle = len(packed) // 2
    for damaged in (packed[:-9], packed[:middle] + b"\xff" * 8 + packed[middle + 8 :]):
        path.write_bytes(damaged)
        with pytest.raises(kg2tax.InputError, match=path.name):
            kg2tax.induce(path)


@pytest.mark.parametrize(
    "text",
    [
        LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        LINES.replace("> <", ">\t<").replace(" .", "."),
        "# a comment\n\n" + LINES.replace(" .\n", " . # more\n"),
        LINES.replace("ê", "\\u00EA"),
        LINES.rstrip(),
        LINES + LINES,
    ],
)
def test_line_spellings(tmp_path, expected, text):
    path = tmp_path / "data.nt"
    path.write_bytes(text.encode())
    assert outcome(kg2tax.induce(path)) == expected


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_xml_in_its_declared_encoding(tmp_path, expected, encoding):
    path = tmp_path / "data.rdf"
    path.write_bytes(spelt("xml").replace("utf-8", encoding, 1).encode(encoding))
    assert outcome(kg2tax.induce(path)) == expected


def test_large_xml_is_read_across_chunks(tmp_path):
    sizes = {types: size * 300 for types, size in KITCHEN.items()}
    path = tmp_path / "data.rdf"
    rdflib.Graph().parse(data=typed(sizes), format="nt").serialize(path, format="xml")
    assert path.stat().st_size > 1 << 20
    lines = written(tmp_path / "data.nt", typed(sizes))
    assert outcome(kg2tax.induce(path)) == outcome(kg2tax.induce(lines))


def test_rdf_xml_is_read_as_rdflib_reads_it(tmp_path):
    path = written(
        tmp_path / "a.rdf",
        f"""<!DOCTYPE r [<!ENTITY a 'http://example.org/'> <!ENTITY b "&a;b#">]>
        <rdf:RDF xmlns:rdf="{RDF}" xmlns="&b;" xml:base="&a;doc" xml:lang="de">
          <Fruit about="#old" rdf:value="rot"><near resource="other"/></Fruit>
          <Fruit rdf:ID="new"><!-- c --><name xml:lang=""> a &amp; <![CDATA[<b>]]>&#10;</name>
            <parts rdf:parseType="Collection"><Seed rdf:nodeID="s"/><Seed/></parts>
            <stem rdf:parseType="Resource"><size rdf:datatype="&b;cm">2</size><e/></stem>
          </Fruit>
          <rdf:Bag rdf:about=""><rdf:li rdf:nodeID="s"/><rdf:li xml:base="&a;x/" rdf:resource="y"/>
          </rdf:Bag>
        </rdf:RDF>""",
    )
    lines = as_ntriples([FileSource(file_inputs([path])).triples()])
    assert isomorphic(rdflib.Graph().parse(data=lines, format="nt"), rdflib.Graph().parse(path))


def test_a_term_past_the_limit(tmp_path):
    with pytest.raises(kg2tax.LimitError, match="16 MB"):
        kg2tax.induce(written(tmp_path / "a.ttl", f":a :b '{'x' * (17 << 20)}' ."))


def test_owl_xml_keeps_iris_whole(tmp_path):
    assertions = "".join(
        f'<ClassAssertion><Class {name}/><NamedIndividual IRI="urn:item:{item}"/></ClassAssertion>'
        for item in range(16)
        for name in ('abbreviatedIRI="k:Fruit"', f'IRI="{("Apple/", "#Plum")[item % 2]}"')
    )
    text = (
        '<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://example.org/o/">'
        f'<Prefix name="k" IRI="{EX}"/>{assertions}</Ontology>'
    )
    result = kg2tax.induce(written(tmp_path / "data.owx", text))
    assert {(axiom.child, axiom.parent) for axiom in result.axioms} == {
        ("http://example.org/o/Apple/", f"{EX}Fruit"),
        ("http://example.org/o/#Plum", f"{EX}Fruit"),
    }


def test_relative_iris_resolve_against_the_file(tmp_path):
    path = written(tmp_path / "data.ttl", LINES.replace(EX, "#"))
    assert f"{path.as_uri()}#Fruit" in kg2tax.induce(path).classes


def test_an_n3_formula_states_nothing(tmp_path, expected):
    quoted = f"<{EX}a> <{EX}says> {{ <{EX}b> a <{EX}Ghost> }} .\n"
    assert outcome(kg2tax.induce(written(tmp_path / "data.n3", LINES + quoted))) == expected


def test_any_order_and_any_split_into_files(tmp_path, expected):
    lines = LINES.splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    written(tmp_path / "a.nt", "".join(lines[:50]))
    written(tmp_path / "b.ttl", "".join(lines[30:]))
    assert outcome(kg2tax.induce(tmp_path / "*")) == expected


XML = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns="{EX}">{{}}</rdf:RDF>'
BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.nt", LINES + f"<{EX}a b> <{EX}p> <{EX}o> .\n", "line 71: Invalid IRI"),
        ("a.nt", LINES[:-20], "line 70"),
        ("a.nt", LINES.encode("latin-1"), "line 19"),
        ("a.ttl", LINES.encode("latin-1"), "line 19"),
        ("a.ttl", LINES.encode("utf-16"), "UTF-16"),
        ("a.ttl", "ex:a a ex:B .", "prefix"),
        ("a.ttl", "", "no triples"),
        ("a.ttl", "<!DOCTYPE html><html></html>", "web page"),
        ("a.owl", "Prefix(:=<http://example.org/>)", "functional syntax"),
        ("a.rdf", spelt("xml")[:-12], "line"),
        ("a.rdf", XML.format('<Fruit rdf:about="http://a/b c"/>'), "Invalid IRI"),
        ("a.rdf", f'<!DOCTYPE r [<!ENTITY e0 "x">{BOMB}]>' + XML.format("&e10;"), "amplification"),
        (
            "a.owx",
            '<Ontology xmlns="http://www.w3.org/2002/07/owl#"><SubClassOf/></Ontology>',
            "OWL",
        ),
        ("a.jsonld", '{"@context": "http://127.0.0.1:9/context", "@id": "a"}', "never fetches"),
        ("a.jsonld", f'{{"@id": "{EX}a b", "@type": "{EX}Fruit"}}', "Invalid IRI"),
        ("a.jsonld", "[{" + '"@graph":[{' * 300 + "}]" * 301, "500 levels"),
        ("a.rdf", XML.format("<Fruit><part>" * 1100 + "</part></Fruit>" * 1100), "2,048"),
        ("a.jsonld", spelt("json-ld")[:-30], "JSON-LD"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_with_their_name_and_cause(tmp_path, name, content, cause):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(kg2tax.InputError, match=f"(?s){name}.*{cause}"):
        kg2tax.induce(path)


def test_json_ld_keys_without_a_meaning_are_no_fault(tmp_path):
    text = f'{{"@id": "{EX}a", "@type": "{EX}Fruit", "note to self": "x", "name": "y"}}'
    assert list(kg2tax.induce(written(tmp_path / "a.jsonld", text)).classes) == [f"{EX}Fruit"]


def test_an_external_entity_is_never_read(tmp_path):
    secret = written(tmp_path / "secret.txt", "hunter2")
    body = XML.format(f'<Fruit rdf:about="{EX}a"><note>&secret;</note></Fruit>')
    path = written(tmp_path / "a.rdf", f'<!DOCTYPE r [<!ENTITY secret SYSTEM "{secret}">]>{body}')
    with pytest.raises(kg2tax.InputError, match="secret") as refusal:
        kg2tax.induce(path, tags="pairs", min_support=1)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("name", ["a.nt", "a.ttl"])
def test_invalid_statements_can_be_skipped_and_counted(tmp_path, expected, name):
    bad = f"<{EX}a b> <{RDF}type> <{EX}Fruit> .\n"
    result = kg2tax.induce(written(tmp_path / name, bad + LINES + bad), skip_invalid=True)
    assert outcome(result) == expected
    assert result.warnings == ("Invalid statements skipped: 2.",)
