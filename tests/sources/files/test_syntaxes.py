import bz2
import gzip
import lzma
import random

import pytest
import rdflib
from rdflib.compare import isomorphic

import kg2tax
from kg2tax.rdf.triples import as_ntriples
from kg2tax.rdf.vocabulary import OWL
from kg2tax.sources.files.inputs import file_inputs
from kg2tax.sources.files.source import FileSource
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
from tests.support.tiers import slow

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
@pytest.mark.parametrize("name", ["data.{}", "data", *slow("DATA.{}", "data.owl")])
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
    overwritten = (packed[:at] + b"\xff" * 8 + packed[at + 8 :] for at in (10, 14, middle))
    for damaged in (packed[:-9], *overwritten):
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


@pytest.mark.parametrize("syntax", ["turtle", "xml", "json-ld"])
def test_relative_iris_keep_the_folder_out_of_every_output(tmp_path, syntax):
    text = rdflib.Graph().parse(data=LINES, format="nt").serialize(format=syntax)
    text = text.replace(EX, "#") if syntax != "turtle" else LINES.replace(EX, "#")
    path = written(tmp_path / f"my data.{SYNTAXES[syntax]}", text)
    outputs = tmp_path / "out.ttl", tmp_path / "out.html"
    printed = run_json("induce", path, "-o", outputs[0], "--report", outputs[1])
    base = f"https://relative.invalid/my%20data.{SYNTAXES[syntax]}"
    assert f"{base}#Fruit" in {axiom["parent"] for axiom in printed["axioms"]}
    assert not any(tmp_path.name in output.read_text() for output in outputs)


