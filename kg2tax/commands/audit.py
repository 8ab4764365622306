"""`audit`: where an ontology and its data disagree."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack, get_args

import numpy as np

from kg2tax.export.files import write_page
from kg2tax.model import TOP, Counts
from kg2tax.ontology.audit import Flag, Kind, Severity, audit_ontology
from kg2tax.ontology.background import Background, background_of
from kg2tax.ontology.indexed import spread
from kg2tax.pipeline.dataset import Dataset, read_dataset
from kg2tax.pipeline.examples import examples
from kg2tax.pipeline.methods import choose_method, from_tags
from kg2tax.pipeline.naming import names_of, read_labels
from kg2tax.rdf.terms import text_of
from kg2tax.sources.opening import SourceLike, public_names
from kg2tax.sources.options import PathName, TagOptions
from kg2tax.taxonomy.witnesses import sets_by_second_tag

_MESSAGES: dict[Kind, str] = {
    "unsupported": (
        "{child} is asserted under {parent}, but {lacking:,} of its {size:,} subjects are not."
    ),
    "inverted": (
        "{child} is asserted under {parent}, but is the broader of the two: it has {size:,} "
        "subjects, among them {shared:,} of the other's {parent_size:,}."
    ),
    "disjoint": "{child} and {parent} are disjoint, but have subjects in common: {shared:,}.",
    "missing": "{child} belongs under {parent}: {shared:,} of its {size:,} subjects are in it.",
    "same_instances": "{child} and {parent} have the same {shared:,} subjects.",
    "missing_type": "{parent} is missing on {lacking:,} of the {size:,} subjects of {child}.",
    "unused": "{child} has no subjects, and neither has any class below it.",
}
# The examples of these kinds lack the parent; those of the others have both classes.
_SHOWN_BY_ABSENCE = ("unsupported", "inverted", "missing_type")


@dataclass(frozen=True)
class Finding:
    kind: Kind
    severity: Severity
    child: str
    parent: str | None
    child_subjects: int
    parent_subjects: int
    shared_subjects: int
    proposed_parent: str | None  # for a contradicted axiom, where the data puts the child
    message: str
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Audit:
    sources: tuple[str, ...]
    findings: tuple[Finding, ...]  # the most severe first
    warnings: tuple[str, ...]
    _inputs: frozenset[Path] = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        """The number of findings of each severity."""
        found = Counter(finding.severity for finding in self.findings)
        return {severity: found[severity] for severity in get_args(Severity)}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "sources": self.sources,
            "counts": self.counts,
            "findings": list(map(vars, self.findings)),
            "warnings": self.warnings,
        }

    def report(self, path: PathName, *, force: bool = False) -> None:
        """Write one self-contained HTML page."""
        from kg2tax.review.page import render_page

        write_page(path, render_page("audit", self.to_dict()), inputs=self._inputs, force=force)


def audit(
    source: SourceLike, *, ontology: SourceLike = None, **options: Unpack[TagOptions]
) -> Audit:
    """Hold the axioms in the source, and in `ontology`, against the source's subjects."""
    dataset = read_dataset(source, options, subjects=True, ontology=ontology)
    if not (dataset.ontology.stated or dataset.ontology.implied):
        dataset.notes.append("No subclass axioms were found, so all are missing. See --ontology.")
    elif dataset.ontology.classes.isdisjoint(dataset.naming.terms):
        dataset.notes.append("The ontology names none of the tags. Do their namespaces differ?")
    background = background_of(dataset.ontology, dataset.naming.terms)
    dataset.progress("Auditing", 0, None)
    induced = from_tags(dataset, choose_method("auto", None, strict_tree=False))
    named = background.named
    flags = [
        flag
        for flag in audit_ontology(
            dataset.tag_sets, dataset.together, induced, background.asserted, dataset.instances
        )
        if named[flag.child] and (flag.parent == TOP or named[flag.parent])
    ]
    findings = _findings(flags, dataset, background, induced.strongest_parent.tolist())
    severity, kind = get_args(Severity).index, get_args(Kind).index
    findings.sort(
        key=lambda f: (severity(f.severity), kind(f.kind), -f.child_subjects, f.child, f.parent)
    )
    return Audit(public_names(dataset.source), tuple(findings), dataset.warnings, dataset.inputs)


def _findings(
    flags: list[Flag], dataset: Dataset, background: Background, induced_parent: list[int]
) -> list[Finding]:
    others = background.terms[len(dataset.naming.terms) :]
    labels = read_labels(dataset.describers, [term for term in others if term.startswith("<")])
    names = [*dataset.naming.names, *names_of(others, labels)]
    iris = list(map(text_of, background.terms))
    sizes = [*dataset.tag_sets.counts.tolist(), *[0] * len(others)]
    findings = []
    for flag, shown in zip(flags, _examples(flags, dataset, background), strict=True):
        paired = flag.parent != TOP
        contradicted = flag.kind in ("unsupported", "inverted")
        proposed = induced_parent[flag.child] if contradicted else TOP
        message = _MESSAGES[flag.kind].format(
            child=names[flag.child],
            parent=names[flag.parent],
            size=sizes[flag.child],
            parent_size=sizes[flag.parent],
            shared=flag.shared,
            lacking=sizes[flag.child] - flag.shared,
        )
        findings.append(
            Finding(
                flag.kind,
                flag.severity,
                iris[flag.child],
                iris[flag.parent] if paired else None,
                sizes[flag.child],
                sizes[flag.parent] if paired else 0,
                flag.shared,
                None if proposed == TOP else iris[proposed],
                message
                if proposed == TOP
                else f"{message} The data puts it under {names[proposed]}.",
                tuple(shown),
            )
        )
    return findings


def _examples(flags: list[Flag], dataset: Dataset, background: Background) -> list[list[str]]:
    shown: list[list[str]] = [[] for _ in flags]

    def fill(kinds: tuple[str, ...], sets: Counts, *, present: bool) -> None:
        places = [place for place, flag in enumerate(flags) if flag.kind in kinds]
        child = np.array([flags[place].child for place in places], dtype=np.int64)
        parent = np.array([flags[place].parent for place in places], dtype=np.int64)
        found = sets_by_second_tag(sets, child, parent, present=present)
        for place, subjects in zip(
            places, examples(dataset.members, found, len(places)), strict=True
        ):
            shown[place] = subjects

    fill(_SHOWN_BY_ABSENCE, dataset.tag_sets.sets, present=False)
    fill(("missing", "same_instances"), dataset.tag_sets.sets, present=True)
    if any(flag.kind == "disjoint" for flag in flags):
        asserted = background.asserted
        entailed = spread(asserted.widened(dataset.instances), asserted.parents).sorted_indices()
        fill(("disjoint",), entailed, present=True)
    return shown
