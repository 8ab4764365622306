import shlex

import pytest

import kg2tax
from tests.support.graphs import EXAMPLE, KITCHEN, run, run_json, typed, written


def items(pattern, count=60):
    return "".join(pattern.format(n=n, a=n % 6, b=n % 2) + "\n" for n in range(count))


CONCEPTS = items(":c{n} a skos:Concept ; skos:prefLabel 'c{n}'@de ; skos:broader :top{b} .", 6)
GRAPHS = {
    "--predicate dct:subject --skos": CONCEPTS
    + ":scheme a skos:ConceptScheme ."
    + items(":d{n} dct:subject :c{a} ."),
    "--predicate wdt:P31 --hierarchy-predicate wdt:P279": items(":q{n} wdt:P31 :k{a} .")
    + items(":k{n} wdt:P279 :top{b} .", 6),
    "--predicate schema:keywords --split , --skos": items(
        ":d{n} a :Set ; schema:keywords 'k{a}, t{b}' ."
    ),
    "--predicate :classifiedBy/:assigned": items(
        ":o{n} a :Object ; :madeBy [] ; :classifiedBy [ a :Act ; :assigned :k{a}, :t{b} ] ."
    ),
    "": items(":p{n} a :K{a} ; :takes :course{a}, :course{b}x ; :p{b} {n} ."),
    "--predicate :shelf": items(":p{n} a :K{b} ; :shelf :s{a}, :t{b} ."),
    "--predicate dcat:keyword --skip-invalid": items(":d{n} dcat:keyword :k{a}, :t{b} .")
    + ":x dcat:keyword <a b> .",
}


@pytest.mark.parametrize("options", GRAPHS)
def test_the_command_that_an_expert_would_run(tmp_path, options):
    data = written(tmp_path / "data.ttl", GRAPHS[options])
    command = shlex.split(run_json("inspect", data)["next_command"])
    assert command == ["kg2tax", "induce", str(data), *options.split()]
    assert run_json(*command[1:])["classes"]
    assert kg2tax.induce(data, **kg2tax.inspect(data).suggested_keywords).classes


def test_what_the_tags_are_like(tmp_path):
    leaves = written(tmp_path / "a.ttl", CONCEPTS + items(":d{n} dct:subject :c{a} ."))
    broader = "http://www.w3.org/2004/02/skos/core#broader"
    assert kg2tax.inspect(leaves).tags == kg2tax.TagInfo(
        6, 60, 0, 6, ("de",), True, broader, 6, ancestors_stated=False
    )
    assert "Labels:    on 6 of the tags, in de." in run("inspect", leaves).stdout
    both = written(tmp_path / "b.ttl", CONCEPTS + items(":d{n} dct:subject :c{a}, :top{b} ."))
    assert kg2tax.inspect(both).tags.ancestors_stated
    assert kg2tax.inspect(EXAMPLE).tags.ancestors_stated


def test_a_tag_on_every_subject_is_no_sign_of_ancestors(tmp_path):
    text = "".join(f":d{n} dcat:keyword 'all', 'a{n % 5}', 'b{n % 7}' ." for n in range(140))
    assert kg2tax.inspect(written(tmp_path / "a.ttl", text)).tags.ancestors_stated is False


def test_an_ontology_is_told_from_data(tmp_path):
    path = written(tmp_path / "a.ttl", items(":K{n} a owl:Class ; rdfs:subClassOf :T{b} ."))
    assert run_json("inspect", path)["next_command"].endswith(f"YOUR_DATA --ontology {path}")


def test_no_command_is_advised_where_none_would_work(tmp_path):
    path = written(tmp_path / "a.ttl", ":a rdfs:label 'a' .")
    assert run_json("inspect", path)["next_command"] is None


def test_a_repeated_triple_counts_once(tmp_path):
    paths = [written(tmp_path / name, typed(KITCHEN) * 2) for name in ("a.nt", "b.nt")]
    assert kg2tax.inspect(paths).graphs == (kg2tax.GraphInfo(None, 70, "data"),)


def test_it_shows_itself_briefly(tmp_path):
    found = kg2tax.inspect(written(tmp_path / "a.ttl", GRAPHS["--predicate :shelf"]))
    assert repr(found) == "<Inspection: 60 subjects; next: induce(source, predicates=':shelf')>"
    assert ":shelf&quot;</td><td>8</td><td>1.0</td>" in found._repr_html_()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aws-registry.nt.gz", "--predicate dcat:keyword --skos"),
        ("cbm.n3.gz", "--predicate crm:P41i_was_classified_by/crm:P42_assigned"),
        ("wikidata-extract.nt.gz", "--predicate wdt:P31 --hierarchy-predicate wdt:P279"),
        ("starwars.ttl", ""),
    ],
)
def test_published_files(shared_data, name, options):
    found = kg2tax.inspect(shared_data / "published" / name)
    assert " ".join(found.suggested_options) == options


def advised(path):
    lines = run("inspect", path).stdout.splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("  kg2tax ")]


TOOLS = items(":t{n} a :Tool ; :rack :r{a} ; :category :k{a}, :top{b} .")


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        (TOOLS + items(":u{n} a :Tool ; :rack :r{a} .", 12), 12),
        (TOOLS + items(":u{n} a :Fitter ; :shift {b} ."), 0),
        (GRAPHS["--predicate :classifiedBy/:assigned"] + items(":u{n} a :Object ."), 0),
    ],
    ids=["same class", "other class", "path"],
)
def test_types_is_advised_only_where_it_has_something_to_write(tmp_path, text, lacking):
    data = written(tmp_path / "a.ttl", text)
    assert kg2tax.inspect(data).untagged == lacking
    commands = (words for words in advised(data) if words[0] == "types")
    typed = [run_json(*words)["summary"]["newly_typed"] for words in commands]
    assert typed == [lacking] * bool(lacking)


def test_every_command_that_is_advised_for_a_public_graph_has_a_result(shared_data):
    paths = sorted((shared_data / "kinds").glob("*.nt.gz"))
    commands = [words for path in paths for words in advised(path) if "YOUR_DATA" not in words]
    assert len(commands) >= len(paths) > 0
    for words in commands:
        found = run_json(*words)
        assert "findings" in found if words[0] == "audit" else found["classes"], words


def test_a_path_that_gives_every_subject_the_same_tags_is_not_advised(tmp_path):
    sizes = ", ".join(f"[ a :Size ; :sizeType :{name} ]" for name in ("height", "width", "depth"))
    data = written(tmp_path / "a.ttl", items(":o{n} a :K{a} ; :size " + sizes + " ."))
    assert advised(data) == [["induce", str(data)]]
    assert any("/" in each.name for each in kg2tax.inspect(data).candidates)
