import gzip
import io
import json
import tarfile
import zipfile

import pytest
from xopen import xopen

import kg2tax
from tests.support.graphs import EX, HEADER, KITCHEN, outcome, run, run_json, typed, written
from tests.support.tiers import slow

LINES = typed(KITCHEN).splitlines(keepends=True)
BLANK = f"_:b <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{EX}Fruit> .\n"
MEMBERS = {
    "README.md": b"# A dump",
    "package.json": b'{"name": "dump"}',
    "catalog-v001.xml": b"<catalog/>",
    "data/a.nt": "".join([*LINES[:20], BLANK]).encode(),
    "data/._a.nt": b"\0\5\26\7",
    "data/b.NT.gz": gzip.compress("".join([*LINES[20:40], BLANK]).encode()),
    "c.ttl": "".join(["\ufeff", HEADER, *LINES[40:]]).encode(),
}


def packed(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.mkdir("data")
            for name, content in members.items():
                archive.writestr(name, content)
    elif path.suffix:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for name, content in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
        with xopen(path, "wb", threads=0, format="gz" if path.suffix == ".tgz" else None) as file:
            file.write(buffer.getvalue())
    else:
        for name, content in members.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    return path


@pytest.mark.parametrize("name", ["dump", "d.zip", "d.tar", "d.tar.gz", "d.tgz", "d.tar.zst"])
def test_the_rdf_in_an_archive_or_a_folder_is_read(tmp_path, name):
    blanks = BLANK + BLANK.replace("_:b", "_:c")
    expected = kg2tax.induce(written(tmp_path / "clean.nt", "".join(LINES) + blanks))
    result = kg2tax.induce(packed(tmp_path / name, MEMBERS))
    assert outcome(result) == outcome(expected)
    (warning,) = result.warnings
    assert all(other in warning for other in ("README.md", "package.json", "catalog-v001.xml"))


def test_an_archive_on_standard_input(tmp_path):
    content = packed(tmp_path / "d.zip", MEMBERS).read_bytes()
    assert run_json("inspect", "-", input=content)["subjects"] == sum(KITCHEN.values()) + 2


@pytest.mark.parametrize("name", ["d.zip", "d.tar", "d.tar.gz", "d.tar.zst"])
def test_a_cut_archive_is_never_taken_for_whole(tmp_path, name):
    path = packed(tmp_path / name, {"a.nt": LINES[0].encode(), "b.nt": "".join(LINES).encode()})
    content = path.read_bytes()
    for size in (1024, 1100, 2000) if name == "d.tar" else (len(content) // 2, len(content) - 6):
        path.write_bytes(content[:size])
        with pytest.raises(kg2tax.InputError, match=name):
            kg2tax.induce(path)


def test_a_fault_in_a_member_names_it_and_its_line(tmp_path):
    path = packed(tmp_path / "d.tar.gz", {**MEMBERS, "z.nt": (LINES[0] + "nonsense").encode()})
    with pytest.raises(kg2tax.InputError, match=r"d\.tar\.gz/z\.nt, line 2"):
        kg2tax.induce(path)


def test_a_folder_without_rdf(tmp_path):
    with pytest.raises(kg2tax.InputError, match="holds no triples"):
        kg2tax.induce(tmp_path)
    with pytest.raises(kg2tax.InputError, match=r"holds no triples.*notes\.txt"):
        kg2tax.induce(written(tmp_path / "notes.txt", "").parent)


def test_results_kept_in_the_folder_are_not_read_and_can_be_replaced(tmp_path):
    folder = packed(tmp_path / "dump", MEMBERS)
    command = ["induce", folder, "-o", folder / "out.ttl", "--report", folder / "out.html"]
    assert run_json(*command)["axioms"] == run_json(*command)["axioms"]


def works(context):
    kinds = [["CreativeWork", ("Book", "Movie")[n % 2]] for n in range(12)]
    return [{"@context": context, "@id": "_:work", "@type": kind} for kind in kinds]


@pytest.mark.parametrize("name", ["a.ndjsonld", "a.jsonld", *slow("a.jsonl", "a")])
@pytest.mark.parametrize(
    "context",
    ["https://schema.org", ["http://schema.org/", {"x": EX}], {"@import": "https://schema.org/"}],
    ids=str,
)
def test_json_ld_by_lines_with_the_context_of_schema_org(tmp_path, name, context):
    path = written(tmp_path / name, "\n".join(map(json.dumps, works(context))) + "\n\n")
    assert kg2tax.induce(path).classes["http://schema.org/CreativeWork"].subjects == 12


def test_a_remote_context_from_a_local_file(tmp_path):
    url = "http://127.0.0.1:9/context?v=1"
    text = json.dumps(
        {"@context": url, "@id": f"{EX}a", "kind": "Fruit", "note": '"@context": "x"'}
    )
    path = written(tmp_path / "a.jsonld", text)
    assert "--context" in run("induce", path, status=1).stderr
    terms = {"@vocab": EX, "kind": "@type"}
    context = written(tmp_path / "context.json", json.dumps({"@context": terms}))
    assert list(kg2tax.induce(path, contexts={url: context}).classes) == [f"{EX}Fruit"]
    run("induce", path, "--context", f"{url}={context}")
    with pytest.raises(kg2tax.LimitError, match="remote contexts"):
        kg2tax.induce(path, contexts={url: path})
    with pytest.raises(kg2tax.InputError, match="with a @context"):
        kg2tax.induce(path, contexts={url: written(context, "[]")})


HALVES = {"a.nt": "".join(LINES[::2]).encode(), "b.nt": "".join(LINES[1::2]).encode()}


def halves(folder, suffix=""):
    return [packed(folder / f"{name[0]}{suffix}", {name: HALVES[name]}) for name in HALVES]


@pytest.fixture
def whole(tmp_path):
    return outcome(kg2tax.induce(written(tmp_path / "whole.nt", "".join(LINES))))


@pytest.mark.parametrize("pattern", ["", "/*"])
def test_linked_folders_are_followed_once(tmp_path, whole, pattern):
    first, second = halves(tmp_path)
    (first / "more").symlink_to(second)
    (second / "back").symlink_to(first)
    assert outcome(kg2tax.induce(f"{first}{pattern}")) == whole


@pytest.mark.parametrize(
    ("link", "source"),
    [("a/b.nt", "a"), ("a/more", "a"), ("a/b.nt", "a/*.nt"), ("c", "*/a.nt"), ("a/b.nt", "a/b.nt")],
)
def test_a_dangling_link_is_refused(tmp_path, link, source):
    halves(tmp_path)
    (tmp_path / link).symlink_to("gone")
    with pytest.raises(kg2tax.InputError, match=f"{link} is a link to gone"):
        kg2tax.induce(f"{tmp_path}/{source}")


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, "zip", *slow(tarfile.LNKTYPE)])
@pytest.mark.parametrize("target", ["a.nt", "../elsewhere.nt", ".store/key", "notes.txt", "second"])
def test_a_link_in_an_archive_adds_nothing_or_is_refused(tmp_path, whole, kind, target):
    members = {**HALVES, ".store/key": b"", "notes.txt": b""}
    path = packed(tmp_path / ("d.zip" if kind == "zip" else "d.tar"), members)
    with (zipfile.ZipFile if kind == "zip" else tarfile.open)(path, "a") as archive:
        for name, end in {"c.nt": target, "second": "notes.txt"}.items():
            if kind == "zip":
                link = zipfile.ZipInfo(name)
                link.external_attr = 0o120777 << 16
                archive.writestr(link, end)
            else:
                link = tarfile.TarInfo(name)
                link.type, link.linkname = kind, end
                archive.addfile(link)
    if target == "a.nt":
        assert outcome(kg2tax.induce(path)) == whole
    else:
        with pytest.raises(kg2tax.InputError, match=r"c\.nt is a link"):
            kg2tax.induce(path)


