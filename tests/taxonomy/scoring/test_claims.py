"""What the graph says beside counts and names, and what must never be written unreviewed."""

import random

import pytest

import kg2tax
from tests.support.graphs import EX, edges, run, typed, written
from tests.support.tiers import slow

FOAF = "http://xmlns.com/foaf/0.1/"
FIELDS = {
    "Music": ["Opera", "Jazz", "Choral music", "Music theory", "Folk music"],
    "Law": ["Contracts", "Criminal law", "Law courts", "Inheritance", "Maritime law"],
    "Chemistry": ["Polymers", "Organic chemistry", "Chemistry teaching", "Alloys", "Biochemistry"],
    "History": ["Crusades", "History writing", "Local history", "Antiquity", "Oral history"],
    "Sport": ["Rowing", "Winter sport", "Sport medicine", "Fencing", "Motor sport"],
    "Religion": ["Monasteries", "Folk religion", "Religion and state", "Liturgy", "Old religion"],
}
NAMES = [name for field, below in FIELDS.items() for name in (field, *below)]
TREE = {(name, field) for field, below in FIELDS.items() for name in below}


def labelled(result):
    return set(result.to_frame().select("child_label", "parent_label").rows())


def scheme(path, iris, notations=()):
    lines = [f'<{iri}> rdfs:label "{name}" .' for iri, name in zip(iris, NAMES, strict=True)]
    lines += [
        f'<{iri}> skos:notation "{code}" .' for iri, code in zip(iris, notations, strict=False)
    ]
    lines += [f"<{iri}?{number}> a <{iri}> ." for iri in iris for number in range(3)]
    return written(path / "scheme.ttl", "\n".join(lines))


def codes(spell):
    return [spell(field + 1, place) for field in range(len(FIELDS)) for place in range(6)]


@pytest.mark.parametrize(
    "spell",
    [
        lambda field, place: f"{field}.{place}".removesuffix(".0"),
        lambda field, place: f"{field}{place}0",
        lambda field, place: "ABCDEFG"[field] + " ABCDE"[place].strip(),
    ],
    ids=["dotted", "filled with zeros", "letters"],
)
def test_codes_that_nest_are_followed(tmp_path, spell):
    iris = [f"{EX}{name.replace(' ', '')}" for name in NAMES]
    assert labelled(kg2tax.induce(scheme(tmp_path, iris, codes(spell)))) == TREE


def test_paths_that_nest_are_followed(tmp_path):
    iris = codes(lambda field, place: f"http://example.org/f{field}/p{place}".removesuffix("/p0"))
    result = kg2tax.induce(scheme(tmp_path, iris))
    assert labelled(result) == TREE
    assert "codes" in {axiom.decided_by for axiom in result.axioms}


@pytest.mark.parametrize("seed", [0, 1, *slow(2, 3)])
def test_codes_that_do_not_nest_are_ignored(tmp_path, seed):
    iris = [f"{EX}{name.replace(' ', '')}" for name in NAMES]
    plain = labelled(kg2tax.induce(scheme(tmp_path, iris)))
    for given in (codes(lambda *two: "{}.{}".format(*two).removesuffix(".0")), list(range(1, 37))):
        random.Random(seed).shuffle(given)
        assert labelled(kg2tax.induce(scheme(tmp_path, iris, given))) == plain


def test_mappings_into_a_given_hierarchy_place_the_tags(tmp_path):
    data = typed({"X11": 5, "X12": 5, "X13": 5, "X14": 5})
    data += ":X11 skos:exactMatch :K1 . :X12 owl:sameAs :K2 . :X13 skos:broadMatch :K3 ."
    ontology = ":K1 rdfs:subClassOf :K2 . :K2 rdfs:subClassOf :K4 . :K3 rdfs:subClassOf :K4 ."
    files = written(tmp_path / "data.ttl", data), written(tmp_path / "onto.ttl", ontology)
    result = kg2tax.induce(files[0], ontology=files[1], only_new=True)
    assert edges(result) == {("X11", "X12"), ("X12", "K4"), ("X13", "K3")}


def test_a_domain_places_a_class_whose_subjects_all_use_the_property(tmp_path):
    data = typed({"Zx": 12, "Qy": 12}) + "".join(f":Zx-{n} :head {n} ." for n in range(12))
    data += ":Qy-0 :head 1 . :head rdfs:domain :Pump . :Pump rdfs:subClassOf :Machine ."
    result = kg2tax.induce(written(tmp_path / "plant.ttl", data), only_new=True)
    assert edges(result) == {("Zx", "Pump")}


