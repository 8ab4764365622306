"""Gives each tag a class IRI, a name and labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import polars as pl

from kg2tax.core.datatypes import Tag, Term
from kg2tax.export.minting import class_for
from kg2tax.rdf.terms import abbreviated, literals, local_name, local_names
from kg2tax.rdf.vocabulary import CLASS_FACT_PREDICATES, LABEL_PREDICATES, OWL, RDFS, TYPE
from kg2tax.sources.labels import (
    best_label_or_term,
    best_labels,
    names_of,
    statements_about,
    texts_among,
)
from kg2tax.sources.protocol import TRIPLE_COLUMNS, Source, prefixes_of, statements_of

_LABEL_COLUMNS = {"term": pl.String, "label": pl.String}


@dataclass(frozen=True)
class Naming:
    terms: list[Term]
    names: list[str]
    labels: pl.DataFrame  # term, label, preferred: those from the source, each term's best first
    language: str | None = None  # that of most names, if their labels state one
    prefixes: Mapping[str, str] = field(default_factory=dict)  # those that the sources declare
    # Triples about the classes, other than labels.
    facts: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=TRIPLE_COLUMNS))

    def plus(
        self, terms: Sequence[Term], names: Sequence[str], labels: pl.DataFrame, facts: pl.DataFrame
    ) -> "Naming":
        return replace(
            self,
            terms=[*self.terms, *terms],
            names=[*self.names, *names],
            labels=pl.concat([self.labels, labels]),
            facts=pl.concat([self.facts, facts]),
        )

    @cached_property
    def shown(self) -> list[str]:
        """The names for a reader, who must be able to tell two classes of one name apart."""
        shown = list(self.names)
        alike = pl.Series(shown, dtype=pl.String).is_duplicated().arg_true().to_list()
        endings = Counter((self.names[index], local_name(self.terms[index])) for index in alike)
        for index in alike:
            term, name = self.terms[index], self.names[index]
            short, ending = abbreviated(term, self.prefixes), local_name(term)
            if short == term[1:-1] and ending != name and endings[name, ending] == 1:
                short = ending
            shown[index] = short if name == ending else f"{name} ({short})"
        return shown

    def all_labels(self) -> pl.DataFrame:
        """With its name as the label of each class that the source has no label for."""
        classes = pl.DataFrame([self.terms, self.names], _LABEL_COLUMNS, orient="col")
        bare = classes.join(self.labels, on="term", how="anti", maintain_order="left")
        made = literals(bare["label"])
        return pl.concat([self.labels, bare.with_columns(label=made, preferred=False)])


def read_classes(
    sources: Sequence[Source], terms: Sequence[Term], language: str | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Their labels and their other facts, in one read."""
    found = statements_about(sources, terms, [*LABEL_PREDICATES, *CLASS_FACT_PREDICATES])
    is_label = pl.col("p").is_in(LABEL_PREDICATES)
    return best_labels(texts_among(found.filter(is_label)), language), found.filter(~is_label)


def name_tags(
    tags: Sequence[Tag],
    sources: Sequence[Source],
    *,
    pairs: bool,
    concepts: bool,
    language: str | None = None,
) -> Naming:
    """A tag keeps its IRI if that can be a class, or if SKOS `concepts` are wanted instead."""
    terms = [value or predicate for predicate, value in tags]
    own = pl.Series(terms, dtype=pl.String)
    predicates = pl.Series([predicate for predicate, _ in tags], dtype=pl.String)
    is_iri, is_type = own.str.contains("^<[^<]"), predicates == TYPE
    is_plain = (own != predicates) & (is_type | (not pairs))
    qualified = predicates.filter(~is_plain).unique().to_list()
    described = list(compress(terms, is_iri.to_list()))
    if qualified:
        # Only then can two tags have one object.
        described = sorted({*described, *qualified})
    labels, facts = read_classes(sources, described, language)
    best = best_label_or_term(own, labels)
    names, qualifier = (
        local_names(best).to_list(),
        dict(zip(qualified, names_of(qualified, labels), strict=True)),
    )

    doubtful = [] if pairs or concepts else own.filter(is_plain & is_iri & ~is_type).to_list()
    keeps_iri = is_plain & is_iri & ~own.is_in(_not_classes(sources[0], doubtful))
    for index in (~keeps_iri).arg_true():
        terms[index] = class_for(tags[index])
    for index in (~is_plain).arg_true():
        start = f"{qualifier[tags[index].predicate]}:" if tags[index].value else "with"
        names[index] = f"{start} {names[index]}"
    if len(labels) or len(facts):
        renamed = pl.DataFrame({"term": own, "as": terms}).filter(is_plain)
        facts = facts.join(renamed, left_on="s", right_on="term").select(s="as", p="p", o="o")
        labels = labels.join(renamed, on="term", maintain_order="left").drop("term")
        labels = labels.select(pl.col("as").alias("term"), "label", "preferred")
    if (is_worded := is_plain & own.str.contains('"@[a-z0-9-]+$')).any():
        # A keyword is its own label, which keeps its language that way.
        worded = pl.DataFrame({"term": terms, "label": own}).filter(is_worded)
        labels = pl.concat([labels, worded.with_columns(preferred=False)])
    prefixes = {k: v for source in reversed(sources) for k, v in prefixes_of(source).items()}
    return Naming(terms, names, labels, _commonest_language(best), prefixes, facts)


def _commonest_language(terms: pl.Series) -> str | None:
    texts = terms.filter(terms.str.starts_with('"'))
    return min(texts.str.extract(r'"@([a-z0-9-]+)$').fill_null("").mode(), default=None) or None


def _not_classes(source: Source, values: Sequence[Term]) -> list[Term]:
    """The values that the source types as something else, such as a person or a property."""
    if not values:
        return []
    types = statements_of(source, [TYPE], values)
    classes = types.filter(pl.col("o").is_in([OWL["Class"], RDFS["Class"]]))
    return list(set(types["s"]) - set(classes["s"]))