@pytest.mark.parametrize(
    "suffix", [".tar", ".tar.gz", ".zip", *slow(".tar.zst", ".tar.xz", ".tar.bz2")]
)
def test_archives_that_are_joined_with_cat(tmp_path, whole, suffix):
    joined = tmp_path / f"joined{suffix}"
    joined.write_bytes(b"".join(path.read_bytes() for path in halves(tmp_path, suffix)))
    if suffix == ".zip":
        with pytest.raises(kg2tax.InputError, match="joined together"):
            kg2tax.induce(joined)
    else:
        assert outcome(kg2tax.induce(joined)) == whole


@pytest.mark.parametrize("name", ["dump", "d.zip", "d.tar.gz"])
@pytest.mark.parametrize("inner", [".zip", ".tgz"])
def test_an_archive_gives_what_its_folder_gives(tmp_path, whole, name, inner):
    members = {path.name: path.read_bytes() for path in halves(tmp_path, inner)}
    result = kg2tax.induce(packed(tmp_path / name, {**members, ".old/c.nt": BLANK.encode()}))
    assert outcome(result) == whole
    assert ".old" in result.warnings[0]


def test_archives_nest_four_deep(tmp_path):
    members = HALVES
    for _ in range(5):
        members = {"d.tar": packed(tmp_path / "d.tar", members).read_bytes()}
    with pytest.raises(kg2tax.LimitError, match="nests archives"):
        kg2tax.induce(tmp_path / "d.tar")
