"""The result of `audit`."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import polars as pl

from kg2tax.auditing.against_data import SYMMETRIC, Severity
from kg2tax.auditing.decided import AGAINST_AN_AXIOM
from kg2tax.auditing.findings import KINDS, Finding
from kg2tax.chat.consultant import ModelReport
from kg2tax.export.files import write_page, write_patch, write_table
from kg2tax.options import PathName
from kg2tax.review.page import review_page
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.export.page import rules_of

# MERGED: The page for an audit.


def audit_page(audit: Mapping[str, Any], dataset: Dataset, confirmable: Sequence[str]) -> str:
    """`audit` is what `--json` prints. An accepted axiom waives the `confirmable` kinds."""
    findings = [*audit["findings"], *audit["waived"]]
    kinds = Counter(finding["kind"] for finding in findings)
    choices = {kind: f"{kind.replace('_', ' ').capitalize()} ({n:,})" for kind, n in kinds.items()}
    content = {
        **audit,
        "against": audit["ontologies"],
        "kind_choices": {"": "Every kind", **choices},
    }
    data = {
        "findings": findings,
        "kinds": audit["kinds"],
        "symmetric": SYMMETRIC,
        "confirmable": confirmable,
        "rules": rules_of(dataset),
    }
    return review_page(
        "auditing/web/audit", content, data, dataset.decisions, (each["child"] for each in findings)
    )


@dataclass(frozen=True)
class Audit:
    """Where an ontology and its data disagree.

    Attributes:
        sources: The names of the data's sources.
        ontologies: The names of the ontology files that were given.
        findings: What was found and not waived, the most severe first.
        waived: The findings that decisions silence.
        added: The axioms that the decisions add, each as the IRIs of a child and a parent.
        removed: The axioms that the decisions remove.
        tested_axioms: How many of the subclass axioms the data could have contradicted.
        axioms: How many the ontology states between named classes.
        model: What the language model was asked and how it did, if there was one.
        warnings: What else you should know about the run.
    """

    sources: tuple[str, ...]
    ontologies: tuple[str, ...]
    findings: tuple[Finding, ...] = field(repr=False)
    waived: tuple[Finding, ...] = field(repr=False)
    added: tuple[tuple[str, str], ...]
    removed: tuple[tuple[str, str], ...]
    tested_axioms: int
    axioms: int
    model: ModelReport | None
    warnings: tuple[str, ...]
    _dataset: Dataset = field(repr=False)
    _inputs: frozenset[Path] = field(repr=False)
    _offenders: Callable[[], pl.DataFrame] = field(repr=False, compare=False)
    _patch: Callable[[], str] = field(repr=False, compare=False)

    def _repr_html_(self) -> str:
        rows = [(finding.severity, finding.kind, finding.message) for finding in self.findings]
        table = pl.DataFrame(rows, ["severity", "kind", "message"], orient="row")
        with pl.Config(fmt_str_lengths=300):
            return table._repr_html_()

    @property
    def counts(self) -> dict[str, int]:
        """The number of findings of each severity."""
        found = Counter(finding.severity for finding in self.findings)
        return {severity: found[severity] for severity in get_args(Severity)}

    @property
    def complete(self) -> bool:
        """Whether the whole ontology was judged. It was not if an import is missing."""
        return all(finding.kind != "missing_import" for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "sources": self.sources,
            "ontologies": self.ontologies,
            "complete": self.complete,
            "counts": self.counts,
            "stated_axioms": self.axioms,
            "tested_axioms": self.tested_axioms,
            "findings": list(map(_as_dict, self.findings)),
            "waived": list(map(_as_dict, self.waived)),
            "added": self.added,
            "removed": self.removed,
            "kinds": {kind: wording.meaning for kind, wording in KINDS.items()},
            "model": self.model and vars(self.model),
            "warnings": self.warnings,
        }

    def table(self) -> pl.DataFrame:
        """A row for each offending subject of each finding. A blank node has no row."""
        return self._offenders()

    def patch(self) -> str:
        """The SPARQL Update that applies the decisions to the ontology. kg2tax never runs it."""
        return self._patch()

    def report(self, path: PathName, *, force: bool = False) -> None:
        """Write one self-contained HTML page.

        Args:
            path: A file whose name ends in .html.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        pass

        page = audit_page(self.to_dict(), self._dataset, AGAINST_AN_AXIOM)
        write_page(path, page, inputs=self._inputs, force=force)

    def save_table(self, path: PathName, *, force: bool = False) -> None:
        """Write `table` with tabs and a header.

        Args:
            path: A file whose name ends in .tsv.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        write_table(path, self.table(), inputs=self._inputs, force=force)

    def save_patch(self, path: PathName, *, force: bool = False) -> None:
        """Write `patch`.

        Args:
            path: A file whose name ends in .ru.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        write_patch(path, self.patch(), inputs=self._inputs, force=force)


def _as_dict(finding: Finding) -> dict[str, Any]:
    return {**vars(finding), "fixes": list(map(vars, finding.fixes))}
