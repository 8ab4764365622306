"""Renaming, merging and rejecting relations, also after the data has changed."""

import json
import re

import pytest
from rdflib import RDFS, URIRef

import kg2tax
from tests.support.graphs import EX, run, written
from tests.support.relations import FILMS, json_lines, kinds_by_cluster, sentences, vague_graph

SPLIT = {"predicate": "dct:relation"}


def on_the_page(result, folder):
    """Each relation's IRI in brackets, by label, and the lines that recognise them all."""
    result.report(folder / "r.html")
    data = re.search(r'id="data">(.*?)</script>', (folder / "r.html").read_text("utf-8"))[1]
    found = json.loads(data)["relations"]
    lines = "".join(f"recognise relation <{each['iri']}> {each['sample']}\n" for each in found)
    return {each["label"]: f"<{each['iri']}>" for each in found}, lines


@pytest.fixture
def films(tmp_path):
    graph = vague_graph(tmp_path / "g.ttl")
    terms, samples = on_the_page(kg2tax.relations(graph, **SPLIT), tmp_path)
    names = "Person → Country", "Person → Studio", "Film → Person", "Studio → Country"
    short = dict(zip(("home", "job", "cast", "seat"), map(terms.get, names), strict=True))

    def rerun(lines, source=graph, *, recognised=True):
        text = lines.format(**short) + "\n" + (samples if recognised else "")
        return kg2tax.relations(source, decisions=written(tmp_path / "d.txt", text), **SPLIT)

    return rerun, short


REVIEW = """
rename relation {home} "based in"
merge relation {seat} {home}
reject relation {job}
identify relation {cast} <http://example.org/kitchen#actor>
"""


@pytest.mark.parametrize("recognised", [True, False])
def test_each_decision_shapes_the_result(films, recognised):
    rerun, terms = films
    result = rerun(REVIEW, recognised=recognised)
    based, cast = result.properties
    assert (f"<{based.iri}>", based.label, based.support) == (terms["home"], "based in", 90)
    assert (based.domain, based.range) == (None, EX + "Country")
    assert (cast.iri, cast.domain, cast.range) == (EX + "actor", None, None)
    assert kinds_by_cluster(result)[None] == {("Person", "Studio")}
    assert (result.summary()["rejected_pairs"], result.warnings) == (45, ())
    links = set(result.to_rdflib().subjects(RDFS.subPropertyOf))
    assert links == {URIRef(based.iri), URIRef(cast.iri)}


def test_decisions_outlast_new_labels_and_other_pairs(films, tmp_path):
    rerun, terms = films
    extra = ':Person rdfs:label "Human" . :Country rdfs:label "Land" .'
    old = (tmp_path / "g.ttl").read_text("utf-8").splitlines(keepends=True)
    kept = [line for at, line in enumerate(old) if "relation" not in line or at % 10]
    added = "".join(
        f":{s}-new{n} a :{s} ; dct:relation :{o}-1 .\n" for s, o in FILMS for n in range(9)
    )
    (tmp_path / "later.ttl").write_text("".join(kept) + added + extra, "utf-8")
    result = rerun(REVIEW, tmp_path / "later.ttl")
    assert [each.label for each in result.properties] == ["based in", "Film → Human"]
    assert kinds_by_cluster(result) == {
        terms["home"][1:-1]: {("Person", "Country"), ("Studio", "Country")},
        EX + "actor": {("Film", "Person")},
        None: {("Person", "Studio")},
    }
    assert result.warnings == ()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a :Studio", "a :Person"),  # the seats of studios are now a third of one relation
        (":Studio-", ":Firm-"),  # a relation has the same label, but none of the same pairs
    ],
)
def test_a_rejection_never_takes_another_relation_with_it(films, tmp_path, old, new):
    rerun, terms = films
    samples = on_the_page(rerun("", recognised=False), tmp_path)[1].splitlines()
    (sample,) = (line for line in samples if terms["seat"] in line)
    text = (tmp_path / "g.ttl").read_text("utf-8").replace(old, new)
    (tmp_path / "later.ttl").write_text(text, "utf-8")
    result = rerun("reject relation {seat}\n" + sample, tmp_path / "later.ttl", recognised=False)
    assert result.summary()["rejected_pairs"] == 0
    assert result.warnings[0].startswith("d.txt, line 1: this decision matches nothing")


def test_a_decision_about_nothing_is_reported_with_its_line(films):
    lines = "accept urn:a urn:b\nreject relation urn:gone\nmerge relation {job} urn:gone"
    result = films[0](lines)
    assert [warning[:13] for warning in result.warnings] == ["d.txt, line 2", "d.txt, line 3"]
    assert len(result.properties) == len(FILMS)


@pytest.mark.parametrize("iri", ["dct:relation", "rdf:type"])
def test_an_iri_that_cannot_be_a_sub_property_is_refused(films, iri):
    with pytest.raises(kg2tax.InputError, match=r"line 1: .* cannot be a sub-property"):
        films[0](f"identify relation {{job}} {iri}")


def test_text_keeps_its_names_when_lines_are_added_and_moved(tmp_path):
    first = kg2tax.relations(json_lines(tmp_path / "s.jsonl", sentences(300)))
    terms, samples = on_the_page(first, tmp_path)
    (birth,) = (term for label, term in terms.items() if "born" in label)
    decisions = written(tmp_path / "d.txt", f'{samples}rename relation {birth} "birthplace"')
    later = json_lines(tmp_path / "t.jsonl", [*sentences(60, seed=1), *sentences(300)[30:]])
    result = kg2tax.relations(later, decisions=decisions)
    (named,) = (each for each in result.properties if each.label == "birthplace")
    assert (f"<{named.iri}>", named.support, result.warnings) == (birth, 110, ())


def test_all_may_be_rejected(films, tmp_path):
    lines = "".join(f"reject relation {term}\n" for term in films[1].values())
    decisions = written(tmp_path / "all.txt", lines)
    outputs = ["-o", tmp_path / "r.ttl", "--pairs", tmp_path / "p.tsv"]
    outputs += ["--report", tmp_path / "r.html", "--decisions", decisions]
    done = run("relations", tmp_path / "g.ttl", "--predicate", "dct:relation", *outputs)
    assert "0 relations" in done.stdout
    assert "185 pairs left out" in done.stdout
