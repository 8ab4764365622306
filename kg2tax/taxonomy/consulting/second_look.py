"""Which answers are worth asking about again, and what the model is then told."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from kg2tax.core.dag import ancestors, has_pairs
from kg2tax.core.datatypes import TOP, Ints, Mask, ScoredEdges
from kg2tax.core.segments import incidence
from kg2tax.taxonomy.constraints import is_among, objection
from kg2tax.taxonomy.consulting.catalogue import Catalogue
from kg2tax.taxonomy.consulting.questions import BETWEEN_WORDS
from kg2tax.taxonomy.scoring.answers import Answers
from kg2tax.taxonomy.selection import select_admissible
from kg2tax.taxonomy.settings import Settings


def conflicts(
    catalogue: Catalogue, answers: Answers, weighed: ScoredEdges
) -> Iterator[tuple[int, str]]:
    sure, dataset, names = catalogue.sure, catalogue.dataset, catalogue.names
    is_open = (answers.parent != TOP) & ~sure.settled[answers.child]
    child, parent = answers.child[is_open], answers.parent[is_open]
    above = ancestors(weighed.size, *np.vstack([np.column_stack([child, parent]), sure.edges]).T)
    rejected = list(map(tuple, sure.observed.rejected.tolist()))
    for where, why in (
        (has_pairs(above, parent, child), "is itself put under this class, which makes a cycle"),
        (sure.refute(child, parent), "is not on this class's subjects, which carry their parents"),
        (is_among(rejected, child, parent), "was rejected by the owner"),
    ):
        for low, high in zip(child[where].tolist(), parent[where].tolist(), strict=True):
            yield low, f"You chose {names[high]}, which {why}."
    said = set(zip(child.tolist(), parent.tolist(), strict=True))
    for conflict in select_admissible(weighed, dataset, Settings(min_probability=0))[1]:
        if (conflict.child, conflict.parent) in said:
            why = objection(conflict, dataset.asserted.terms)
            yield conflict.child, f"You chose {names[conflict.parent]}, but that {why}."


def near_misses(catalogue: Catalogue, rows: pl.DataFrame) -> Iterator[tuple[int, str]]:
    """Where the model has named a parent that does not exist, but one with a similar name does."""
    for child, parent, words in (
        rows.filter(pl.col("words") != "").select("child", "parent", "words").rows()
    ):
        similar = [
            at for name in words.split(BETWEEN_WORDS) for at in catalogue.index.similar(name)
        ]
        if others := [
            catalogue.names[at] for at in dict.fromkeys(similar) if at not in (child, parent)
        ]:
            yield child, f"No class is called {words}. These exist: {BETWEEN_WORDS.join(others)}."


def unconfirmed(catalogue: Catalogue, answers: Answers, audited: Mask) -> tuple[Ints, Ints]:
    """The asserted axioms of these classes that do not follow from the model's answers."""
    sure, named = catalogue.sure, answers.parent != TOP
    child, parent = sure.observed.known.T
    said = np.column_stack([answers.child, answers.parent])[named]
    # From the class, one answer leads up, and from there the ontology and the other answers do.
    size = sure.scored.size
    onward = ancestors(size, *np.vstack([said, sure.observed.known]).T)
    first = incidence(said[:, 0], said[:, 1], (size, size))
    confirmed = has_pairs((first + first @ onward).sorted_indices(), child, parent)
    where = audited[child] & np.isin(child, answers.child) & ~confirmed
    return child[where], parent[where]
