"""What the user can do about the defined classes."""

import pytest
from rdflib import OWL, RDFS, Graph, URIRef

import kg2tax
from tests.support.graphs import EX, typed, written
from tests.support.kinds import WORKS, defined, iri_of, members, tree, valued

DATA = valued() + ":Work0 a :Gift . :Sheet a owl:Class ."
STYLES = {":gothic": 8, ":baroque": 7, ":modern": 15}
OWN = "https://example.org/ours#"


@pytest.fixture
def induce(tmp_path):
    def induce(lines="", text=DATA, **options):
        file = written(tmp_path / "d.txt", lines.format(**CLASSES, ex=EX))
        return kg2tax.induce(written(tmp_path / "g.ttl", text), decisions=file, **options)

    return induce


CLASSES = {value[1:]: f"urn:kg2tax:class#{EX[:-1]}%23Work,type={value[1:]}" for value in WORKS}


def test_a_split_is_decided_whole_and_a_line_about_one_class_goes_first(induce):
    lines = "reject split {ex}Work <{ex}type>\naccept split {ex}Work {ex}style\naccept class {bust}"
    result = induce(lines, valued() + valued(STYLES, ":style {}"))
    assert defined(result) == {"Bust": 6, "Gothic": 8, "Baroque": 7, "Modern": 15}
    assert not result.warnings


def test_a_split_that_nothing_suggests_can_be_accepted_and_an_idle_one_is_reported(induce):
    result = induce(
        "accept split {ex}Work {ex}in\naccept split {ex}Work {ex}of", valued(link=":in {}")
    )
    assert defined(result) == {"Print": 14, "Painting": 10, "Bust": 6}
    assert [each[:45] for each in result.warnings] == [
        "d.txt, line 2: this decision matches nothing."
    ]


def test_a_class_is_renamed_identified_merged_or_rejected(induce):
    lines = f'rename class {{print}} "Picture"\nidentify class {{print}} {OWN}Picture\n'
    result = induce(lines + "merge tag {painting} {print}\nreject class {bust}", add_types=True)
    assert defined(result) == {"Picture": 24}
    assert result.classes[f"{OWN}Picture"].definition == (
        "Work and ((type value print) or (type value painting))"
    )
    assert len(members(result)[f"{OWN}Picture"]) == 24
    assert not result.warnings


def test_a_class_with_members_of_its_own_only_gains_those_of_the_definition(induce):
    graph = induce("identify class {print} {ex}Sheet\nidentify class {bust} {ex}Gift").to_rdflib()
    assert (URIRef(f"{EX}Sheet"), OWL.equivalentClass, None) in graph
    assert (URIRef(f"{EX}Gift"), OWL.equivalentClass, None) not in graph
    (expression,) = graph.subjects(RDFS.subClassOf, URIRef(f"{EX}Gift"))
    assert (expression, OWL.intersectionOf, None) in graph


def test_a_rejected_parent_loses_the_members_but_a_rejected_child_does_not_take_them_along(induce):
    text = DATA + ":painting skos:broader :print ."
    assert defined(induce("reject {painting} {print}", text))["Print"] == 14
    assert defined(induce("reject class {painting}", text))["Print"] == 24


def test_a_dropped_tag_takes_its_split_along(induce):
    assert not defined(induce("drop tag {ex}Work"))


@pytest.mark.parametrize(
    ("text", "options", "size"),
    [
        (valued({":print": 2, ":bust": 1}), {}, 1),
        (valued({":print": 30}), {"only_new": True}, 0),
        (typed({"Fork": 3}), {"new_classes": False}, 0),
        (DATA + ':type rdfs:label "country" .', {"method": "smict"}, 6),
    ],
    ids=["rare", "gone", "no base", "smict"],
)
def test_an_accepted_class_survives_any_change_of_data_or_method(induce, text, options, size):
    result = induce("accept class {bust}", text, **options)
    assert (defined(result), ("Bust", "Work") in tree(result)) == ({"Bust": size}, True)
    assert (URIRef(CLASSES["bust"]), OWL.equivalentClass, None) in result.to_rdflib()
    assert not result.warnings


def test_a_namespace_gives_readable_iris_that_decisions_and_later_runs_know(induce, tmp_path):
    result = induce(f"reject class {OWN}Bust", new_namespace=OWN, add_types=True)
    assert set(members(result)) == {f"{OWN}Print", f"{OWN}Painting"}
    assert "urn:kg2tax:class" not in result.to_rdflib().serialize(format="nt")
    assert iri_of(result, "Print") == CLASSES["print"]
    result.save(tmp_path / "ours.ttl")
    again = induce(new_namespace=OWN, ontology=tmp_path / "ours.ttl")
    assert {each.child: each.status for each in again.axioms if OWN in each.child} == {
        f"{OWN}Print": "known",
        f"{OWN}Painting": "known",
        f"{OWN}Bust": "new",
    }


@pytest.mark.parametrize("options", [{}, {"new_namespace": OWN}])
def test_a_result_that_is_merged_into_the_data_changes_no_later_run(induce, tmp_path, options):
    first = induce(text=DATA + ":painting skos:broader :print .", add_types=True, **options)
    (Graph().parse(tmp_path / "g.ttl") + first.to_rdflib()).serialize(tmp_path / "both.ttl")
    second = kg2tax.induce(tmp_path / "both.ttl", add_types=True, **options)
    assert (second.classes, second.axioms) == (first.classes, first.axioms)


def test_the_class_of_a_keyword_has_a_definition_and_can_be_named_and_identified(induce):
    text = valued({'"Jazz"': 3, '"jazz"': 1, '"Blues"': 2}, ":genre {}")
    plain = induce(text=text, tags="pairs", min_support=1)
    assert defined(plain) == {"Jazz": 4, "Blues": 2}
    (jazz,) = (each for each in plain.classes.values() if each.label == "Jazz")
    assert jazz.definition == '(genre value "Jazz") or (genre value "jazz")'
    lines = f'identify class {jazz.iri} {OWN}Jazz\nrename class {jazz.iri} "Jazz record"'
    result = induce(lines, text, predicates=":genre", add_types=True)
    assert result.classes[f"{OWN}Jazz"].label == "Jazz record"
    assert len(members(result)[f"{OWN}Jazz"]) == 4
