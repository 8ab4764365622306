"""Reads a sample of each tag's subjects, at a cost that follows the number of tags.

`discovery` finds tags, `strata` counts and draws the subjects of each, and `Sampler` reads all
tags of those subjects. `weights` then says how many of the graph's subjects each one stands for.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.arrays import distinct_rows, matrix_of, ranks
from kg2tax.core.datatypes import Counts, Floats, Ints, Tag, Term
from kg2tax.rdf.vocabulary import TYPE, is_reserved
from kg2tax.sources.endpoint.patterns import BARE, TagTriples, subject_list
from kg2tax.sources.endpoint.sampling import weights
from kg2tax.sources.endpoint.sampling.batches import Batches, Journal, StaleJournalError
from kg2tax.sources.endpoint.sampling.discovery import discover, require_few
from kg2tax.sources.endpoint.sampling.strata import Size, Strata, Stratum, can_be_asked_for
from kg2tax.sources.endpoint.signatures import Signatures
from kg2tax.sources.protocol import Selection
from kg2tax.sparql.binding import bind

_SUBJECT_COST = 300  # of reading one subject's tags, in counted rows
_CONFIRMED_ROWS = 400_000  # the most that all close calls together may go through
_EXCEPTIONS_DRAWN = 5  # of the subjects that have a child and lack its parent
_CHECKED_SUBJECTS = 1000  # whose tags a resumed run reads again

TagsOf = Mapping[Term, Sequence[Tag]]


def sampled(triples: TagTriples, size: int) -> "Sampler":
    """Goes on with an interrupted run's sample, unless the store now answers differently."""
    home = triples.reader.client.account
    # Two logins may see different data.
    job = home.address.url, home.login.user, home.login.headers, triples.scope, triples.selection
    journal = Journal(repr(job))
    with suppress(StaleJournalError):
        return Sampler(triples, size, journal).read()
    journal.discard()
    return Sampler(triples, size, journal).read()


