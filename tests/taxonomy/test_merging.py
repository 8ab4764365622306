"""Merges that cannot be, decisions that another one makes void, and long chains of them."""

import pytest

import kg2tax
from kg2tax.ontology.indexed import MAX_DEPTH
from tests.support.graphs import EX, edges, run, short, typed, written
from tests.taxonomy.test_decisions import decisions

SIZES = dict.fromkeys(["Rose", "Plant", "Owl", "Beast", "Bloom", "Bird", "Owl Flyer"], 6)
AXIOMS = """:Plant owl:disjointWith :Beast . :Rose rdfs:subClassOf :Plant .
:Owl rdfs:subClassOf :Beast . :Being a owl:Class . :Beast rdfs:subClassOf :Being ."""


@pytest.fixture
def garden(tmp_path):
    return written(tmp_path / "a.ttl", typed(SIZES) + AXIOMS)


@pytest.mark.parametrize(
    ("lines", "at"),
    [
        ("merge tag :Plant :Beast", 1),
        ("merge tag :Bird :Owl\nmerge tag :Rose :Owl", 2),
        ("merge tag :Rose :Bloom\nmerge tag :Bloom :Beast", 1),
        ("merge tag :Rose :Bloom\nmerge tag :Owl :Bloom\nmerge tag :Bird :Flyer", 2),
        ("merge tag :Plant :Being", 1),  # every beast would be a plant
        ("merge tag :Flyer :Rose", 1),  # some owls would be roses
    ],
)
@pytest.mark.parametrize("command", ["induce", "audit", "types"])
def test_a_merge_of_disjoint_classes_is_refused(garden, tmp_path, command, lines, at):
    done = run(
        command,
        garden,
        "--decisions",
        decisions(tmp_path, lines),
        status=2 if command == "audit" else 1,
    )
    assert f"line {at}: this merge" in done.stderr
    assert "disjointness" in done.stderr


@pytest.mark.parametrize(
    "lines",
    [
        "merge tag :Bloom :Rose\nmerge tag :Bird :Owl",
        "merge tag :Rose :Plant",
        "merge tag :Beast :Being",
        "merge tag :Flyer :Rose\ndrop tag :Owl",
    ],
)
def test_other_merges_pass_beside_a_disjointness(garden, tmp_path, lines):
    result = kg2tax.induce(garden, decisions=decisions(tmp_path, lines))
    assert not result.warnings
    assert lines.split()[2][1:] not in map(short, result.classes)


def test_a_merge_may_not_join_what_accepted_axioms_keep_apart(garden, tmp_path):
    lines = "accept :Bloom :Plant\nmerge tag :Owl :Bloom"
    with pytest.raises(kg2tax.InputError, match="disjointness"):
        kg2tax.induce(garden, decisions=decisions(tmp_path, lines))


def test_a_merge_into_a_mistyped_iri_changes_nothing(garden, tmp_path):
    lines = "merge tag :Bloom :Rsoe\naccept :Bird :Bloom"
    result = kg2tax.induce(garden, decisions=decisions(tmp_path, lines))
    (warning,) = result.warnings
    assert "line 1" in warning and f"{EX}Rsoe is in neither data nor ontology" in warning
    assert ("Bird", "Bloom") in edges(result)
    assert "Rsoe" not in result.to_rdflib().serialize(format="nt")


def test_a_tag_may_be_merged_into_a_class_that_is_only_declared(tmp_path):
    data = written(tmp_path / "a.ttl", typed(SIZES) + ":Blossom a owl:Class .")
    result = kg2tax.induce(data, decisions=decisions(tmp_path, "merge tag :Bloom :Blossom"))
    assert result.classes[f"{EX}Blossom"].subjects == 6


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("drop tag :Flyer", "Line 2 leaves out Flyer."),
        ("drop tag :Bird", "Line 2 leaves out Bird."),
        ("merge tag :Bird :Owl", "Line 2 merges Bird into another class."),
        ("merge tag :Flyer :Bird", "Line 2 merges its two classes."),
    ],
)
def test_an_accepted_axiom_that_another_line_voids_is_named(garden, tmp_path, line, why):
    file = decisions(tmp_path, f"accept :Bird :Flyer\n{line}")
    for command in (kg2tax.induce, kg2tax.audit):
        warnings = command(garden, decisions=file).warnings
        assert f"d.txt, line 1: this decision matches nothing. {why}" in warnings


@pytest.mark.parametrize("verb", ["accept", "merge tag", "merge relation"])
def test_a_chain_past_the_limit_is_refused(garden, tmp_path, verb):
    lines = "".join(f"{verb} :C{at} :C{at + 1}\n" for at in range(MAX_DEPTH + 1))
    with pytest.raises(kg2tax.LimitError, match="line 1: this chain") as refusal:
        kg2tax.induce(garden, decisions=decisions(tmp_path, lines))
    assert refusal.value.limit == MAX_DEPTH


def test_too_many_classes_of_the_ontology_are_not_merged_into_one(tmp_path):
    names = [f"C{at}" for at in range(MAX_DEPTH + 1)]
    axioms = "".join(f":{name} rdfs:subClassOf :Top ." for name in names)
    data = written(tmp_path / "a.ttl", typed(dict.fromkeys(names, 2)) + axioms)
    lines = "".join(f"merge tag :{name} :Top\n" for name in names)
    with pytest.raises(kg2tax.LimitError, match="merged into Top"):
        kg2tax.induce(data, decisions=decisions(tmp_path, lines))


def test_a_long_circle_of_accepted_axioms_is_refused(garden, tmp_path):
    lines = "".join(f"accept :C{at} :C{(at + 1) % 4000}\n" for at in range(4000))
    with pytest.raises(kg2tax.InputError, match=r"line 4000: .* C3999 under C0, would close"):
        kg2tax.induce(garden, decisions=decisions(tmp_path, lines))


def test_a_clash_with_a_class_expression_is_told_without_its_blank_node(tmp_path):
    axioms = ":Rose owl:disjointWith [ owl:unionOf (:Owl :Bird) ] ."
    data = written(tmp_path / "a.ttl", typed(SIZES) + axioms)
    with pytest.raises(kg2tax.InputError, match=r"\(Rose and a class expression\)"):
        kg2tax.induce(data, decisions=decisions(tmp_path, "accept :Rose :Owl"))
