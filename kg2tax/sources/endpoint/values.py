"""Answers the questions of `HasValues`, about the whole store or about the subjects of a sample."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.sources.endpoint.patterns import one_of, subject_list
from kg2tax.sparql.binding import NOTHING, Query
from kg2tax.sparql.reader import numbers
from kg2tax.sparql.scope import Scope


def predicates(scope: Scope, drawn: Sequence[Term] | None) -> list[Term]:
    if drawn is None:
        return sorted(scope.with_results.read("survey/predicates")["p"])
    own = _of_subjects(scope, drawn, "values/of_subjects")["p"]
    return sorted({*own, *_of_subjects(scope, drawn, "values/paths", lasts=NOTHING)["last"]})


def value_counts(scope: Scope, drawn: Sequence[Term] | None, among: Sequence[Term]) -> pl.DataFrame:
    if drawn is None:
        rows = scope.reader.read_about(among, lambda p: scope.bind("survey/predicate_values", p=p))
        return rows.with_columns(numbers("triples", "objects"))
    # Batches of subjects share objects, so those can only be counted here.
    rows = _of_subjects(scope, drawn, "values/uses", is_wanted=one_of(among))
    if unused := sorted(set(among).difference(rows["p"])):
        rows = rows.vstack(
            _of_subjects(scope, drawn, "values/uses_nearby", is_wanted=one_of(unused))
        )
    is_blank = pl.col("o").str.starts_with("_:")  # and so may have no label to tell it by
    objects = pl.col("o").filter(~is_blank).n_unique() + is_blank.sum()
    return rows.group_by("p").agg(numbers("triples").sum(), objects=objects)


def paths(
    scope: Scope, drawn: Sequence[Term] | None, firsts: Sequence[Term] | None, lasts: Sequence[Term]
) -> list[tuple[Term, Term]]:
    is_last = one_of(lasts, "last")
    if drawn is not None:
        found = _of_subjects(scope, drawn, "values/paths", lasts=is_last).unique()
        return [pair for pair in found.rows() if firsts is None or pair[0] in firsts]
    if firsts is None:
        return scope.read("values/paths_to", last=lasts).rows()
    return scope.read("values/paths", start=subject_list(firsts, "first"), lasts=is_last).rows()


def _of_subjects(scope: Scope, subjects: Sequence[Term], name: str, **rest: Query) -> pl.DataFrame:
    query = partial(scope.bind, name, **rest)
    if not subjects:
        return pl.DataFrame(schema=dict.fromkeys(query().columns, pl.String))
    return scope.reader.read_about(subjects, lambda batch: query(start=subject_list(batch)))
