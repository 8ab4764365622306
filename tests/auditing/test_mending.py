import polars as pl

from kg2tax.auditing.mending import Changes, mend
from kg2tax.ontology.axioms import read_axioms
from kg2tax.rdf.terms import local_name
from kg2tax.rdf.vocabulary import SKOS


def pairs(text):
    return frozenset((f"<{a}>", f"<{b}>") for a, b in map(str.split, filter(None, text.split(","))))


def mended(thesaurus, added="", removed=""):
    """The triples that go and those that come, written as the thesaurus is: "A broader B, …"."""
    rows = [(f"<{s}>", SKOS[p], f"<{o}>") for s, p, o in map(str.split, thesaurus.split(","))]
    triples = pl.DataFrame(rows, list("spo"), orient="row")
    changes = Changes(pairs(added), pairs(removed))
    gone, new, _ = mend(triples, read_axioms(triples).stated, changes, None)
    return [{" ".join(map(local_name, row)) for row in each.rows()} for each in (gone, new)]


def test_a_new_link_is_spelt_only_as_most_links_are():
    seldom = "A broader R, B broader R, C broader R, R narrower A, A broaderTransitive R"
    assert mended(seldom, added="D A") == [set(), {"D broader A"}]
    mostly = f"{seldom}, R narrower B, B broaderTransitive R"
    assert mended(mostly, added="D A")[1] == {
        "D broader A",
        "A narrower D",
        "D broaderTransitive A",
        "D broaderTransitive R",
    }


def test_a_top_concept_stays_one_under_a_parent_of_another_scheme():
    thesaurus = "A topConceptOf one, B topConceptOf one, C broader B, X inScheme two"
    assert mended(thesaurus, added="A X")[0] == set()
    assert mended(thesaurus, added="A B")[0] == {"A topConceptOf one"}
    assert mended(thesaurus, added="A C")[0] == {"A topConceptOf one"}


def test_a_concept_that_loses_its_parent_goes_to_the_top_of_that_ones_scheme():
    thesaurus = "one hasTopConcept R, A broader R, B broader A"
    assert mended(thesaurus, removed="A R") == [{"A broader R"}, {"one hasTopConcept A"}]
