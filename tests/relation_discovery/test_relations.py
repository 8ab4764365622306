import gzip
import os
import random
import re
import subprocess
import sys

import pytest
from rdflib import RDF, RDFS, Graph, URIRef

import kg2tax
from benchmarks.relations.quality import alone
from benchmarks.relations.tasks import published
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import KG2TAX
from tests.stores.server import PASSWORD, USER
from tests.support.graphs import EX, EXAMPLE, written
from tests.support.relations import FILMS, json_lines, kinds_by_cluster, sentences, vague_graph
from tests.support.tiers import slow

TARGET = "http://example.org/graphs/relations"


def split(source, **options):
    return kg2tax.relations(source, predicate="dct:relation", **options)


@pytest.mark.parametrize("seed", range(2))
def test_each_relation_gets_a_label_and_its_pairs(tmp_path, seed):
    result = split(vague_graph(tmp_path / "g.ttl", seed=seed))
    kinds = kinds_by_cluster(result)
    for each in result.properties:
        ((subject, object_),) = kinds[each.iri]
        assert each.label == f"{subject} → {object_}"
        assert (each.domain, each.range) == (EX + subject, EX + object_)
        assert each.support == FILMS[subject, object_]
        assert each.examples[0].startswith(f"{subject}-")
    assert len(result.properties) == len(FILMS)


def test_a_notebook_shows_labels_as_text(tmp_path):
    shown = split(vague_graph(tmp_path / "g.ttl", extra=':Film rdfs:label "<b>" .'))._repr_html_()
    assert "&lt;b&gt; → Person" in shown


def test_one_relation_is_an_answer(tmp_path):
    result = split(vague_graph(tmp_path / "g.ttl", {("Person", "Person"): 150}))
    assert [(each.label, each.support) for each in result.properties] == [("Person → Person", 150)]


def test_a_relation_among_peers_is_not_one_that_leads_to_them(tmp_path):
    sizes = {("City", "Country"): 80, ("Country", "Country"): 80, ("Film", "Person"): 80}
    places = "".join(f":{kind}-{n} a :Place ." for kind in ("City", "Country") for n in range(20))
    result = split(vague_graph(tmp_path / "g.ttl", sizes, extra=places))
    assert sorted(map(sorted, kinds_by_cluster(result).values())) == [[ends] for ends in sizes]


def test_a_domain_or_range_never_adds_a_type(tmp_path):
    path = vague_graph(tmp_path / "g.ttl", extra=":Film-new dct:relation :Person-1, :Person-2 .")
    result, data = split(path), Graph().parse(path)
    (cast,) = (each for each in result.properties if each.label == "Film → Person")
    assert (cast.support, cast.domain, cast.range) == (52, None, EX + "Person")
    graph = result.to_rdflib()
    entailed = [
        (pair[end], RDF.type, kind)
        for end, bound in enumerate((RDFS.domain, RDFS.range))
        for link, kind in graph.subject_objects(bound)
        for pair in graph.subject_objects(link)
    ]
    assert len(entailed) > 300
    assert all(triple in data for triple in entailed)


def test_pairs_without_context_stay_unassigned_and_literals_are_counted(tmp_path):
    extra = (
        ':x dct:relation :y, :z, "text", [] . :y a owl:NamedIndividual . :z a owl:NamedIndividual .'
    )
    result = split(vague_graph(tmp_path / "g.ttl", extra=extra))
    assert kinds_by_cluster(result)[None] == {("x", "y"), ("x", "z")}
    assert result.summary()["unassigned"] == 2
    assert result.warnings == ("Pairs left out because an end is a literal or a blank node: 2.",)
    assert (URIRef(EX + "x"), None, None) not in result.to_rdflib()


def test_untyped_ends_go_by_their_properties(tmp_path):
    text = "".join(
        f":p{n} :age 1 ; dct:relation :c{n % 7}, :b{n % 9} .\n"
        f":c{n % 7} :mayor :m . :b{n % 9} :isbn 1 .\n"
        for n in range(30)
    )
    labels = {each.label for each in split(written(tmp_path / "g.ttl", text)).properties}
    assert labels == {"[has age] → [has mayor]", "[has age] → [has isbn]"}


