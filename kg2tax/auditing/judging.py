"""From a dataset to its findings, and to the subjects behind them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import polars as pl

from kg2tax.auditing.against_data import Flag, Kind, Severity, audit_ontology
from kg2tax.auditing.evidence import Evidence
from kg2tax.auditing.findings import KINDS, Finding
from kg2tax.auditing.mending import SCHEME_PREDICATES
from kg2tax.auditing.structure import audit_structure
from kg2tax.auditing.thesaurus import thesaurus_findings
from kg2tax.auditing.wording import Reporter, Shown
from kg2tax.core.cooccurrence import sets_by_second_tag, sets_with
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import TOP, Counts, Ints, ScoredEdges, Term
from kg2tax.core.segments import entries_of, inverse
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.ontology.indexed import IndexedAxioms, ends
from kg2tax.rdf.terms import local_name, namespace_of, text_of
from kg2tax.rdf.vocabulary import SKOS, TYPE
from kg2tax.sources.labels import names_of, read_labels
from kg2tax.sources.protocol import statements_of
from kg2tax.taxonomy.candidates import examples
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs

# MERGED: Finds the subjects behind each finding, and the types that cause a clash.

_LACKING: tuple[Kind, ...] = ("unsupported", "inverted", "missing_type")
_CARRYING: tuple[Kind, ...] = ("deprecated", "undeclared")
# The subjects of these kinds bear a suggestion out, and nothing is wrong with them.
SUPPORTED: tuple[Kind, ...] = ("missing", "same_instances")


def sets_behind(
    flags: Sequence[Flag], sets: Counts, instances: Counts, asserted: IndexedAxioms
) -> tuple[Ints, Ints]:
    """Pairs of a flag's position and a tag set whose subjects it is about."""
    kinds = np.array([flag.kind for flag in flags], dtype=np.str_)
    child = np.array([flag.child for flag in flags], dtype=np.int64)
    parent = np.array([flag.parent for flag in flags], dtype=np.int64)
    sets = asserted.widened(sets)
    groups = [(_LACKING, sets, False), (SUPPORTED, sets, True)]
    if "disjoint" in kinds:
        groups.append((("disjoint",), asserted.closure(instances), True))
    carrying = np.flatnonzero(np.isin(kinds, _CARRYING))
    position, rows = sets_with(sets, child[carrying])
    found = [(carrying[position], rows)]
    for group, among, present in groups:
        places = np.flatnonzero(np.isin(kinds, group))
        position, rows = sets_by_second_tag(among, child[places], parent[places], present=present)
        found.append((places[position], rows))
    positions, all_rows = zip(*found, strict=True)
    return np.concatenate(positions), np.concatenate(all_rows)


def clash_causes(
    flags: Sequence[Flag], behind: tuple[Ints, Ints], instances: Counts, asserted: IndexedAxioms
) -> dict[tuple[int, int], list[int]]:
    """For a flag's position and one of its disjoint classes, the stated types that lead there.

    Each tag set blames its broadest type below the class. The commonest causes come first.
    """
    clashing = np.array([flag.kind == "disjoint" for flag in flags], dtype=np.bool_)[behind[0]]
    causes: dict[tuple[int, int], list[int]] = defaultdict(list)
    if not clashing.any():
        return causes
    position, rows = behind[0][clashing], behind[1][clashing]
    owner, places = entries_of(instances, rows)
    tag = instances.indices[places].astype(np.int64)
    depth = np.diff(asserted.above.indptr)[tag]
    for side in ([flag.child for flag in flags], [flag.parent for flag in flags]):
        target = np.array(side, dtype=np.int64)[position[owner]]
        columns = {"owner": owner, "flag": position[owner], "target": target, "tag": tag}
        blamed = (
            pl.DataFrame({**columns, "depth": np.where(tag == target, -1, depth)})
            .filter(has_pairs(asserted.lineages, tag, target))
            .sort("depth", "tag")
            .unique("owner", keep="first")
        )
        ranked = (
            blamed.group_by("flag", "target", "tag").len().sort(-pl.col("len").cast(int), "tag")
        )
        for flag, disjoint_class, cause, _ in ranked.iter_rows():
            causes[flag, disjoint_class].append(cause)
    return causes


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
