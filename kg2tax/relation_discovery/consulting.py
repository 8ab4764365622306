"""Has a language model name relations, by what their pairs have in common. It sees no pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from kg2tax.chat.answers_file import NAME
from kg2tax.chat.consultant import Consultant, ModelReport
from kg2tax.chat.requests import NAME_SCHEMA, Request, in_batches, one_line, tokens_of
from kg2tax.rdf.terms import local_name, text_of
from kg2tax.relation_discovery.clustering.space import members_of
from kg2tax.relation_discovery.deciding import NamedClusters
from kg2tax.relation_discovery.pairs import Portrait

# A trait of fewer pairs is not sent, since it could give a single pair away.
_FEWEST_PAIRS = 3
_MOST_WORDS = 6  # in a name
# The tokens that are set aside for the instructions, and for the answer to each question.
_INSTRUCTION_TOKENS, _ANSWER_TOKENS = 400, 30
_FIELDS = {"name": NAME_SCHEMA}
_INSTRUCTIONS = """One vague predicate of a knowledge graph, or a set of sentences, was split into
relations. Each question says what the pairs of one relation have in common, with the share of
them that have it. Name each as a property from its subject, or first mention, to its object, in
one to four words. Give different relations different names.

Answer like {"1":{"name":"plays instrument","sureness":"sure"}}. The sureness is sure, probable or
guess."""


@dataclass(frozen=True)
class _NameQuestions:
    found: NamedClusters
    predicate: str
    entries: list[dict[str, Any]]  # what is said about each relation

    def requests(self, items: Sequence[int], context: int, most: int) -> Iterator[Request]:
        costs = [tokens_of(entry) + _ANSWER_TOKENS for entry in self.entries]
        for batch in in_batches(items, costs.__getitem__, context - _INSTRUCTION_TOKENS, most):
            questions = [self.entries[item] for item in batch]
            yield Request(batch, _INSTRUCTIONS, questions, {"predicate": self.predicate}, _FIELDS)

    def rows(self, item: int, answer: Mapping[str, Any]) -> list[dict[str, str]]:
        iri, label = text_of(self.found.terms[item]), self.found.portraits[item].label
        about, name = {"child": iri, "child_label": label}, one_line(answer.get("name"))
        return [{**about, "question": NAME, "words": name}] if name else []


def _entry(portrait: Portrait, size: int) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for heading, shares in portrait.traits.items():
        for name, share in shares:
            if round(share * size) >= _FEWEST_PAIRS:
                entry.setdefault(heading, {})[one_line(name)] = round(float(share), 1)
    return entry


def with_model_names(
    found: NamedClusters, predicate: str, consultant: Consultant
) -> tuple[NamedClusters, ModelReport]:
    """Only the labels change, and never the IRIs. An answer that is marked as a guess is not used.

    Where two relations get one name, each keeps its old label in brackets after it.
    """
    iris, portraits = list(map(text_of, found.terms)), list(found.portraits)
    entries = list(map(_entry, portraits, map(len, members_of(found.of_pair))))
    answered = set(consultant.file.rows(NAME)["child"])
    unanswered = [at for at, iri in enumerate(iris) if iri not in answered and entries[at]]
    consultant.ask(_NameQuestions(found, local_name(predicate), entries), unanswered)

    rows, words = consultant.file.rows(NAME).filter(pl.col("child").is_in(iris)), pl.col("words")
    is_short = words.str.count_matches(" ") < _MOST_WORDS
    usable = rows.filter(pl.col("sureness") != "guess", words != "", is_short)
    for iri, name, is_shared in usable.select("child", words, shared=words.is_duplicated()).rows():
        at = iris.index(iri)
        label = f"{name} ({found.portraits[at].label})" if is_shared else name
        portraits[at] = replace(portraits[at], label=label)
    report = consultant.report(rows["model"].to_list(), len(rows))
    return replace(found, portraits=portraits), report