def test_files_of_one_name_keep_their_relative_subjects_apart(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        written(tmp_path / folder / "data.ttl", "<#item> a :Fruit .")
    assert kg2tax.induce(tmp_path).classes[f"{EX}Fruit"].subjects == 2


@pytest.mark.parametrize(
    ("base", "reference", "expected"),
    [("zoo", "/Dog", "zoo/Dog"), ("zoo#", "Dog", "zoo#Dog"), ("zoo", "#Dog", "zoo#Dog")],
)
def test_owl_xml_has_the_iris_that_protege_shows(tmp_path, base, reference, expected):
    classes = "".join(f'<Class IRI="{reference}{number}"/>' for number in range(3))
    text = (
        f'<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://example.org/{base}">'
        f'<Prefix name="" IRI="http://example.org/other#"/><Import>{EX}</Import>'
        f"<EquivalentClasses>{classes}</EquivalentClasses></Ontology>"
    ).replace("xml:base", f'ontologyIRI="{EX}o" xml:base')
    triples = FileSource(file_inputs([written(tmp_path / "a.owx", text)])).schema()
    equivalent = triples.filter(p=OWL["equivalentClass"])
    assert {*equivalent["s"], *equivalent["o"]} == {
        f"<http://example.org/{expected}{number}>" for number in range(3)
    }
    assert triples.filter(p=OWL["imports"])["o"].to_list() == [f"<{EX}>"]


@pytest.mark.parametrize("name", ["a.ofn", "a.owl"])
def test_owl_functional_syntax(tmp_path, expected, name):
    pairs = rdflib.Graph().parse(data=LINES, format="nt").subject_objects()
    assertions = "".join(f"ClassAssertion(<{kind}> <{item}>)\n" for item, kind in pairs)
    text = (
        f'# A comment\nPrefix(k:=<{EX}>)\nOntology(<{EX}>\n# Class: k:Fruit (a 5" (fruit)\n'
        f'AnnotationAssertion(rdfs:label k:Fruit "Obst"@de)\n{assertions})'
    )
    result = kg2tax.induce(written(tmp_path / name, text))
    assert result.memberships() == expected[2]
    assert result.classes[f"{EX}Fruit"].label == "Obst"
    fruit = kg2tax.induce(tmp_path / name, subject_class="k:Fruit")
    assert f"{EX}Tool" not in fruit.classes


@pytest.mark.parametrize("text", ["a &amp; b", "a<!-- c -->b", " <![CDATA[<b>]]> ", "a\r\nb"])
def test_long_rdf_xml_is_read_as_short_is(tmp_path, text):
    """The short one goes through libxml2, and the long one only if it must."""
    plain = f'<Fruit rdf:about="{EX}a"/>'
    node = f'<Fruit rdf:about="{EX}a"><name xml:lang="">{text}</name></Fruit>'
    short, long = tmp_path / "short.rdf", tmp_path / "long.rdf"
    short.write_bytes(XML.format(node).encode())
    long.write_bytes(gzip.compress(("\ufeff" + XML.format(plain * 3000 + node)).encode()))
    expected = FileSource(file_inputs([short])).triples()
    assert FileSource(file_inputs([long])).triples().equals(expected)
    long.write_bytes(XML.format(plain * 3000).encode().removesuffix(b"</rdf:RDF>"))
    with pytest.raises(kg2tax.InputError, match="end of data"):
        kg2tax.induce(long)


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
        ("a.nt", LINES + f"<{EX}a b> <{RDF}type> <{EX}o> .\n", "line 71: Invalid IRI"),
        ("a.ttl", LINES + f"<{EX}a b> a <{EX}o> .\n", "line 71: Invalid IRI"),
        ("a.nt", LINES + f'<{EX}a> <{EX}unused> "cut', "line 71"),
        ("a.nt", LINES[:-20], "line 70"),
        ("a.nt", LINES.encode("latin-1"), "line 19"),
        ("a.ttl", LINES.encode("latin-1"), "line 19"),
        ("a.ttl", LINES.encode("utf-16"), "UTF-16"),
        ("a.ttl", "ex:a a ex:B .", "prefix"),
        ("a.ttl", "", "no triples"),
        ("a.ttl", "<!DOCTYPE html><html></html>", "web page"),
        ("a.owl", "Prefix(:=<http://example.org/>)\nOntology(SubClassOf(:A", "line 2"),
        ("a.dat", "item,tag\n1,jazz\n", "a table, not RDF"),
        ("a.ris", "TY  - JOUR\nKW  - jazz\n", "bibliographic"),
        ("a.obo", "format-version: 1.2\n[Term]\nid\n", "not valid OBO: line"),
        ("a.json", '{"graphs": [{"nodes": []}]}', "OBO Graph.*robot convert"),
        ("a.ttl", spelt("xml"), "looks like RDF/XML"),
        ("a.nt", "@prefix a: <http://example.org/> .", "looks like Turtle"),
        ("a.ttl", LINES + f'<{EX}a\\"> a <{EX}b> .', "escape.*extension .nt"),
        ("a.ndjsonld", '{"@id": "urn:a"}\n\n{"@id": }', "line 3"),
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


FLAWS = [f"<{EX}a b>", '"a \\u0041"@notalanguagetag', "<http://[>"]


@pytest.mark.parametrize("name", ["a.nt", "a.ttl"])
@pytest.mark.parametrize("value", FLAWS)
def test_a_flaw_stops_only_a_run_that_uses_its_predicate(tmp_path, expected, name, value):
    path = written(tmp_path / name, f"<{EX}a> <{EX}page> {value} .\n" + LINES)
    result = kg2tax.induce(path)
    assert outcome(result) == expected
    assert (
        f"skipped: 1. They give no tags or axioms, and stand under {EX}page" in result.warnings[0]
    )
    for options in ({"predicates": f"{EX}page"}, {"tags": "pairs"}):
        with pytest.raises(kg2tax.InputError, match="skip_invalid") as refusal:
            kg2tax.induce(path, **options)
        assert value in path.read_text().splitlines()[refusal.value.line - 1]


@pytest.mark.parametrize("name", ["a.nt", "a.ttl"])
def test_a_language_string_without_a_language_is_a_string(tmp_path, name):
    label = f'<{EX}Fruit> <http://xmlns.com/foaf/0.1/name> "Obst"^^<{RDF}langString> .\n'
    result = kg2tax.induce(written(tmp_path / name, LINES + label))
    assert (result.classes[f"{EX}Fruit"].label, result.warnings) == ("Obst", ())


@pytest.mark.parametrize("graph", ["", f" <{EX}g>"])
def test_a_quoted_triple_is_not_stated(tmp_path, expected, graph):
    quoted = f'<< <{EX}a> <{RDF}type> <{EX}Ghost> >> <{EX}certainty> "0.1"{graph} .\n'
    result = kg2tax.induce(written(tmp_path / "a.nq", quoted + LINES))
    assert (outcome(result), result.warnings) == (expected, ())
