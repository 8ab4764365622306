"""The pairs of one predicate in a graph, and how their clusters are described."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import polars as pl

from kg2tax.core.arrays import incidence
from kg2tax.core.datatypes import Counts, Ints, Term
from kg2tax.core.errors import InputError, UsageError
from kg2tax.rdf.terms import abbreviated, spellings, text_of
from kg2tax.rdf.vocabulary import OWL, RDFS, TYPE, is_reserved
from kg2tax.relation_discovery.clustering import Method
from kg2tax.relation_discovery.clustering.graph_method import graph_space
from kg2tax.relation_discovery.clustering.space import Space
from kg2tax.relation_discovery.pairs import TRAITS, Portrait, RelatedPairs
from kg2tax.sources.labels import names_of, read_labels
from kg2tax.sources.opening import resolve_iri
from kg2tax.sources.protocol import HasPairs, PairFacts, Source, statements_of
from kg2tax.sources.survey import survey_for_advice

# The only built-in predicates that OWL 2 DL lets have sub-properties, as annotation properties.
_BUILT_IN_ANNOTATIONS = RDFS.all("seeAlso isDefinedBy")
# What stands before the name of a class or a property, by its role in `PairFacts`.
_ROLE_WORDS = {"type": "", "out": "has ", "in": "value of "}


class _End(NamedTuple):
    """What the subjects, or the objects, of a cluster have in common."""

    # For "types" and "properties", the commonest: a term, its role, and its share of the pairs.
    traits: dict[str, list[tuple[Term, str, float]]]
    naming_types: list[Term]


class GraphPairs(RelatedPairs):
    """A pair's context is the types and the other properties of its two ends."""

    default_method = "graph"

    def __init__(self, source: Source, predicate: str, language: str | None) -> None:
        self._source, self._language = source, language
        self.predicate, found = _read_facts(source, predicate)
        kinds = statements_of(source, [TYPE], [self.predicate])["o"]
        is_built_in = self.predicate in _BUILT_IN_ANNOTATIONS
        self.is_annotation = is_built_in or OWL["AnnotationProperty"] in kinds
        self.contents = pl.DataFrame({end: found.nodes.gather(found.pairs[end]) for end in "so"})
        self.ends = self.contents.lazy()
        self._note_source(source, self.contents)
        if found.left_out:
            cause = "Pairs left out because an end is a literal or a blank node"
            self.warnings.append(f"{cause}: {found.left_out:,}.")

        # The vague predicate is no context, since every subject has it.
        unusable = [self.predicate, *filter(is_reserved, found.facts["term"].unique())]
        facts, size = found.facts.filter(~pl.col("term").is_in(unusable)), len(found.nodes)
        self._types, self._type_columns = _features(facts.filter(role="type"), size)
        self._links, self._link_columns = _features(facts.filter(pl.col("role") != "type"), size)
        self._nodes = [found.pairs[end].to_numpy().astype(np.int64) for end in "so"]

    def space(self, method: Method, sample_limit: int) -> Space:
        return graph_space(self._nodes, self._types, self._links, sample_limit)

    def portray(self, clusters: list[Ints]) -> list[Portrait]:
        ends = [self._end(nodes[rows]) for rows in clusters for nodes in self._nodes]
        terms = [term for end in ends for term in end.naming_types]
        terms += [term for end in ends for kind in end.traits.values() for term, _, _ in kind]
        names = self._names(terms)
        return [_portrait(s, o, names) for s, o in zip(ends[::2], ends[1::2], strict=True)]

    def _in_words(self, rows: Ints) -> list[str]:
        some = self.contents[rows].rows()
        names = self._names(term for pair in some for term in pair)
        return [f"{names[s]} → {names[o]}" for s, o in some]

    def _names(self, terms: Iterable[Term]) -> dict[Term, str]:
        shown = sorted(set(terms))
        labels = read_labels([self._source], shown, self._language)
        return dict(zip(shown, names_of(shown, labels), strict=True))

    def _end(self, nodes: Ints) -> _End:
        """`nodes` has the subject, or the object, of each pair of a cluster."""
        pairs_of_node = np.bincount(nodes, minlength=self._types.shape[0])
        typed = np.asarray(pairs_of_node @ self._types) / len(nodes)
        linked = np.asarray(pairs_of_node @ self._links) / len(nodes)
        # Of types that cover equally much, the one with the fewest nodes is the most specific.
        types = np.lexsort((self._types.sum(axis=0), -typed))[:TRAITS]
        links = np.argsort(-linked, kind="stable")[:TRAITS]
        traits = {
            "types": [(*self._type_columns[at], typed[at]) for at in types if typed[at]],
            "properties": [(*self._link_columns[at], linked[at]) for at in links if linked[at]],
        }
        naming = _naming_types(self._types, pairs_of_node)
        return _End(traits, [self._type_columns[at][0] for at in naming])


