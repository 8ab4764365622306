"""Gives each tag a class IRI, a name and labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kg2tax.export.minting import class_for
from kg2tax.model import Tag, Term
from kg2tax.rdf.terms import is_iri, literal, local_name, text_of
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, OWL, RDFS, TYPE
from kg2tax.sources.protocol import Source

_LABEL_COLUMNS = {"term": pl.String, "label": pl.String}


@dataclass(frozen=True)
class Naming:
    terms: list[Term]
    names: list[str]
    labels: pl.DataFrame  # term, label: those from the source, each term's best first

    def plus(self, terms: Sequence[Term], names: Sequence[str], *labels: pl.DataFrame) -> "Naming":
        return Naming(
            [*self.terms, *terms], [*self.names, *names], pl.concat([self.labels, *labels])
        )

    def all_labels(self) -> pl.DataFrame:
        """With its name as the label of each class that the source has no label for."""
        classes = pl.DataFrame([self.terms, self.names], _LABEL_COLUMNS, orient="col")
        bare = classes.join(self.labels, on="term", how="anti", maintain_order="left")
        made = pl.Series(list(map(literal, bare["label"].to_list())), dtype=pl.String)
        return pl.concat([self.labels, bare.with_columns(label=made)])


def read_labels(sources: Sequence[Source], terms: Sequence[Term]) -> pl.DataFrame:
    """Columns `term` and `label`. English and untagged labels come first."""
    found = pl.concat(source.statements(LABEL_PREDICATES, terms) for source in sources)
    language = pl.col("o").str.extract(r'"@([a-z0-9-]+)$').fill_null("en")
    return (
        # Other datatypes are not labels to a reader, and some would break OWL 2 DL.
        found.filter(pl.col("o").str.contains(r'^".*\S.*"(@[a-z0-9-]+)?$'))
        .sort("s", ~language.str.contains("^en(-|$)"), pl.col("p") != LABEL_PREDICATES[0], "o")
        .select(term="s", label="o")
        .unique(maintain_order=True)
    )


def names_of(terms: Sequence[Term], labels: pl.DataFrame) -> list[str]:
    best = dict(labels.unique("term", keep="first").iter_rows())
    return [text_of(best[term]) if term in best else local_name(term) for term in terms]


def name_tags(
    tags: Sequence[Tag], sources: Sequence[Source], *, pairs: bool, concepts: bool
) -> Naming:
    """A tag keeps its IRI if that can be a class, or if SKOS `concepts` are wanted instead."""
    own = [tag.value or tag.predicate for tag in tags]
    qualified = {tag.predicate for tag in tags if pairs and tag.predicate != TYPE}
    labels = read_labels(sources, sorted({*filter(is_iri, own), *qualified}))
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
    return Naming(terms, names, labels.select(term="as", label="label"))


def _not_classes(source: Source, values: Sequence[Term]) -> set[Term]:
    """The values that the source types as something else, such as a person or a property."""
    if not values:
        return set()
    types = source.statements([TYPE], values)
    classes = types.filter(pl.col("o").is_in([OWL["Class"], RDFS["Class"]]))
    return set(types["s"]) - set(classes["s"])
