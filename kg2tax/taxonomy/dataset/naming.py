"""Gives each tag a class IRI, a name and labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from kg2tax.core.datatypes import Tag, Term
from kg2tax.rdf.minting import minted
from kg2tax.rdf.terms import abbreviated, literals, local_name, local_names
from kg2tax.rdf.vocabulary import OWL, RDFS, TYPE
from kg2tax.sources.labels import best_label_or_term, names_of, read_classes
from kg2tax.sources.protocol import Source, prefixes_of, statements_of

_LABEL_COLUMNS = {"term": pl.String, "label": pl.String}


@dataclass(frozen=True)
class Naming:
    terms: list[Term]
    names: list[str]
    labels: pl.DataFrame  # term, label, preferred: those from the source, each term's best first
    language: str | None  # that of most names, if their labels state one
    prefixes: Mapping[str, str]  # those that the sources declare
    facts: pl.DataFrame  # triples about the classes, other than labels

    def plus(
        self, terms: Sequence[Term], names: Sequence[str], labels: pl.DataFrame, facts: pl.DataFrame
    ) -> "Naming":
        labels, facts = pl.concat([self.labels, labels]), pl.concat([self.facts, facts])
        terms, names = [*self.terms, *terms], [*self.names, *names]
        return replace(self, terms=terms, names=names, labels=labels, facts=facts)

    def of(self, names: Mapping[Term, str]) -> "Naming":
        """With these classes, in this order, in place of its own."""
        return replace(self, terms=list(names), names=list(names.values()))

    def renamed(self, names: Mapping[Term, str]) -> "Naming":
        """With these names in place of the labels of some classes."""
        labels = self.labels.filter(~pl.col("term").is_in(list(names)))
        return replace(self, labels=labels).of(
            {t: names.get(t, own) for t, own in self.name_of.items()}
        )

    @cached_property
    def name_of(self) -> dict[Term, str]:
        return dict(zip(self.terms, self.names, strict=True))

    @cached_property
    def number(self) -> dict[Term, int]:
        return {term: at for at, term in enumerate(self.terms)}

    @cached_property
    def shown(self) -> list[str]:
        """The names for a reader, who must be able to tell two classes of one name apart.

        Such a class gets its prefixed IRI, as in "Bank (geo:Q22687)". Without a prefix it gets the
        last part of its IRI if that is enough, and else the whole.
        """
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


def name_tags(
    tags: Sequence[Tag],
    sources: Sequence[Source],
    *,
    pairs: bool,
    concepts: bool,
    language: str | None = None,
) -> Naming:
    """A tag keeps its IRI if that can be a class, or if SKOS `concepts` are wanted instead.

    A *plain* tag is its object alone, as Violin is. Any other gets an IRI that kg2tax makes. Its
    name has the predicate where that is needed: "with birth date", "year: 1990", or "genre: Jazz"
    beside "album: Jazz".
    """
    terms = [value or predicate for predicate, value in tags]
    own = pl.Series(terms, dtype=pl.String)
    predicates = pl.Series([predicate for predicate, _ in tags], dtype=pl.String)
    is_iri, is_type = own.str.contains("^<[^<]"), predicates == TYPE
    is_plain = (own != predicates) & (is_type | (not pairs))
    qualified = predicates.filter(~is_plain).unique().to_list()
    described = own.filter(is_iri).to_list()
    if qualified:
        # Two tags can have the same object only if they are not plain.
        described = sorted({*described, *qualified})
    labels, facts = read_classes(sources, described, language)
    best = best_label_or_term(own, labels)
    names = local_names(best).to_list()
    qualifier = dict(zip(qualified, names_of(qualified, labels), strict=True))

    doubtful = [] if pairs or concepts else own.filter(is_plain & is_iri & ~is_type).to_list()
    keeps_iri = is_plain & is_iri & ~own.is_in(_not_classes(sources[0], doubtful))
    for index in (~keeps_iri).arg_true():
        terms[index] = class_for(tags[index])
    texts = pl.Series(names, dtype=pl.String)
    is_unclear = texts.str.to_lowercase().is_duplicated() | ~texts.str.contains(r"\p{L}")
    is_unclear |= (own == predicates) | texts.is_in(["true", "false"])
    for index in (~is_plain & is_unclear).arg_true():
        start = f"{qualifier[tags[index].predicate]}:" if tags[index].value else "with"
        names[index] = f"{start} {names[index]}"
    if len(labels) or len(facts):
        renamed = pl.DataFrame({"term": own, "as": terms}).filter(is_plain)
        facts = facts.join(renamed, left_on="s", right_on="term").select(s="as", p="p", o="o")
        labels = labels.join(renamed, on="term", maintain_order="left")
        labels = labels.select(term="as", label="label", preferred="preferred")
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


def class_for(tag: Tag) -> Term:
    """A class for a tag that is not one itself: a literal, an individual or a property."""
    return minted(local_name(tag.value or tag.predicate), *tag)
