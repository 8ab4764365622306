import io
import json

import pytest

from kg2tax.core.errors import InputError, LimitError
from kg2tax.relation_discovery.text import mentions as json_lines
from kg2tax.relation_discovery.text.mentions import MentionPair, pairs_in

GOOD = {"text": "Zoë met Bo", "e1": [0, 3], "e2": [8, 10]}


def line(**changes):
    return json.dumps(GOOD | changes).encode()


def table(lines, name):
    stream = io.BytesIO(b"".join(each.removesuffix(b"\n") + b"\n" for each in lines))
    return json_lines.read_pairs(stream, name)


def read_pairs(lines, name):
    return list(pairs_in(table(lines, name)))


def test_blank_lines_count_and_other_fields_are_ignored():
    lines = [
        line(relation="met", type1=None),
        b"\r\n",
        line(e1=[0.0, 3.0], type2="PERSON") + b"\r\n",
    ]
    pair = MentionPair("Zoë met Bo", 0, 3, 8, 10, line=1)
    assert read_pairs(lines, "f") == [pair, pair._replace(type2="PERSON", line=3)]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"text": "cut', "not JSON"),
        (b"[1, 2]", "not a JSON object"),
        (b"[" * 100_000, "not JSON"),
        ('{"text": "é"}'.encode("latin-1"), "not UTF-8"),
        (b'{"sentence": "a b"}', '"text" must be a string, and the fields are: sentence'),
        (line(e1="Zoë"), r'"e1" must be \[start, end\]'),
        (line(e2=[8, 11]), '"e2" .* ≤ 10'),
        (line(e2=[9, 8]), '"e2" must be'),
        (line(e1=[0, 2.5]), '"e1" must be'),
        (line(e1=[-1, 2]), '"e1" must be'),
        (line(e1=[3, 4]), "only white space"),
        (line(type1=["A"]), '"type1" must be a string'),
        (line(text="Zoë met B\ud800"), "surrogate"),
        (line(text="a" * 20_000, e2=[19_000, 19_001]), "span more than 10,000"),
    ],
    ids=range(14),
)
def test_a_bad_line_is_named_with_its_cause(bad, cause):
    with pytest.raises(InputError, match=f"^f.jsonl, line 2: .*{cause}") as caught:
        read_pairs([line(), bad], "f.jsonl")
    assert (caught.value.source, caught.value.line) == ("f.jsonl", 2)


def test_an_endless_line_is_refused():
    class Endless(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[:] = b"x" * len(buffer)
            return len(buffer)

    with pytest.raises(LimitError, match="a line of over"):
        json_lines.read_pairs(io.BufferedReader(Endless(), 2**20), "f")


def test_too_few_and_too_many(monkeypatch):
    with pytest.raises(InputError, match="no mention pairs"):
        read_pairs([b"\n"], "f")
    monkeypatch.setattr(json_lines, "MOST_PAIRS", 2)
    with pytest.raises(LimitError, match="more than 2 pairs"):
        read_pairs([line()] * 3, "f")


def test_a_long_text_is_cut_to_its_mentions():
    text = "x" * 5000 + " Zoë met Bo " + "y" * 5000
    pair = read_pairs([line(text=text, e1=[5009, 5011], e2=[5001, 5004])], "f")[0]
    assert len(pair.text) < 1000
    assert (pair.text[pair.start1 : pair.end1], pair.text[pair.start2 : pair.end2]) == ("Bo", "Zoë")


def test_offsets_that_cut_words_draw_a_warning():
    pairs = table([line(), line(e2=[5, 7]), line(e2=[9, 10])], "f")
    (warning,) = json_lines.offset_warnings(pairs, "f")
    assert warning.startswith(
        "f, line 2: a mention starts or ends inside a word. Lines like it: 2."
    )
    assert json_lines.offset_warnings(pairs.head(1), "f") == []
