import random

import pytest
import rdflib

import kg2tax
from tests.support.graphs import EX, HEADER, KITCHEN, KITCHEN_EDGES, edges, typed, written


def induced(text, **options):
    graph = rdflib.Graph().parse(data=HEADER + text, format="turtle")
    return kg2tax.induce(graph, **{"method": "smict", "predicates": "dcat:keyword", **options})


def keyworded(*rows):
    return "".join(f":s{n} dcat:keyword {row} .\n" for n, row in enumerate(rows))


def sizes(result):
    return {each.label: each.subjects for each in result.classes.values()}


def test_a_keyword_is_one_tag_under_its_commonest_spelling():
    rows = ['"Jazz"', '"Jazz "', '" jazz", "JAZZ"', '"Free  jazz"', '"free\\tjazz", "Free jazz"']
    text = keyworded(*rows, '"Caf\\u00E9"', '"Cafe\\u0301", " "')
    assert sizes(induced(text)) == {"Jazz": 3, "Free jazz": 2, "Café": 2}
    assert sizes(induced(text, min_support=3)) == {"Jazz": 3}


def test_spelling_never_changes_the_counts():
    rng = random.Random(0)
    rows = [rng.sample(["ant", "bee", "cow", "dog", "elk"], rng.randint(1, 4)) for _ in range(80)]

    def text(spell):
        return keyworded(*(", ".join(f'"{spell(word)}"' for word in row) for row in rows))

    clean = induced(text(str))
    messy = induced(text(lambda word: rng.choice([word, word, word, word.upper(), f" {word}"])))
    assert (messy.axioms, messy.memberships()) == (clean.axioms, clean.memberships())


def test_translations_are_not_classes_of_their_own():
    text = keyworded('"Music"@en-GB, "Musik"@de', '"Music"@en, "Jazz"@en, "Jazz"@de', '"music"')
    result = induced(text + ':t dcat:keyword "Music"@en .')
    assert sizes(result) == {"Music": 4, "Jazz": 1}
    assert result.summary()["language"] == "en"
    assert "Choose another with `language`: de" in result.warnings[0]
    assert sizes(induced(text, language="DE")) == {"Musik": 1, "Jazz": 1, "music": 1}
    with pytest.raises(kg2tax.InputError, match="one of: en, de"):
        induced(keyworded('"a"@en, "b"@de'), language="fr")


def test_untagged_originals_with_tagged_translations():
    text = keyworded('"Music", "Musik"@de', '"Music"', '"Music", "Musik"@de')
    assert sizes(induced(text)) == {"Music": 3}


def test_lists_are_split_only_when_asked():
    text = keyworded('"water, river"', '"Water,lake,"', '"water, river"')
    assert "set `split` to ','" in induced(text).warnings[0]
    assert len(induced(text).classes) == 2
    assert sizes(induced(text, split=",")) == {"water": 3, "river": 2, "lake": 1}
    assert not induced(keyworded('"1,2-dichloroethane"', '"1,3-butadiene"')).warnings


def test_years_make_no_hierarchy():
    rows = [f'"{year}", "{year + 1}"' for year in range(1990, 2000) for _ in range(30)]
    assert not induced(keyworded(*rows), method="auto", min_probability=0).axioms
    codes = keyworded(*['"19", "1990"', '"19", "1991"'] * 30)
    assert len(induced(codes, method="auto", min_probability=0).axioms) == 2


def test_both_schemes_of_schema_org_are_one_vocabulary():
    text = "".join(
        f":s{n} a <{base}Book>, <{base}CreativeWork> ; <{base}genre> 'g{n % 2}' .\n"
        for n, base in enumerate(["https://schema.org/"] * 4 + ["http://schema.org/"] * 2)
    )
    books = induced(text, predicates=(), subject_class="schema:Book")
    assert {iri: each.subjects for iri, each in books.classes.items()} == {
        "https://schema.org/Book": 6,
        "https://schema.org/CreativeWork": 6,
    }
    assert sizes(induced(text, predicates="schema:genre")) == {"g0": 3, "g1": 3}
    assert sizes(induced(text, predicates=(), tags="predicates")) == {"with genre": 6}


@pytest.mark.parametrize("syntax", ["turtle", "xml", "json-ld", "late"])
def test_a_files_own_prefixes_work_in_options(tmp_path, syntax):
    graph = rdflib.Graph().parse(data=typed(KITCHEN, f"<{EX}shelf>"), format="nt")
    graph.bind("k", EX)
    if syntax == "late":
        text = typed({"Nut": 45_000}) + f"PREFIX k: <{EX}>\n" + typed(KITCHEN, "k:shelf")
    else:
        text = graph.serialize(
            format=syntax, **({"context": {"k": EX}} if "json" in syntax else {})
        )
    for source in (written(tmp_path / "data", text), graph):
        assert edges(kg2tax.induce(source, predicates="k:shelf", method="smict")) == KITCHEN_EDGES
    with pytest.raises(kg2tax.UsageError, match=r"unknown.* k:"):
        kg2tax.induce(tmp_path / "data", predicates="kk:shelf")


def test_a_files_prefix_goes_before_a_known_one_and_names_graphs(tmp_path):
    text = f"PREFIX dc: <{EX}>\ndc:g {{ {typed(KITCHEN, 'dc:subject')} }}"
    path = written(tmp_path / "a.trig", text)
    assert len(kg2tax.induce(path, predicates="dc:subject", graphs="dc:g").classes) == 7


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        (":{item} :classifiedBy [ :assigned :{tag} ] .", ":classifiedBy/:assigned"),
        (":{item} :part [ a :{tag} ] .", f"<{EX}part> / a"),
        ("[] :about :{item} ; :gives :{tag} .", "^:about/:gives"),
        (":{tag} :member :{item}, 'a literal' .", "^:member"),
    ],
)
def test_tags_at_the_end_of_a_path(tmp_path, pattern, path):
    items = [
        (f"i{len(types)}{types[:2]}{n}", types)
        for types, size in KITCHEN.items()
        for n in range(size)
    ]
    text = "\n".join(
        pattern.format(item=item, tag=tag) for item, types in items for tag in types.split()
    )
    result = kg2tax.induce(written(tmp_path / "a.ttl", text), predicates=path, method="smict")
    assert edges(result) == KITCHEN_EDGES
    assert set(result.memberships()) == {EX + item for item, _ in items}


def test_other_path_operators_are_refused():
    with pytest.raises(kg2tax.UsageError, match="more than / and"):
        induced(keyworded('"a"'), predicates="rdf:type/rdfs:subClassOf*")


def test_subjects_joined_by_same_as_are_reported():
    text = keyworded('"a"', '"b"') + ":s0 owl:sameAs :elsewhere, :s0 ."
    assert not induced(text).warnings
    assert "owl:sameAs" in induced(text + ":s0 owl:sameAs :s1 .").warnings[0]
