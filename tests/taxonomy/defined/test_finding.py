"""Which values give classes, and what those are called."""

import random

import pytest

import kg2tax
from kg2tax.core.datatypes import Link, Tag
from kg2tax.rdf.terms import iri, literal
from kg2tax.rdf.vocabulary import XSD
from kg2tax.taxonomy.defined.iris import class_iri, definition_in, path_of
from tests.support.graphs import EX, run, run_json, written
from tests.support.kinds import MUSEUM, WORKS, M, defined, members, tree, valued
from tests.support.tiers import slow

CLASSES = {"Print": 14, "Painting": 10, "Bust": 6}


@pytest.fixture
def induce(tmp_path):
    return lambda text, **options: kg2tax.induce(written(tmp_path / "g.ttl", text), **options)


def test_one_command_splits_the_museum_and_its_clusters_say_more_than_its_types():
    result = kg2tax.induce(MUSEUM, add_types=True)
    assert {("Etching", "Print"), ("Print", "Artwork"), ("Curator", "Person")} < tree(result)
    assert [(each.path_label, each.verdict, each.written) for each in result.splits] == [
        ("object type", "kind", True),
        ("appointment / role", "kind", True),
        ("style", "doubtful", False),
    ]
    assert defined(result)["Print"] == 6 + 22 + 15 + 9
    assert "Unknown" not in defined(result)
    assert {result.classes[key].label: len(each) for key, each in members(result).items()} == (
        defined(result)
    )
    in_cluster = {result.classes[c.tag].label: c.members for c in result.clusters if c.parent}
    assert (in_cluster["Etching"], in_cluster["Print"], in_cluster["Artwork"]) == (22, 6, 6)
    assert {(each.confidence, each.probability) for each in result.axioms} == {(1, 1)}


@pytest.mark.parametrize(
    "text",
    [
        valued(link=":P7 {}") + ':P7 rdfs:label "type de bâtiment"@fr .',
        valued(link="<http://w.org/prop/direct/P7> {}")
        + '<http://w.org/entity/P7> rdfs:label "種類" .',
        valued(link=":classifiedBy [ :assigned {} ]"),
        *slow(
            valued(link=":gebouwsoort {}"),
            valued(link=":P7 {}") + ':P7 rdfs:label "Objektart"@de .',
            valued(link=":hasMembership :m{n} . :m{n} :role {}"),
        ),
    ],
    ids=range(6),
)
def test_kinds_are_told_in_any_language_and_through_a_node_of_their_own(induce, text):
    assert defined(induce(text)) == CLASSES


@pytest.mark.parametrize(
    ("text", "verdict", "reason"),
    [
        (valued(link=":bloodType {}"), "attribute", '"blood"'),
        (valued({'"masculin"': 15, '"féminin"': 15}, ":genre {}"), "attribute", "genders"),
        (valued({"1": 15, "2": 15}, ":rank {}"), "attribute", "numbers"),
        (valued({'"text/csv"': 15, '"image/png"': 15}), "attribute", "formats"),
        (valued(link=":credit [ :role {} ]"), "attribute", "something that the subject has"),
        (valued(of="Identification"), "attribute", "classify something else"),
        (valued(link=":P7 {}"), "doubtful", "no name"),
        (valued(link=":frameType {}") + ":f a :Frame .", "doubtful", "another class"),
        (valued({":a": 150}, ":x {}") + valued(), "doubtful", "Only 20%"),
    ],
    ids=range(9),
)
def test_an_attribute_gives_no_class_and_says_why(induce, text, verdict, reason):
    result = induce(text)
    assert [(each.verdict, reason in each.reason) for each in result.splits] == [(verdict, True)]
    assert not defined(result)


def test_the_kind_of_a_shared_product_is_not_that_of_a_part(induce):
    products = "".join(f"{value}Product :category {value} ." for value in WORKS)
    assert not induce(valued(link=":product {}Product", of="Part") + products).splits


def test_a_tiny_graph_is_split_only_on_request(induce):
    text = valued({":print": 2, ":bust": 1}, ":made {}")
    assert not induce(text.replace(":made", ":type")).splits
    assert defined(induce(text, kinds_by=":made")) == {"Print": 2, "Bust": 1}


def test_two_routes_to_the_same_kinds_and_two_classes_with_the_same_members_give_one_split(induce):
    text = valued(link=":type {0} ; :classifiedBy [ :assigned {0} ]", of="Work, :Resource")
    result = induce(text)
    assert {pair for pair in tree(result) if pair[0] in CLASSES} == {(c, "Work") for c in CLASSES}
    assert [each.reason for each in result.splits[1:]] == ["It gives the same classes as type."]


def test_a_split_goes_to_the_class_that_has_all_who_have_its_values(induce):
    lent = "".join(f":Work{n} a :Loan ." for n in range(3, 28) if n not in (17, 18, 19))
    assert {each.label for each in induce(valued() + lent).splits} == {"Work"}


