"""Counts and draws the subjects of a tag, and never goes through more of them than it must."""

import hashlib
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kg2tax.core.datatypes import Tag, Term
from kg2tax.core.errors import EndpointError
from kg2tax.rdf.terms import is_literal
from kg2tax.sources.endpoint.patterns import BARE, TagTriples, steps
from kg2tax.sources.endpoint.sampling.batches import Batches
from kg2tax.sparql.binding import Query, bind, is_valid_iri, stacked, union
from kg2tax.sparql.failures import TimeLimitError

# The rows that a whole sample may count, and that it may hash. Small graphs are covered whole.
_COUNTED_ROWS = 2_000_000
_HASHED_ROWS = 400_000
# A large tag's subjects are drawn from ten times as many, which come from eight runs of its rows.
_CANDIDATES_PER_SUBJECT = 10
_RUNS = 8
# However many tags there are, each is counted up to this, and hashed no further than that.
_FEWEST_COUNTED, _MOST_HASHED = 1000, 20_000
# What a subquery, the hash of a row and a join with a row cost a store, in counted rows.
_SUBQUERY_COST, _HASH_COST, _JOIN_COST = 8000, 8, 10


class Stratum(NamedTuple):
    """The subjects that have one tag, and perhaps lack another."""

    tag: Tag
    without: Tag | None = None


class Size(NamedTuple):
    subjects: int
    is_exact: bool  # if not, there are at least as many


# A stratum and the rows to go through, or for a draw also how many of them to hash and to keep.
_Count: TypeAlias = tuple[Stratum, int]
_Draw: TypeAlias = tuple[Stratum, int, int, int]


def can_be_asked_for(tag: Tag) -> bool:
    """Whether a query can name the tag. Some engines read a `\\u` in a literal twice."""
    is_safe = is_literal(tag.value) and "\\u" not in tag.value.lower()
    return is_valid_iri(tag.predicate) and (is_safe or is_valid_iri(tag.value))


def _seed(stratum: Stratum) -> int:
    return zlib.crc32(repr(stratum).encode())


def _first_by_hash(iris: Sequence[str], seed: int, wanted: int) -> list[Term]:
    """The subjects that `draw.rq` chooses, for a store that cannot hash and so sends them all."""

    def digest(iri: str) -> bytes:
        return hashlib.md5(f"{iri}{seed}".encode(), usedforsecurity=False).digest()

    first = sorted(set(iris), key=digest)[:wanted]
    return sorted(filter(is_valid_iri, (f"<{iri}>" for iri in first)))


