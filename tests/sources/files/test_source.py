import os
import resource
import subprocess
import sys

import owlready2
import pytest
import rdflib

import kg2tax
from kg2tax.sources.files import table
from kg2tax.sources.files.inputs import file_inputs
from kg2tax.sources.files.source import FileSource
from kg2tax.sources.opening import open_source, paths_read
from kg2tax.sources.protocol import Selection
from tests.support.graphs import EX, KITCHEN, KITCHEN_EDGES, edges, outcome, typed, written

FRUIT = {types: size for types, size in KITCHEN.items() if "Fruit" in types}
TOOLS = {types: size for types, size in KITCHEN.items() if "Tool" in types}


def in_graph(text, name):
    return text.replace(" .\n", f" <{EX}{name}> .\n")


def test_graphs_can_be_chosen_and_a_triple_counts_once(tmp_path):
    text = in_graph(typed(FRUIT), "a") + in_graph(typed(KITCHEN), "b") + typed(TOOLS)
    path = written(tmp_path / "data.nq", text)
    assert kg2tax.induce(path).classes[f"{EX}Fruit"].subjects == sum(FRUIT.values())
    assert f"{EX}Tool" not in kg2tax.induce(path, graphs=f"{EX}a").classes
    with pytest.raises(kg2tax.InputError, match=f"the default graph, {EX}a, {EX}b"):
        kg2tax.induce(path, graphs=f"{EX}misspelt")


def test_blank_nodes_count_once_in_each_file_and_get_no_membership(tmp_path):
    blank = "_:x a :Apple, :Fruit, [ a owl:Restriction ] ."
    paths = [written(tmp_path / name, typed(KITCHEN) + blank) for name in ("a.ttl", "b.ttl")]
    result = kg2tax.induce([*paths, paths[0]])
    assert result.classes[f"{EX}Apple"].subjects == KITCHEN["Apple Fruit"] + 2
    assert result.summary()["blank_subjects"] == 2
    assert len(result.memberships()) == sum(KITCHEN.values())


def test_reserved_types_are_not_tags(tmp_path):
    extra = ":Plum-Fruit-0 a owl:NamedIndividual, owl:Thing . :Plum a owl:Class . :x a owl:Thing ."
    result = kg2tax.induce(written(tmp_path / "a.ttl", typed(KITCHEN) + extra))
    assert edges(result) == KITCHEN_EDGES
    assert result.memberships()[f"{EX}x"].endswith("owl#Thing")
    assert f"{EX}Plum" not in result.memberships()


def test_an_earlier_result_is_not_input_unless_data_was_added_to_it(tmp_path):
    data = written(tmp_path / "data.nt", typed(KITCHEN))
    first = kg2tax.induce(data, type_memberships=True)
    first.save(tmp_path / "result.nt")
    again = kg2tax.induce(tmp_path / "*.nt")
    assert outcome(again) == outcome(first)
    assert "result.nt" in again.warnings[0]
    again.save(tmp_path / "result.nt")
    with pytest.raises(kg2tax.InputError, match="only a result"):
        kg2tax.induce(tmp_path / "result.nt")
    mixed = written(tmp_path / "mixed.nt", (tmp_path / "result.nt").read_text() + typed(KITCHEN))
    assert edges(kg2tax.induce(mixed)) == KITCHEN_EDGES
    assert kg2tax.induce(mixed).memberships() == first.memberships()


def test_a_result_graph_that_a_dump_spreads_over_files_is_not_input(tmp_path):
    first = kg2tax.induce(written(tmp_path / "data.nq", typed(KITCHEN)), skos=True)
    first.save(tmp_path / "result.nt")
    lines = in_graph((tmp_path / "result.nt").read_text(), "result").splitlines(keepends=True)
    for half in range(2):
        written(tmp_path / f"{half}.nq", "".join(lines[half::2]))
    assert outcome(kg2tax.induce(tmp_path / "*.nq")) == outcome(first)


