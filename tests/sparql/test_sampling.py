"""A sample gives the taxonomy of the whole graph, at a cost that its size does not decide."""

import re

import numpy as np
import pytest
from scipy.sparse import csr_array

import kg2tax
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.errors import EndpointError, LimitError
from kg2tax.rdf.terms import local_name
from kg2tax.rdf.vocabulary import SUBCLASS_OF, TYPE, path_term
from kg2tax.sources.endpoint.sampling import discovery, strata, weights
from kg2tax.sources.protocol import Selection
from tests.sparql.relay import Response
from tests.sparql.samples import TARGET_IRI, ZOO, comparable, endpoint, from_file
from tests.stores import Blazegraph
from tests.support.graphs import run, run_json

# Stored in this order, so the first subjects of each class are not typical of it. All the first
# dogs are pets, and all the first animals are dogs. Ten oaks alone tell Tree from Plant.
BIASED = {
    "Dog Animal Pet": 300,
    "Dog Animal": 900,
    "Cat Animal Pet": 200,
    "Pet": 1200,
    "Cat Animal": 600,
    "Animal": 400,
    "Tree Plant": 990,
    "Plant": 10,
    "Fern Relic": 3,
}
TRUE_AXIOMS = {("Dog", "Animal"), ("Cat", "Animal"), ("Tree", "Plant")}


def population(folder, groups=BIASED, scale=1, extra=""):
    tag_sets = [tags.split() for tags, size in groups.items() for _ in range(size * scale)]
    lines = [
        f"{ZOO[f's{n:06}']} {TYPE} {ZOO[tag]} .\n"
        for n, tags in enumerate(tag_sets)
        for tag in tags
    ]
    path = folder / "population.nt"
    path.write_text("".join(lines) + extra, encoding="utf-8")
    return path


def axioms(result):
    pairs = {(local_name(f"<{a.child}>"), local_name(f"<{a.parent}>")) for a in result.axioms}
    # Whether these belong anywhere is a matter of their names.
    return {(child, parent) for child, parent in pairs if child not in ("Fern", "Relic", "Pet")}


def shared(reading):
    """How many subjects each pair of tags has, by their names."""
    names = [local_name(tag.value) for tag in reading.tag_sets.tags]
    counts = Cooccurrence(reading.tag_sets).whole.toarray()
    return {(a, b): counts[i, j] for i, a in enumerate(names) for j, b in enumerate(names)}


@pytest.fixture
def large(monkeypatch):
    """Makes a few thousand triples more than a sample may go through."""
    monkeypatch.setattr(strata, "_HASHED_ROWS", 0)
    monkeypatch.setattr(discovery, "_PROBED_TRIPLES", (3000,))


def test_a_biased_order_gives_no_false_axiom(any_store, tmp_path, large):
    declared = "".join(
        f"{ZOO[n]} {SUBCLASS_OF} {ZOO['Any']} .\n" for n in ("Plant", "Pet", "Fern", "Animal")
    )
    path = population(tmp_path, extra=declared)
    any_store.load(path)
    reading = endpoint(any_store).read_tags(Selection(sample=20), subjects=True)
    found, whole = shared(reading), shared(from_file(path).read_tags(Selection(), subjects=False))

    assert found.keys() == whole.keys()
    for tag in ("Dog", "Cat", "Animal", "Pet", "Tree", "Plant", "Fern"):
        assert found[tag, tag] == pytest.approx(whole[tag, tag], abs=5)
    assert found["Dog", "Pet"] / found["Dog", "Dog"] < 0.6
    assert found["Plant", "Tree"] == pytest.approx(990, abs=2)
    assert reading.sample.drawn.sum() == len(reading.members) <= 8 * 20


