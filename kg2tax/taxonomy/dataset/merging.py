"""Merges and drops tags, as the decisions say."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import eye_array, vstack

from kg2tax.core.datatypes import Tag, Term
from kg2tax.core.errors import LimitError
from kg2tax.ontology.conflicts import CONFLICTS, clashes
from kg2tax.ontology.indexed import MAX_DEPTH, ends
from kg2tax.rdf.terms import local_name, text_of
from kg2tax.review.decisions import Decisions, Place, top_down, unmatched_warnings
from kg2tax.sources.tagging import summed_use
from kg2tax.taxonomy.constraints import decided_edges, decided_terms
from kg2tax.taxonomy.dataset import Dataset


def with_decisions(plain: Dataset, decisions: Decisions) -> Dataset:
    """`plain` has none, and the result keeps it as its `undecided` form."""
    if not (decisions.axioms or decisions.classes or decisions.tags):
        return replace(plain, decisions=decisions)
    tags = set(plain.naming.terms[: plain.tag_count])
    real = {*plain.real_classes, *(plain.existing.triples["s"] if decisions.tags else ())}
    effective, unmatched = {}, []
    for tag, (into, place) in decisions.tags.items():
        if tag not in tags:
            unmatched.append((place, f"{text_of(tag)} is no tag."))
        elif into and into not in real:
            unmatched.append((place, f"{text_of(into)} is in neither data nor ontology."))
        else:
            effective[tag] = into, place
    decisions = replace(decisions, tags=effective)
    accepted = decided_terms(decisions, accept=True)
    top_down(accepted, f"this accepted axiom, {{0}} under {{1}}, {CONFLICTS['cycle']}.")
    warnings = (*plain.warnings, *unmatched_warnings([*unmatched, *_void_accepts(decisions)]))
    decided = replace(plain, decisions=decisions, warnings=warnings, undecided=plain)
    if effective:
        _check_size(decided)
        _check_merges(decided)
        decided = _retagged(decided)
    if accepted:
        # Refuses a hierarchy that is too deep together with the ontology, before it is scored.
        edges = decided_edges(decisions, decided.asserted.terms, accept=True)
        _ = decided.asserted.plus(*ends(edges)).above
    return decided


def _void_accepts(decisions: Decisions) -> Iterator[tuple[Place, str]]:
    """The accepted axioms that `decided_terms` leaves out because of another line."""
    gone = {term: made.places[-1] for term, made in decisions.classes.items() if not made.accept}
    gone |= {tag: place for tag, (into, place) in decisions.tags.items() if not into}
    for made in (each for each in decisions.axioms if each.accept):
        into, merged_at = decisions.tags.get(made.parent, (None, None))
        if term := next(filter(gone.__contains__, (made.child, made.parent)), None):
            yield made.place, f"Line {gone[term].line} leaves out {local_name(term)}."
        elif made.child in decisions.tags:
            line = decisions.tags[made.child][1].line
            yield made.place, f"Line {line} merges {local_name(made.child)} into another class."
        elif merged_at and into == made.child:
            yield made.place, f"Line {merged_at.line} merges its two classes."


def _check_size(dataset: Dataset) -> None:
    """Classes of the ontology that become one are each other's ancestors, as in a chain."""
    merged, known = Counter[Term](), dataset.ontology.classes
    for tag, (into, place) in dataset.decisions.tags.items():
        if into and tag in known:
            merged[into] += 1
            if merged[into] > MAX_DEPTH:
                raise LimitError(
                    f"{place}: over {MAX_DEPTH:,} of the ontology's classes are merged into "
                    f"{local_name(into)}, which is the limit.",
                    limit=MAX_DEPTH,
                )


def _check_merges(dataset: Dataset) -> None:
    """Refuses the first merge that puts a class, or a subject, under two disjoint classes."""
    tags = dataset.decisions.tags
    merges = [(tag, into, place) for tag, (into, place) in tags.items() if into]
    if not (merges and dataset.ontology.disjoint):
        return
    terms = list(dict.fromkeys([*dataset.naming.terms, *(into for _, into, _ in merges)]))
    asserted = dataset.asserted_among(replace(dataset.naming, terms=terms))
    number = {term: at for at, term in enumerate(asserted.terms)}
    dropped = [number[tag] for tag, (into, _) in tags.items() if not into]
    subjects = asserted.widened(dataset.instances).copy()
    subjects.data[np.isin(subjects.indices, dropped)] = 0
    starts = vstack([eye_array(asserted.size, dtype=np.int64), subjects], "csr")
    before = clashes(starts, asserted)

    def clashes_after(last: int) -> bool:
        pairs = [(into, tag) for tag, into, _ in merges[: last + 1]]
        # As in `with_equivalents`, only a class of the ontology has anything to hand on.
        known = dataset.ontology.classes
        edges = [pair for pair in pairs if pair[1] in known] + [pair[::-1] for pair in pairs]
        joined = asserted.plus(*ends([(number[low], number[high]) for low, high in edges]))
        return bool((clashes(starts, joined) > before).any())

    if clashes_after(len(merges) - 1):
        tag, into, place = merges[bisect_left(range(len(merges)), True, key=clashes_after)]
        named = f"{local_name(tag)} into {local_name(into)}"
        raise place.error(f"this merge, {named}, {CONFLICTS['disjoint']}.")


def _retagged(plain: Dataset) -> Dataset:
    naming, tags, effective = plain.naming, plain.tag_sets.tags, plain.decisions.tags
    column = dict(zip(naming.terms, range(len(tags)), strict=False))
    term_of, changed = dict(zip(tags, naming.terms, strict=False)), {}
    for tag, (into, _) in effective.items():
        kept = (
            [tags[column[into]] if into in column else Tag(tags[column[tag]].predicate, into)]
            if into
            else []
        )
        changed[column[tag]] = kept
        term_of.update(dict.fromkeys(kept, into or ""))
    tagging, tags_of = plain.tagging.changed(changed)
    if not tagging.tag_sets.tags:
        raise next(iter(effective.values()))[1].error("the decisions drop every tag.")
    known, names = plain.ontology.classes, dict(zip(naming.terms, naming.names, strict=True))
    others = (term for term in naming.terms if term in known or term not in effective)
    terms = list(dict.fromkeys([*map(term_of.__getitem__, tagging.tag_sets.tags), *others]))
    pairs = [(into, tag) for tag, (into, _) in effective.items() if into]
    labels = naming.all_labels().select(other="term", label="label")
    merged = pl.DataFrame(pairs, dict.fromkeys(("term", "other"), pl.String), orient="row")
    return replace(
        plain,
        tagging=tagging,
        naming=replace(
            naming,
            terms=terms,
            names=[names.get(term) or local_name(term) for term in terms],
            labels=naming.labels.filter(pl.col("term").is_in(terms)),
        ),
        properties=plain.properties and summed_use(plain.properties, tags_of, tagging.tag_sets),
        ontology=plain.ontology.with_equivalents(pairs),
        merged=merged.join(labels, "other").sort("term", "other", "label"),
    )