def test_no_context_at_all_is_no_success(tmp_path):
    with pytest.raises(kg2tax.InputError, match="share any context"):
        split(written(tmp_path / "g.ttl", ":a dct:relation :b, :c ."))


@pytest.mark.parametrize("typed", [True, False])
@pytest.mark.parametrize("size", [45, 300, *slow(1500)])
def test_sentences_fall_into_their_relations(tmp_path, size, typed):
    blanks = {} if typed else {"type1": None, "type2": None}
    path = json_lines(tmp_path / "s.jsonl", [record | blanks for record in sentences(size)])
    result = kg2tax.relations(path, gold=path)
    assert result.scores.f1 > 0.95
    birth = next(each for each in result.properties if "born" in each.label)
    assert birth.label.endswith(" (PERSON → PLACE)") == typed
    assert re.match("(was )?born", birth.label)
    assert all(example.count("[") == 2 for example in birth.examples)


def test_neither_line_order_nor_the_gold_field_affects_text(tmp_path):
    records = sentences(200)
    order = random.Random(0).sample(range(200), 200)
    shuffled = [records[at] | {"relation": str(at % 2)} for at in order]
    first, second = (
        kg2tax.relations(json_lines(tmp_path / "s.jsonl", each)) for each in (records, shuffled)
    )
    assert first.properties == second.properties
    assert first.pairs()["cluster"].gather(order).equals(second.pairs()["cluster"])


@pytest.mark.slow
def test_the_same_bytes_whatever_the_order_or_hash_seed(tmp_path):
    lines = Graph().parse(EXAMPLE).serialize(format="nt").splitlines(keepends=True)
    text = json_lines(tmp_path / "s.jsonl", sentences(150))
    program = (
        "import kg2tax, sys\n"
        "kg2tax.relations('g.nt', predicate='dct:relation').save('g.ttl')\n"
        "kg2tax.relations(sys.argv[1]).save('s.ttl')"
    )
    outputs = set()
    for seed in (1, 2):
        written(tmp_path / "g.nt", "".join(random.Random(seed).sample(lines, len(lines))))
        environment = {**os.environ, "PYTHONHASHSEED": str(seed)}
        command = [sys.executable, "-c", program, text]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
        outputs.add((tmp_path / "g.ttl").read_bytes() + (tmp_path / "s.ttl").read_bytes())
    assert len(outputs) == 1


def test_compressed_text_with_a_byte_order_mark(tmp_path):
    plain = json_lines(tmp_path / "s.jsonl", sentences(60))
    (tmp_path / "s.JSONL.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + plain.read_bytes()))
    assert kg2tax.relations(tmp_path / "s.JSONL.gz").pairs().equals(kg2tax.relations(plain).pairs())


def test_an_endpoint_gives_what_a_file_gives_and_takes_the_result(store):
    store.load(EXAMPLE)
    login = {"user": USER, "password": PASSWORD} if store.user else {}
    result = split(store.query_url, **login)
    assert result.properties == split(EXAMPLE).properties
    for _ in range(2):
        result.publish(TARGET)
    stored = store.triples(TARGET)
    assert {(s, p, o) for s, o, p in result.pairs().iter_rows()} < stored
    assert sum(p == text_of(KG2TAX["support"]) for _, p, _ in stored) == 4
    assert not any(
        s.startswith("http://example.org/music/item") for s, p, _ in stored if p == str(RDF.type)
    )
    again = split(store.query_url, **login)
    assert again.properties == result.properties


@pytest.mark.parametrize(
    ("name", "least"), [("codex", 0.82), ("dbpedia", 0.87), ("fewrel", 0.50), ("semeval", 0.52)]
)
def test_quality_on_public_data(shared_data, name, least):
    clusters, scores = published(shared_data, name).run()
    assert scores.f1 >= least
    assert 0.6 <= clusters / scores.relations <= 1.5


def test_most_true_relations_are_left_whole(shared_data, tmp_path):
    whole = next(row[1] for row in alone(shared_data, tmp_path) if row[0] == "codex")
    assert int(whole.removesuffix(" of 10")) >= 7