class Sampler:
    def __init__(self, triples: TagTriples, size: int, journal: Journal) -> None:
        self._triples, self._size, self._journal = triples, size, journal
        self._batches = Batches(journal, triples.reader.progress)
        self._strata = Strata(triples, self._batches)
        self._sizes: dict[Stratum, Size] = {}
        self._drawn: dict[Stratum, int] = {}
        self._tags_of: dict[Term, Sequence[Tag]] = {}
        self._hashed = 0  # see `Strata.hashed_rows`
        self._weight_of: dict[Term, int] = {}  # how many subjects each stands for
        self._wanted: Collection[Tag] | None = None  # if not all tags are

    @property
    def subjects(self) -> list[Term]:
        return list(self._tags_of)

    def read(self) -> Self:
        """Draws the subjects, and reads their tags.

        Of an interrupted run's answers, all counts and some subjects' tags are asked for again.
        If one differs, this raises `StaleJournalError`, and a new sampler must start afresh.
        """
        self._triples.reader.progress("Looking for tags", 0, None)
        tags, is_complete = discover(self._triples, has_index=self._strata.has_index)
        self._journal.record({"all tags": is_complete and sorted(set(tags))})
        known: set[Tag] = set()
        # The subjects of one tag show others, which are drawn in their turn.
        while new := sorted(filter(_is_tag, set(tags) - known)):
            known.update(new)
            require_few(len(known))
            self._draw_from(new, len(known))
            if not self._triples.selection.tags_under:
                tags = [tag for found in self._tags_of.values() for tag in found]
        self._wanted = known if self._triples.selection.tags_under else None
        self._confirm_close_calls(self._wanted)
        _, _, set_of, estimates = self._weighed(self._wanted)
        # In whole numbers that add up to each set's estimate: 10 among 3 subjects is 4, 3 and 3.
        each, rest = np.divmod(np.rint(estimates).astype(np.int64), np.bincount(set_of))
        shares = each[set_of] + (ranks(set_of, np.zeros(len(set_of))) < rest[set_of])
        self._weight_of = dict(zip(self._tags_of, shares.tolist(), strict=True))
        self._warn_of_gaps(known, is_complete)
        self._journal.discard()
        return self

    def with_values(self, paths: Sequence[Term], *, links: bool) -> Signatures:
        """The subjects that `read` has drawn, with what `Selection` says of these two."""
        tags_of, wanted = dict(self._tags_of), self._wanted
        if paths or links:
            wider = Selection(value_paths=tuple(paths), links=links).with_values
            triples = TagTriples(self._triples.scope, wider)
            values = self._described("Reading values", triples, self.subjects)
            tags_of |= {subject: [*tags_of[subject], *ends] for subject, ends in values.items()}
            further = (tag for ends in values.values() for tag in ends if tag.predicate != TYPE)
            wanted = wanted and {*wanted, *further}
        return self._signatures(tags_of, wanted)

    def with_links(self) -> Signatures:
        """The subjects that `read` has drawn, with their properties as further tags."""
        triples = replace(self._triples, selection=replace(self._triples.selection, links=True))
        return self._signatures(self._described("Reading properties", triples, self.subjects), None)

    def _signatures(self, tags_of: TagsOf, wanted: Collection[Tag] | None) -> Signatures:
        """The weights are estimates, and the subjects are those that were drawn."""
        self._journal.discard()
        tags, sets, set_of = _tag_sets(tags_of, wanted)
        estimates = np.bincount(set_of, [self._weight_of[subject] for subject in tags_of])
        names = pl.Series(list(tags_of), dtype=pl.String)
        subjects = pl.DataFrame({"subject": names, "row": set_of})
        return Signatures(tags, sets, estimates.astype(np.int64), subjects)

    def _draw_from(self, tags: Sequence[Tag], of_all: int) -> None:
        sizes = self._strata.sizes([Stratum(tag) for tag in tags], len(tags) / of_all)
        self._sizes |= sizes
        rows = {stratum: size.subjects for stratum, size in sizes.items() if size.subjects}
        self._hashed = self._hashed or self._strata.hashed_rows(len(rows) or 1, self._size)
        draws = self._strata.draws(rows, self._hashed, self._size)
        self._drawn |= {stratum: len(subjects) for stratum, subjects in draws.items()}
        self._read_tags(draws)

    def _read_tags(self, draws: Mapping[Stratum, Sequence[Term]]) -> None:
        new = {subject for drawn in draws.values() for subject in drawn} - self._tags_of.keys()
        self._tags_of |= self._described("Reading tags", self._triples, sorted(new))

    def _described(self, step: str, triples: TagTriples, subjects: Sequence[Term]) -> TagsOf:
        costs = dict.fromkeys(subjects, _SUBJECT_COST)
        ask = partial(_tags_of, triples)
        found = self._batches.answers(step, costs, ask, checked=_CHECKED_SUBJECTS)
        return {subject: [Tag(*tag) for tag in tags] for subject, tags in found.items() if tags}

    def _confirm_close_calls(self, wanted: Collection[Tag] | None) -> None:
        """Where an axiom is in doubt, counts the child's subjects that lack the parent.

        If there are some and the sample has none, a few are drawn, to carry that count as weight.
        """
        tags, sets, _, estimates = self._weighed(wanted)
        strata = [Stratum(tag) for tag in tags]
        sizes = [self._sizes.get(stratum, Size(0, False)) for stratum in strata]
        counts = np.array([size.subjects * size.is_exact for size in sizes], dtype=np.int64)
        is_estimate = counts > np.array([self._drawn.get(stratum, 0) for stratum in strata])
        is_clustered = (counts > self._hashed) & (not self._strata.has_index)
        rows: dict[Stratum, int] = {}
        left = _CONFIRMED_ROWS
        for child, parent in weights.close_calls(sets, estimates, is_estimate, is_clustered):
            if counts[child] <= left and len(rows) < 2 * len(tags) and _is_tag(tags[parent]):
                rows[Stratum(tags[child], tags[parent])] = int(counts[child])
                left -= int(counts[child])
        exceptions = self._strata.exceptions(rows)
        self._sizes |= exceptions
        seen: Ints = np.asarray(_members(sets, tags, list(exceptions)).sum(axis=0))
        unseen = {
            stratum: rows[stratum]
            for (stratum, size), examples in zip(exceptions.items(), seen, strict=True)
            if size.subjects and not examples
        }
        size = min(self._size, _EXCEPTIONS_DRAWN)
        self._read_tags(self._strata.draws(unseen, self._hashed, size))

    def _weighed(self, wanted: Collection[Tag] | None) -> tuple[list[Tag], Counts, Ints, Floats]:
        """The tags, their distinct sets, each subject's set, and each set's estimated size."""
        tags, sets, set_of = _tag_sets(self._tags_of, wanted)
        present = {None, *tags}
        strata = [stratum for stratum in self._sizes if present.issuperset(stratum)]
        sizes, is_exact = np.array([self._sizes[s] for s in strata], np.int64).reshape(-1, 2).T
        drawn = np.array([self._drawn.get(stratum, 0) for stratum in strata], dtype=np.int64)
        members = _members(sets, tags, strata)
        estimates = weights.estimate(members, np.bincount(set_of), drawn, sizes, is_exact > 0)
        return tags, sets, set_of, estimates

    def _warn_of_gaps(self, tags: Collection[Tag], is_complete: bool) -> None:
        warn = self._triples.reader.warn
        if self._journal.earlier:
            warn("This run went on with the sample of one that was interrupted.")
        if not is_complete:
            warn(
                "The endpoint is too large to list its tags, so the sample may lack rare ones. "
                "Those of an `ontology`, or those under `tags_under`, are all looked for."
            )
        if large := [size.subjects for size in self._sizes.values() if not size.is_exact]:
            warn(
                f"{len(large):,} of the tags have too many subjects to count. Their samples come "
                f"from the first {min(large):,} or more that the store lists, and may be biased."
            )
        strata = [Stratum(tag) for tag in tags]
        in_use = [each for each in strata if self._sizes.get(each, Size(1, False)).subjects]
        if missed := sum(not self._drawn.get(stratum) for stratum in in_use):
            warn(
                f"No subject could be drawn for {missed:,} of the tags. The store failed on "
                "them, or their subjects are blank nodes, which a sample cannot ask about."
            )


