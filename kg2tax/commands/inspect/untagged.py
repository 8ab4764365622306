"""Counts the subjects that lack a tag although those of their kind have one."""

import numpy as np

from kg2tax.commands.inspect.choosing import MOST_TRIED
from kg2tax.commands.inspect.findings import TagInfo
from kg2tax.rdf.terms import path_steps
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.protocol import PredicateSummary, Selection, Source, Survey
from kg2tax.subject_typing.graph import FEWEST_EXAMPLES

# A class has the predicate if this share of its subjects do. A run must concern as large a share.
_SOME = 0.1


def untagged(source: Source, survey: Survey, best: PredicateSummary, tags: TagInfo) -> int:
    """It is 0 where `types` could not run, or would have little to do."""
    types = sum(each.triples for each in survey.predicates if each.predicate == TYPE)
    if path_steps(best.predicate) or tags.subjects < FEWEST_EXAMPLES or types > MOST_TRIED:
        return 0
    # The tags that have a label are subjects too.
    count = survey.subjects - tags.subjects - tags.labelled
    if best.predicate != TYPE and types:
        read = source.read_tags(Selection((TYPE, best.predicate)), subjects=False).tag_sets
        is_class = np.array([tag.predicate == TYPE for tag in read.tags])
        classes, has_tag = read.sets[:, np.flatnonzero(is_class)], read.sets @ ~is_class > 0
        never_has = (read.weights * has_tag) @ classes < _SOME * (read.weights @ classes)
        is_classed = np.diff(classes.indptr) > 0
        if 2 * read.weights[has_tag & is_classed].sum() > tags.subjects:
            count = read.weights[~has_tag & is_classed & (classes @ never_has == 0)].sum()
        else:
            count -= read.weights[~has_tag & (classes @ never_has > 0)].sum()
    return int(count) if count > _SOME * (count + tags.subjects) else 0
