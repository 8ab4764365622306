import json

import pytest
from rdflib import RDFS, URIRef

import kg2tax
from kg2tax.relation_discovery.text import nif
from kg2tax.sources.opening import open_source
from tests.support.graphs import EX, written
from tests.support.relations import json_lines, sentences

PREFIXES = f"@prefix nif: <{nif.NIF.iri}> .\n@prefix its: <{nif.ITS.iri}> .\n"
STORY = "Dr. Ana met Bo in Lyon. Later Chidi left Lima."


def annotated(name, text, spans):
    """`spans` maps offsets to what else is stated about them."""
    return f":{name} nif:isString {json.dumps(text)} .\n" + "".join(
        f":{name}-{start}-{end} nif:referenceContext :{name} ; nif:beginIndex {start} ; "
        f'nif:endIndex "{end}"^^xsd:nonNegativeInteger ; {facts} .\n'
        for (start, end), facts in spans.items()
    )


def pairs_in(tmp_path, words, facts="its:taClassRef :Name", more=()):
    spans = {(STORY.index(word), STORY.index(word) + len(word)): facts for word in words.split()}
    path = written(tmp_path / "n.ttl", PREFIXES + annotated("story", STORY, spans | dict(more)))
    found = nif.read_pairs(open_source(path, {}))
    return [f"{STORY[a.start : a.end]} {STORY[b.start : b.end]}" for _, a, b in found]


@pytest.mark.parametrize("facts", ["its:taClassRef :Name", "its:taIdentRef :x", "a nif:Phrase"])
def test_mentions_pair_up_within_a_sentence(tmp_path, facts):
    found = pairs_in(tmp_path, "Dr Ana Lyon Chidi Lima", facts, {(8, 11): "a nif:Word"})
    assert found == ["Dr Ana", "Dr Lyon", "Ana Lyon", "Chidi Lima"]


def test_stated_sentences_overrule_punctuation(tmp_path):
    stated = {(0, 14): "a nif:Sentence", (15, 46): "a nif:Sentence"}
    assert pairs_in(tmp_path, "Ana Bo Lyon Chidi", more=stated) == ["Ana Bo", "Lyon Chidi"]


def test_offsets_past_the_text_are_named(tmp_path):
    with pytest.raises(kg2tax.InputError, match=r"n\.ttl: .*story-40-99 needs .* ≤ 46"):
        pairs_in(tmp_path, "Ana", more={(40, 99): "its:taClassRef :Name"})


def test_nif_gives_what_json_lines_gives_and_links_the_entities(tmp_path):
    records = sentences(90)
    turtle = PREFIXES
    for number, record in enumerate(records):
        spans = {
            tuple(record[f"e{at}"]): f"its:taClassRef :{record[f'type{at}']} ; "
            f"its:taIdentRef :{record['text'][slice(*record[f'e{at}'])].split()[0]}"
            for at in "12"
        }
        turtle += annotated(f"s{number}", record["text"], spans)
    result = kg2tax.relations(written(tmp_path / "n.ttl", turtle))
    assert (
        result.properties == kg2tax.relations(json_lines(tmp_path / "s.jsonl", records)).properties
    )
    assert result.pairs()["subject"].str.starts_with(f"{EX}s").all()
    graph = result.to_rdflib()
    (link,) = set(graph.predicates(None, URIRef(f"{EX}Lyon")))
    assert "born" in graph.value(link, RDFS.label)