def _read_facts(source: Source, predicate: str) -> tuple[Term, PairFacts]:
    """With the predicate as the source spells it: schema.org's terms have http or https."""
    name, term = ", ".join(source.names), resolve_iri(predicate, source)
    if not _can_be_split(term):
        raise UsageError(f"OWL 2 DL allows no sub-properties of {abbreviated(term)}.")
    if not isinstance(source, HasPairs):
        raise UsageError(f"{name} holds tags alone, and no pairs of a predicate.")
    for spelling in dict.fromkeys([term, *spellings(term)]):
        found = source.pair_facts(spelling)
        if not found.pairs.is_empty():
            return spelling, found
    why = " whose ends are both IRIs" if found.left_out else ""
    cause = f"{name} has no {abbreviated(term)} triples{why}."
    raise InputError(cause, "\n".join(suggested_predicates(source, term)), source=name)


def _can_be_split(predicate: Term) -> bool:
    return predicate in _BUILT_IN_ANNOTATIONS or not is_reserved(predicate)


def suggested_predicates(source: Source, tried: Term | None) -> list[str]:
    """Lines of advice with the most used predicates, after any that is spelt like the one tried."""
    triples = {
        abbreviated(each.predicate): each.triples
        for each in sorted(survey_for_advice(source).predicates, key=lambda each: -each.triples)
        if _can_be_split(each.predicate) and each.predicate != tried
    }
    alike = get_close_matches(abbreviated(tried), triples, 1, 0.8) if tried else []
    lines = [f"  {p} ({triples[p]:,} triples)" for p in dict.fromkeys([*alike, *triples])]
    return ["These could serve:", *lines[:10]] if lines else []


def _features(facts: pl.DataFrame, nodes: int) -> tuple[Counts, list[tuple[Term, str]]]:
    """A matrix of nodes by features, and the term and the role of each column."""
    columns = facts.select("term", "role").unique().sort("term", "role")
    placed = facts.join(columns.with_row_index("column"), on=["term", "role"])
    places = placed["node"].to_numpy(), placed["column"].to_numpy()
    return incidence(*places, (nodes, len(columns))), columns.rows()


def _naming_types(types: Counts, pairs_of_node: Ints) -> list[int]:
    """One type that covers three quarters of the pairs, or else two, as in "Band or Musician".

    A type must add an eighth of the pairs. Among those that add nearly as many as the best, the one
    with the fewest nodes wins, so that the name is "Musician" and not "Agent".
    """
    total, left = pairs_of_node.sum(), pairs_of_node
    holders: Ints = types.sum(axis=0)
    chosen: list[int] = []
    while len(chosen) < 2 and left.sum() > total / 4:
        covered = np.asarray(left @ types)
        if covered.max(initial=0) < total / 8:
            break
        nearly_best = np.flatnonzero(covered >= 0.9 * covered.max()).tolist()
        chosen.append(min(nearly_best, key=lambda at: (holders[at], -covered[at])))
        left = left * (types[:, [chosen[-1]]].toarray()[:, 0] == 0)
    return chosen


def _portrait(subjects: _End, objects: _End, names: Mapping[Term, str]) -> Portrait:
    """An end is named by its types, or else by a property that half of its pairs have."""
    traits, titles, bounds = {}, [], []
    for side, end in (("Subject", subjects), ("Object", objects)):
        for kind, found in end.traits.items():
            worded = [(_ROLE_WORDS[role] + names[term], share) for term, role, share in found]
            traits[f"{side} {kind}"] = worded
        common = (f"[{name}]" for name, share in traits[f"{side} properties"] if share >= 0.5)
        by_types = " or ".join(names[term] for term in end.naming_types)
        titles.append(by_types or next(common, "anything"))
        # A domain or a range must add no type, so every one of the ends must have that class.
        certain = (text_of(term) for term, _, share in end.traits["types"] if share == 1)
        bounds.append(next(certain, None))
    return Portrait(" → ".join(titles), traits, *bounds)
