import pytest

import kg2tax
from kg2tax.sources.opening import open_source
from kg2tax.sources.protocol import Selection
from kg2tax.taxonomy.dataset.naming import name_tags
from tests.support.graphs import written

XL = "http://www.w3.org/2008/05/skos-xl#"


def labels(tmp_path, text, **options):
    path = written(tmp_path / "a.ttl", ":s a :Q1, :Q2, :Q3 .\n" + text)
    result = kg2tax.induce(path, **options)
    return [each.label for _, each in sorted(result.classes.items())], result.summary()["language"]


@pytest.mark.parametrize(
    "pattern",
    [
        *("schema:name {}", "<https://schema.org/name> {}", "foaf:name {}", "dct:title {}"),
        *("dc:title {}", "skos:prefLabel {}", f"<{XL}prefLabel> [ <{XL}literalForm> {{}} ]"),
    ],
)
def test_the_usual_properties_give_labels_after_rdfs_label(tmp_path, pattern):
    said = pattern.format("'animal'")
    text = f":Q1 {said} . :Q2 {said} ; rdfs:label 'dog' ."
    assert labels(tmp_path, text)[0] == ["animal", "dog", "Q3"]


def test_one_language_throughout_where_it_exists(tmp_path):
    text = """
        :Q1 rdfs:label "animal"@fr, "dier"@nl, "beast"@en .
        :Q2 rdfs:label "chien"@fr, "hond"@nl .
        :Q3 rdfs:label "konijn"@nl-BE ; schema:name "lapin"@fr, "Hase"@de .
    """
    assert labels(tmp_path, text) == (["animal", "chien", "lapin"], "fr")
    assert labels(tmp_path, text, language="nl") == (["dier", "hond", "konijn"], "nl")
    assert labels(tmp_path, text, language="de")[0] == ["beast", "chien", "Hase"]


def test_english_wins_a_tie_and_a_region_is_preferred_when_asked(tmp_path):
    text = ':Q1 rdfs:label "Farbe"@de, "colour"@en-GB, "color"@en-US .'
    assert labels(tmp_path, text)[0][0] == "colour"
    assert labels(tmp_path, text, language="en_US")[0][0] == "color"
    with pytest.raises(kg2tax.UsageError, match="language tag"):
        labels(tmp_path, text, language="English")


def test_a_label_under_the_other_scheme_of_schema_org(tmp_path):
    text = ":s a schema:Book . <https://schema.org/Book> rdfs:label 'Buch' ."
    assert labels(tmp_path, text)[0][-1] == "Buch"


def test_classes_of_one_name_show_their_prefixes(tmp_path):
    text = ":s a foaf:Person, dbo:Person, :Q1, :Q2 . :Q1 rdfs:label 'Person' ."
    text += ":s a <urn:x:Q3> . <urn:x:Q3> rdfs:label 'Person' ."
    source = open_source(written(tmp_path / "a.ttl", text), {})
    tags = source.read_tags(Selection(), subjects=False).tag_sets.tags
    shown = name_tags(tags, [source], pairs=False, concepts=False).shown
    assert sorted(shown) == ["Person (:Q1)", "Person (Q3)", "Q2", "dbo:Person", "foaf:Person"]
