"""What the user's decisions mean for an audit: findings to waive, and axioms to add or remove."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np
import polars as pl

from kg2tax.commands.audit.findings import Finding
from kg2tax.decisions import Place, unmatched_warnings
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.model import Ints, Outcome, ScoredEdges, Term
from kg2tax.ontology.audit import SYMMETRIC
from kg2tax.ontology.axioms import NARROWER, Pair, links_of
from kg2tax.ontology.indexed import IndexedAxioms, ends, index_axioms
from kg2tax.ontology.patch import Statement, sparql_update
from kg2tax.ontology.reconcile import Constraints
from kg2tax.pipeline.constraints import check_accepted, decided_edges, decided_terms
from kg2tax.pipeline.ontology import respelt
from kg2tax.pipeline.reading import Dataset
from kg2tax.pipeline.unmatched import unknown_class_warnings
from kg2tax.rdf.vocabulary import SUBCLASS_OF
from kg2tax.sources.protocol import Source

_AGAINST_AN_AXIOM = ("unsupported", "inverted", "cycle", "missing_type", "same_instances")
# How many of an ontology's triples are looked up, to learn which graph holds it.
_PROBES = 50


@runtime_checkable
class HasGraphs(Protocol):
    """A store, which can say in which graphs `g` it holds some triples."""

    def graphs_of(self, triples: pl.DataFrame) -> pl.DataFrame: ...


@dataclass(frozen=True)
class Changes:
    """What the decisions change in the ontology."""

    added: tuple[Pair, ...]
    removed: tuple[Pair, ...]


def changes_of(dataset: Dataset) -> Changes:
    """Raises `InputError` for an accepted axiom that the rest of the ontology rules out."""
    decisions, terms = dataset.decisions, dataset.naming.terms
    removed = dataset.ontology.stated.intersection(decided_terms(decisions, accept=False))
    accepted = decided_edges(decisions, terms, accept=True)
    if not accepted:
        return Changes((), tuple(sorted(removed)))
    kept = index_axioms(dataset.ontology.without(removed), terms)
    given = kept.entails(*ends(accepted))
    new = [edge for edge, known in zip(accepted, given, strict=True) if not known]
    check_accepted(Constraints(kept, dataset.instances, accepted=new), accepted)
    added = sorted((terms[child], terms[parent]) for child, parent in new)
    return Changes(tuple(added), tuple(sorted(removed)))


def with_waivers(
    findings: Sequence[Finding], dataset: Dataset, changes: Changes
) -> tuple[list[Finding], list[tuple[Place, str]]]:
    """The findings with `waived` set, and the waivers that match none."""
    waivers = dataset.decisions.waivers
    confirmed = set(decided_terms(dataset.decisions, accept=True)).difference(changes.added)
    if not (waivers or confirmed):
        return list(findings), []
    marked, idle = [], dict(waivers)
    for finding in findings:
        pair = f"<{finding.child}>", finding.parent and f"<{finding.parent}>"
        orders = (pair, pair[::-1]) if finding.kind in SYMMETRIC else (pair,)
        keys = [key for key in ((finding.kind, *order) for order in orders) if key in waivers]
        for key in keys:
            idle.pop(key, None)  # type: ignore[arg-type]
        waived = keys or (finding.kind in _AGAINST_AN_AXIOM and pair in confirmed)
        marked.append(replace(finding, waived=True) if waived else finding)
    why = "The audit has no {} finding about that."
    return marked, [(place, why.format(kind)) for (kind, _, _), place in idle.items()]


def decision_warnings(
    dataset: Dataset, asserted: IndexedAxioms, scored: ScoredEdges, idle: list[tuple[Place, str]]
) -> list[str]:
    unmatched = [*idle, *_idle_rejections(dataset, asserted, scored)]
    return [*unmatched_warnings(unmatched), *unknown_class_warnings(dataset)]


def _idle_rejections(
    dataset: Dataset, asserted: IndexedAxioms, scored: ScoredEdges
) -> Iterator[tuple[Place, str]]:
    decisions, terms, names = dataset.decisions, dataset.naming.terms, dataset.naming.names
    numbered = decided_edges(decisions, terms, accept=False)
    known = set(numbered.values())
    for pair, place in decided_terms(decisions, accept=False).items():
        if place not in known and not any(term.startswith(MINTED_CLASS) for term in pair):
            yield place, "One of its classes is in neither data nor ontology."
    child, parent = ends(numbered)
    candidate = np.isin(child * asserted.size + parent, _keys(scored, asserted.size))
    suggested = _keys(scored, asserted.size)[scored.outcome == Outcome.WRITTEN]
    swapped = asserted.entails(parent, child) | np.isin(parent * asserted.size + child, suggested)
    facts = asserted.states(child, parent), asserted.entails(child, parent), swapped, candidate
    accepted = decided_edges(decisions, terms, accept=True)
    for ((low, high), place), *found in zip(numbered.items(), *facts, strict=True):
        is_stated, is_entailed, is_swapped, is_candidate = found
        if is_stated or (high, low) in accepted:
            continue
        if is_entailed:
            yield place, f"No triple puts {names[low]} under {names[high]}. Other axioms do."
        elif is_swapped:
            yield place, f"{names[high]} is under {names[low]}. Are the two swapped?"
        elif not is_candidate:
            yield place, f"{names[low]} is neither asserted nor suggested under {names[high]}."


def _keys(scored: ScoredEdges, size: int) -> Ints:
    return scored.child * size + scored.parent


def patch_of(changes: Changes, dataset: Dataset, source: Source) -> str:
    """Spells each axiom as the ontology does, and in the graph where a store keeps it."""
    existing = dataset.existing
    spellings = existing.spellings(dataset.tag_sets.tags, dataset.naming.terms)
    in_files, in_source = (
        links_of(triples, existing.hierarchy_predicate)
        for triples in (existing.of_files, existing.of_source)
    )
    links = pl.concat([in_files.with_columns(own=False), in_source.with_columns(own=True)])
    links = respelt(links, spellings, ("child", "parent"))
    links = _among(links, dataset.ontology.stated)
    doomed = _among(links, changes.removed)
    removed = _located(doomed.filter("own"), source) + _located(doomed.filter(~pl.col("own")), None)

    neighbours = (
        [] if existing.names else _located(pl.concat([doomed, links]).head(_PROBES), source)
    )
    graph = _commonest([statement.graph for statement in neighbours], "")
    link = existing.hierarchy_predicate or _commonest(links["p"], SUBCLASS_OF)
    original = {ours: theirs for theirs, ours in spellings.items()}
    added = []
    for pair in changes.added:
        child, parent = (original.get(term, term) for term in pair)
        child, parent = (parent, child) if link == NARROWER else (child, parent)
        added.append(Statement(graph, child, link, parent))
    return sparql_update(removed, added)


def _among(links: pl.DataFrame, pairs: Collection[Pair]) -> pl.DataFrame:
    wanted = pl.DataFrame(list(pairs), {"child": pl.String, "parent": pl.String}, orient="row")
    named = links.filter(pl.col("s").str.starts_with("<"), pl.col("o").str.starts_with("<"))
    return named.join(wanted, on=["child", "parent"], how="semi", maintain_order="left")


def _located(links: pl.DataFrame, source: Source | None) -> list[Statement]:
    """The triples of a file count as the default graph's."""
    triples = links.select("s", "p", "o").unique()
    if isinstance(source, HasGraphs) and len(triples):
        quads = source.graphs_of(triples).select(pl.col("g").fill_null(""), "s", "p", "o")
        return [Statement(*quad) for quad in quads.iter_rows()]
    return [Statement("", *triple) for triple in triples.iter_rows()]


def _commonest(terms: "Sequence[Term] | pl.Series", default: Term) -> Term:
    return str(pl.Series(terms, dtype=pl.String).mode().min() or default)
