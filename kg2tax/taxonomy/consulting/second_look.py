"""Which answers are worth asking about again, what the model is then told, and what it doubts."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from kg2tax.chat.answers_file import PARENT, SECOND_LOOK
from kg2tax.core.arrays import ends, incidence, is_among, pairs_of
from kg2tax.core.dag import ancestors, has_pairs
from kg2tax.core.datatypes import TOP, Edge, Mask, ScoredEdges
from kg2tax.taxonomy.constraints import objection
from kg2tax.taxonomy.consulting.catalogue import ShownClasses
from kg2tax.taxonomy.consulting.questions import BETWEEN_WORDS, LINKS
from kg2tax.taxonomy.scoring.answers import Answers, Certainties
from kg2tax.taxonomy.selection import select_admissible
from kg2tax.taxonomy.settings import Settings


def notes(
    classes: ShownClasses, rows: pl.DataFrame, answers: Answers, weighed: ScoredEdges, audited: Mask
) -> dict[int, str]:
    """What to tell the model about each class whose first answer deserves a second look.

    Rows without a digest were written by the file's owner, and are left as they are.
    """
    first = rows.filter(pl.col("digest") != "", question=PARENT)
    is_open = pl.Series(~classes.sure.settled).gather(first["child"])
    found = dict(_near_misses(classes, first.filter(is_open)))
    found |= _conflicts(classes, answers, weighed)
    for child, parent in _unconfirmed(classes.sure, answers, audited):
        claim = f"The ontology puts it under {classes.names[parent]}. If that is true, name it."
        found[child] = f"{found.get(child, '')} {claim}".strip()
    return {at: found[at] for at in first["child"] if at in found and not classes.is_decided[at]}


def _conflicts(
    classes: ShownClasses, answers: Answers, weighed: ScoredEdges
) -> Iterator[tuple[int, str]]:
    """Where an answer conflicts with other answers, the counts, a decision or the ontology."""
    sure, rules, names = classes.sure, classes.rules, classes.names
    is_open = (answers.parent != TOP) & ~(sure.settled | classes.is_decided)[answers.child]
    child, parent = answers.child[is_open], answers.parent[is_open]
    said = set(pairs_of(child, parent))
    above = ancestors(weighed.size, *ends([*said, *classes.settled_edges]))
    for where, why in (
        (has_pairs(above, parent, child), "is itself put under this class, which makes a cycle"),
        (sure.refute(child, parent), "is not on this class's subjects, which carry their parents"),
        (is_among(rules.rejected, child, parent), "was rejected by the owner"),
    ):
        for low, high in pairs_of(child[where], parent[where]):
            yield low, f"You chose {names[high]}, which {why}."
    for each in select_admissible(weighed, classes.dataset, Settings(min_probability=0), rules)[1]:
        if (each.child, each.parent) in said:
            why = objection(each, rules.asserted.terms)
            yield each.child, f"You chose {names[each.parent]}, but that {why}."


def _near_misses(classes: ShownClasses, rows: pl.DataFrame) -> Iterator[tuple[int, str]]:
    """Where the model has named a parent that does not exist, but one with a similar name does."""
    worded = rows.filter(pl.col("words") != "")
    for child, parent, words in worded.select("child", "parent", "words").rows():
        similar = [at for name in words.split(BETWEEN_WORDS) for at in classes.similar(name)]
        if others := {classes.names[at]: at for at in similar if at not in (child, parent)}:
            yield child, f"No class is called {words}. These exist: {BETWEEN_WORDS.join(others)}."


def _unconfirmed(sure: Certainties, answers: Answers, audited: Mask) -> list[Edge]:
    """The asserted axioms of the `audited` classes that do not follow from the model's answers."""
    size, (child, parent) = sure.scored.size, sure.observed.known.T
    said = np.column_stack([answers.child, answers.parent])[answers.parent != TOP]
    # An axiom follows if the class's own answer names its parent, or names a class from which the
    # ontology and the other answers lead up to that parent.
    onward = ancestors(size, *np.vstack([said, sure.observed.known]).T)
    first = incidence(said[:, 0], said[:, 1], (size, size))
    confirmed = has_pairs((first + first @ onward).sorted_indices(), child, parent)
    where = audited[child] & np.isin(child, answers.child) & ~confirmed
    return pairs_of(child[where], parent[where])


def doubted(
    sure: Certainties, rows: pl.DataFrame, answers: Answers, audited: Mask
) -> Iterator[tuple[int, int, int]]:
    """The unconfirmed axioms that the model speaks against, each with the parent that it names.

    It may just have named another true parent. So an axiom is doubted only if the model was asked
    about it at a second look, or calls the link no subclass, or confirms none of the class's
    axioms and names a parent that is not merely a broader one.
    """
    unconfirmed = _unconfirmed(sure, answers, audited)
    confirmed = {low for low, _ in set(pairs_of(*sure.observed.known.T)).difference(unconfirmed)}
    firsts = rows.unique("child", keep="first").rows_by_key("child", named=True, unique=True)
    for low, high in unconfirmed:
        row = firsts[low]
        named, is_second_look = row["parent"], row["question"] == SECOND_LOOK
        is_elsewhere = low not in confirmed and named not in (TOP, *sure.above[[high]].indices)
        is_denied = high in (row[link] for link in LINKS.values())
        if row["sureness"] != "guess" and (is_second_look or is_elsewhere or is_denied):
            yield low, high, named
