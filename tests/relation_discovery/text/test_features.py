import sys

import pytest

import kg2tax
from kg2tax.relation_discovery.text import syntax
from kg2tax.relation_discovery.text.mentions import MentionPair, table_of
from kg2tax.relation_discovery.text.words import word_features, words_of
from tests.support.relations import json_lines, sentences

PIPELINE = "en_core_web_sm"
PAIR = MentionPair("Last year the old baker moved to Lyon with her son.", 18, 23, 33, 37)


def as_lists(features):
    return {name: block.collect()["feature"].to_list() for name, block in features.items()}


def word_context(pair):
    return as_lists(word_features(table_of([pair])))


@pytest.fixture(scope="module")
def parse():
    pytest.importorskip(PIPELINE)
    return syntax.load_parser(PIPELINE)


def test_words_are_known_by_their_position():
    context = word_context(PAIR._replace(type2="CITY"))
    assert context["mentions"] == ["1baker", "2lyon"]
    assert context["between"] == ["moved", "to"]
    assert context["outside"] == ["<the", "<old", ">with", ">her"]
    assert context["between bigrams"] == [" moved", "moved to", "to "]
    assert context["mention endings"] == ["1er", "1ker", "2on", "2yon"]
    near_first = {"1year", "1the", "1old", "1moved", "1to", "1lyon"}
    assert {stem for stem in context["nearby stems"] if stem.startswith("1")} == near_first
    assert context["types"] == ["2CITY"]
    swapped = word_context(PAIR._replace(start1=33, end1=37, start2=18, end2=23))
    assert sorted(swapped["mentions"]) == ["1lyon", "2baker"]
    assert swapped["between"] == context["between"]


def test_nested_mentions_have_nothing_between():
    context = word_context(MentionPair("the Bank of Peru fell", 4, 16, 12, 16))
    assert (context["between"], context["outside"]) == ([], ["<the", ">fell"])


def test_text_without_spaces_is_cut_into_characters():
    pair = MentionPair("Écrit à 東京, हिन्दी 2020", 0, 5, 6, 7)
    words = ["écrit", "à", "東", "京", ",", "हिन्दी", "2020"]
    assert words_of(table_of([pair]))["word"].to_list() == words


@pytest.mark.slow
def test_the_syntactic_features_of_the_paper(parse):
    context = as_lists(parse([PAIR]))
    assert {"<JJ", "=VBD", "=IN", "2NNP"} <= set(context["parts of speech"])
    assert {"1I-NP", "=B-VP", "=B-PP", "2B-NP"} <= set(context["chunks"])
    assert {"1NP-nsubj", "<NOFUNC", "2NP-pobj"} <= set(context["functions"])
    assert context["chains"] == ["1ROOT/nsubj", "2ROOT/prep/pobj"]
    assert context["path"] == ["move", "to"]


@pytest.mark.usefixtures("parse")
@pytest.mark.parametrize("method", ["auto", "elongated"])
@pytest.mark.slow
def test_relations_with_syntax(tmp_path, method):
    path = json_lines(tmp_path / "s.jsonl", sentences(120))
    result = kg2tax.relations(path, spacy=PIPELINE, method=method, gold=path)
    assert result.scores.b_cubed_precision > 0.9


@pytest.mark.usefixtures("parse")
@pytest.mark.slow
def test_what_cannot_be_parsed_is_refused(tmp_path, monkeypatch):
    path = json_lines(tmp_path / "s.jsonl", sentences(9))
    with pytest.raises(kg2tax.UsageError, match="cannot load no_such_pipeline"):
        kg2tax.relations(path, spacy="no_such_pipeline")
    with pytest.raises(kg2tax.UsageError, match="has no parser"):
        kg2tax.relations(path, spacy="blank:en")
    monkeypatch.setattr(syntax, "MOST_PARSED", 8)
    with pytest.raises(kg2tax.LimitError, match="Leave out `spacy`"):
        kg2tax.relations(path, spacy=PIPELINE)


def test_only_the_option_needs_spacy(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    path = json_lines(tmp_path / "s.jsonl", sentences(90))
    assert len(kg2tax.relations(path).properties) == 3
    with pytest.raises(kg2tax.UsageError, match=r"\[spacy\] extra"):
        kg2tax.relations(path, spacy=PIPELINE)
