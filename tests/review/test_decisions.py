"""The decisions file."""

from pathlib import Path

import pytest

from kg2tax import InputError
from kg2tax.review.decisions import Decisions, Place, load_decisions, unmatched_warnings


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "d.txt"
        path.write_bytes(text.encode(encoding))
        return load_decisions(path)

    return load


def test_no_file_is_no_decision():
    assert load_decisions(None) == Decisions()


def test_format_1_keeps_its_lines():
    decisions = load_decisions(Path(__file__).parent.parent / "formats" / "decisions-1.txt")
    found = [(accept, pair[1], str(place)) for pair, (accept, place) in decisions.axioms.items()]
    assert found == [
        (True, "<http://example.org/kitchen#Knife>", "decisions-1.txt, line 3"),
        (False, "<http://example.org/kitchen#Tool>", "decisions-1.txt, line 2"),
    ]


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_every_form(load, newline, encoding):
    lines = [
        "Accept urn:a\turn:b  # why",
        "accept <urn:a> <urn:b>",
        "waive unsupported urn:a urn:c",
        "waive unused urn:d",
        r'rename class urn:g " Café  #1 \"x\"" # a comment',
        "identify class urn:g urn:mine",
        "reject class urn:h",
        'rename class urn:h "Named, yet rejected"',
        "merge relation urn:r urn:s",
        "recognise relation urn:r 12:0123abcd,ffffffff",
        "accept relation urn:s",
    ]
    decisions = load(newline.join(lines), encoding)
    assert decisions.axioms == {("<urn:a>", "<urn:b>"): (True, Place("d.txt", 1))}
    assert list(decisions.waivers) == [
        ("unsupported", "<urn:a>", "<urn:c>"),
        ("unused", "<urn:d>", None),
    ]
    named, rejected = decisions.classes.values()
    assert (named.accept, named.name, named.iri) == (True, 'Café #1 "x"', "<urn:mine>")
    assert [place.line for place in named.places] == [5, 6]
    assert not rejected.accept
    merged, kept = decisions.relations.values()
    assert (merged.merged_into, merged.sample) == ("<urn:s>", "12:0123abcd,ffffffff")
    assert kept.accept


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("accept urn:a urn:b\nreject urn:a urn:b", "contradicts d.txt, line 1"),
        ("reject relation urn:a\nmerge relation urn:a urn:b", "contradicts"),
        ('rename class urn:a "A"\nrename class urn:a "B"', "contradicts"),
        ("identify class urn:a urn:x\nidentify class urn:b urn:x", "to something else"),
        ("merge relation urn:a urn:b\nmerge relation urn:b urn:a", "into itself"),
        ("\naccept urn:a urn:a", "the same class"),
        ("\nallow urn:a urn:b", "expected `accept CHILD PARENT`"),
        ("\nrename class urn:a Two words", '`rename class CLASS "NAME"`'),
        ("\nrename class urn:a “Curly”", "straight double quotes"),
        ('\nrename class urn:a "\\ud800"', "straight double quotes"),
        ('\nrename class urn:a " "', "straight double quotes"),
        ("\naccept ex:a urn:b", "prefix"),
        ("\nrecognise relation urn:a 12:zz", "damaged"),
    ],
)
def test_a_bad_line_is_named(load, text, message):
    with pytest.raises(InputError, match=message) as caught:
        load(text)
    assert (caught.value.source, caught.value.line) == ("d.txt", 2)


def test_another_encoding_is_named(load):
    with pytest.raises(InputError, match="not UTF-8"):
        load("accept urn:a urn:b", "utf-16")


def test_every_unmatched_line_is_named_in_few_warnings():
    warnings = unmatched_warnings((Place("d.txt", line), "Why.") for line in range(23, 0, -1))
    assert len(warnings) == 21
    assert warnings[0].startswith("d.txt, line 1: ")
    assert warnings[-1].endswith("21, 22, 23.")
