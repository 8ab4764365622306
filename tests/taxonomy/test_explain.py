import pytest

import kg2tax
from tests.support.graphs import EXAMPLE, EXAMPLE_ONTOLOGY, run, typed, written

MUSIC = "http://example.org/music#"


def test_parents_runners_up_and_counter_examples():
    result = kg2tax.explain(EXAMPLE, f"{MUSIC}Song", min_probability=0)
    assert result.path == ("Work", "Vocal work", "Song")
    assert "Work &gt; Vocal work &gt; Song" in result._repr_html_()
    (parent,) = result.parents
    assert (parent.label, parent.support, result.subjects) == ("Vocal work", 38, 42)
    lines = {line.split()[0]: line for line in EXAMPLE.read_text().splitlines() if line}
    assert len(parent.counter_examples) == 3
    for subject in parent.counter_examples:
        types = lines["item:" + subject.rpartition("/")[2]]
        assert ":Song" in types
        assert ":VocalWork" not in types
    assert (result.runners_up[0].label, result.runners_up[0].outcome) == ("Work", "implied")


def test_the_evidence_that_decided_is_named():
    studio = EXAMPLE.with_name("example-studio.ttl")
    (by_name,) = kg2tax.explain(studio, "Jazz festival", min_probability=0).parents
    (by_count,) = kg2tax.explain(EXAMPLE, "Trumpet", min_probability=0).parents
    assert (by_name.label, by_name.support, by_name.counter_examples) == ("Festival", 0, ())
    for parent, kind, words in ((by_name, "names", "names"), (by_count, "counts", "subjects")):
        assert max(parent.evidence, key=parent.evidence.get) == kind
        assert parent.reason.startswith(f"The {words} ")


def test_a_stated_parent_that_the_data_contradicts_is_a_runner_up():
    result = kg2tax.explain(EXAMPLE, "Flute", ontology=EXAMPLE_ONTOLOGY)
    (brass,) = (other for other in result.runners_up if other.label == "Brass")
    assert brass.reason.startswith("The ontology states it. The two share no subject")


@pytest.mark.parametrize(
    ("tag", "parent", "reason"),
    [
        ("Flute", "Brass", "share no subject"),
        ("Flute", "Instrument", "already above"),
        ("Woodwind", "Flute", "stands below"),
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


def test_an_overlap_that_was_not_scored_is_not_put_down_to_chance(tmp_path):
    sizes = {"Channel Company": 40, "Channel Company Site": 9, "Company": 60, "Site Company": 90}
    data = written(tmp_path / "a.nt", typed(sizes))
    asked = kg2tax.explain(data, "Channel", parent="Site", method="smict").asked
    assert (asked.outcome, asked.support, asked.probability) == ("unscored", 9, None)
    assert asked.reason.startswith("A written parent holds at least as many")


def test_a_misspelt_tag_gets_a_suggestion():
    with pytest.raises(kg2tax.InputError, match=f"Did you mean {MUSIC}Trombone"):
        kg2tax.explain(EXAMPLE, f"{MUSIC}Trombon")
    with pytest.raises(kg2tax.InputError, match=r"Did you mean .*'Concert hall'"):
        kg2tax.explain(EXAMPLE, "concert halls")
