"""Finds the relation that a decision is about again, after the data has changed.

A label, and so an IRI, can change with a few pairs. The page therefore records a *sample* of each
relation that is decided: its size, and the fingerprints of some of its pairs.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg2tax.discovery.space import UNASSIGNED
from kg2tax.model import Floats, Ints, Term
from kg2tax.pipeline.relations.pairs import Pairs

_SAMPLE_SIZE = 32
# Fewer of a sample's pairs than this may be in a cluster by accident.
_LEAST_HITS = 3


@dataclass(frozen=True)
class Traces:
    """Where the pairs of an earlier relation are now, by cluster."""

    share: Floats  # of those that are still in the data
    pairs: Floats  # their estimated number


def fingerprints(pairs: Pairs) -> Ints:
    """A number for each pair that depends on nothing but the pair and its predicate."""
    contents = pairs.contents.select(pl.concat_str(pl.lit(pairs.parent.term), pl.all()))
    return np.fromiter(map(zlib.crc32, contents.to_series().cast(pl.Binary)), np.int64)


def sample_of(prints: Ints) -> str:
    """The smallest fingerprints are a fair sample, and mostly the same in the next run.

    >>> sample_of(np.array([255, 16, 255]))
    '3:00000010,000000ff'
    """
    return f"{len(prints)}:{','.join(f'{each:08x}' for each in np.unique(prints)[:_SAMPLE_SIZE])}"


def traces_of(samples: Mapping[Term, str], prints: Ints, of_pair: Ints) -> dict[Term, Traces]:
    known, first = np.unique(prints, return_index=True)
    found = {}
    for term, sample in samples.items():
        size, _, listed = sample.partition(":")
        sought = np.unique([int(each, 16) for each in listed.split(",")])
        at = np.searchsorted(known, sought).clip(max=len(known) - 1)
        clusters = of_pair[first[at[known[at] == sought]]]
        hits = np.bincount(clusters[clusters != UNASSIGNED], minlength=of_pair.max() + 1)
        hits[hits < min(_LEAST_HITS, len(sought))] = 0
        found[term] = Traces(hits / max(len(clusters), 1), hits / len(sought) * int(size))
    return found
