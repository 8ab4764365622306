"""Weighs which of the new classes are kinds of each other, with the usual evidence.

They are scored apart from the graph's own classes, whose axioms are thus the same without them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from kg2tax.core.arrays import distinct_rows
from kg2tax.core.datatypes import Counts, ScoredEdges, Tag, TagSets
from kg2tax.ontology.axioms import ClassAxioms
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.labels import read_labels
from kg2tax.sources.protocol import Reading, Selection
from kg2tax.sources.tagging import Tagging
from kg2tax.taxonomy.consulting import advised
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.dataset.ontology import ExistingOntology
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.defined import Defined
from kg2tax.taxonomy.defined.values import Values
from kg2tax.taxonomy.selection import select_admissible
from kg2tax.taxonomy.settings import Settings


def ordered(
    classes: Sequence[Defined],
    members: Counts,
    values: Values,
    facts: pl.DataFrame,
    inputs: Inputs,
    settings: Settings,
) -> ScoredEdges | None:
    """`members` has the rows of the `values`, and `facts` describe those values."""
    if len(classes) < 2:
        return None
    terms, in_any = [each.term for each in classes], np.diff(members.indptr) > 0
    sets, set_of = distinct_rows(members[in_any])
    weights = np.bincount(set_of, values.read.weights[in_any]).astype(np.int64)
    tag_sets = TagSets(tuple(Tag(TYPE, term) for term in terms), sets, weights)
    of_value = pl.DataFrame({"s": [each.value for each in classes], "term": terms})
    facts = facts.join(of_value, on="s").select(s="term", p="p", o="o").sort(pl.all())
    no_labels = read_labels([inputs.source], [])
    naming = Naming(terms, [each.name for each in classes], no_labels, values.language, {}, facts)
    given = frozenset((each.term, parent) for each in classes for parent in each.parents)
    axioms = ClassAxioms(frozenset(term for pair in given for term in pair), given)
    tagging = Tagging.of(Reading(tag_sets, None), Selection())
    dataset = Dataset(tagging, naming, None, ExistingOntology(), axioms, (), ())
    settings = replace(settings, new_classes=False, finds_classes=False)
    scored = advised(inputs, dataset, settings, are_defined=True).scored
    bases = np.array([each.base for each in classes])
    # A sub-epoch is no epoch, unless the data says that it is.
    is_denial = np.array([phrase.is_denial for phrase in dataset.classes.phrases])
    is_apart = is_denial[scored.child] & (scored.support == 0)
    scored = scored[(bases[scored.child] == bases[scored.parent]) & ~is_apart]
    return select_admissible(scored, dataset, settings)[0]
