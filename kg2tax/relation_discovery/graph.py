"""The pairs of one predicate in a graph, and how their clusters are described."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Counts, Ints, Link, Term
from kg2tax.core.segments import incidence
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import OWL, TYPE, is_reserved
from kg2tax.relation_discovery.clustering.graph_method import GraphContexts
from kg2tax.relation_discovery.export import BUILT_IN_ANNOTATIONS, Parent
from kg2tax.relation_discovery.pairs import LABEL_COLUMNS, TRAITS, Pairs, Portrait, keys_of
from kg2tax.sources.labels import names_of, read_labels
from kg2tax.sources.opening import paths_read, public_names
from kg2tax.sources.protocol import PairFacts, Source, statements_of


@dataclass(frozen=True)
class _End:
    """What the subjects, or the objects, of a cluster have in common. Shares are of its pairs."""

    types: list[tuple[Term, float]]
    properties: list[tuple[Link, float]]
    naming_types: list[Term]
    certain_type: Term | None


def graph_pairs(
    source: Source, predicate: Term, found: PairFacts, language: str | None = None
) -> Pairs:
    nodes = found.nodes
    pairs = pl.DataFrame({end: nodes.gather(found.pairs[end]) for end in "so"})
    # The vague predicate is no context: every subject has it.
    facts = found.facts.filter(pl.col("term") != predicate)
    unusable = [term for term in facts["term"].unique() if is_reserved(term)]
    facts = facts.filter(~pl.col("term").is_in(unusable))
    types, type_columns = _features(facts.filter(role="type"), nodes)
    properties, link_columns = _features(facts.filter(pl.col("role") != "type"), nodes)
    subjects, objects = (_numbers(found.pairs[end]) for end in "so")
    contexts = GraphContexts(subjects, objects, types, properties)
    classes = type_columns["term"].to_list()
    links = [Link(term, role == "in") for term, role in link_columns.iter_rows()]

    def portray(clusters: list[Ints]) -> list[Portrait]:
        ends = [
            [_end(contexts, end[rows], classes, links) for end in (subjects, objects)]
            for rows in clusters
        ]
        names = names_for(term for both in ends for end in both for term in _terms(end))
        return [_portrait(s, o, names) for s, o in ends]

    def in_words(rows: Ints) -> list[str]:
        some = pairs[rows].rows()
        names = names_for(term for pair in some for term in pair)
        return [f"{names[s]} → {names[o]}" for s, o in some]

    def names_for(terms: Iterable[Term]) -> dict[Term, str]:
        shown = sorted(set(terms))
        return dict(
            zip(shown, names_of(shown, read_labels([source], shown, language)), strict=True)
        )

    declared = statements_of(source, [TYPE], [predicate])["o"]
    is_annotation = predicate in BUILT_IN_ANNOTATIONS or OWL["AnnotationProperty"] in declared
    left_out = f"Pairs left out because an end is a literal or a blank node: {found.left_out:,}."
    return Pairs(
        public_names(source),
        paths_read(source),
        (*source.warnings, *([left_out] if found.left_out else [])),
        Parent(predicate, is_annotation),
        keys_of(pairs),
        pairs,
        contexts,
        portray,
        in_words,
        lambda: (pairs, pl.DataFrame(schema=LABEL_COLUMNS)),
    )


def _numbers(column: pl.Series) -> Ints:
    return column.to_numpy().astype(np.int64)


def _features(facts: pl.DataFrame, nodes: pl.Series) -> tuple[Counts, pl.DataFrame]:
    """A matrix of nodes by features, and the `term` and `role` of each column."""
    columns = facts.select("term", "role").unique().sort("term", "role")
    placed = facts.join(columns.with_row_index("column"), on=["term", "role"])
    places = _numbers(placed["node"]), _numbers(placed["column"])
    return incidence(*places, (len(nodes), len(columns))), columns


def _end(contexts: GraphContexts, nodes: Ints, classes: list[Term], links: list[Link]) -> _End:
    pairs_of_node = np.bincount(nodes, minlength=contexts.types.shape[0])
    typed, linked = (
        np.asarray(pairs_of_node @ matrix) for matrix in (contexts.types, contexts.properties)
    )
    # Of types that cover equally much, the one with the fewest nodes is the most specific.
    holders: Ints = contexts.types.sum(axis=0)
    ranked = np.lexsort((holders, -typed))[:TRAITS]
    certain = len(ranked) and typed[ranked[0]] == len(nodes)
    return _End(
        [(classes[at], typed[at] / len(nodes)) for at in ranked if typed[at]],
        [
            (links[at], linked[at] / len(nodes))
            for at in np.argsort(-linked, kind="stable")[:TRAITS]
            if linked[at]
        ],
        [classes[at] for at in _naming_types(contexts.types, pairs_of_node, holders)],
        classes[ranked[0]] if certain else None,
    )


def _naming_types(types: Counts, pairs_of_node: Ints, holders: Ints) -> list[int]:
    """One specific type that covers most of the pairs, or else two that do so together."""
    total, left = pairs_of_node.sum(), pairs_of_node
    chosen: list[int] = []
    while len(chosen) < 2 and left.sum() > total / 4:
        covered = np.asarray(left @ types)
        if covered.max(initial=0) < total / 8:
            break
        nearly_best = np.flatnonzero(covered >= 0.9 * covered.max())
        chosen.append(
            int(nearly_best[np.lexsort((-covered[nearly_best], holders[nearly_best]))[0]])
        )
        left = left * (types[:, [chosen[-1]]].toarray()[:, 0] == 0)
    return chosen


def _terms(end: _End) -> list[Term]:
    predicates = [link.predicate for link, _ in end.properties]
    return [*end.naming_types, *(term for term, _ in end.types), *predicates]


def _portrait(subjects: _End, objects: _End, names: Mapping[Term, str]) -> Portrait:
    def link_name(link: Link) -> str:
        return f"{'value of' if link.incoming else 'has'} {names[link.predicate]}"

    def end_name(end: _End) -> str:
        if end.naming_types:
            return " or ".join(names[term] for term in end.naming_types)
        link, share = end.properties[0] if end.properties else (None, 0)
        return f"[{link_name(link)}]" if link and share >= 0.5 else "anything"

    traits = {}
    for side, end in (("Subject", subjects), ("Object", objects)):
        traits[f"{side} types"] = [(names[term], share) for term, share in end.types]
        traits[f"{side} properties"] = [(link_name(link), share) for link, share in end.properties]
    return Portrait(
        f"{end_name(subjects)} → {end_name(objects)}",
        traits,
        *(end.certain_type and text_of(end.certain_type) for end in (subjects, objects)),
    )
