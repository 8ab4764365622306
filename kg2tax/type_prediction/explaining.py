"""Says why a type is offered, and finds the stated types that look wrong."""

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Ints
from kg2tax.core.segments import incidence
from kg2tax.core.sparse import edges_of, ranks
from kg2tax.core.threads import on_threads
from kg2tax.rdf.terms import local_name
from kg2tax.type_prediction.predicting import Prediction, in_batches
from kg2tax.type_prediction.self_test import offers_for

_REASONS = 3
# A stated type looks wrong if it is not offered at this probability, and an unrelated one is at
# that.
_UNLIKELY, _SURE = 0.02, 0.9
_UNPRECEDENTED = "; but only its name speaks for the type, or no subject of its kind has it"
_FORMS = {
    "^": "its name starts with “{}”",
    "$": "its name ends with “{}”",
    "(": "its name has the remark “{}”",
    "~": "the second word of its name is “{}”",
    "-": "its name ends in “{}”",
    "#": "its name has the form {}",
    "<": "its IRI starts with {}",
    "=": "the number of its properties",
}


def reasons_for(rows: pl.DataFrame, found: Prediction) -> pl.Series:
    """For offers, in words."""
    subjects, types = rows["subject"].to_numpy(), rows["type"].to_numpy()
    learnt = np.flatnonzero((rows["own"] > 0).fill_null(False).to_numpy())
    texts = pl.repeat(
        "the types that it is likeliest to have are all kinds of this one", len(rows), eager=True
    )
    if (model := found.model) and len(learnt):

        def strongest(some: Ints) -> pl.DataFrame:
            pair, column, gain = model.contributions(subjects[some], types[some])
            rank = ranks(pair, gain)
            table = pl.DataFrame({"row": some[pair], "rank": rank, "column": column})
            return table.filter((rank < _REASONS) & (gain > 0))

        best = pl.concat(on_threads(strongest, in_batches(learnt, found.graph))).sort("row", "rank")
        words = {column: _in_words(column, found) for column in best["column"].unique()}
        said = best.group_by("row").agg(
            pl.col("column").replace_strict(words, return_dtype=pl.String).str.join("; ")
        )
        texts = texts.scatter(learnt, "the type is a common one").scatter(
            said["row"], said["column"]
        )
    domains = {}
    for link in rows["link"].drop_nulls().unique():
        predicate, incoming = found.subjects.links[link]
        domains[link] = f"it is the {'range' if incoming else 'domain'} of {local_name(predicate)}"
    by_link = rows["link"].replace_strict(domains, default=None, return_dtype=pl.String)
    texts = by_link.fill_null(texts)
    texts = (texts + _UNPRECEDENTED).zip_with(rows["held_back"].fill_null(False), texts)
    return texts.set(rows["probability"].is_null(), "a decision names it")


def _in_words(column: int, found: Prediction) -> str:
    meanings, classes = found.features.meanings, found.taxonomy.naming.shown
    if column >= len(meanings):
        return f"it has the type {classes[column - len(meanings)]}"
    key, family = meanings.row(column)
    if family == "word":
        return f"its name has the word “{key}”"
    if family in ("form", "letters", "namespace"):
        return _FORMS[key[0]].format(key[1:])

    def linked(link: int, other: str = "something") -> str:
        predicate, incoming = found.subjects.links[link]
        name = local_name(predicate)
        return f"is the {name} of {other}" if incoming else f"has as its {name} {other}"

    if family == "link":
        return f"it {linked(int(key))}"
    link, other = divmod(int(key), 1 << 32)
    if family == "neighbour":
        return f"it {linked(link, found.subjects.names[other])}"
    if family == "neighbour's type":
        return f"it {linked(link, f'some {classes[other]}')}"
    return f"it {linked(link)} that {linked(other)}"


def doubtful_types(found: Prediction) -> pl.DataFrame:
    """Columns `subject`, its stated `type`, and the type that it looks like `instead`.

    The subjects of the self-test are judged by a classifier that has not seen them.
    """
    model, test, graph = found.model, found.test, found.graph
    columns = {"subject": pl.Int64, "type": pl.Int64, "instead": pl.Int64}
    if not (model and test):
        return pl.DataFrame(schema=columns)

    def doubted(subjects: Ints, is_tested: bool = False) -> pl.DataFrame:
        nothing = incidence(subjects[:0], subjects[:0], (len(subjects), graph.stated.shape[1]))
        offers = test.untyped if is_tested else offers_for(model, subjects, nothing)
        chance = test.probability(offers)
        rivals = offers[(chance >= _SURE) & ~offers.true & (offers.own >= 0.5)]
        row, stated = edges_of(graph.stated[rivals.subject])
        subject, instead = rivals.subject[row], rivals.type[row]
        possible = offers[chance >= _UNLIKELY]
        is_possible = has_pairs(
            incidence(possible.subject, possible.type, graph.stated.shape), subject, stated
        )
        # Types that some subjects have together are no rivals.
        together = has_pairs(meeting, stated, instead) | has_pairs(graph.above, instead, stated)
        return pl.DataFrame([subject, stated, instead], columns).filter(~is_possible & ~together)

    types = graph.stated[graph.examples]
    meeting = ((types.T @ types) > 1).tocsr().astype(np.int64)
    others = np.setdiff1d(np.flatnonzero(np.diff(graph.stated.indptr)), test.subjects)
    with threadpool_limits(limits=1, user_api="blas"):
        parts = [doubted(test.subjects, True), *on_threads(doubted, in_batches(others, graph))]
    return (
        pl.concat(parts)
        .sort(list(columns))
        .unique(["subject", "type"], keep="first", maintain_order=True)
    )
