"""Reading Turtle in bulk must give what the parser alone gives, for sound and for damaged files."""

import random
import re

import polars as pl
import pyoxigraph
import pytest

from kg2tax.errors import InputError
from kg2tax.sources.files import file_inputs, turtle
from kg2tax.sources.files.parsing import Scan, read_blocks

PROLOGUE = """# A comment, and the directives.
@base <http://example.org/a/b> .
@prefix : <http://example.org/x#> .
PREFIX ex: <sub/>
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
IRIS = [
    *("<http://example.org/a>", "<urn:x:y>", "<http://example.org/it's#b,c;d.>", "<../up>", "<>"),
    *("<http://example.org/a/../b/./c>", "<http://example.org/\\u00e9>", "<mailto:a@example.org>"),
    *(":a", ":", "ex:b", "ex:a.b", "ex:1", "ex:a:b", "ex:é", "ex:木", "ex:a%20b", "ex:a-", "ex:_"),
    *("ex:a\\,b", "ex:a\\#b", "ex:a\\'", "ex:a·b"),
]
BLANKS = ["_:b1", "_:b.2", "_:a-b"]
NUMBERS = ["1", "-01", "+1", "1.50", "-0.5", "1e3", "1.e3", "true"]
STRINGS = [
    *('""', '"a b"', '"a # b . c ; [ d"', '"a\\"b\\\\"', '"\\u0041\\t"', '"é"@fr', '"a"@en-GB'),
    *('"1"^^xsd:int', '"a"^^xsd:string', '"a^^b"^^:t', '"1"^^<t>', '"a"@ar--rtl', '"it\'s"'),
    *('"""a "b" ""c\n d"""', "'a \"b\"'", "'''a\nb'''@en"),
]
QUOTED = ["'a'", "'a b'", "'a' "]
# What only the parser reads, and what it lets pass although it is invalid.
RARE = [
    "( 1 :a )",
    "<<( :a :b :c )>>",
    '"""a .\nb"""',
    "<http://example.org/%zz>",
    '"a"@toolongtag',
]
DAMAGE = [*"\"'<>[]{}.,;#\\ \n@^a:%", "\\\n", "\xa0", "no:", " @prefix ex: <urn:b:> . ", "GRAPH "]


def document(chooser):
    literals = chooser.choice([NUMBERS, NUMBERS + QUOTED, NUMBERS + STRINGS])
    gaps = chooser.choice([[" "], [" ", " ", "\t", "\r\n  ", "\n"], [" ", " ", ' # it\'s "a" ]\n']])

    def gap():
        return chooser.choice(gaps)

    def mark(text):
        return chooser.choice(["", gap()]) + text + gap()

    def value(depth):
        if chooser.random() < 0.002:
            return chooser.choice(RARE)
        if depth < 3 and chooser.random() < 0.1:
            return f"[{properties(depth + 1)}]" if chooser.random() < 0.8 else "[ ]"
        return chooser.choice(chooser.choice([IRIS, IRIS, BLANKS, literals]))

    def properties(depth):
        lists = (
            chooser.choice(["a", chooser.choice(IRIS)])
            + gap()
            + mark(",").join(value(depth) for _ in range(chooser.randint(1, 3)))
            for _ in range(chooser.randint(1, 2))
        )
        return mark(chooser.choice([";", "; ;"])).join(lists) + chooser.choice(["", "", " ;"])

    def statement():
        if chooser.random() < 0.05:
            return f"[ {properties(1)} ]"
        subject = chooser.choice([*IRIS, *BLANKS, "[]", f"[ {properties(1)} ]"])
        return subject + gap() + properties(0)

    def statements():
        end = chooser.choice([" .\n", ".\n", " .\r\n"])
        return end.join(statement() for _ in range(chooser.randint(1, 6))) + end

    def graph():
        name = chooser.choice(["", ":g ", "GRAPH <g> ", "graph _:b1", "[] "])
        return f"{name}{{{gap()}{statements()}{chooser.choice(['', statement()])}}}\n"

    return "".join(chooser.choice([statements, graph])() for _ in range(4))


def outcome(path, monkeypatch, chunk_bytes):
    """The canonical dataset and the number of invalid statements, or else the message."""
    monkeypatch.setattr(turtle, "_CHUNK_BYTES", chunk_bytes)
    scan = Scan(skip_invalid=True)
    try:
        blocks = [block.quads for block in read_blocks(*file_inputs([path]), scan)]
    except InputError as error:
        return str(error)
    rows = pl.concat(blocks).rows() if blocks else []
    lines = "".join(f"{s} {p} {o} {g.partition(' ')[2]} .\n" for s, p, o, g in rows)
    dataset = pyoxigraph.Dataset(pyoxigraph.parse(lines, pyoxigraph.RdfFormat.N_QUADS))
    dataset.canonicalize(pyoxigraph.CanonicalizationAlgorithm.UNSTABLE)
    spellings = {re.sub("_:[^ ]+", "_:", term) for row in rows for term in row}
    return set(map(str, dataset)), len(rows), spellings, scan.census.invalid, scan.census.prefixes


@pytest.fixture
def read_in_bulk(monkeypatch):
    """The number of quads in each chunk that did not need the parser."""
    sizes, blocks = [], turtle._blocks

    def counted(statements, graph):
        sizes.append(len(statements.quads))
        return blocks(statements, graph)

    monkeypatch.setattr(turtle, "_blocks", counted)
    return sizes


def test_sound_files_give_the_parsers_quads(tmp_path, monkeypatch, read_in_bulk):
    path, total = tmp_path / "a.trig", 0
    for seed in range(40):
        path.write_bytes((PROLOGUE + document(random.Random(seed))).encode())
        expected = outcome(path, monkeypatch, 1 << 20)
        assert outcome(path, monkeypatch, 600) == expected, seed
        total += expected[1]
    assert sum(read_in_bulk) > total / 2


def test_damaged_files_give_the_parsers_quads_or_message(tmp_path, monkeypatch, read_in_bulk):
    path, refused = tmp_path / "a.trig", 0
    for seed in range(80):
        chooser = random.Random(seed)
        text = document(chooser)
        at = chooser.randrange(len(text))
        text = text[:at] + chooser.choice(["", *DAMAGE]) + text[at + chooser.randint(0, 2) :]
        path.write_bytes((PROLOGUE + text).encode())
        expected = outcome(path, monkeypatch, 1 << 20)
        assert outcome(path, monkeypatch, 600) == expected, seed
        refused += isinstance(expected, str)
    assert 20 < refused < 75
    assert sum(read_in_bulk) > 1000


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (b":a :b 'caf\xe9' .\n", "line 1007"),
        (b":a :b no:c .\n", "line 1007 .* prefix no:"),
        (b":h { :a :b :c .\n", "line 1007"),
        (b"} }\n :a :b :c .\n", "line 1007"),
        (b":a :b :c .\n", "line 2008"),
    ],
)
def test_a_late_fault_is_placed_on_its_line(tmp_path, monkeypatch, read_in_bulk, ending, cause):
    path, sound = tmp_path / "a.trig", b":a a :b .\n" * 1000
    path.write_bytes(PROLOGUE.encode() + b":g {\n" + sound + ending + sound)
    assert re.search(cause, outcome(path, monkeypatch, 2000))
    assert sum(read_in_bulk) > 800
