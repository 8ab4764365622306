"""A file is replaced only if it is empty, or as kg2tax wrote it."""

import csv
import errno
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import kg2tax
from kg2tax.export import files
from kg2tax.export.serialising import serialised
from tests.support.graphs import EXAMPLE, KITCHEN, run, typed, written

FORMATS = Path(__file__).parent.parent / "formats"
# One for each place of the checksum.
NAMES = ["a.RDF", "a.ttl", "a.jsonld", "a.tsv"]
KINDS = {**files.RDF, **files.PAGE, **files.TABLE, **files.PATCH}
EDITS = {
    "appended": lambda text: text + b"\n# mine\n",
    "replaced": lambda text: text.replace(b"Apple", b"Ample"),
    "cut": lambda text: text[:-20],
    "prefixed": lambda text: b" " + text,
}


def write(path, word="Apple", inputs=(), force=False):
    text = f"# {word} is the word, and this line is long enough to be cut.\n"
    files.write_file(path, KINDS, [text.encode()], inputs, force)


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return written(tmp_path / "data.ttl", typed(KITCHEN))


@pytest.mark.parametrize("name", NAMES)
def test_an_empty_file_and_an_untouched_one_are_replaced(tmp_path, name):
    path = tmp_path / name
    path.touch()
    write(path)
    write(path, "Plum")
    assert b"Plum" in path.read_bytes()


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("name", NAMES)
def test_a_changed_file_needs_force(tmp_path, name, edit):
    path = tmp_path / name
    write(path)
    changed = EDITS[edit](path.read_bytes())
    path.write_bytes(changed)
    with pytest.raises(kg2tax.OutputError, match=r"changed since.*force=True") as refusal:
        write(path, "Plum")
    assert (refusal.value.target, path.read_bytes()) == (str(path), changed)
    write(path, "Plum", force=True)
    write(path, "Pear")


@pytest.mark.parametrize("name", NAMES)
def test_force_does_not_reach_an_input_under_another_name(tmp_path, name):
    write(tmp_path / name)
    (tmp_path / "link").symlink_to(tmp_path / name)
    with pytest.raises(kg2tax.OutputError, match="is an input"):
        write(tmp_path / name, inputs=[tmp_path / "link"], force=True)


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["--report", "mine.ttl"], 2, "should end in one of .html"),
        (["-o", "out.html"], 2, "should end in one of .owl"),
        (["-o", "mine.ttl"], 1, "did not write it"),
        (["-o", "mine.ttl", "--dry-run"], 1, "did not write it"),
        (["-o", "new.ttl", "--report", "mine.html"], 1, "did not write it"),
        (["-o", "mine.ttl", "--subject-query", "mine.ttl"], 1, "is an input"),
        (["-o", "mine.ttl", "--ontology", "mine.ttl"], 1, "is an input"),
    ],
)
def test_an_output_is_refused_before_the_source_is_read(data, arguments, status, complaint):
    for name in ("mine.ttl", "mine.html"):
        Path(name).write_text("mine")
    before = {path: path.read_bytes() for path in data.parent.iterdir()}
    assert complaint in run("induce", "absent.ttl", *arguments, status=status).stderr
    assert {path: path.read_bytes() for path in data.parent.iterdir()} == before


def test_a_result_among_the_sources_is_replaced_only_while_untouched(data):
    for _ in range(2):
        run("induce", "*.ttl", "-o", "result.ttl")
    result = Path("result.ttl")
    edited = result.read_text().replace("#Fruit>", "#Tool>", 1)
    result.write_text(edited)
    run("induce", data, result, "-o", result, status=1)
    assert result.read_text() == edited


@pytest.mark.slow
def test_the_file_behind_standard_input_is_an_input(data):
    before = data.read_bytes()
    code = "import kg2tax; kg2tax.induce('-').save('data.ttl', force=True)"
    for command in (["-m", "kg2tax", "induce", "-", "-o", "data.ttl"], ["-c", code]):
        with data.open() as content:
            done = subprocess.run(
                [sys.executable, *command], stdin=content, capture_output=True, check=False
            )
        assert b"is an input" in done.stderr
    assert data.read_bytes() == before


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "Full"), kg2tax.OutputError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, fault, raised):
    def blocks():
        yield b"# A first chunk."
        raise fault

    write(path := tmp_path / "a.ttl")
    before = path.read_bytes()
    with pytest.raises(raised):
        files.write_file(path, files.RDF, blocks(), inputs=(), force=False)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_a_fault_that_the_disk_reports_only_once_fails_the_write(tmp_path, monkeypatch):
    faults = [OSError(errno.EIO, "Input/output error")]

    def sync(file):
        if faults:
            raise faults.pop()

    write(path := tmp_path / "a.nt")
    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", sync)
    with pytest.raises(kg2tax.OutputError, match="Input/output error"):
        write(path, "Plum")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_a_replaced_file_keeps_its_link_and_permissions(tmp_path):
    write(real := tmp_path / "real.owl")
    real.chmod(0o600)
    (link := tmp_path / "link.owl").symlink_to(real)
    write(link, "Plum")
    assert link.is_symlink()
    assert (b"Plum" in real.read_bytes(), real.stat().st_mode & 0o777) == (True, 0o600)


def test_an_export_without_a_checksum_needs_force(data):
    old = Path(shutil.copy(FORMATS / "taxonomy-1.ttl", "old.ttl"))
    with pytest.raises(kg2tax.OutputError, match="changed since"):
        kg2tax.induce(data).save(old)
    assert old.read_bytes() == (FORMATS / "taxonomy-1.ttl").read_bytes()


def test_text_stays_text_in_a_table():
    labels = ["=1+1", " @x", '"a\tb\r\nc', "\x1b[0m", "", None, "a-b"]
    table = pl.DataFrame({"label": labels, "number": [-1] * len(labels)})
    lines = b"".join(files.table_lines(table)).decode().splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t"))
    assert [row["label"] for row in rows] == ["'=1+1", "' @x", '"a b  c', " [0m", "", "", "a-b"]
    assert {row["number"] for row in rows} == {"-1"}


@pytest.mark.parametrize("existed", [True, False])
def test_an_edit_made_while_the_replacement_is_written_is_kept(tmp_path, monkeypatch, existed):
    path, result = tmp_path / "out.ttl", kg2tax.induce(EXAMPLE)
    if existed:
        result.save(path)

    def editing(*arguments):
        path.write_text("# mine")
        yield from serialised(*arguments)

    monkeypatch.setattr("kg2tax.export.results.serialised", editing)
    with pytest.raises(kg2tax.OutputError, match="was changed while"):
        result.save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["# mine"]


def test_nothing_is_written_if_a_later_output_proves_to_be_an_input(data):
    Path("same.tsv").hardlink_to(data)
    failed = run("induce", "*.ttl", "-o", "out.owl", "--table", "same.tsv", "--force", status=1)
    assert "is an input" in failed.stderr
    assert not Path("out.owl").exists()