def test_a_class_of_someone_else_waits_unless_the_namespace_is_ones_own(tmp_path):
    text = typed({"Person Agent": 20, "Firm Agent": 20, "Fork Tool": 9, "Knife Tool": 9})
    data = written(tmp_path / "data.nt", text.replace(f"{EX}Person>", f"{FOAF}Person>"))
    result = kg2tax.induce(data)
    assert ("Firm", "Agent") in edges(result) and ("Person", "Agent") not in edges(result)
    assert result.suggestions[0].child == f"{FOAF}Person"
    assert ("Person", "Agent") in edges(kg2tax.induce(data, namespaces=["foaf", EX]))


def test_a_placed_class_gets_no_second_parent_by_its_name(tmp_path):
    data = typed({"PipeOrgan": 9, "Organ": 9, "Instrument": 3, "Heart": 4})
    data += ":PipeOrgan rdfs:subClassOf :Instrument . :Heart rdfs:subClassOf :Organ ."
    result = kg2tax.induce(written(tmp_path / "data.ttl", data), min_probability=0.05)
    assert ("PipeOrgan", "Organ") not in edges(result)


@pytest.mark.parametrize(
    "statement",
    [
        ":Valve dct:isPartOf :Heart .",
        ":Valve rdfs:subClassOf [ owl:onProperty :partOf ; owl:someValuesFrom :Heart ] .",
    ],
)
def test_a_part_is_no_subclass_of_its_whole(tmp_path, statement):
    data = typed({"Valve Heart": 20, "Heart": 20, "Fork Tool": 9, "Knife Tool": 9}) + statement
    result = kg2tax.induce(written(tmp_path / "data.ttl", data))
    assert edges(result) == {("Fork", "Tool"), ("Knife", "Tool")}
    assert [each.reason for each in result.withheld] == ["part"]


def test_headings_are_read_as_a_librarian_reads_them():
    names = ["Maps", "Maps, Dutch", "Maps, Nautical", "Dutch", "seals (animals)", "animals"]
    pairs = [(f"{name}{number}", name) for name in names for number in range(6)]
    found = labelled(kg2tax.induce(pairs, min_probability=0, strict_tree=True))
    assert {("Maps, Dutch", "Maps"), ("seals (animals)", "animals")} <= found
    assert ("Maps, Dutch", "Dutch") not in found


def test_the_summary_says_what_would_help(tmp_path):
    def advice(text):
        return run("induce", written(tmp_path / "data.nt", text)).stdout

    assert "0% of the tags have a parent" in (nameless := advice(typed({"Q11": 3, "Q12": 3})))
    assert "labels" in nameless
    named = typed({"Harp": 3, "Kiln": 3})
    assert "--model" in advice(named)
    assert FOAF in advice(named.replace(EX, FOAF))


def test_pasted_keywords_are_no_hierarchy(shared_data):
    folder = shared_data / "published"
    result = kg2tax.induce(
        folder / "catalogue-fr.nt.gz", predicates="dcat:keyword", skos=True, min_support=3
    )
    wrong = (folder / "catalogue-fr.wrong.tsv").read_text("utf-8").splitlines()
    assert result.summary()["pasted_keywords"]
    assert result.axioms and len(set(map("\t".join, labelled(result))).intersection(wrong)) <= 2


def test_many_subjects_inside_one_class_place_it_where_no_other_has_a_parent():
    sizes = {f"Q{number}": 20 for number in range(100, 160)} | {"Q11 Q12": 900, "Q12": 300}
    pairs = [
        (f"{key}-{n}", EX + tag)
        for key, size in sizes.items()
        for n in range(size)
        for tag in key.split()
    ]
    result = kg2tax.induce(pairs)
    assert not result.summary()["ancestors_stated"]
    assert edges(result) == {("Q11", "Q12")}


def test_a_flag_on_most_subjects_is_left_for_review(shared_data):
    registry = shared_data / "published" / "aws-registry.nt.gz"
    written = labelled(kg2tax.induce(registry, predicates="dcat:keyword", skos=True))
    parents = {parent for _, parent in written}
    assert "life sciences" in parents and "aws-pds" not in parents


def test_a_class_for_everything_is_no_parent_of_a_narrow_one():
    names = ["entity", "dog breed", "violin", "lake", "bridge", "novel", "lawyer", *NAMES]
    pairs = [(f"{name}{number}", name) for name in names for number in range(6)]
    table = kg2tax.induce(pairs, min_probability=0.5).candidates().filter(parent_label="entity")
    assert len(table) and (table.filter(outcome="written")["direct"] >= 0.5).all()


def test_mappings_that_the_ontology_contradicts_are_not_followed(tmp_path):
    data = typed({f"{letter}{at}": 3 for letter in "TPQ" for at in range(8)})
    data += "".join(f":T{at} skos:broadMatch :P{at} .\n" for at in range(8))

    def follows_with(parent):
        axioms = "".join(f":T{at} rdfs:subClassOf :{parent}{at} .\n" for at in range(1, 8))
        return ("T0", "P0") in edges(kg2tax.induce(written(tmp_path / "a.ttl", data + axioms)))

    assert follows_with("P")
    assert not follows_with("Q")
