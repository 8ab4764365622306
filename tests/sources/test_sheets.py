import json
import shlex
import zipfile

import polars as pl
import pytest
from xlsxwriter import Workbook

import kg2tax
from tests.support.graphs import run, run_json
from tests.support.tiers import slow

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
        (b"1,a;b\n2,a;c\n", "commas or by semicolons"),
        (b'id,title,tags\n1,"a,x\n2,b,x\n3,c",y\n', "quotes"),
        (b'id,tags\n1,"[""a""]"\n2,"[""b""]"\n3,"[""c"\n', "row 4"),
        (b"id,Level 1,Level 2\n1,a,b\n2,,c\n", "Level 1 is empty"),
        (b"a,b\n" + b"red,big\nred,small\nblue,big\n" * 9, "--column '#' --column a --column b"),
        (b"id,tags\n1,a\n,b\n", "row 3"),
        (b'id,tags\n1,"a\n2,b\n', "quotes"),
        (b"id,tags\n1,a\n2,b\n3,c\n4,d,e\n", "row 5"),
        (b"id,tags\n", "no row below"),
        (b"id,tags\nA1,\nA2,\nA2,\n", "only id is filled"),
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


def tree(result):
    return set(result.to_frame().select("child_label", "parent_label").rows())


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.mark.parametrize(
    "spell",
    [
        json.dumps,
        repr,
        lambda tags: json.dumps([{"id": 1, "name": tag} for tag in tags]),
        *slow(lambda tags: repr(tags).replace(",", ""), lambda tags: f"[{', '.join(tags)}]"),
    ],
)
def test_lists_as_programs_write_them(tmp_path, spell):
    rows = [(name, quoted(spell(tags.split("|")))) for name, tags in ROWS]
    assert sizes(saved(tmp_path / "a.csv", [("id", "tags"), *rows, ("B", "[]")])) == EXPECTED


@pytest.mark.parametrize(("name", "encoding"), [("a.csv", "cp1252"), ("a.txt", "utf-16")])
def test_the_summary_says_what_was_read(tmp_path, name, encoding):
    rows = "".join(f"{name}\t{'x' * (200_000 * (name == 'A 3'))}\t{tags}\n" for name, tags in ROWS)
    (tmp_path / name).write_bytes(f"Nr.\tNotiz\tWörter\n{rows}B\t\tN/A\n".encode(encoding))
    flags = "--column", "Nr.", "--column", "Wörter", "--report", tmp_path / "a.html"
    done = run("induce", tmp_path / name, *flags)
    said = "The subjects are in Nr.. The tags are in Wörter. Cells are split at '|'. No tag is in 1"
    assert all(part in done.stdout for part in ("Read 31 rows", "Gefäß (10)", "Not read: Notiz"))
    assert (said in done.stdout, "N/A" in done.stderr) == (True, True)
    assert ("in Windows-125" in done.stdout) == (encoding == "cp1252")
    assert str(tmp_path) not in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    "rows",
    [
        [("Report:", "Holdings"), ("Date:", "2026-01-04"), ("Nr.", "Words"), *ROWS],
        [("On show", " May 2026"), ("Nr.", "Words"), *ROWS],
        [(name, tags.replace("|", "; ")) for name, tags in ROWS],
        [("Words",), *((tags,) for _, tags in ROWS)],
        [("Tag", "tag"), *(tags.split("|") for _, tags in ROWS)],
        [("", "Word", "Word"), *((name, *tags.split("|")) for name, tags in ROWS)],
        [("Nr.", *EXPECTED), *((n, *("x" * (t in tags) for t in EXPECTED)) for n, tags in ROWS)],
        [("Nr.", "Words" + "," * 400_000), *ROWS],
    ],
    ids=["notes", "title", "no header", "alone", "no subject", "repeated", "one-hot", "commas"],
)
def test_the_one_reading_that_loses_nothing_needs_no_option(tmp_path, rows):
    assert sizes(saved(tmp_path / "a.csv", rows)) == EXPECTED


def test_a_stray_quote_between_tabs_is_text(tmp_path):
    titles = {"A 3": '"Untitled', "A 20": 'Disc 12"'}
    rows = [("id", "title", "tags"), *((n, titles.get(n, "t"), tags) for n, tags in ROWS)]
    assert sizes(saved(tmp_path / "a.tsv", rows, "\t"), columns=["id", "tags"]) == EXPECTED


def test_inspect_lists_the_columns_and_takes_no_amount_for_a_subject(tmp_path):
    rows = [(str(at % 4 * 1000), "ab"[at % 2] * 3, tags) for at, (_, tags) in enumerate(ROWS)]
    result = kg2tax.inspect(saved(tmp_path / "a.csv", [("budget", "type", "words"), *rows]))
    assert result.suggested_keywords["columns"] == ["#", "words"]
    assert [each.examples[0] for each in result.columns] == ["Möbel", "aaa", "0"]
    assert sizes(tmp_path / "a.csv", **result.suggested_keywords) == EXPECTED


def test_a_comma_within_a_name_splits_nothing(tmp_path):
    rows = [(str(n), quoted(["Smith, Ann", "Hats, caps", "Socks"][n % 3])) for n in range(30)]
    assert len(kg2tax.induce(saved(tmp_path / "a.csv", [("id", "tags"), *rows])).classes) == 3