def _is_tag(tag: Tag) -> bool:
    name = tag.predicate if tag.value == BARE else tag.value
    return can_be_asked_for(tag) and not is_reserved(name)


def _tags_of(triples: TagTriples, subjects: Sequence[Term]) -> TagsOf:
    query = bind("sampling/tags_of_subjects", triples=triples.of_subjects(subject_list(subjects)))
    found: dict[Term, list[Tag]] = {subject: [] for subject in subjects}
    for subject, *tag in triples.reader.read(query, at_once=True).iter_rows():
        found.setdefault(subject, []).append(Tag(*tag))
    return {subject: sorted(found[subject]) for subject in subjects}


def _tag_sets(tags_of: TagsOf, wanted: Collection[Tag] | None) -> tuple[list[Tag], Counts, Ints]:
    uses = [(subject, tag) for subject, tags in tags_of.items() for tag in tags]
    tags = sorted(
        {tag for _, tag in uses if wanted is None or tag in wanted or is_reserved(tag.value)}
    )
    return tags, *distinct_rows(matrix_of(uses, list(tags_of), tags))


def _members(sets: Counts, tags: Sequence[Tag], strata: Sequence[Stratum]) -> Counts:
    """Which tag sets are in which stratum: those with its first tag and without its second."""
    has, lacks = (
        sets @ matrix_of([(stratum[side], stratum) for stratum in strata], tags, strata)
        for side in (0, 1)
    )
    return csr_array(has > lacks).astype(np.int64)
