"""Gives a dataset its decisions: merges and drops tags, and refuses what cannot be honoured."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import eye_array, vstack

from kg2tax.core.arrays import ends
from kg2tax.core.datatypes import Tag, Term
from kg2tax.core.errors import LimitError
from kg2tax.ontology.conflicts import CONFLICTS, clashes
from kg2tax.ontology.indexed import MAX_DEPTH
from kg2tax.rdf.terms import local_name, text_of
from kg2tax.rdf.vocabulary import MINTED_CLASS
from kg2tax.review.decisions import (
    Decisions,
    InventionDecision,
    Place,
    top_down,
    unmatched_warnings,
)
from kg2tax.sources.tagging import summed_use
from kg2tax.taxonomy.constraints import decided_edges, decided_terms
from kg2tax.taxonomy.dataset import Dataset


def with_decisions(plain: Dataset, decisions: Decisions) -> Dataset:
    """`plain` has none, and the result keeps it as its `undecided` form."""
    if not (decisions.axioms or decisions.classes or decisions.tags):
        return replace(plain, decisions=decisions)
    tags, defined = set(plain.naming.terms[: plain.tag_count]), plain.discovery.classes
    decisions, of_tags = _without_tag_classes(decisions, tags, set(plain.real_classes))
    real = {*plain.real_classes, *(plain.existing.triples["s"] if decisions.tags else ())}
    effective, unmatched = {}, []
    for tag, (into, place) in decisions.tags.items():
        if tag not in tags and tag not in defined:
            unmatched.append((place, f"{text_of(tag)} is no tag."))
        elif into and into not in real and not (tag in defined and into in defined):
            unmatched.append((place, f"{text_of(into)} is in neither data nor ontology."))
        else:
            effective[tag] = into, place
    decisions = replace(decisions, tags=effective)
    accepted = decided_terms(decisions, accept=True)
    top_down(accepted, f"this accepted axiom, {{0}} under {{1}}, {CONFLICTS['cycle']}.")
    warnings = (*plain.warnings, *unmatched_warnings([*unmatched, *_void_accepts(decisions)]))
    decided = replace(plain, decisions=decisions, warnings=warnings, undecided=plain)
    if of_data := {tag: line for tag, line in effective.items() if tag in tags}:
        decided = replace(decided, decisions=replace(decisions, tags=of_data))
        _check_size(decided)
        _check_merges(decided)
        decided = replace(_retagged(decided), decisions=decisions)
    if of_tags:
        names = {term: made.name for term, made in of_tags.items() if made.name}
        iris = {term: made.iri for term, made in of_tags.items() if made.iri}
        decided = replace(decided, naming=decided.naming.renamed(names), tag_iris=iris)
    if accepted:
        # Working out the ancestors refuses a hierarchy that is too deep together with the ontology.
        # That is done here, so that the user need not wait for the scoring first.
        edges = decided_edges(decisions, decided.asserted.terms, accept=True)
        _ = decided.asserted.plus(*ends(edges)).above
    return decided


def _without_tag_classes(
    decisions: Decisions, tags: set[Term], real: set[Term]
) -> tuple[Decisions, dict[Term, InventionDecision]]:
    """Takes out the lines about a class that kg2tax has made for a tag, such as a keyword.

    To reject that class is to drop the tag, and to identify it with a real one is to merge it.
    Returned are the lines that only give it a name or an IRI.
    """
    classes, changed, of_tags = dict(decisions.classes), dict(decisions.tags), {}
    for term in sorted(tags.intersection(classes)):
        made = classes.pop(term)
        if not term.startswith(MINTED_CLASS):
            classes[term] = replace(made, iri=None)  # which draws a warning
        elif made.accept and made.iri not in real:
            of_tags[term] = made
        else:
            changed.setdefault(term, (made.iri if made.accept else None, made.places[-1]))
    return replace(decisions, classes=classes, tags=changed), of_tags


def _void_accepts(decisions: Decisions) -> Iterator[tuple[Place, str]]:
    """The accepted axioms that `decided_terms` leaves out because of another line."""
    gone, merges = decisions.left_out, decisions.merges
    for (child, parent), (is_accepted, place) in decisions.axioms.items():
        if not is_accepted:
            continue
        if term := next(filter(gone.__contains__, (child, parent)), None):
            yield place, f"Line {gone[term].line} leaves out {local_name(term)}."
        elif child in merges:
            line = decisions.tags[child][1].line
            yield place, f"Line {line} merges {local_name(child)} into another class."
        elif merges.get(parent) == child:
            yield place, f"Line {decisions.tags[parent][1].line} merges its two classes."


def _check_size(dataset: Dataset) -> None:
    """Limits how many of the ontology's classes may be merged into one.

    They become equivalent, so n of them have n² ancestors in all, as a chain of n levels has.
    """
    merged, known = Counter[Term](), dataset.ontology.classes
    for tag, (into, place) in dataset.decisions.tags.items():
        if into and tag in known:
            merged[into] += 1
            if merged[into] > MAX_DEPTH:
                many = f"over {MAX_DEPTH:,} of the ontology's classes"
                cause = f"{place}: {many} are merged into {local_name(into)}, which is the limit."
                raise LimitError(cause, limit=MAX_DEPTH)


def _check_merges(dataset: Dataset) -> None:
    """Refuses the first merge that puts a class, or a subject, under two disjoint classes."""
    decisions, merges = dataset.decisions, list(dataset.decisions.merges.items())
    if not (merges and dataset.ontology.disjoint):
        return
    terms = dict.fromkeys([*dataset.naming.terms, *decisions.merges.values()])
    asserted = dataset.asserted_among(list(terms))
    number = {term: at for at, term in enumerate(terms)}
    dropped = [number[tag] for tag in decisions.tags.keys() - decisions.merges.keys()]
    subjects = asserted.widened(dataset.instances).copy()
    subjects.data[np.isin(subjects.indices, dropped)] = 0
    # A row for each class alone, and one for each set of types that subjects have.
    starts = vstack([eye_array(asserted.size, dtype=np.int64), subjects], "csr")
    before = clashes(starts, asserted)

    def clashes_after(last: int) -> bool:
        # A merged tag goes under the class that is kept. If it is in the ontology, the two become
        # equivalent, so that the kept class gets its ancestors too.
        edges = merges[: last + 1]
        edges += [(into, tag) for tag, into in edges if tag in dataset.ontology.classes]
        joined = asserted.plus(*ends([(number[low], number[high]) for low, high in edges]))
        return bool((clashes(starts, joined) > before).any())

    if clashes_after(len(merges) - 1):
        tag, into = merges[bisect_left(range(len(merges)), True, key=clashes_after)]
        named = f"{local_name(tag)} into {local_name(into)}"
        raise decisions.tags[tag][1].error(f"this merge, {named}, {CONFLICTS['disjoint']}.")


def _retagged(plain: Dataset) -> Dataset:
    """With the tags counted again. A merged or dropped tag stays a class if the ontology has it."""
    naming, decisions = plain.naming, plain.decisions
    tag_of = dict(zip(naming.terms, plain.tag_sets.tags, strict=False))
    changed: dict[int, list[Tag]] = {naming.number[term]: [] for term in decisions.tags}
    for term, into in decisions.merges.items():
        # A class of the ontology becomes a tag when one is merged into it.
        changed[naming.number[term]] = [tag_of.setdefault(into, Tag(tag_of[term].predicate, into))]
    tagging, tags_of = plain.tagging.changed(changed)
    if not tagging.tag_sets.tags:
        raise next(iter(decisions.tags.values()))[1].error("the decisions drop every tag.")
    term_of = {tag: term for term, tag in tag_of.items()}
    gone = decisions.tags.keys() - plain.ontology.classes
    terms = [term_of[tag] for tag in tagging.tag_sets.tags]
    terms += [term for term in naming.terms if term not in gone]
    naming = naming.of({term: naming.name_of.get(term) or local_name(term) for term in terms})
    pairs = [(into, tag) for tag, into in decisions.merges.items()]
    return replace(
        plain,
        tagging=tagging,
        naming=replace(naming, labels=naming.labels.filter(pl.col("term").is_in(terms))),
        properties=plain.properties and summed_use(plain.properties, tags_of, tagging.tag_sets),
        ontology=plain.ontology.with_equivalents(pairs),
    )
