"""Runs the checks, puts what they find into words, and lists the subjects behind it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kg2tax.auditing.case import NO_NODE, Case, Spot
from kg2tax.auditing.checks import CHECKS, Check
from kg2tax.auditing.findings import SEVERITIES, Finding
from kg2tax.core.datatypes import Ints
from kg2tax.rdf.terms import local_name
from kg2tax.sources.labels import names_of, read_labels
from kg2tax.taxonomy.candidates import examples
from kg2tax.taxonomy.dataset import Dataset

# Only the examples of the first findings are given labels, since each look-up costs a store time.
_LABELLED, _MOST_EXAMPLES = 300, 20
_COLUMNS = ("kind", "severity", "child", "parent", "child_label", "parent_label")


def judge(case: Case) -> tuple[list[Finding], tuple[Ints, Ints]]:
    """The findings, the most severe first, and pairs of one's position and a tag set behind it."""
    found = [
        (check, spot)
        for check in CHECKS.values()
        for spot in check.find(case)
        if case.is_named(spot.child) and case.is_named(spot.parent)
    ]
    found.sort(key=lambda each: SEVERITIES.index(each[1].severity))
    sets = [spot.sets for _, spot in found]
    position = np.repeat(np.arange(len(sets)), np.array(list(map(len, sets)), dtype=np.int64))
    behind = position, np.concatenate([np.empty(0, np.int64), *sets])

    dataset = case.dataset
    offenders = np.bincount(position, dataset.tag_sets.weights[behind[1]], len(found))
    chosen = examples(dataset.members, behind, len(found), _MOST_EXAMPLES)
    terms = sorted({f"<{iri}>" for iris in list(filter(None, chosen))[:_LABELLED] for iri in iris})
    labels = read_labels([case.inputs.source], terms, dataset.naming.language)
    label_of = dict(zip(terms, names_of(terms, labels), strict=True))
    findings = []
    for (check, spot), count, iris in zip(found, offenders.tolist(), chosen, strict=True):
        names = [label_of.get(f"<{iri}>") or local_name(f"<{iri}>") for iri in iris]
        findings.append(_finding(check, spot, int(count), iris, names))
    return findings, behind


def _finding(
    check: Check, spot: Spot, offenders: int, iris: list[str], names: list[str]
) -> Finding:
    child, parent = spot.child, spot.parent
    words = {**vars(spot), "lacking": child.subjects - spot.shared}
    message = (spot.message or check.message).format_map(words)
    if spot.proposed is not NO_NODE:
        message += f" Its likeliest parent is {spot.proposed}."
    return Finding(
        check.kind,
        spot.severity,
        child.iri,
        parent.iri or None,
        " ".join([message, *spot.remarks]),
        (spot.fix or check.fix).format_map(words),
        child.name,
        None if parent is NO_NODE else parent.name,
        child.subjects,
        parent.subjects,
        spot.shared,
        spot.proposed.iri or None,
        spot.probability,
        tuple(spot.fixes),
        tuple(cause.iri for cause in spot.causes),
        tuple(cause.name for cause in spot.causes),
        offenders,
        tuple(iris),
        tuple(names),
    )


def offenders_table(
    findings: Sequence[Finding], behind: tuple[Ints, Ints], dataset: Dataset
) -> pl.DataFrame:
    members = dataset.members
    assert members is not None
    rows = [
        (at, *(getattr(finding, column) for column in _COLUMNS))
        for at, finding in enumerate(findings)
        if finding.offenders and not finding.waived and not CHECKS[finding.kind].suggestion
    ]
    schema = {"finding": pl.Int64, **dict.fromkeys(_COLUMNS, pl.String)}
    subjects = members.select(pl.col("set").cast(pl.Int64), pl.col("subject").str.strip_chars("<>"))
    return (
        pl.DataFrame(rows, schema, orient="row")
        .join(pl.DataFrame(list(behind), ["finding", "set"], orient="col"), on="finding")
        .join(subjects.with_row_index("row"), on="set")
        .sort("finding", "row")
        .select(*_COLUMNS[:4], "subject", *_COLUMNS[4:])
    )
