"""Finds the labels of terms, in one language throughout where the source has it."""

from collections.abc import Sequence

import polars as pl

from kg2tax.core.dag import reacher
from kg2tax.core.datatypes import Term
from kg2tax.rdf import vocabulary
from kg2tax.rdf.terms import checked_language, local_names, main_language, spellings
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, SUBPROPERTY_OF
from kg2tax.sources.protocol import Source, statements_of

# Names are evidence in English, so English wins if it labels nearly as many terms as any language.
_ENGLISH_SUFFICES = 0.9


def label_statements(sources: Sequence[Source], terms: Sequence[Term]) -> pl.DataFrame:
    return texts_among(statements_about(sources, terms, LABEL_PREDICATES))


def statements_about(
    sources: Sequence[Source], terms: Sequence[Term], predicates: Sequence[Term]
) -> pl.DataFrame:
    """What the sources state about these terms with these predicates.

    A sub-property of a label or of another name counts too. So with `:synonym rdfs:subPropertyOf
    skos:altLabel`, a triple with `:synonym` is given as one with `skos:altLabel`.
    """
    own = {kind: known for kind, known in own_kinds(sources).items() if known in predicates}
    # An ontology may label a term of schema.org under the other scheme.
    other = {each: term for term in terms if "//schema.org/" in term for each in spellings(term)}
    other = {each: other[each] for each in other.keys() - terms}
    about, wanted = [*terms, *sorted(other)], list(dict.fromkeys([*predicates, *sorted(own)]))
    found = pl.concat(statements_of(source, wanted, about) for source in sources)
    return found.with_columns(pl.col("s").replace(other), pl.col("p").replace(own))


def own_kinds(sources: Sequence[Source]) -> dict[Term, Term]:
    """The predicate that each sub-property of a label or other name counts as, at any depth."""
    links = pl.concat(statements_of(each, [SUBPROPERTY_OF], None) for each in sources)
    # SKOS puts skos:altLabel under rdfs:label, which must not make it a concept's name.
    links = links.filter(~pl.col("s").is_in(vocabulary.ANNOTATION_PREDICATES))
    below = reacher(zip(links["o"].to_list(), links["s"].to_list(), strict=True))
    # A graph's own kind of label counts as the least preferred, and so serves only as a fallback.
    kinds = dict.fromkeys(below(LABEL_PREDICATES), LABEL_PREDICATES[-1])
    return kinds | {
        kind: known for known in vocabulary.OTHER_NAME_PREDICATES for kind in below([known])
    }


def texts_among(found: pl.DataFrame) -> pl.DataFrame:
    """Columns `s`, `p`, `o`, the language `tag`, and its main `language`."""
    # Other datatypes are not labels to a reader, and some would break OWL 2 DL.
    found = found.filter(pl.col("o").str.contains(r'^".*\S.*"(@[a-z0-9-]+)?$')).with_columns(
        tag=pl.col("o").str.extract(r'"@([a-z0-9-]+)$').fill_null("")
    )
    main = {tag: main_language(tag) for tag in found["tag"].unique()}
    return found.with_columns(language=pl.col("tag").replace(main))


def label_languages(found: pl.DataFrame) -> list[str]:
    """The languages of `label_statements`, the best first. Untagged labels count as English."""
    as_english = found.with_columns(pl.col("language").replace("", "en"))
    terms = dict(as_english.group_by("language").agg(pl.col("s").n_unique()).iter_rows())
    if "en" in terms:
        terms["en"] /= _ENGLISH_SUFFICES
    return sorted(terms, key=lambda language: (-terms[language], language))


def best_labels(found: pl.DataFrame, language: str | None) -> pl.DataFrame:
    """Columns `term`, `label` and `preferred` (in SKOS), with each term's best label first."""
    ranked = label_languages(found)
    asked = checked_language(language) or next(iter(ranked), "en")
    fitting = [name for name in ranked if f"{name}-".startswith(f"{main_language(asked)}-")]
    order = list(dict.fromkeys([*fitting, "", "en", *ranked]))
    place = pl.col("language").cast(pl.Enum(order)).to_physical()
    rank = pl.col("p").cast(pl.Enum(LABEL_PREDICATES)).to_physical()
    # Ranks 0 to 2 are rdfs:label, skos:prefLabel and that of SKOS-XL, and always count. Another
    # counts only if the term has no better one in its language.
    serves = (rank <= 2) | (rank == rank.min().over("s", "language"))
    is_preferred = rank.is_between(1, 2).any().over("s", "o")
    return (
        found.filter(serves)
        .sort("s", place, (pl.col("tag") != asked) & ("-" in asked), rank, "tag", "o")
        .select(term="s", label="o", preferred=is_preferred)
        .unique(maintain_order=True)
    )


def read_labels(
    sources: Sequence[Source], terms: Sequence[Term], language: str | None = None
) -> pl.DataFrame:
    """As `best_labels` gives them. The default language is the commonest."""
    return best_labels(label_statements(sources, terms), language)


def read_classes(
    sources: Sequence[Source], terms: Sequence[Term], language: str | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The labels of classes and their other facts, such as definitions, in one read."""
    found = statements_about(sources, terms, vocabulary.ANNOTATION_PREDICATES)
    is_label = pl.col("p").is_in(LABEL_PREDICATES)
    return best_labels(texts_among(found.filter(is_label)), language), found.filter(~is_label)


def names_of(terms: Sequence[Term], labels: pl.DataFrame) -> list[str]:
    return local_names(best_label_or_term(pl.Series(terms, dtype=pl.String), labels)).to_list()


def best_label_or_term(terms: pl.Series, labels: pl.DataFrame) -> pl.Series:
    best = labels.unique("term", keep="first")
    return terms.replace(best["term"], best["label"]) if len(best) else terms