def test_a_value_that_subjects_have_as_a_type_already_gets_no_second_class(induce):
    assert not defined(induce(valued({":Print": 15, ":Bust": 15}, ":type {0} ; a {0}")))


def test_spellings_and_translations_are_one_class_and_kinds_may_overlap(induce):
    sizes = {'"Print"@en, "estampe"@fr': 9, '"print "@en': 5, '"bust"@en, "print"@en': 6}
    assert defined(induce(valued(sizes | {'"bust"@en': 10}))) == {"Print": 20, "Bust": 16}


def test_levels_that_nest_make_one_hierarchy(induce):
    genera = {"Quercus": "Fagaceae", "Fagus": "Fagaceae", "Pinus": "Pinaceae", "Abies": "Pinaceae"}
    sizes = {f':genus "{low}" ; :family "{high}"': 12 for low, high in genera.items()}
    result = induce(valued(sizes, "{}", of="Tree"))
    assert tree(result) == {*genera.items(), ("Fagaceae", "Tree"), ("Pinaceae", "Tree")}


def test_a_broader_value_that_no_subject_has_joins_the_classes_below_it(induce):
    thesaurus = ":print skos:broader :picture . :painting skos:broader :picture ."
    result = induce(valued() + thesaurus + ":picture skos:broader :art . :bust skos:broader :art .")
    assert defined(result) == {**CLASSES, "Picture": 24}
    assert {("Print", "Picture"), ("Picture", "Work"), ("Bust", "Work")} < tree(result)


def test_a_value_that_is_no_noun_for_the_members_gets_that_of_their_class(induce):
    prizes = valued({'"physics"': 9, '"chemistry"': 9, '"peace"': 9}, ":category {}", "Prize")
    houses = valued({'"residential"': 9, '"church"': 9, '"Q123"': 9}, of="Building")
    assert set(defined(induce(prizes + houses))) == {
        *("Physics prize", "Chemistry prize", "Peace prize"),
        *("Residential building", "Church", "Building (type Q123)"),
    }


def test_small_print_does_not_bury_the_objects(induce):
    titles = valued({":main": 300, ":short": 200}, of="Title")
    assert induce(valued() + titles).tree().split("\n")[1] == "├─ Work (30)"


@pytest.mark.parametrize(
    "options",
    [["--no-new-classes"], ["--only-new"], ["--method", "smict"], *slow(["--skos"])],
    ids=str,
)
def test_some_runs_get_no_new_class(options):
    assert run_json("induce", MUSEUM, *options)["summary"]["classes"] == 2


def test_inspect_and_explain_show_the_splits():
    assert "Person by gender. The values are genders." in run("inspect", MUSEUM).stdout
    assert "Artwork by style: Baroque" in run("explain", MUSEUM, "--tag", "Artwork").stdout
    etching = kg2tax.explain(MUSEUM, f"{M}etching")
    assert etching.path == ("Artwork", "Print", "Etching")
    assert etching.definition == "Artwork and ('object type' value etching)"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kinds_by": ":colour"}, "No subject with a type has a value"),
        ({"kinds_by": "rdfs:label"}, "cannot define a class"),
        ({"kinds_by": ":type", "method": "smict"}, "auto method"),
        ({"kinds_by": ":type", "predicates": ":type"}, "tags are its types"),
        ({"new_namespace": "http://example.org/x"}, "must be one of your own"),
    ],
)
def test_a_wish_that_cannot_be_met_is_refused(induce, options, cause):
    with pytest.raises(kg2tax.Kg2taxError, match=cause):
        induce(valued(link=':type {0} ; rdfs:label "{0}"'), **options)


def test_an_annotation_property_defines_no_class(induce):
    assert not defined(induce(valued() + ":type a owl:AnnotationProperty ."))


def test_a_class_that_the_ontology_defines_is_not_made_again(induce):
    known = """:Sheet owl:equivalentClass
        [ owl:intersectionOf (:Work [ owl:onProperty :type ; owl:hasValue :print ]) ] ."""
    result = induce(valued() + known)
    assert defined(result) == {"Sheet": 14, "Painting": 10, "Bust": 6}
    assert f"{EX}Sheet" in result.classes


@pytest.mark.parametrize("seed", range(3))
def test_an_iri_gives_its_definition_back(seed):
    rng = random.Random(seed)

    def text(signs):
        return "".join(rng.choices(signs, k=rng.randrange(4)))

    def name():
        start = rng.choice(["http://a.org/", "http://a.org/b#", "urn:x:", "urn:x:a/"])
        return iri(start + text([*"ab,+;=!':/é", "%20"]))

    for _ in range(300):
        words, number = text("a \"\\\n,;='%#é"), literal("1", datatype=XSD["int"])
        path = path_of([Link(name(), rng.random() < 0.3) for _ in range(rng.randint(1, 2))])
        base, tag = name(), Tag(path, rng.choice([name(), literal(words), number, ""]))
        clauses = ((tag, Tag(name())), (tag,))[rng.randrange(2) :]
        assert definition_in(iri(class_iri(base, *clauses)[1:-1])) == (base, clauses)
