"""`audit`: where an ontology and its data disagree.

An audit reads and scores as `induce` does. `support` weighs each asserted axiom against the data,
and `case` holds all of that for the `checks`. `judging` runs those and words their findings. The
user's decisions waive findings (`decided`), and become a `patch`.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from kg2tax.auditing.case import Case
from kg2tax.auditing.decided import changes_of, idle_rejections, with_waivers
from kg2tax.auditing.judging import judge, offenders_table
from kg2tax.auditing.patch import patch_of
from kg2tax.auditing.result import Audit
from kg2tax.auditing.support import count_tested, weigh_axioms
from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError
from kg2tax.ontology.axioms import BROADER, links_of, read_axioms
from kg2tax.ontology.indexed import index_axioms
from kg2tax.options import AuditOptions, SourceLike
from kg2tax.options.keywords import takes_options
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import TOPIC_PREDICATES
from kg2tax.review.decisions import unmatched_warnings
from kg2tax.sources.opening import open_documents, public_names
from kg2tax.sources.protocol import statements_of
from kg2tax.sources.sheets import SheetSource
from kg2tax.sources.sheets.taxonomies import NoTaxonomyError
from kg2tax.sources.survey import NoTagsError
from kg2tax.taxonomy.consulting import advised
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs, open_inputs, read_dataset
from kg2tax.taxonomy.selection import select_admissible
from kg2tax.taxonomy.settings import Settings
from kg2tax.taxonomy.unmatched import unknown_class_warnings


@takes_options
def audit(source: SourceLike, **options: Unpack[AuditOptions]) -> Audit:
    """Hold the axioms in the source, and in `ontology`, against the source's subjects.

    Raises `InputError` if it cannot judge, as when the ontology names none of the tags.

    Args:
        source: An endpoint's URL, RDF files, a graph in memory, or pairs of subject and tag.
    """
    inputs = open_inputs(source, options)
    if isinstance(sheet := inputs.source, SheetSource) and not (
        sheet.columns or inputs.given.names
    ):
        with suppress(NoTaxonomyError):
            inputs = replace(inputs, source=open_documents(source, inputs.options))
    dataset = _read(inputs)
    axioms = dataset.asserted
    if (changes := changes_of(dataset)).removed:
        # A rejected axiom is judged like any other for as long as the ontology holds it.
        axioms = index_axioms(dataset.ontology, dataset.naming.terms)
    support = weigh_axioms(dataset.cooccurrence, axioms)
    # A language model is asked about the classes whose axioms the data cannot test.
    untested = np.setdiff1d(
        dataset.asserted.edges_between(dataset.tag_count)[0], support.child[support.expected]
    )
    above = dataset.asserted.classes_above(np.arange(dataset.tag_count), dataset.tag_count)
    # A graph may hold a thesaurus beside the classes that are its tags.
    narrower = dataset.existing.triples.filter(p=BROADER)["s"]
    is_thesaurus = narrower.is_in(dataset.naming.terms[: dataset.tag_count or None]).any()
    audited = np.append(untested, above)
    advice = advised(inputs, dataset, Settings(), concepts=is_thesaurus, audited=audited)
    scored, _ = select_admissible(advice.scored, dataset, Settings())
    inputs.progress("Auditing", 0, None)
    case = Case(inputs, dataset, axioms, support, scored, advice.doubted)
    findings, behind = judge(case)
    findings, idle = with_waivers(findings, dataset, changes)
    unmatched = unmatched_warnings([*idle, *idle_rejections(dataset, axioms, scored)])
    tested = count_tested(support, axioms)
    added, removed = (
        tuple((text_of(child), text_of(parent)) for child, parent in sorted(pairs))
        for pairs in (changes.added, changes.removed)
    )
    return Audit(
        public_names(inputs.source),
        dataset.existing.names,
        tuple(finding for finding in findings if not finding.waived),
        tuple(finding for finding in findings if finding.waived),
        added,
        removed,
        *tested,
        advice.report,
        (*_warnings(case, *tested), *advice.warnings, *unmatched, *unknown_class_warnings(dataset)),
        dataset,
        inputs.origin(dataset),
        partial(offenders_table, findings, behind, dataset),
        partial(patch_of, changes, dataset, inputs.source),
    )


def _read(inputs: Inputs) -> Dataset:
    """A source that is only an ontology or a thesaurus is read without tags."""
    read = partial(read_dataset, inputs, Settings(), subjects=True, concepts=True)
    try:
        dataset = read()
    except NoTagsError:
        if not _is_vocabulary(inputs, alone := read(tagless=True), ()):
            raise
        return alone
    subjects = dataset.members["subject"] if dataset.members is not None else ()
    if not dataset.ontology.stated and not inputs.given.names:
        alone = read(tagless=True)
        if _is_vocabulary(inputs, alone, subjects):
            return alone
    _require_a_verdict(dataset)
    return dataset


def _is_vocabulary(inputs: Inputs, alone: Dataset, subjects: Collection[Term]) -> bool:
    """Whether the source is a hierarchy with no data, given what it reads as `alone`, without tags.

    It is if at least half of the typed `subjects` are the hierarchy's own classes or concepts, and
    nothing else has one of those as its topic.
    """
    classes, existing = alone.ontology.classes, alone.existing
    if inputs.options.get("predicates") or not len(
        links_of(existing.of_source, existing.hierarchy_predicate)
    ):
        return False
    indexed = statements_of(inputs.source, TOPIC_PREDICATES, None)
    is_used = any(
        concept in classes and item not in classes for item, _, concept in indexed.iter_rows()
    )
    return not is_used and 2 * len(classes.intersection(subjects)) >= len(subjects)


def _require_a_verdict(dataset: Dataset) -> None:
    """Refuses data that could not contradict the ontology, as a clean audit would mislead."""
    if dataset.tagging.inferred:
        raise InputError(
            "The store may be inferring types: no subject lacks a parent of its classes. Inferred "
            "types cannot test the axioms that gave them.",
            "Audit an endpoint without a reasoner, or a dump of the asserted triples. If this "
            "store has no reasoner, say so with `asserted=True`.",
        )
    ontology, existing = dataset.ontology, dataset.existing
    if not ontology.classes.union(ontology.deprecated).isdisjoint(
        dataset.naming.terms[: dataset.tag_count]
    ):
        return
    if existing.names or read_axioms(existing.triples, existing.hierarchy_predicate).stated:
        raise InputError(
            "The ontology has none of the tags as a class, so there is nothing to judge.",
            "Check the namespaces, `predicates` and `hierarchy_predicate`.",
        )


def _warnings(case: Case, tested: int, axioms: int) -> list[str]:
    dataset, expected = case.dataset, case.support.expected
    # A missing import is a finding here.
    notes = [note for note in dataset.warnings if note != dataset.existing.import_warning]
    if not len(case.asserted.child):
        notes.append("No subclass axioms were found, so all are missing. See `ontology`.")
    if not dataset.tag_count:
        notes.append("There are no subjects, so only the checks that need none were made.")
    elif case.lacks_data:
        notes.append(
            "The few subjects are taken for the ontology's own values, so no class is reported as "
            "unused. If they are data, give the ontology as `ontology`."
        )
    elif axioms and 2 * expected.sum() < max(len(expected), 1):
        notes.append(
            "This graph seldom states the parents of its subjects' classes, so the data cannot "
            f"test {axioms - tested:,} of the {axioms:,} axioms. Those may be wrong all the same."
        )
    if dataset.tagging.sample:
        notes.append(
            "The audit read a sample. Its counts are estimates, and it lists only the subjects "
            "that were drawn."
        )
    return notes
