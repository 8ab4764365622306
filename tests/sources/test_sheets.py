import shlex

import polars as pl
import pytest
from xlsxwriter import Workbook

import kg2tax
from tests.support.graphs import run, run_json

ROWS = [(f"A {n}", ["Möbel|Stuhl", "Möbel|Tisch", "Gefäß|Krug"][n % 3]) for n in range(30)]
EDGES = {("Stuhl", "Möbel"), ("Tisch", "Möbel")}


def sizes(path, **options):
    result = kg2tax.induce(path, **options)
    assert set(result.to_frame().select("child_label", "parent_label").rows()) >= EDGES
    return {each.label: each.subjects for each in result.classes.values()}


EXPECTED = {"Möbel": 20, "Stuhl": 10, "Tisch": 10, "Gefäß": 10, "Krug": 10}


def saved(path, rows, separator=",", start="", end="\n"):
    path.write_text(start + "".join(separator.join(row) + end for row in rows), "utf-8", newline="")
    return path


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("start", ["", "\ufeff", "Objects, as of May\n\n"])
def test_a_sheet_as_people_save_it(tmp_path, separator, start):
    rows = [("Nr.", "Words"), *ROWS[:9], ("", ""), ("Nr.", "Words"), *ROWS[9:]]
    start = start.replace(",", "") if separator == "," else start
    assert sizes(saved(tmp_path / "a.csv", rows, separator, start, "\r\n")) == EXPECTED


@pytest.mark.parametrize("inner", ["; ", ", ", "\n"])
def test_cells_are_split_without_an_option(tmp_path, inner):
    rows = [("id", "tags"), *((name, f'"{tags.replace("|", inner)}"') for name, tags in ROWS)]
    assert sizes(saved(tmp_path / "a.csv", rows)) == EXPECTED


def test_a_row_for_each_tag_needs_no_header(tmp_path):
    rows = [(name, tag) for name, tags in ROWS for tag in tags.split("|")]
    assert sizes(saved(tmp_path / "a.tsv", rows, "\t")) == EXPECTED


def test_the_tags_may_come_first(tmp_path):
    assert sizes(saved(tmp_path / "a.csv", [("a", "b"), *(row[::-1] for row in ROWS)])) == EXPECTED


def test_several_iris_in_a_cell(tmp_path):
    def iris(tags, between):
        return between.join(f"http://example.org/{tag}" for tag in tags.split("|"))

    rows = [("id", "tags"), *((name, iris(tags, " ")) for name, tags in ROWS)]
    assert sizes(saved(tmp_path / "a.csv", rows)) == EXPECTED
    frame = pl.DataFrame([(name, iris(tags, ";")) for name, tags in ROWS], orient="row")
    assert "http://example.org/Stuhl" in kg2tax.induce(frame, split=";").classes


def test_inspect_gives_the_command_for_a_wide_workbook(tmp_path):
    path = tmp_path / "a.xlsx"
    with Workbook(path) as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Made by", "the registrar"])
        sheet = book.add_worksheet("Objects")
        sheet.write(0, 0, "Our objects")
        sheet.write_row(2, 0, ["Year", "Number", "Room", "Tag 1", "Tag 2"])
        for at, (_, tags) in enumerate(ROWS):
            sheet.write_row(3 + at, 0, [1900, at, f"Room {at % 2}", *tags.split("|")])
    assert "--column Number" in run("induce", path, status=1).stderr
    command = shlex.split(run_json("inspect", path)["next_command"])
    assert run_json(*command[1:])["summary"]["classes"] == len(EXPECTED)
    assert sizes(path, columns=["number", "Tag 1", "Tag 2"]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,tags\n1,Möbel\n".encode("cp1252"), "not UTF-8"),
        (b"id,tags\n1,a\n,b\n", "row 3"),
        (b'id,tags\n1,"a\n2,b\n', "quotes"),
        (b"id,tags\n1,a\n2,b\n3,c\n4,d,e\n", "3 columns"),
        (b"tags\na\nb\n", "no two columns"),
    ],
)
def test_an_ambiguous_sheet_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    assert cause in run("induce", tmp_path / "a.csv", status=1).stderr


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_a_taxonomy_is_written_as_a_sheet(tmp_path, name):
    from python_calamine import CalamineWorkbook

    data = saved(tmp_path / "a.csv", [("id", "tags"), *ROWS, ("B", "=1+1")])
    for _ in range(2):
        run("induce", data, "-o", tmp_path / name)
    if name.endswith(".xlsx"):
        rows = CalamineWorkbook.from_path(tmp_path / name).get_sheet_by_index(0).to_python()
    else:
        rows = pl.read_csv(tmp_path / name, separator="," if "csv" in name else "\t").rows()
    paths = {row[0]: row[1] for row in rows}
    assert paths["Stuhl"] == "Möbel > Stuhl"
    assert ("=1+1" if name.endswith(".xlsx") else "'=1+1") in paths
