"""How the command line fails."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.graphs import EXAMPLE, EXAMPLE_ONTOLOGY, run

URL = "http://ann:SEKRET@127.0.0.1:9/sparql"


@pytest.mark.parametrize(
    "arguments",
    [
        ["remove", "http://127.0.0.1:9/sparql", "--graph", "urn:g", "--user", "ann", "SEKRET"],
        ["remove", "http://127.0.0.1:9/sparql", "--graph", "urn:g", URL],
        [URL],
        ["induce", "a.ttl", "--timeout", URL],
        ["induce", "a.ttl", f"--method={URL}"],
        ["induce", "a.ttl", "--alpha", "ann:SEK'\\RET\"SEKRET"],
        ["induce", "a.ttl", "--password=SEKRET"],
        ["induce", "a.ttl", "--password", "SEKRET"],
        ["induce", "a.ttl", "--user", "ann:SEKRET"],
        ["induce", "a.ttl", "--skos=SEKRET"],
    ],
    ids=" ".join,
)
def test_a_usage_error_repeats_no_secret(arguments):
    done = run(*arguments, "--json", status=2)
    assert "Error: " in done.stderr
    assert "SEKRET" not in done.output


@pytest.mark.parametrize(("command", "status"), [("induce", 1), ("audit", 2)])
def test_a_failure_is_json_too_and_an_audit_cannot_judge(tmp_path, command, status):
    data = tmp_path / "a.nt"
    data.write_text("<urn:a> <urn:b> <urn:c> .\nnonsense\n")
    error = json.loads(run(command, data, "--json", status=status).stdout)["error"]
    assert (error["type"], error["line"]) == ("InputError", 2)
    assert "--skip-invalid" in error["message"]


def launch(*arguments, stdout):
    command = [sys.executable, "-m", "kg2tax", *map(str, arguments)]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "arguments", [["--help"], ["induce", EXAMPLE], ["induce", EXAMPLE, "--json"]], ids=len
)
def test_a_full_disk_behind_standard_output(arguments):
    with Path("/dev/full").open("w") as full:
        done = launch(*arguments, stdout=full)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.endswith("No space left on device.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["induce", EXAMPLE], 0), (["audit", EXAMPLE, "--ontology", EXAMPLE_ONTOLOGY], 1)],
)
def test_a_closed_pipe_changes_no_exit_status(arguments, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = launch(*arguments, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, "")
