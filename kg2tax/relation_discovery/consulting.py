"""Has a language model name relations, by what their pairs have in common. It sees no pair."""

from dataclasses import replace
from typing import Any

import polars as pl

from kg2tax.chat.answers_file import NAME
from kg2tax.chat.consultant import Consultant, ModelReport
from kg2tax.chat.requests import NAME_SCHEMA, WordQuestions, one_line
from kg2tax.rdf.terms import local_name, text_of
from kg2tax.relation_discovery.clustering.space import members_of
from kg2tax.relation_discovery.deciding import NamedClusters
from kg2tax.relation_discovery.pairs import Portrait

# A trait of fewer pairs is not sent, since it could give a single pair away.
_FEWEST_PAIRS = 3
_MOST_WORDS = 6  # in a name
_FIELDS = {"name": NAME_SCHEMA}
_INSTRUCTIONS = """One vague predicate of a knowledge graph, or a set of sentences, was split into
relations. Each question says what the pairs of one relation have in common, with the share of
them that have it. Name each as a property from its subject, or first mention, to its object, in
one to four words. Give different relations different names.

Answer like {"1":{"name":"plays instrument","sureness":"sure"}}. The sureness is sure, probable or
guess."""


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
    described = zip(iris, map(_entry, portraits, map(len, members_of(found.of_pair))), strict=True)
    entries = {iri: entry for iri, entry in described if entry}
    about = {"predicate": local_name(predicate)}
    labels = {iri: each.label for iri, each in zip(iris, portraits, strict=True)}
    consultant.answers_to(WordQuestions(NAME, _INSTRUCTIONS, _FIELDS, entries, about, labels))

    rows, words = consultant.file.rows(NAME).filter(pl.col("child").is_in(iris)), pl.col("words")
    is_short = words.str.count_matches(" ") < _MOST_WORDS
    usable = rows.filter(pl.col("sureness") != "guess", words != "", is_short)
    for iri, name, is_shared in usable.select("child", words, shared=words.is_duplicated()).rows():
        at = iris.index(iri)
        label = f"{name} ({found.portraits[at].label})" if is_shared else name
        portraits[at] = replace(portraits[at], label=label)
    report = consultant.report(rows["model"].to_list(), len(rows))
    return replace(found, portraits=portraits), report
