"""A patch is applied by engines that share no code with kg2tax."""

import pyoxigraph
import pytest
import rdflib

import kg2tax
from tests.auditing.test_audit import PANTRY, SOUND, hierarchy
from tests.support.graphs import EX, HEADER, run, typed, written

WRONG = SOUND.replace("Apple Fruit", "Apple Tool").replace("Rye Grain", "Grain Rye")
NOTE = """[] owl:annotatedSource :Apple ; owl:annotatedProperty rdfs:subClassOf ;
    owl:annotatedTarget :Tool ."""


def fixed(tmp_path, *arguments, namespace=EX, **options):
    """An audit with the decisions that turn WRONG into SOUND."""
    lines = "reject :Apple :Tool\naccept :Apple :Fruit\nreject :Grain :Rye\naccept :Rye :Grain"
    decisions = written(tmp_path / "d.txt", lines.replace(":", namespace))
    return kg2tax.audit(*arguments, decisions=decisions, **options)


def flipped(pairs):
    return ",".join(" ".join(pair.split()[::-1]) for pair in pairs.split(","))


@pytest.mark.parametrize("predicate", ["skos:narrower", "wdt:P279", ":under"])
def test_a_patch_makes_exactly_the_decided_changes(tmp_path, predicate):
    spelt = flipped if predicate == "skos:narrower" else str
    data = written(tmp_path / "data.nt", typed(PANTRY))
    wrong, sound = (
        written(tmp_path / name, hierarchy(spelt(pairs), predicate) + ':Apple rdfs:label "a" .')
        for name, pairs in {"wrong.ttl": WRONG, "sound.ttl": SOUND}.items()
    )
    options = {"hierarchy_predicate": f"{EX}under"} if predicate == ":under" else {}
    result = fixed(tmp_path, data, ontology=wrong, **options)
    fixes = [finding.fixes[0] for finding in result.findings if finding.severity == "error"]
    assert [fix.accept[0] for fix in fixes] == list(result.added)
    assert [fix.reject[0] for fix in fixes] == list(result.removed)
    assert result.warnings == ()
    result.save_patch(tmp_path / "fix.ru")
    graph = rdflib.Graph().parse(wrong)
    for _ in range(2):
        graph.update((tmp_path / "fix.ru").read_text())
    assert set(graph) == set(rdflib.Graph().parse(sound))


def test_a_patch_keeps_the_ontologys_spelling_and_removes_annotations(tmp_path):
    def schema(text, scheme):
        return text.replace(EX, f"{scheme}://schema.org/")

    data = written(tmp_path / "data.nt", schema(typed(PANTRY), "https"))
    wrong, sound = (
        written(tmp_path / name, text.replace("\n:", "\nschema:").replace(" :", " schema:"))
        for name, text in {
            "a.ttl": "\n" + hierarchy(WRONG) + NOTE,
            "b.ttl": "\n" + hierarchy(SOUND),
        }.items()
    )
    store = pyoxigraph.Store()
    store.load(path=wrong)
    store.update(fixed(tmp_path, data, ontology=wrong, namespace="https://schema.org/").patch())
    assert set(store) == set(pyoxigraph.parse(path=sound))


def test_a_patch_without_changes_is_a_valid_update(tmp_path):
    data = written(tmp_path / "data.ttl", typed(PANTRY) + hierarchy(SOUND))
    decisions = written(tmp_path / "d.txt", f"accept {EX}Apple {EX}Fruit")
    run("audit", data, "--decisions", decisions, "--patch", tmp_path / "a.ru")
    graph = rdflib.Graph().parse(data)
    before = set(graph)
    graph.update((tmp_path / "a.ru").read_text())
    pyoxigraph.Store().update((tmp_path / "a.ru").read_text())
    assert set(graph) == before
    assert "--decisions" in run("audit", data, "--patch", tmp_path / "b.ru", status=2).stderr


