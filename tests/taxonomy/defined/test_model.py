"""A language model judges the splits and names their classes."""

import json

import pytest

import kg2tax
from tests.support.graphs import written
from tests.support.kinds import defined, valued

ADDRESSES = {'"1 Secret Lane"': 15, '"2 Secret Lane"': 15}
TEXT = valued(link=":technique {}") + valued(ADDRESSES, ":home {}") + valued(ADDRESSES, ":type {}")
KINDS = {"technique", "body style", "instrument family", "species"}


@pytest.fixture
def data(tmp_path):
    return written(tmp_path / "g.ttl", TEXT)


def answering(chat, is_kind):
    def answer(question):
        if "property" in question:
            return {"verdict": "kind" if is_kind(question["property"]) else "attribute"}
        return {"name": f"{question['draft']} work"} if "draft" in question else {"parents": []}

    chat.answer = lambda question: {**answer(question), "sureness": "sure"}


def test_it_sees_only_the_values_that_become_classes_and_the_file_keeps_its_answers(chat, data):
    answering(chat, KINDS.__contains__)
    answers = data.with_name("answers.tsv")
    result = kg2tax.induce(data, answers=answers, **chat.options)
    assert defined(result) == {"Print work": 14, "Painting work": 10, "Bust work": 6}
    assert [(each.path_label, each.verdict) for each in result.splits] == [
        ("technique", "kind"),
        ("type", "doubtful"),
        ("home", "attribute"),
    ]
    assert "Secret" not in json.dumps(chat.requests)
    sent = len(chat.requests)
    assert kg2tax.induce(data, answers=answers).classes == result.classes
    assert kg2tax.induce(data, answers=answers, **chat.options).classes == result.classes
    assert len(chat.requests) == sent


def test_a_model_that_takes_everything_for_a_kind_changes_nothing(chat, data):
    answering(chat, bool)
    result = kg2tax.induce(data, **chat.options)
    assert defined(result) == defined(kg2tax.induce(data))
    assert any("misjudged plain cases" in each for each in result.warnings)