PETS = {("Beds (Cats)", "Cats"), ("Beds (Dogs, large)", "Dogs, large"), ("Leads", "Dogs, large")}
PATHS = [("Cats", "Beds"), ("Dogs, large", "Beds"), ("Dogs, large", "Leads")] * 4


@pytest.mark.parametrize(
    ("header", "spell", "options"),
    [
        ("path", lambda steps: quoted(" > ".join(steps)), {}),
        ("path", lambda steps: quoted(f"/{'/'.join(steps)};{steps[0]}"), {"path_separator": "/"}),
        ("Level 2,Level 1", lambda steps: ",".join(map(quoted, steps[::-1])), {}),
        ("Category,Sub-category", lambda steps: ",".join(map(quoted, steps)), {}),
    ],
)
def test_paths_and_levels_state_their_hierarchy(tmp_path, header, spell, options):
    rows = [("id", header), *((str(at), spell(steps)) for at, steps in enumerate(PATHS))]
    assert tree(kg2tax.induce(saved(tmp_path / "a.csv", rows), **options)) == PETS


def test_a_merged_cell_holds_for_its_rows(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range(0, 0, 0, 2, "Our objects")
        sheet.write(1, 0, "Number")
        sheet.merge_range(1, 1, 1, 2, "Words")
        sheet.merge_range(2, 1, 11, 1, "Gefäß")
        sheet.merge_range(12, 1, 31, 1, "Möbel")
        sheet.write_column(2, 0, range(30))
        sheet.write_column(2, 2, ["Krug"] * 10 + ["Stuhl", "Tisch"] * 10)
        sheet.write(5, 16_383, " ")
    assert sizes(tmp_path / "a.xlsx") == EXPECTED


@pytest.mark.parametrize("kind", ["far cell", *slow("repeated text", "long text")])
def test_a_small_workbook_that_would_fill_the_memory_is_refused(tmp_path, kind):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["z" * 30_000] * (20_000 if kind == "repeated text" else 2))
        sheet.write(*((1_000_000, 16_000) if kind == "far cell" else (0, 1)), "there")
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx") as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w", 8) as new,
    ):
        for name in old.namelist():
            longer = b"z" * (30_000 + 20_000_000 * (kind == "long text"))
            new.writestr(name, old.read(name).replace(b"z" * 30_000, longer))
    with pytest.raises(kg2tax.LimitError, match="limit"):
        kg2tax.induce(tmp_path / "b.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        "Code,Parent code,Name\n01,0,Möbel\n02,01,Stuhl\n03,01,Tisch\n",
        "term,broader\nStuhl,Möbel\nTisch,möbel\n",
        "Tier 1,Tier 2\nMöbel,\n,Stuhl\n,Tisch\n",
        "Category\nMöbel\nMöbel > Stuhl\nMöbel > Tisch\n",
        "Id,Name,Above\nID,LABEL,SC % SPLIT=|\nX:1,Möbel,\nX:2,Stuhl,Möbel\nX:3,Tisch,X:1\n",
        None,
    ],
    ids=["codes", "names", "outline", "paths", "ROBOT", "own"],
)
def test_a_taxonomy_in_a_sheet_is_an_ontology(tmp_path, text):
    ontology = tmp_path / "o.csv"
    if text:
        ontology.write_text(text, "utf-8")
    else:
        kg2tax.induce(saved(tmp_path / "a.csv", [("id", "tags"), *ROWS])).save(ontology)
    result = kg2tax.induce([(1, "stuhl"), (2, "Tisch")], ontology=ontology)
    assert (tree(result), result.summary()["new"]) == (EDGES, 0)
    assert kg2tax.audit(ontology).findings == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name,parent\n1,a,\n2,b,7\n", "row 3: no row has the parent 7"),
        ("id,name,parent\n1,aa,\n2,aa,\n3,b,aa\n4,c,1\n", "aa names several"),
        ("id,name\n1,a\n", "lists no taxonomy"),
    ],
)
def test_a_faulty_taxonomy_is_refused(tmp_path, text, cause):
    (tmp_path / "o.csv").write_text(text)
    with pytest.raises(kg2tax.InputError, match=cause):
        kg2tax.induce([(1, "b")], ontology=tmp_path / "o.csv")


def test_a_sheet_and_an_obo_file_are_audited_alone(tmp_path):
    sheet = saved(tmp_path / "a.csv", [("id", "name", "parent"), "1a2", "2b1"])
    assert [each.kind for each in kg2tax.audit(sheet).findings][:1] == ["cycle"]
    terms = (
        "[Term]\nid: X:1\n\n[Term]\nid: X:2\nis_a: X:1\n\n[Term]\nid: X:3\nis_a: X:1\nis_a: X:2\n"
    )
    (tmp_path / "a.obo").write_text(f"format-version: 1.2\n\n{terms}")
    assert [each.kind for each in kg2tax.audit(tmp_path / "a.obo").findings] == ["redundant"]


def test_a_stray_mark_makes_no_keyword_of_its_own():
    result = kg2tax.induce([(1, "erosion,"), (2, "erosion,"), (3, "erosion"), (4, "erosion.")])
    assert [(each.label.lower(), each.subjects) for each in result.classes.values()] == [
        ("erosion", 4)
    ]
