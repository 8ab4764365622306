"""Has a language model name relations, by what their pairs have in common. It sees no pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from kg2tax.chat.answers_file import NAME
from kg2tax.chat.consultant import Consultant, ModelReport
from kg2tax.chat.requests import (
    NAME_SCHEMA,
    SURENESS_SCHEMA,
    Request,
    in_batches,
    keyed,
    object_schema,
    one_line,
    sureness_of,
    tokens_of,
)
from kg2tax.rdf.terms import local_name, text_of
from kg2tax.relation_discovery.deciding import NamedClusters

_FEWEST_PAIRS, _MOST_WORDS = 3, 6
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

    def entry(self, item: int) -> dict[str, Any]:
        size = np.count_nonzero(self.found.of_pair == item)
        traits = {
            heading: {
                one_line(name): round(float(share), 1)
                for name, share in shares
                if round(share * size) >= _FEWEST_PAIRS
            }
            for heading, shares in self.found.portraits[item].traits.items()
        }
        return {heading: shares for heading, shares in traits.items() if shares}

    def requests(self, items: Sequence[int], context: int, most: int) -> Iterator[Request]:
        schema = object_schema(
            {"name": NAME_SCHEMA, "sureness": SURENESS_SCHEMA}, "name", "sureness"
        )
        for batch in in_batches(
            items, lambda item: tokens_of(self.entry(item)) + 30, context - 400, most
        ):
            data = {"predicate": self.predicate, "questions": keyed(list(map(self.entry, batch)))}
            yield Request(batch, _INSTRUCTIONS, data, schema)

    def rows(self, item: int, answer: Mapping[str, Any]) -> list[dict[str, str]]:
        row = {"words": one_line(answer.get("name")), "sureness": sureness_of(answer)}
        about = {
            "child": text_of(self.found.terms[item]),
            "child_label": self.found.portraits[item].label,
        }
        return [{**row, **about, "question": NAME}] if all(row.values()) else []


def with_model_names(
    found: NamedClusters, predicate: str, consultant: Consultant
) -> tuple[NamedClusters, ModelReport]:
    """The IRIs stay. A guess is not used, and a name that two relations got keeps the label too."""
    iris, questions = list(map(text_of, found.terms)), _NameQuestions(found, local_name(predicate))
    answered = set(consultant.file.rows(NAME)["child"])
    consultant.ask(
        questions,
        [at for at, iri in enumerate(iris) if iri not in answered and questions.entry(at)],
    )
    rows = consultant.file.rows(NAME).filter(pl.col("child").is_in(iris))
    words = pl.col("words")
    good = rows.filter(
        pl.col("sureness") != "guess", words != "", words.str.count_matches(" ") < _MOST_WORDS
    )
    named = good.with_columns(shared=words.is_duplicated()).rows_by_key(
        "child", named=True, unique=True
    )
    portraits = list(found.portraits)
    for at, iri in enumerate(iris):
        if row := named.get(iri):
            label = f"{row['words']} ({portraits[at].label})" if row["shared"] else row["words"]
            portraits[at] = replace(portraits[at], label=label)
    return replace(found, portraits=portraits), consultant.report(
        rows["model"].to_list(), len(rows)
    )