def test_a_sample_as_large_as_every_tag_is_the_whole_read(store, tmp_path):
    extra = "".join(
        f'{ZOO[f"s{n:06}"]} {ZOO["note"]} "é \\"{n % 2}\\""@fr .\n'
        f"{ZOO[f's{n:06}']} {ZOO['likes']} {ZOO[f's{n + 4:06}']} .\n"
        for n in range(4)
    )
    path = population(tmp_path, {"Dog Animal": 5, "Écureuil Animal": 4, "Oak": 2}, extra=extra)
    store.load(path)
    store.load(extra, "urn:g:again")
    source, oracle = endpoint(store), from_file(path)
    for options in [
        {"predicates": (ZOO["note"],)},
        {"predicates": (path_term([(ZOO["likes"], False), (TYPE, False)]),)},
        {"predicates": (), "bare": True},
        {"subject_class": ZOO["Dog"]},
        {"predicates": (ZOO["absent"],)},
        {},
    ]:
        found = source.read_tags(Selection(sample=20, **options), subjects=True)
        assert comparable(found) == comparable(
            oracle.read_tags(Selection(**options), subjects=True)
        )
    dogs = Selection(sample=20, subject_query=f"SELECT ?dog {{ ?dog a {ZOO['Dog']} }}")
    assert endpoint(store).read_tags(dogs, subjects=False).tag_sets.counts.tolist() == [5, 5]
    use = source.property_use(Selection(sample=20), found.tag_sets.tags)
    expected = oracle.property_use(Selection(), found.tag_sets.tags)
    assert use.links == expected.links
    assert use.subjects.toarray().tolist() == expected.subjects.toarray().tolist()
    assert source.warnings == []


def test_blazegraph_without_named_graphs_is_sampled_from_its_index(start_store, relay, tmp_path):
    with start_store(Blazegraph, quads=False) as store:
        store.load(population(tmp_path), None)
        front = relay(store)
        assert axioms(kg2tax.induce(front.query_url, sample=30)) == TRUE_AXIOMS
        assert any("sample.limit" in request.query for request in front.requests)


def test_a_sampled_result_says_so_and_is_not_read_back(oxigraph, tmp_path):
    oxigraph.load(population(tmp_path))
    url, page, export = oxigraph.query_url, tmp_path / "page.html", tmp_path / "out.ttl"
    outputs = ["-o", export, "--report", page, "--to-graph", TARGET_IRI, "--type-memberships"]
    assert "Sampled" in run("induce", url, "--sample", 30, *outputs).output
    assert "sample=30" in export.read_text()
    assert "ampled" in page.read_text()
    again = kg2tax.induce(url, sample=30)
    assert axioms(again) == TRUE_AXIOMS
    assert again.summary()["sample"]["size"] == 30
    assert "rdf:type" in str(run_json("inspect", url, "--sample", 5))


def test_the_cost_does_not_grow_with_the_graph(empty_store, relay, tmp_path, large, monkeypatch):
    monkeypatch.setattr(strata, "_COUNTED_ROWS", 0)
    store, requests = empty_store("fuseki-memory"), []
    for scale in (1, 4):
        store.load(population(tmp_path, {"Dog Animal": 1500, "Cat Animal": 1500}, scale))
        front = relay(store)
        result = kg2tax.induce(front.query_url, sample=30)
        assert axioms(result) == {("Dog", "Animal"), ("Cat", "Animal")}
        assert any("too many subjects to count" in warning for warning in result.warnings)
        requests.append(len(front.requests))
    assert max(requests) < 30
    for query in (request.query for request in front.requests):
        # It stops early, starts from known subjects, or asks about an ontology or a result.
        assert re.search(r"LIMIT|VALUES \?s |subClassOf|subPropertyOf|formatVersion", query), query


def test_tags_come_from_a_named_class_or_an_ontology(oxigraph, tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "_PROBED_TRIPLES", (1,))
    below = "<http://www.wikidata.org/prop/direct/P279>"
    links = [("Dog", "Mammal"), ("Cat", "Mammal"), ("Mammal", "Animal"), ("Animal", "Dog")]
    oxigraph.load(
        population(tmp_path, extra="".join(f"{ZOO[a]} {below} {ZOO[b]} .\n" for a, b in links))
    )

    def tags(**options):
        reading = endpoint(oxigraph).read_tags(Selection(sample=5, **options), subjects=False)
        return {local_name(tag.value) for tag in reading.tag_sets.tags}

    assert tags(tags_under=ZOO["Animal"]) == {"Dog", "Cat", "Animal"}
    assert tags(known_classes=ZOO.all("Fern Tree Unicorn")) >= {"Fern", "Relic", "Tree", "Plant"}
    monkeypatch.setattr(discovery, "MOST_TAGS", 2)
    with pytest.raises(LimitError, match="`tags_under`"):
        tags(known_classes=ZOO.all("Fern Tree Unicorn"))


