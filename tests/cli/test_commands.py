import os
import random
import shlex
import subprocess
import sys

import pytest

import kg2tax
from kg2tax.cli import main
from tests.support.graphs import EXAMPLE, KITCHEN, random_sizes, run, run_json, typed, written


@pytest.mark.parametrize("command", [[], *([name] for name in main.commands)], ids=str)
def test_help_has_examples(command):
    assert "Example" in run(*command, "--help").stdout


def test_help_loads_no_heavy_library():
    code = """
import sys
from click.testing import CliRunner
from kg2tax.cli import main
for command in [[], *([name] for name in main.commands)]:
    assert CliRunner().invoke(main, [*command, "--help"]).exit_code == 0
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "click" in loaded
    assert not loaded & {"numpy", "scipy", "polars", "rdflib", "pyoxigraph", "owlready2", "rich"}


@pytest.mark.slow
@pytest.mark.parametrize("method", ["auto", "smict"])
def test_order_and_hash_seed_change_no_byte(tmp_path, method):
    lines = typed(random_sizes(5, classes=40)).splitlines(keepends=True)
    outputs = set()
    for seed in range(2):
        random.Random(seed).shuffle(lines)
        data, output = written(tmp_path / "data.nt", "".join(lines)), tmp_path / f"{seed}.owl"
        command = [sys.executable, "-m", "kg2tax", "induce", data, "-o", output, "--method", method]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": str(seed)}, check=True)
        outputs.add(output.read_bytes())
    assert len(outputs) == 1


def test_a_large_tree_is_shortened_unless_asked(tmp_path):
    data = written(tmp_path / "a.nt", typed({f"Leaf{n} Mid{n % 9} Top": 4 for n in range(200)}))
    printed = run("induce", data).stdout
    assert len(printed.splitlines()) < 65
    assert "Top (800)" in printed
    assert "Nothing was written" in printed
    assert run("induce", data, "--full-tree").stdout.count("Leaf") == 200


def test_labels_cannot_act_on_the_terminal(tmp_path):
    data = written(
        tmp_path / "a.ttl", typed(KITCHEN) + r':Fruit rdfs:label "a\u001B[2J\nb[/red]" .'
    )
    for command in (["induce"], ["explain", "--tag", "Apple"], ["audit"]):
        printed = run(*command, data, color=True).stdout
        assert "\x1b" not in printed
        assert "\nb[/red]" not in printed
        assert "b[/red]" in printed


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-o", "out.txt"], 2, "should end in"),
        (["-o", "nowhere/out.owl"], 1, "no folder nowhere"),
        (["-o", "out.owl", "--report", "nowhere/out.html"], 1, "no folder nowhere"),
        (["-o", "out.owl", "--report", "out.owl"], 2, "same file"),
        (["-o", "data.nt"], 1, "is an input"),
        (["-o", "out.owl", "--report", "data.nt"], 1, "is an input"),
        (["--to-graph", "http://example.org/g"], 2, "--update-endpoint"),
        (["--predicate", "dct:subjects"], 1, "rdf:type (35 subjects)"),
        (["--decisions", "none.txt"], 1, "none.txt"),
        (["--parts", "parts"], 2, "--scheduler"),
    ],
    ids=str,
)
def test_usual_mistakes_lose_and_write_nothing(tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    data = written(tmp_path / "data.nt", typed(KITCHEN))
    assert message in run("induce", "data.nt", *arguments, status=status).stderr
    assert list(tmp_path.iterdir()) == [data]
    assert data.read_text() == typed(KITCHEN)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (typed(KITCHEN), []),
        (typed(KITCHEN, "dct:subject"), ["--predicate", "dct:subject", "--skos"]),
        (
            "".join(f":s{n} :name {n} ; :p{n % 2} {n} .\n" for n in range(18)),
            ["--tags", "predicates"],
        ),
    ],
    ids=["types", "topics", "untyped"],
)
def test_inspect_suggests_a_command_that_works(tmp_path, text, options):
    data = written(tmp_path / "my data.ttl", text)
    command = shlex.split(run_json("inspect", data)["next_command"])
    assert command == ["kg2tax", "induce", str(data), *options]
    assert run_json(*command[1:])["axioms"]


def test_inspect_measures_coverage_and_cooccurrence(tmp_path):
    text = typed({"Apple Fruit": 3, "Fork": 1}) + "".join(f":x{n} :p {n} .\n" for n in range(4))
    (types,) = kg2tax.inspect(written(tmp_path / "a.ttl", text)).candidates
    assert (types.values, types.coverage, types.cooccurrence) == (3, 0.5, 0.75)


def test_the_library_prints_nothing_and_reports_progress(tmp_path, capfd):
    steps = []
    kg2tax.induce(EXAMPLE, progress=lambda step, *_: steps.append(step)).save(tmp_path / "a.owl")
    assert capfd.readouterr() == ("", "")
    assert (steps[0], steps[-1]) == ("Reading", "Writing")


def test_what_the_summary_says_is_no_warning_too(tmp_path):
    data = written(tmp_path / "a.nt", typed({**KITCHEN, "Apples Fruit": 4}))
    assert run("induce", data).output.count("are likely one") == 1
    assert "are likely one" in run("induce", data, "--json").stderr
