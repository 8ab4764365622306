import pytest

from tests.support.graphs import EX, EXAMPLE, run, run_json
from tests.support.relations import FILMS, json_lines, sentences, vague_graph

SPLIT = ("--predicate", "dct:relation")


def table(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


def test_the_pairs_of_a_graph(tmp_path):
    graph = vague_graph(tmp_path / "g.ttl", extra=":x dct:relation :y .")
    printed = run_json("relations", graph, *SPLIT, "--pairs", tmp_path / "p.tsv")
    header, *rows = table(tmp_path / "p.tsv")
    assert header == ["subject", "object", "cluster"]
    assert len(rows) == printed["summary"]["pairs"] == sum(FILMS.values()) + 1
    assert rows[-1] == [f"{EX}x", f"{EX}y", ""]
    assert {row[2] for row in rows[:-1]} == {each["iri"] for each in printed["relations"]}


def test_the_pairs_of_text_from_standard_input(tmp_path):
    path = json_lines(tmp_path / "s.jsonl", sentences(60))
    done = run(
        "relations", "-", "--gold", path, "--pairs", tmp_path / "p.tsv", input=path.read_bytes()
    )
    assert "60 pairs, 3 relations" in done.stdout
    assert "F 1.000" in done.stdout
    assert "Nothing was written" not in done.stdout
    header, *rows = table(tmp_path / "p.tsv")
    assert header == ["line", "cluster"]
    assert [row[0] for row in rows] == [str(line) for line in range(1, 61)]
    assert len({row[1] for row in rows[::3]}) == 1


def test_the_published_method_reports_its_sigma(tmp_path):
    summary = run_json(
        "relations", vague_graph(tmp_path / "g.ttl"), *SPLIT, "--method", "elongated"
    )["summary"]
    assert summary["sigma_squared"] > 0
    assert summary["relations"] == len(FILMS)


def test_a_dry_run_writes_nothing(tmp_path):
    outputs = ["-o", tmp_path / "r.ttl", "--pairs", tmp_path / "p.tsv"]
    assert run("relations", EXAMPLE, *SPLIT, *outputs, "--dry-run").stdout.count("Would write") == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("victim", ["s.jsonl", "gold.jsonl"])
def test_the_table_never_replaces_an_input(tmp_path, victim):
    source, gold = (
        json_lines(tmp_path / name, sentences(30)) for name in ("s.jsonl", "gold.jsonl")
    )
    outputs = ["-o", tmp_path / "r.ttl", "--pairs", tmp_path / victim]
    assert "is an input" in run("relations", source, "--gold", gold, *outputs, status=1).stderr
    assert source.read_bytes() == gold.read_bytes()
    assert not (tmp_path / "r.ttl").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([EXAMPLE], 2, "These could serve:\n  dct:relation (402 triples)"),
        (
            [EXAMPLE, "--predicate", "http://example.org/music#seat"],
            1,
            ":\n  http://example.org/music#seats",
        ),
        ([EXAMPLE, "--predicate", "http://example.org/music#seats"], 1, "ends are both IRIs"),
        ([EXAMPLE, "--predicate", "rdf:type"], 2, "no sub-properties of rdf:type"),
        ([EXAMPLE, *SPLIT, "--spacy", "x"], 2, "cannot be combined"),
        (["s.jsonl", *SPLIT], 2, "not JSON Lines"),
        (["s.jsonl", EXAMPLE], 2, "must be one file"),
        (["missing.jsonl"], 1, "no file missing.jsonl"),
    ],
)
def test_mistakes_are_explained(tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    json_lines(tmp_path / "s.jsonl", sentences(9))
    assert message in run("relations", *arguments, status=status).stderr


def test_a_label_cannot_steer_the_terminal(tmp_path):
    graph = vague_graph(tmp_path / "g.ttl", extra=':Film rdfs:label "Film\\u001B[2J" .')
    assert "Film\\x1b[2J → Person" in run("relations", graph, *SPLIT).stdout


@pytest.mark.parametrize(("option", "name"), [("--pairs", "p.tsv"), ("--report", "r.html")])
def test_only_an_unchanged_output_is_replaced(tmp_path, option, name):
    output = tmp_path / name
    command = "relations", vague_graph(tmp_path / "g.ttl"), *SPLIT, option, output
    for _ in range(2):
        run(*command)
    original = output.read_bytes()
    output.write_bytes(edited := original.replace(b"Person", b"Human"))
    assert "--force" in run(*command, status=1).stderr
    assert output.read_bytes() == edited
    run(*command, "--force")
    assert output.read_bytes() == original
