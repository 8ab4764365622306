import pytest

import kg2tax
from tests.support.graphs import EX, EXAMPLE, KITCHEN, KITCHEN_EDGES, edges, outcome, typed, written

TOPIC = "<http://purl.org/dc/terms/subject>"


def labelled_edges(result):
    classes = result.classes
    return {(classes[axiom.child].label, classes[axiom.parent].label) for axiom in result.axioms}


def test_another_predicate(tmp_path):
    path = written(tmp_path / "a.nt", typed(KITCHEN, TOPIC))
    result = kg2tax.induce(path, predicates="dct:subject")
    assert edges(result) == KITCHEN_EDGES
    assert result.new_type_facts == 0
    with pytest.raises(kg2tax.InputError, match=r"(?s)no tags under rdf:type.*dct:subject \(35"):
        kg2tax.induce(path)


def test_one_object_is_one_tag_whichever_predicate_gives_it(tmp_path):
    topics = typed(KITCHEN, TOPIC).splitlines(keepends=True)
    types = typed(KITCHEN).splitlines(keepends=True)
    path = written(tmp_path / "a.nt", "".join(topics[::3] + types[1::3] + types[2::3] + topics[:9]))
    both = kg2tax.induce(path, predicates=["dct:subject", "rdf:type"], min_support=5)
    assert outcome(both) == outcome(kg2tax.induce(written(tmp_path / "b.nt", typed(KITCHEN))))


def test_literals_and_individuals_get_classes_of_their_own(tmp_path):
    spellings = ['"apple"', '"apple"^^xsd:string', ":plum", '"apple"@en']
    text = "".join(f":s{n} dct:subject {spellings[n % 4]}, 'fruit' .\n" for n in range(32))
    path = written(tmp_path / "a.ttl", text + ":plum a skos:Concept ; skos:prefLabel 'Plum' .")
    result = kg2tax.induce(path, predicates="dct:subject")
    assert sorted((found.label, found.subjects) for found in result.classes.values()) == [
        *[("Plum", 8), ("apple", 24), ("fruit", 32)]
    ]
    assert all(iri.startswith("urn:kg2tax:class#") for iri in result.classes)
    assert f"{EX}plum" in kg2tax.induce(path, predicates="dct:subject", skos=True).classes


def test_made_up_iris_never_change(tmp_path):
    path = written(tmp_path / "a.ttl", ":s dct:subject 'apple pie' .")
    assert list(kg2tax.induce(path, predicates="dct:subject").classes) == [
        "urn:kg2tax:class#apple_pie_c6345cc83775df8c"
    ]


def test_properties_and_pairs_as_tags(tmp_path):
    text = "".join(
        f":s{n} :name 's{n}' ; :kind 'food' ; rdfs:label 'x' ; "
        f":{('seeds', 'crust')[n % 2]} {n % 2} .\n"
        f":t{n} :weight {n} .\n"
        for n in range(20)
    )
    path = written(tmp_path / "a.ttl", text)
    bare = kg2tax.induce(
        path, tags="predicates", predicates=[EX + "name", EX + "seeds", EX + "crust"]
    )
    assert labelled_edges(bare) == {("with seeds", "with name"), ("with crust", "with name")}
    assert not any(iri.startswith(EX) for iri in bare.classes)
    pairs = kg2tax.induce(path, tags="pairs")
    assert labelled_edges(pairs) == {("seeds: 0", "food"), ("crust: 1", "food")}


def test_a_subject_with_only_rare_tags_joins_the_root(tmp_path):
    path = written(tmp_path / "a.nt", typed({**KITCHEN, "Rare": 2}))
    result = kg2tax.induce(path, min_support=3)
    (root,) = (cluster for cluster in result.clusters if cluster.parent is None)
    assert (root.members, root.subjects) == (2, 37)
    assert result.memberships()[f"{EX}Rare-0"] == root.iri
    with pytest.raises(kg2tax.InputError, match="Lower `min_support`"):
        kg2tax.induce(path, min_support=100)


def test_subjects_of_one_class():
    result = kg2tax.induce(EXAMPLE, subject_class="http://example.org/music#Work")
    assert {"Song", "Work"} <= {found.label for found in result.classes.values()}
    assert "http://example.org/music#Agent" not in result.classes


@pytest.mark.parametrize(
    "options",
    [
        {"method": "best"},
        {"method": "auto", "alpha": 0.5},
        {"alpha": float("nan")},
        {"tags": "all"},
        {"predicates": "nope:subject"},
        {"predicates": "http://example.org/a b"},
        {"min_confidence": 80},
        {"skos": True, "type_memberships": True},
        {"subject_query": EXAMPLE},
    ],
    ids=lambda options: "-".join(options),
)
def test_wrong_options(options):
    with pytest.raises(kg2tax.UsageError):
        kg2tax.induce(EXAMPLE, **options)


def test_a_misspelt_keyword():
    with pytest.raises(TypeError, match="predicate"):
        kg2tax.induce(EXAMPLE, predicate="dct:subject")
