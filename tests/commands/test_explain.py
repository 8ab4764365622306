import pytest

import kg2tax
from tests.support.graphs import EXAMPLE, EXAMPLE_ONTOLOGY, run, written

MUSIC = "http://example.org/music#"


def test_parents_runners_up_and_counter_examples():
    result = kg2tax.explain(EXAMPLE, f"{MUSIC}Song")
    assert result.path == ("Work", "Vocal work", "Song")
    (parent,) = result.parents
    assert (parent.label, parent.support, result.subjects) == ("Vocal work", 38, 42)
    lines = {line.split()[0]: line for line in EXAMPLE.read_text().splitlines() if line}
    assert len(parent.counter_examples) == 3
    for subject in parent.counter_examples:
        types = lines["item:" + subject.rpartition("/")[2]]
        assert ":Song" in types
        assert ":VocalWork" not in types
    assert [other.label for other in result.runners_up] == ["Work"]


@pytest.mark.parametrize(
    ("tag", "parent", "reason"),
    [
        ("Flute", "Brass", "share no subject"),
        ("Flute", "Instrument", "already above"),
        ("Woodwind", "Flute", "stands below"),
        ("Composer", "Singer", "not among the likeliest"),
        ("jazz band", "Band", "cycle"),
        ("Violin", "BowedInstrument", "ontology states"),
        ("Viola", "BowedInstrument", "rejects"),
    ],
)
def test_why_not_under_a_parent(tmp_path, tag, parent, reason):
    decisions = written(tmp_path / "d.txt", f"reject {MUSIC}Viola {MUSIC}BowedInstrument")
    options = ["--ontology", EXAMPLE_ONTOLOGY, "--decisions", decisions]
    printed = run("explain", EXAMPLE, "--tag", tag, "--parent", parent, *options).stdout
    assert reason in printed.partition("Asked about:\n")[2].splitlines()[0]


def test_a_misspelt_tag_gets_a_suggestion():
    with pytest.raises(kg2tax.InputError, match=f"Did you mean {MUSIC}Trombone"):
        kg2tax.explain(EXAMPLE, f"{MUSIC}Trombon")
