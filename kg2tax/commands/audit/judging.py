"""From a dataset to its findings, and to the subjects behind them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import polars as pl

from kg2tax.commands.audit.findings import KINDS, Finding
from kg2tax.commands.audit.subjects import SUPPORTED, clash_causes, sets_behind
from kg2tax.commands.audit.thesaurus import thesaurus_findings
from kg2tax.commands.audit.wording import Reporter, Shown
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.model import TOP, Ints, ScoredEdges, Term
from kg2tax.ontology.audit import Flag, Kind, Severity, audit_ontology
from kg2tax.ontology.evidence import Evidence
from kg2tax.ontology.indexed import ends
from kg2tax.ontology.mending import SCHEME_PREDICATES
from kg2tax.ontology.structure import audit_structure
from kg2tax.pipeline.dataset import Dataset
from kg2tax.pipeline.examples import examples
from kg2tax.pipeline.naming import names_of, read_labels
from kg2tax.pipeline.reading import Inputs
from kg2tax.rdf.terms import local_name, namespace_of, text_of
from kg2tax.rdf.vocabulary import SKOS, TYPE
from kg2tax.segments import inverse
from kg2tax.sources.protocol import statements_of

# Examples are given labels in the most severe findings only, since each look-up costs a store time.
_LABELLED, _MOST_EXAMPLES = 300, 20
_COLUMNS = ("kind", "severity", "child", "parent", "child_label", "parent_label")


@dataclass(frozen=True)
class Judgement:
    findings: list[Finding]  # the most severe first
    behind: tuple[Ints, Ints]  # pairs of a finding's position and a tag set that it is about


def judge(
    inputs: Inputs,
    dataset: Dataset,
    evidence: Evidence,
    scored: ScoredEdges,
    doubted: Iterable[tuple[int, int, int]],
) -> Judgement:
    """`doubted` has a class, a parent that a model does not confirm, and the one it names."""
    asserted, tag_sets, instances = evidence.asserted, dataset.tag_sets, dataset.instances
    sizes = np.pad(tag_sets.counts, (0, asserted.size - dataset.tag_count)).tolist()
    schemes = pl.concat(statements_of(each, SCHEME_PREDICATES, None) for each in inputs.describers)
    own = dataset.naming.labels.filter(pl.col("term").is_in(list(dataset.ontology.classes)))
    # SKOS has other labels beside the preferred ones, which two concepts may well share.
    flags = audit_structure(
        asserted, schemes, own.filter(pl.col("preferred") | ~pl.col("preferred").any().over("term"))
    )
    if dataset.tag_count:
        # A class with subjects has a finding about those.
        used = set(asserted.lineages[: dataset.tag_count].indices.tolist())
        flags = [f for f in flags if f.kind != "unsatisfiable" or f.child not in used]
        both = dataset.cooccurrence.supports(*ends([(f.child, max(f.parent, 0)) for f in flags]))
        flags = [
            f if f.parent == TOP else replace(f, shared=int(n))
            for f, n in zip(flags, both, strict=True)
        ]
        flags += [*audit_ontology(evidence, scored, instances), *_undeclared(inputs, dataset)]
    if lacks_data(dataset):
        flags = [replace(f, severity="error") if f.kind == "unsatisfiable" else f for f in flags]
        flags = [flag for flag in flags if flag.kind != "unused"]
    for child, parent, proposed in doubted:
        shared = int(dataset.cooccurrence.supports(np.array([child]), np.array([parent]))[0])
        flags.append(Flag("doubted", "warning", child, parent, shared, proposed))
    flags = [flag for flag in flags if _is_reported(flag, dataset)]
    severity, kind = get_args(Severity).index, get_args(Kind).index
    flags.sort(
        key=lambda f: (severity(f.severity), kind(f.kind), -sizes[f.child], f.child, f.parent)
    )

    behind = sets_behind(flags, tag_sets.sets, instances, asserted)
    offenders = np.bincount(behind[0], tag_sets.weights[behind[1]], len(flags)).astype(int).tolist()
    causes = clash_causes(flags, behind, instances, asserted)
    chosen = examples(dataset.members, behind, len(flags), _MOST_EXAMPLES)
    terms = sorted({f"<{iri}>" for iris in chosen[:_LABELLED] for iri in iris})
    labels = read_labels([inputs.source], terms, dataset.naming.language)
    label_of = dict(zip(terms, names_of(terms, labels), strict=True))

    names = dataset.naming.shown
    reporter = Reporter(asserted, scored, names, sizes, dataset.ontology.deprecated)
    findings = [_missing_import(term) for term in dataset.existing.missing_imports]
    findings += thesaurus_findings(inputs, dataset, schemes)
    first = len(findings)
    for at, (flag, iris) in enumerate(zip(flags, chosen, strict=True)):
        named = tuple(label_of.get(f"<{iri}>") or local_name(f"<{iri}>") for iri in iris)
        blamed = causes.get((at, flag.child), ()), causes.get((at, flag.parent), ())
        findings.append(reporter.finding(flag, Shown(offenders[at], tuple(iris), named, blamed)))
    order = np.lexsort(([kind(f.kind) for f in findings], [severity(f.severity) for f in findings]))
    return Judgement([findings[at] for at in order], (inverse(order)[behind[0] + first], behind[1]))


def lacks_data(dataset: Dataset) -> bool:
    """Whether the source is an ontology alone, with at most some values of its own.

    Those are the subjects that its definitions name. Others count as its values too if they are no
    more than its classes, and leave most of those empty.
    """
    if not dataset.tag_count:
        return True
    tag_sets, ontology, members = dataset.tag_sets, dataset.ontology, dataset.members
    assert members is not None
    if dataset.existing.names or tag_sets.tags[0].predicate != TYPE:
        return False
    is_typed = np.diff(tag_sets.sets.indptr) > 0
    named = members.filter(pl.col("subject").is_in(list(ontology.individuals)))["set"].to_numpy()
    others = tag_sets.weights[is_typed].sum() - is_typed[named].sum()
    used = np.unique(dataset.asserted.lineages[: dataset.tag_count].indices)
    classes = len(ontology.classes)
    return bool(not others or (others <= classes and 2 * len(used) < classes))


def offenders_table(judgement: Judgement, dataset: Dataset) -> pl.DataFrame:
    members = dataset.members
    assert members is not None
    rows = [
        (at, *(getattr(finding, column) for column in _COLUMNS))
        for at, finding in enumerate(judgement.findings)
        if finding.offenders and not finding.waived and finding.kind not in SUPPORTED
    ]
    schema = {"finding": pl.Int64, **dict.fromkeys(_COLUMNS, pl.String)}
    subjects = members.select(pl.col("set").cast(pl.Int64), pl.col("subject").str.strip_chars("<>"))
    return (
        pl.DataFrame(rows, schema, orient="row")
        .join(pl.DataFrame(list(judgement.behind), ["finding", "set"], orient="col"), on="finding")
        .join(subjects.with_row_index("row"), on="set")
        .sort("finding", "row")
        .select(*_COLUMNS[:4], "subject", *_COLUMNS[4:])
    )


def _is_reported(flag: Flag, dataset: Dataset) -> bool:
    terms = dataset.naming.terms
    if flag.kind == "unused":
        # A sample looks at some tags only, and so may miss a class's subjects.
        return (
            not dataset.tagging.sample
            and flag.child < len(terms)
            and terms[flag.child] in dataset.ontology.classes
        )
    return flag.kind == "disjoint" or max(flag.child, flag.parent) < len(terms)


def _undeclared(inputs: Inputs, dataset: Dataset) -> list[Flag]:
    """A class of some other vocabulary is often meant to stay outside the ontology."""
    known = {*dataset.ontology.classes, *dataset.ontology.deprecated}
    tags = dataset.naming.terms[: dataset.tag_count] if dataset.ontology.classes else []
    unknown = [term for term in tags if term not in known and not term.startswith(MINTED_CLASS)]
    for source in inputs.describers if unknown else ():
        known.update(statements_of(source, [TYPE], unknown).filter(o=SKOS["Concept"])["s"])
    namespaces = set(map(namespace_of, dataset.ontology.classes)) if unknown else set()
    absent = set(unknown) - known
    return [
        Flag("undeclared", "warning" if namespace_of(term) in namespaces else "info", tag)
        for tag, term in enumerate(tags)
        if term in absent
    ]


def _missing_import(term: Term) -> Finding:
    iri, wording = text_of(term), KINDS["missing_import"]
    message = wording.message.format(child=iri)
    return Finding("missing_import", "error", iri, None, message, wording.fix, iri)
