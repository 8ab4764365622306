"""Data for the endpoint tests, and ways to compare an endpoint's answers with a file's."""

from pathlib import Path

import polars as pl
import rdflib
from rdflib.compare import to_canonical_graph

from kg2tax.rdf.terms import integer, literal
from kg2tax.rdf.triples import TRIPLE_COLUMNS, Document
from kg2tax.rdf.vocabulary import (
    FORMAT_VERSION,
    KG2TAX,
    LABEL,
    LABEL_PREDICATES,
    OWL,
    SUBCLASS_OF,
    TYPE,
    Namespace,
)
from kg2tax.sources.endpoint import Endpoint
from kg2tax.sources.files.inputs import file_inputs
from kg2tax.sources.files.source import FileSource
from kg2tax.sources.protocol import Selection

AWKWARD = Path(__file__).with_name("awkward.ttl")
ZOO = Namespace("http://example.org/zoo/")
TARGET_IRI = "http://example.org/graphs/taxonomie-é"
TARGET = f"<{TARGET_IRI}>"
HEADER = "<urn:kg2tax:taxonomy:test>"
AWKWARD_TEXT = 'é "quoted" \\u0022 } ; DROP ALL #\n\t\x01😀'


def endpoint(store, **options):
    return Endpoint(store.query_url, **store.credentials, **options)


def from_file(*paths, **options):
    return FileSource(file_inputs(paths), **options)


def herd(folder, size, kinds=50):
    """A file of many subjects, a tenth of them blank nodes, with labels and links."""
    lines = []
    for number in range(size):
        subject = f"_:b{number}" if number % 10 == 0 else ZOO[f"{'aéÿ日'[number % 4]}{number}"]
        for tag in ("Animal", f"Family{number % 7}", f"Espèce{number % kinds}"):
            lines.append(f"{subject} {TYPE} {ZOO[tag]} .")
        lines.append(f"{subject} {LABEL} {literal(f'n° {number}')} .")
        lines.append(f"{subject} {ZOO['follows']} {ZOO[f'é{number // 8 * 4 + 1}']} .")
    path = folder / "herd.nt"
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def document(name, members=3, axioms=2, shared=0):
    """A result in which every axiom, and every membership but the `shared` ones, shows its name."""
    front = [
        (HEADER, TYPE, OWL["Ontology"]),
        (HEADER, FORMAT_VERSION, integer(1)),
        (HEADER, LABEL, literal(AWKWARD_TEXT)),
    ]
    body = []
    for number in range(axioms):
        child, axiom = ZOO[f"Espèce-{name}{number}"], f"_:axiom{number}"
        body += [
            (child, SUBCLASS_OF, ZOO["Animal"]),
            (axiom, TYPE, OWL["Axiom"]),
            (axiom, OWL["annotatedSource"], child),
            (axiom, KG2TAX["support"], integer(number)),
        ]
    body += [
        (ZOO[f"animal{number}"], KG2TAX["inCluster"], f"<urn:kg2tax:cluster:{name}>")
        for number in range(members)
    ]
    body += [
        (ZOO[f"plant{number}"], KG2TAX["inCluster"], "<urn:kg2tax:cluster:shared>")
        for number in range(shared)
    ]
    front.append((HEADER, KG2TAX["tripleCount"], integer(len(front) + len(body) + 1)))
    blocks = [pl.DataFrame(rows, TRIPLE_COLUMNS, orient="row") for rows in (front, body)]
    return Document(HEADER, lambda: iter(blocks), sum(map(len, blocks)))


def as_text(triples):
    return "".join(f"{s} {p} {o} .\n" for s, p, o in triples.iter_rows())


def clusters_in(store):
    """How many members the target graph gives to each `document`, by name."""
    rows = store.select(
        f"SELECT ?o (COUNT(*) AS ?n) {{ GRAPH {TARGET} {{ ?s {KG2TAX['inCluster']} ?o }} }} "
        "GROUP BY ?o"
    )
    return {row["o"]["value"].split(":")[-1]: int(row["n"]["value"]) for row in rows if "o" in row}


def working_graphs(store):
    return [graph for graph in store.sizes() if graph.startswith("urn:kg2tax:")]


def comparable(reading):
    sets, members = reading.tag_sets, reading.members
    return (
        sets.tags,
        sets.sets.indptr.tolist(),
        sets.sets.indices.tolist(),
        sets.weights.tolist(),
        None if members is None else (members.schema, members.rows()),
    )


def assert_same_tags(source, oracle, selection, subjects=(True, False)):
    for wanted in subjects:
        expected = oracle.read_tags(selection, subjects=wanted)
        assert expected.tag_sets.tags
        assert comparable(source.read_tags(selection, subjects=wanted)) == comparable(expected)


def assert_same_use(source, oracle, selection):
    tags = oracle.read_tags(selection, subjects=False).tag_sets.tags
    found, expected = source.property_use(selection, tags), oracle.property_use(selection, tags)
    assert expected.links
    assert found.links == expected.links
    assert found.subjects.toarray().tolist() == expected.subjects.toarray().tolist()


def assert_same_pairs(source, oracle, predicate):
    found, expected = source.pair_facts(predicate), oracle.pair_facts(predicate)
    assert found.nodes.to_list() == expected.nodes.to_list()
    assert found.pairs.rows() == expected.pairs.rows()
    assert sorted(found.facts.rows()) == sorted(expected.facts.rows())
    assert found.left_out == expected.left_out


def canonical(triples):
    """The same for triples that differ only in the labels of their blank nodes."""
    return set(to_canonical_graph(rdflib.Graph().parse(data=as_text(triples), format="nt")))


SELECTIONS = {
    "types": Selection(),
    "literals": Selection((ZOO["note"],)),
    "several predicates": Selection((TYPE, ZOO["chases"], ZOO["evergreen"])),
    "pairs": Selection((), min_support=2),
    "bare": Selection((), bare=True),
    "some bare": Selection((ZOO["note"], ZOO["livesIn"]), bare=True),
    "one bare": Selection((ZOO["note"],), bare=True),
    "one class": Selection(subject_class=ZOO["Animal"]),
    "bare of one class": Selection((), bare=True, subject_class=ZOO["Écureuil"]),
}


def assert_same_answers(source, oracle):
    for selection in SELECTIONS.values():
        assert_same_tags(source, oracle, selection)
        assert_same_use(source, oracle, selection)
    some = [ZOO["Dog"], ZOO["Écureuil"], ZOO["日本"], ZOO["absent"], '"text"']
    for predicates, about in [
        (LABEL_PREDICATES, some),
        ([SUBCLASS_OF, ZOO["note"], ZOO["chases"]], None),
        ([LABEL], []),
    ]:
        assert source.statements(predicates, about).equals(oracle.statements(predicates, about))
    assert canonical(source.schema()) == canonical(oracle.schema())
    for predicate in ZOO.all("chases livesIn note absent"):
        assert_same_pairs(source, oracle, predicate)
    survey, expected = source.survey(), oracle.survey()
    assert survey.predicates == expected.predicates
    assert survey.subjects == expected.subjects
    assert source.warnings == []
