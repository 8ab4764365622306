"""Says why a type is offered, and finds the stated types that look wrong."""

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from kg2tax.core.arrays import edges_of, ranks
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Ints
from kg2tax.rdf.terms import local_name
from kg2tax.type_prediction.features import LINK_STEP
from kg2tax.type_prediction.predicting import Prediction, in_batches
from kg2tax.type_prediction.self_test import offers_for

_REASONS = 3  # the most features that are named for an offer
# A stated type looks wrong if, with the subject's types hidden, it gets less than `_UNLIKELY` and a
# rival type gets `_SURE` or more.
_UNLIKELY, _SURE = 0.02, 0.9
_INHERITED = "its likeliest types are all subclasses of this one"
_HELD_BACK = "; but only its name speaks for the type, or no subject of its kind has the type"
# By the first sign of a feature's key.
_FORMS = {
    "^": "its name starts with “{}”",
    "$": "its name ends with “{}”",
    "(": "its name has the remark “{}”",
    "~": "the second word of its name is “{}”",
    "-": "its name ends in “{}”",
    "#": "its name is shaped like “{}”",
    "<": "its IRI starts with {}",
    "=": "the number of its properties suits the type",
}


def reasons_for(rows: pl.DataFrame, found: Prediction) -> pl.Series:
    """For each offer, why it is made. In these phrases "it" is always the subject."""
    subjects, types = rows["subject"].to_numpy(), rows["type"].to_numpy()
    learnt = np.flatnonzero((rows["own"] > 0).fill_null(False).to_numpy())
    texts = pl.repeat(_INHERITED, len(rows), eager=True)
    if (model := found.model) and len(learnt):

        def strongest(some: Ints) -> pl.DataFrame:
            pair, column, gain = model.contributions(subjects[some], types[some])
            rank = ranks(pair, gain)
            table = pl.DataFrame({"row": some[pair], "rank": rank, "column": column})
            return table.filter((rank < _REASONS) & (gain > 0))

        best = in_batches(strongest, learnt, found.graph).sort("row", "rank")
        words = {column: _in_words(column, found) for column in best["column"].unique()}
        phrase = pl.col("column").replace_strict(words, return_dtype=pl.String)
        said = best.group_by("row").agg(phrase.str.join("; "))
        texts.scatter(learnt, "the type is a common one").scatter(said["row"], said["column"])
    domains = {}
    for link in rows["link"].drop_nulls().unique():
        bound = "range" if found.subjects.links[link].incoming else "domain"
        domains[link] = f"it {_having(link, found)}, whose {bound} is this type"
    by_link = rows["link"].replace_strict(domains, default=None, return_dtype=pl.String)
    texts = by_link.fill_null(texts)
    texts = (texts + _HELD_BACK).zip_with(rows["held_back"].fill_null(False), texts)
    return texts.set(rows["probability"].is_null(), "a decision names it")


def _in_words(column: int, found: Prediction) -> str:
    meanings, classes = found.meanings, found.taxonomy.naming.shown
    if column >= len(meanings):
        return f"it has the type {classes[column - len(meanings)]}"
    key, family = meanings.row(column)
    if family == "word":
        return f"its name has the word “{key}”"
    if family in ("form", "letters", "namespace"):
        return _FORMS[key[0]].format(key[1:])
    if family == "link":
        return f"it {_having(int(key), found)}"
    link, other = divmod(int(key), LINK_STEP)
    if family == "neighbour":
        neighbour = found.subjects.names[other]
    elif family == "neighbour's type":
        neighbour = f"something of the type {classes[other]}"
    else:
        neighbour = f"something that {_having(other, found)}"
    predicate, incoming = found.subjects.links[link]
    return f"it is linked {'from' if incoming else 'to'} {neighbour} by “{local_name(predicate)}”"


def _having(link: int, found: Prediction) -> str:
    predicate, incoming = found.subjects.links[link]
    return f"{'is a value of' if incoming else 'has the property'} “{local_name(predicate)}”"


def doubtful_types(found: Prediction) -> pl.DataFrame:
    """Columns `subject`, its stated `type`, and the type that it looks like `instead`.

    The subjects of the self-test are judged by a classifier that has not seen them.
    """
    model, test, graph = found.model, found.test, found.graph
    if not (model and test):
        return pl.DataFrame(schema=dict.fromkeys(("subject", "type", "instead"), pl.Int64))

    def doubted(offers: pl.DataFrame) -> pl.DataFrame:
        probability = pl.col("probability")
        rivals = offers.filter(probability >= _SURE, ~pl.col("true"), pl.col("own") >= 0.5)
        row, stated = edges_of(graph.stated[rivals["subject"].to_numpy()])
        pairs = rivals[row].select("subject", type=stated, instead="type")
        return pairs.join(offers.filter(probability >= _UNLIKELY), ["subject", "type"], "anti")

    others = np.setdiff1d(np.flatnonzero(graph.is_typed), test.subjects)
    with threadpool_limits(limits=1, user_api="blas"):
        seen = in_batches(lambda some: doubted(test.rated(offers_for(model, some))), others, graph)
    doubts = pl.concat([doubted(test.rated(test.untyped)), seen]).sort(pl.all())
    # A type is no rival if two subjects have it beside the stated one, or if it is below that.
    types = graph.stated[graph.examples]
    meeting = ((types.T @ types) > 1).tocsr().astype(np.int64)
    stated, instead = doubts["type"].to_numpy(), doubts["instead"].to_numpy()
    together = has_pairs(meeting, stated, instead) | has_pairs(graph.above, instead, stated)
    return doubts.filter(~together).unique(["subject", "type"], keep="first", maintain_order=True)
