"""Gathers what the sources say about each class, whatever language the result is in."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from kg2tax.pipeline.naming import Naming
from kg2tax.rdf.terms import local_names, main_language
from kg2tax.rdf.vocabulary import (
    CODE_PREDICATES,
    DEFINITION_PREDICATES,
    LABEL,
    OTHER_NAME_PREDICATES,
)
from kg2tax.scoring.classes import ClassTable
from kg2tax.scoring.language.grammar import ENGLISH
from kg2tax.sources.labels import texts_among

_PREDICATES = (LABEL, *OTHER_NAME_PREDICATES, *DEFINITION_PREDICATES)
# The names are compared in English if it has labels for this share of what any language has.
_ENGLISH_SUFFICES = 0.6
_MOST_OTHER_NAMES = 8


def class_table(naming: Naming, size: int) -> ClassTable:
    """For the first so many classes."""
    terms = pl.Series("s", naming.terms[:size], dtype=pl.String)
    return replace(_in_words(naming, size), codes=_codes(terms, naming.facts), paths=_paths(terms))


def _codes(terms: pl.Series, facts: pl.DataFrame) -> Sequence[str]:
    """A class may have a notation in each of several schemes, which their datatypes tell apart."""
    codes = facts.filter(pl.col("p").is_in(CODE_PREDICATES), pl.col("o").str.starts_with('"'))
    if codes.is_empty():
        return ()
    scheme = pl.col("o").str.extract(r'"([^"]*)$')
    codes = codes.filter(scheme == scheme.mode().min()).sort("o").unique("s", keep="first")
    texts = local_names(codes["o"]).str.strip_chars(" .")
    return terms.replace_strict(codes["s"], texts, default="").to_list()


def _paths(terms: pl.Series) -> Sequence[str]:
    iris = terms.str.strip_chars("<>").str.strip_chars_end("/")
    above = iris.str.replace("/[^/]*$", "")
    is_step = (above != iris) & above.is_in(iris.implode()) | iris.is_in(above.implode())
    if not is_step.any():
        is_step = iris.str.contains(r"[/#:][A-Z]{0,3}\d[\dA-Z.-]*$")
    return iris.set(~is_step, "").to_list() if is_step.any() else ()


def _in_words(naming: Naming, size: int) -> ClassTable:
    names, language = naming.names[:size], main_language(naming.language or "")
    labels = naming.labels.select(s="term", p=pl.lit(LABEL), o="label")
    if naming.facts.is_empty() and labels["s"].is_unique().all():
        return ClassTable(names, language)
    classes = pl.DataFrame({"s": naming.terms[:size], "name": names}).with_row_index("row")
    texts = texts_among(
        pl.concat([labels, naming.facts.filter(pl.col("p").is_in(_PREDICATES)).sort("o")])
    )
    texts = texts.with_columns(text=local_names(texts["o"])).join(
        classes.drop("name"), "s", maintain_order="left"
    )
    labelled = dict(texts.filter(p=LABEL).group_by("language").agg(pl.n_unique("s")).rows())
    if labelled.get(ENGLISH, 0) >= _ENGLISH_SUFFICES * max(labelled.values(), default=1):
        language = ENGLISH
    elif labelled:
        language = min(labelled, key=lambda each: (-labelled[each], each))
    # A text that has no language is taken to be in that of the names.
    is_own = pl.col("language").is_in([language, ""])
    texts = texts.sort(
        pl.col("language") != language, pl.col("p").cast(pl.Enum(_PREDICATES)), maintain_order=True
    )

    def column(found: pl.DataFrame, value: pl.Expr) -> pl.Series:
        of_class = found.group_by("row").agg(value.alias("value"))
        return classes.join(of_class, "row", "left", maintain_order="left")["value"]

    name = column(texts.filter(is_own, p=LABEL), pl.first("text")).fill_null(classes["name"])
    is_definition = pl.col("p").is_in(DEFINITION_PREDICATES)
    definition = column(texts.filter(is_own, is_definition), pl.first("text")).fill_null("")
    others = texts.filter(~is_definition, pl.col("text") != name.gather(texts["row"]))
    others = others.sort(pl.col("p") != LABEL, "language", maintain_order=True).unique(
        ["row", "text"], maintain_order=True
    )
    other_names: list[list[tuple[str, str]]] = [[] for _ in names] if len(others) else []
    for row, tag, text in (
        others.group_by("row", maintain_order=True)
        .head(_MOST_OTHER_NAMES)
        .select("row", "language", "text")
        .rows()
    ):
        other_names[row].append((tag, text))
    return ClassTable(
        name.to_list(),
        language,
        definition.to_list() if (definition != "").any() else (),
        other_names,
    )