@dataclass(frozen=True)
class Strata:
    triples: TagTriples
    batches: Batches

    @cached_property
    def has_index(self) -> bool:
        """Whether the store counts a tag's subjects, and finds the nth, without a scan."""
        scope = self.triples.scope
        is_one_graph = scope.default + len(scope.named) == 1 and scope.others is None
        is_filtered = scope.merged or scope.default_is_union or scope.asserted_only
        is_plain = self.triples.is_plain and is_one_graph and not is_filtered
        return scope.reader.dialect.has_tag_index and is_plain

    def sizes(self, strata: Sequence[Stratum], share: float) -> dict[Stratum, Size]:
        """Counts each stratum up to a limit, within this share of `_COUNTED_ROWS`.

        The rows that small strata do not use up go to the large ones, which are counted again
        for as long as their limit at least doubles.
        """
        if self.has_index:
            return self._counts({(each, 0): 0 for each in strata})
        sizes: dict[Stratum, Size] = {}
        rows, limit, pending = int(_COUNTED_ROWS * share), 0, list(strata)
        while pending and (higher := max(rows // len(pending), _FEWEST_COUNTED)) >= 2 * limit:
            limit = higher
            counts = self._counts({(each, limit): limit // 4 for each in pending}, optional=True)
            sizes |= counts
            rows -= sum(size.subjects for size in counts.values() if size.is_exact)
            pending = [each for each, size in counts.items() if not size.is_exact]
        # Where the store has failed, one last try has a limit below any before.
        limit = _FEWEST_COUNTED - 1
        return sizes | self._counts({(each, limit): limit for each in strata if each not in sizes})

    def exceptions(self, rows: Mapping[Stratum, int]) -> dict[Stratum, Size]:
        """Counts strata that lack a tag, given their first tag's size. Any may be left out."""
        costs = {(stratum, size): size * _JOIN_COST for stratum, size in rows.items()}
        counts = self._counts(costs, "Confirming close calls", optional=True)
        return {stratum: size._replace(is_exact=True) for stratum, size in counts.items()}

    def hashed_rows(self, tags: int, wanted: int) -> int:
        """A larger tag's subjects are drawn from this many, which are spread over its rows."""
        fewest = _CANDIDATES_PER_SUBJECT * wanted
        return fewest if self.has_index else max(fewest, min(_HASHED_ROWS // tags, _MOST_HASHED))

    def draws(
        self, rows: Mapping[Stratum, int], hashed: int, wanted: int
    ) -> dict[Stratum, list[Term]]:
        """Up to `wanted` subjects of each stratum, given its size, out of `hashed` candidates."""
        costs: dict[_Draw, int] = {}
        for stratum, size in rows.items():
            runs = 1 if size <= hashed or self.has_index else _RUNS
            # To reach the start of a run, a store passes over half the rows on average.
            scanned = _JOIN_COST * size if stratum.without else 0 if runs == 1 else runs * size // 2
            cost = runs * _SUBQUERY_COST + _HASH_COST * min(size, hashed) + scanned
            costs[stratum, size, hashed, wanted] = cost
        optional = all(stratum.without for stratum in rows)
        ask = partial(self._ask, self._draw)
        found = self.batches.answers("Drawing subjects", costs, ask, optional=optional, checked=0)
        return {
            stratum: _first_by_hash(row.get("subjects", "").split("\t"), _seed(stratum), wanted)
            for (stratum, *_), row in found.items()
        }

    @cached_property
    def _can_hash(self) -> bool:
        """Whether the store has MD5, which Ontop lacks over some databases."""
        whole = self.triples.whole
        subject = replace(whole, text=f"{{ SELECT ?s {{ {whole.text} }} LIMIT 1 }}")
        try:
            self.triples.reader.client.select(bind("sampling/draw", candidates=subject))
        except EndpointError as error:
            return isinstance(error, TimeLimitError) or error.status not in (400, 500)
        return True

    def _counts(
        self, rows: Mapping[_Count, int], step: str = "Counting subjects", *, optional: bool = False
    ) -> dict[Stratum, Size]:
        """Takes the cost of counting each stratum up to a limit. An index needs no limit."""
        costs = {count: _SUBQUERY_COST + size for count, size in rows.items()}
        ask = partial(self._ask, self._count)
        found = self.batches.answers(step, costs, ask, optional=optional)
        counts = [(*question, int(row.get("rows", 0))) for question, row in found.items()]
        return {each: Size(count, self.has_index or count < limit) for each, limit, count in counts}

    def _ask(self, query_for: Callable[..., Query], batch: Sequence[Any]) -> dict[Any, Any]:
        """The row of each question. Those that a row cap has cut off are left for later.

        Some stores give no row for an aggregate over nothing, so no row at all means no subjects.
        """
        queries = [query_for(*question) for question in batch]
        numbered = [
            replace(query, text=f"{{ {query.nested.text} BIND({number} AS ?number) }}")
            for number, query in enumerate(queries)
        ]
        rows = self.triples.reader.client.select(bind("sampling/batch", queries=union(numbered)))
        cells = [{name: cell["value"] for name, cell in row.items()} for row in rows]
        answers = {batch[int(row["number"])]: row for row in cells if "number" in row}
        return answers or {question: {} for question in batch}

    def _count(self, stratum: Stratum, limit: int) -> Query:
        if self.has_index and not stratum.without:
            return bind("rows/count", rows=self._pattern(stratum))
        return bind("rows/count", rows=self._run(stratum, limit))

    def _draw(self, stratum: Stratum, size: int, hashed: int, wanted: int) -> Query:
        if size <= hashed or stratum.without:
            candidates = self._run(stratum, hashed)
        elif self.has_index:
            pattern = Query(f"?s {stratum.tag.predicate} {stratum.tag.value} .")
            spread = bind("sampling/blazegraph_spread", pattern=pattern, limit=hashed).pattern
            graphs = self.triples.scope.named
            candidates = Query(f"GRAPH {graphs[0]} {spread.text}") if graphs else spread
        else:
            # The store's order is seldom random, so the runs reach from its first row to its last.
            length = _CANDIDATES_PER_SUBJECT * wanted // _RUNS + 1
            offsets = np.linspace(0, size - length, _RUNS).astype(int).tolist()
            candidates = union([self._run(stratum, length, offset) for offset in offsets])
        if not self._can_hash:
            return bind("sampling/candidates", candidates=candidates)
        return bind("sampling/draw", candidates=candidates, seed=_seed(stratum), limit=wanted)

    def _run(self, stratum: Stratum, limit: int, offset: int = 0) -> Query:
        pattern = self._pattern(stratum)
        return bind("sampling/subjects", pattern=pattern, limit=limit, offset=offset).nested

    def _pattern(self, stratum: Stratum) -> Query:
        chosen = self.triples.chosen.after(self.triples.reader.dialect.subquery_first)
        pattern = stacked(chosen, self._has(stratum.tag))
        if not stratum.without:
            return pattern
        lacked = self._has(stratum.without, "other")
        return stacked(pattern, Query(f"FILTER NOT EXISTS {{ {lacked.text} }}"))

    def _has(self, tag: Tag, name: str = "own") -> Query:
        end = f"?{name}" if tag.value == BARE else tag.value
        return steps(self.triples.scope, tag.predicate, end, name)
