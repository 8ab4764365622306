"""Gives each tag a class IRI, a name and labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from kg2tax.export.minting import class_for
from kg2tax.model import Tag, Term
from kg2tax.rdf.terms import abbreviated, is_iri, language_of, literal, local_name, text_of
from kg2tax.rdf.vocabulary import OWL, RDFS, TYPE
from kg2tax.sources.labels import best_labels, label_statements
from kg2tax.sources.protocol import Source, prefixes_of, statements_of

_LABEL_COLUMNS = {"term": pl.String, "label": pl.String}


@dataclass(frozen=True)
class Naming:
    terms: list[Term]
    names: list[str]
    labels: pl.DataFrame  # term, label, preferred: those from the source, each term's best first
    language: str | None = None  # that of most names, if their labels state one
    prefixes: Mapping[str, str] = field(default_factory=dict)  # those that the sources declare

    def plus(self, terms: Sequence[Term], names: Sequence[str], *labels: pl.DataFrame) -> "Naming":
        return replace(
            self,
            terms=[*self.terms, *terms],
            names=[*self.names, *names],
            labels=pl.concat([self.labels, *labels]),
        )

    @cached_property
    def shown(self) -> list[str]:
        """The names for a reader, who must be able to tell two classes of one name apart."""
        shown = list(self.names)
        for index in pl.Series(shown, dtype=pl.String).is_duplicated().arg_true():
            term, name = self.terms[index], self.names[index]
            short = abbreviated(term, self.prefixes)
            shown[index] = short if name == local_name(term) else f"{name} ({short})"
        return shown

    def all_labels(self) -> pl.DataFrame:
        """With its name as the label of each class that the source has no label for."""
        classes = pl.DataFrame([self.terms, self.names], _LABEL_COLUMNS, orient="col")
        bare = classes.join(self.labels, on="term", how="anti", maintain_order="left")
        made = pl.Series(list(map(literal, bare["label"].to_list())), dtype=pl.String)
        return pl.concat([self.labels, bare.with_columns(label=made, preferred=False)])


def read_labels(
    sources: Sequence[Source], terms: Sequence[Term], language: str | None = None
) -> pl.DataFrame:
    """As `best_labels` gives them. The default language is the commonest."""
    return best_labels(label_statements(sources, terms), language)


def names_of(terms: Sequence[Term], labels: pl.DataFrame) -> list[str]:
    best = dict(labels.select("term", "label").unique("term", keep="first").iter_rows())
    return [text_of(best[term]) if term in best else local_name(term) for term in terms]


def name_tags(
    tags: Sequence[Tag],
    sources: Sequence[Source],
    *,
    pairs: bool,
    concepts: bool,
    language: str | None = None,
) -> Naming:
    """A tag keeps its IRI if that can be a class, or if SKOS `concepts` are wanted instead."""
    own = [tag.value or tag.predicate for tag in tags]
    qualified = {tag.predicate for tag in tags if pairs and tag.predicate != TYPE}
    labels = read_labels(sources, sorted({*filter(is_iri, own), *qualified}), language)
    names = names_of(own, labels)
    qualifier = dict(zip(qualified, names_of(list(qualified), labels), strict=True))
    doubtful = [tag.value for tag in tags if tag.predicate != TYPE and is_iri(tag.value)]
    not_classes = set() if pairs or concepts else _not_classes(sources[0], doubtful)

    terms, labelled = [], {}
    for index, tag in enumerate(tags):
        plain = tag.value and tag.predicate not in qualified
        keeps_iri = plain and is_iri(tag.value) and tag.value not in not_classes
        terms.append(tag.value if keeps_iri else class_for(tag))
        if plain:
            labelled[tag.value] = terms[-1]
        elif tag.value:
            names[index] = f"{qualifier[tag.predicate]}: {names[index]}"
        else:
            names[index] = f"with {names[index]}"
    renamed = pl.DataFrame([list(labelled), list(labelled.values())], ["term", "as"], orient="col")
    labels = labels.join(renamed.cast(pl.String), on="term", maintain_order="left")
    prefixes = {k: v for source in reversed(sources) for k, v in prefixes_of(source).items()}
    used = _commonest_language([*labels.unique("term", keep="first")["label"], *own])
    return Naming(
        terms, names, labels.select(term="as", label="label", preferred="preferred"), used, prefixes
    )


def _commonest_language(terms: Sequence[Term]) -> str | None:
    found = Counter(language_of(term) for term in terms if term.startswith('"'))
    return max(sorted(found), key=found.__getitem__, default=None) or None


def _not_classes(source: Source, values: Sequence[Term]) -> set[Term]:
    """The values that the source types as something else, such as a person or a property."""
    if not values:
        return set()
    types = statements_of(source, [TYPE], values)
    classes = types.filter(pl.col("o").is_in([OWL["Class"], RDFS["Class"]]))
    return set(types["s"]) - set(classes["s"])