@pytest.mark.parametrize("kind", ["oxigraph", "fuseki-memory", "virtuoso-debian"])
def test_a_patch_finds_the_graph_of_the_ontology_in_a_store(tmp_path, empty_store, kind):
    store = empty_store(kind)
    store.load(written(tmp_path / "data.nt", typed(PANTRY)))
    store.load(written(tmp_path / "wrong.ttl", hierarchy(WRONG) + NOTE), f"{EX}ontology")
    store.update(fixed(tmp_path, store.query_url).patch())
    assert len(store.triples(f"{EX}ontology")) == len(SOUND.split(","))
    assert kg2tax.audit(store.query_url, asserted=True).findings == ()


@pytest.mark.parametrize("as_source", [False, True])
def test_a_patch_finds_the_graph_of_the_ontology_in_a_file(tmp_path, as_source):
    data = written(tmp_path / "data.nt", typed(PANTRY))
    wrong, sound = (
        written(tmp_path / name, f"{HEADER} :graph {{ {text} }}")
        for name, text in {"a.trig": hierarchy(WRONG) + NOTE, "b.trig": hierarchy(SOUND)}.items()
    )
    result = fixed(tmp_path, [data, wrong]) if as_source else fixed(tmp_path, data, ontology=wrong)
    store = pyoxigraph.Store()
    store.load(path=wrong)
    store.update(result.patch())
    assert set(store) == set(pyoxigraph.parse(path=sound))


def test_a_graph_without_a_name_cannot_be_patched(tmp_path):
    wrong = written(tmp_path / "a.trig", f"{HEADER} _:graph {{ {hierarchy(WRONG)} }}")
    with pytest.raises(kg2tax.OutputError, match="blank node"):
        fixed(tmp_path, written(tmp_path / "data.nt", typed(PANTRY)), ontology=wrong).patch()


@pytest.mark.parametrize("also_as_file", [False, True])
def test_a_patch_spares_a_published_result_on_rdf4j(tmp_path, empty_store, also_as_file):
    store, target = empty_store("rdf4j"), f"{EX}taxonomy"
    wrong = written(tmp_path / "wrong.ttl", hierarchy(WRONG) + NOTE)
    store.load(written(tmp_path / "data.nt", typed(PANTRY)), None)
    store.load(wrong, None)
    decisions = written(tmp_path / "keep.txt", f"accept {EX}Apple {EX}Tool")
    size = kg2tax.induce(store.query_url, decisions=decisions).publish(target).triples
    store.update(fixed(tmp_path, store.query_url, ontology=wrong if also_as_file else None).patch())
    assert kg2tax.audit(store.query_url).findings == ()
    assert kg2tax.remove(store.query_url, target) == size


def thesaurus(pairs):
    """With inverse and transitive links, and with top concepts."""
    parent = dict(map(str.split, pairs.split(",")))
    lines = []
    for concept in {*parent, *parent.values(), "Axe"}:
        lines.append(f":{concept} skos:inScheme :all .")
        if above := parent.get(concept):
            lines.append(f":{concept} skos:broader :{above} . :{above} skos:narrower :{concept} .")
        else:
            lines.append(
                f":{concept} skos:topConceptOf :all . :all skos:hasTopConcept :{concept} ."
            )
        while above:
            lines.append(f":{concept} skos:broaderTransitive :{above} .")
            above = parent.get(above)
    return "\n".join(lines)


def test_a_patch_keeps_a_thesaurus_in_its_own_habits(tmp_path):
    before = SOUND.replace("Fruit Food", "Fruit Tool").replace(" Grain Food,", "")
    wrong, sound = (
        written(tmp_path / name, thesaurus(pairs))
        for name, pairs in {"a.ttl": before, "b.ttl": SOUND.removesuffix(", Axe Tool")}.items()
    )
    lines = "reject :Fruit :Tool\naccept :Fruit :Food\naccept :Grain :Food\nreject :Axe :Tool"
    decisions = written(tmp_path / "d.txt", lines.replace(":", EX))
    data = written(tmp_path / "data.ttl", typed(PANTRY, "dct:subject"))
    result = kg2tax.audit(data, ontology=wrong, predicates="dct:subject", decisions=decisions)
    graph = rdflib.Graph().parse(wrong)
    graph.update(result.patch())
    new = written(tmp_path / "c.ttl", ':Food a skos:Concept ; skos:prefLabel "Food" .')
    assert set(graph) == set(rdflib.Graph().parse(sound).parse(new))