def test_rdflib_and_owlready2_objects(tmp_path):
    expected = outcome(kg2tax.induce(written(tmp_path / "data.nt", typed(KITCHEN))))
    graph = rdflib.Graph().parse(data=typed(KITCHEN), format="nt")
    graph.add(
        (rdflib.BNode("odd label"), rdflib.RDFS.label, rdflib.Literal('a "b"\n\\c', lang="EN"))
    )
    dataset = rdflib.Dataset()
    dataset.parse(data=in_graph(typed(FRUIT), "a") + typed(TOOLS), format="nquads")
    graph.serialize(tmp_path / "data.owl", format="xml")
    ontology = owlready2.World().get_ontology((tmp_path / "data.owl").as_uri()).load()
    for source in (graph, dataset, ontology):
        assert outcome(kg2tax.induce(source)) == expected
    assert f"{EX}Tool" not in kg2tax.induce(dataset, graphs=f"{EX}a").classes
    assert f"{EX}Tool" not in kg2tax.induce(dataset.graph(rdflib.URIRef(f"{EX}a"))).classes


def test_a_second_pass_finds_what_the_first_let_go(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "_SPARE_BYTES", 0)
    path = written(tmp_path / "a.ttl", typed(KITCHEN) + ":Apple-Fruit-0 :cutBy :Knife-Tool-0 .")
    source = FileSource(file_inputs([path]))
    tags = source.read_tags(Selection(), subjects=False).tag_sets.tags
    use = source.property_use(Selection(), tags)
    users = {
        (tags[row].value, use.links[column].incoming)
        for row, column in zip(*use.subjects.nonzero(), strict=True)
    }
    incoming = {"Apple": False, "Fruit": False, "Knife": True, "Tool": True}
    assert users == {(f"<{EX}{name}>", direction) for name, direction in incoming.items()}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nowhere.ttl", "no file nowhere.ttl"),
        ("http://ann:hunter2/x1@127.0.0.1:9/d.ttl", "Download"),
        ("ann:hunter2/x1@localhost/d.ttl", "no file localhost/d.ttl"),
        ("http://127.0.0.1:9/dump.rdf", "Download"),
        ("http://127.0.0.1:9/dump.zip;jsessionid=hunter2", "Download"),
        ("http://127.0.0.1:9/key/hunter2/dump.nt.zst", "Download"),
        ("htp://me:hunter2@localhost/sparql", "starts with http://"),
        ("http://127.0.0.1:9/dump.nt.gz?key=hunter2", "Download"),
        (42, "not a source"),
    ],
)
def test_what_is_not_a_source(source, message):
    with pytest.raises(kg2tax.Kg2taxError, match=message) as refusal:
        kg2tax.induce(source)
    assert "hunter2" not in str(refusal.value)


def test_the_files_that_a_run_read(tmp_path, monkeypatch):
    data, piped = (written(tmp_path / name, typed(KITCHEN)) for name in ("a.nt", "b.nt"))
    kg2tax.induce(data).save(tmp_path / "result.nt")
    with piped.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        source = open_source([data, tmp_path / "result.nt", "-"], {})
    assert paths_read(source) == {data, piped, tmp_path / "result.nt"}
    source.read_tags(Selection(), subjects=False)
    assert paths_read(source) == {data, piped}


@pytest.mark.slow
def test_a_full_disk_while_standard_input_is_kept(tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = subprocess.run(
        [sys.executable, "-B", "-m", "kg2tax", "induce", "-"],
        input=typed(KITCHEN),
        env={**os.environ, "TMPDIR": str(tmp_path)},
        preexec_fn=fill_disk,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "Cannot keep standard input in a temporary file" in done.stderr
    assert "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_source_of_ones_own(tmp_path):
    class Catalogue:
        names, warnings = ("catalogue",), ()

        def read_tags(self, selection, *, subjects):
            pairs = [(f"{EX}{n}", f"{EX}{tag}") for n in range(40) for tag in (n % 2, "Thing")]
            return kg2tax.Reading.from_pairs(pairs, subjects=subjects)

    result = kg2tax.induce(Catalogue(), method="smict")
    assert edges(result) == {("0", "Thing"), ("1", "Thing")}
    assert len(result.memberships()) == 40
    result.report(tmp_path / "page.html")
    assert len(kg2tax.induce(Catalogue()).classes) == 3
    with pytest.raises(kg2tax.UsageError, match="only tags"):
        kg2tax.inspect(Catalogue())
