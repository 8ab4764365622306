"""Settles which subjects are in each defined class."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import edges_of, incidence
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Counts, TagSets, Term
from kg2tax.rdf.vocabulary import THING
from kg2tax.taxonomy.defined import Defined
from kg2tax.taxonomy.defined.values import having


def members_of(
    classes: Sequence[Defined], read: TagSets, types: Counts, column: Mapping[Term, int]
) -> Counts:
    """Ones from each tag set that was `read` to the classes whose definitions it meets.

    `types` has a row for each of those sets, and a `column` for each base that has members.
    """
    clauses = [clause for each in classes for clause in each.clauses]
    lengths = np.array([len(each.clauses) for each in classes], dtype=np.int64)
    owner = np.repeat(np.arange(len(classes)), lengths)
    of_class = incidence(np.arange(len(owner)), owner, (len(owner), len(classes)))
    met = csr_array(having(read, clauses) @ of_class)
    row, at = edges_of(met)
    bases = np.array([column.get(each.base, -1) for each in classes], dtype=np.int64)[at]
    is_any = np.array([each.base == THING for each in classes], dtype=np.bool_)[at]
    is_in = is_any | (bases >= 0) & has_pairs(types, row, bases.clip(0))
    is_in &= met.data == lengths[at]
    return incidence(row[is_in], at[is_in], met.shape)