@pytest.mark.parametrize("change", ["none", "counts", "subjects"])
def test_an_interrupted_run_goes_on_unless_the_data_has_changed(
    oxigraph, relay, tmp_path, journals, change
):
    oxigraph.load(population(tmp_path))
    selection, front = Selection(sample=20), relay(oxigraph)
    expected = comparable(endpoint(front).read_tags(selection, subjects=True))
    assert list(journals.iterdir()) == []

    is_down = lambda request: "NOT EXISTS" in request.query and "?number" in request.query  # noqa: E731
    front.behaviour = lambda request, forward: (
        Response(403) if is_down(request) else forward(request)
    )
    with pytest.raises(EndpointError):
        endpoint(front).read_tags(selection, subjects=True)
    (journal,) = journals.iterdir()
    journal.write_text(journal.read_text() + '\n{"cut sho')

    front.behaviour = lambda request, forward: forward(request)
    front.requests.clear()
    if change != "none":
        old, new = (f"{{ GRAPH ?g {{ ?{name} a ?class }} }}" for name in ("s", "new"))
        renamed = f'WHERE {{ {old} BIND(IRI(CONCAT(STR(?s), "x")) AS ?new) }}'
        oxigraph.update(f"DELETE {old} " * (change == "subjects") + f"INSERT {new} {renamed}")
    source = endpoint(front)
    found = comparable(source.read_tags(selection, subjects=True))
    assert any("interrupted" in warning for warning in source.warnings) == (change == "none")
    if change == "none":
        assert found == expected
        assert not any(
            "ORDER BY" in r.query and "?number" in r.query and "NOT EXISTS" not in r.query
            for r in front.requests
        )
    else:
        assert found == comparable(endpoint(front).read_tags(selection, subjects=True)) != expected


def test_a_store_without_md5_gives_the_same_sample(oxigraph, relay, tmp_path):
    def behaviour(request, forward):
        return Response(500, b"No such function") if "MD5" in request.query else forward(request)

    oxigraph.load(population(tmp_path))
    found, expected = (
        comparable(endpoint(store).read_tags(Selection(sample=20), subjects=True))
        for store in (relay(oxigraph, behaviour), oxigraph)
    )
    assert found == expected


@pytest.mark.parametrize("limit", ["time", "rows"])
def test_batches_shrink_to_what_the_store_allows(oxigraph, relay, tmp_path, limit):
    oxigraph.load(population(tmp_path))

    def behaviour(request, forward):
        if limit == "time" and request.query.count(ZOO.iri) > 30 + 99 * (
            "?number" in request.query
        ):
            return Response(504)
        if limit == "time" and request.query.count("AS ?number") > 2:
            return Response(504)
        response = forward(request)
        return response.with_rows(response.rows[: 3 if limit == "rows" else None])

    selection = Selection(sample=20)
    found = endpoint(relay(oxigraph, behaviour)).read_tags(selection, subjects=True)
    assert comparable(found) == comparable(endpoint(oxigraph).read_tags(selection, subjects=True))


def test_tags_of_blank_nodes_alone_are_reported(quick_store):
    quick_store.load(f"[] a {ZOO['Offer']} . {ZOO['rex']} a {ZOO['Dog']} . [] a {ZOO['Dog']} .")
    source = endpoint(quick_store)
    assert source.read_tags(Selection(sample=5), subjects=False).tag_sets.counts.tolist() == [2]
    assert "1 of the tags" in source.warnings[0]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("counted", [True, False], ids=["counted", "too large to count"])
def test_weights_recover_the_share_of_each_tag_in_another(seed, counted):
    random = np.random.default_rng(seed)
    has = random.random((20_000, 6)) < [0.9, 0.5, 0.3, 0.1, 0.02, 0.002]
    has[:, 0] |= has[:, 2]
    sizes = has.sum(axis=0)
    draws = [random.permutation(np.flatnonzero(column))[:400] for column in has.T]
    sets, seen = np.unique(has[np.unique(np.concatenate(draws))], axis=0, return_counts=True)
    is_exact = counted | (sizes < 1000)
    stated = np.where(is_exact, sizes, 1000)
    drawn = np.array(list(map(len, draws)))
    found = weights.estimate(csr_array(sets.astype(np.int64)), seen, drawn, stated, is_exact)

    assert (found >= seen).all()
    assert (found[sets[:, -1]] == seen[sets[:, -1]]).all()
    estimated, true = (sets.T * found) @ sets, has.T.astype(int) @ has
    assert estimated.diagonal() == pytest.approx(sizes, rel=0.01 if counted else 0.5)
    assert estimated / estimated.diagonal() == pytest.approx(true / sizes, abs=0.09)
