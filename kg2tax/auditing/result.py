"""The result of `audit`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from kg2tax.auditing.checks import CHECKS
from kg2tax.auditing.findings import SEVERITIES, Finding
from kg2tax.chat.consultant import ModelReport
from kg2tax.export.files import PATCH
from kg2tax.export.results import Origin, TableResult, html_table
from kg2tax.options import PathName
from kg2tax.review.page import review_page
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.export.page import rules_of


@dataclass(frozen=True)
class Audit(TableResult):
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
    _origin: Origin = field(repr=False)
    _offenders: Callable[[], pl.DataFrame] = field(repr=False, compare=False)
    _patch: Callable[[], str] = field(repr=False, compare=False)

    def _repr_html_(self) -> str:
        return html_table(self.findings, "severity", "kind", "message")

    @property
    def counts(self) -> dict[str, int]:
        """The number of findings of each severity."""
        found = Counter(finding.severity for finding in self.findings)
        return {severity: found[severity] for severity in SEVERITIES}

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
            "kinds": {kind: check.meaning for kind, check in CHECKS.items()},
            "model": self.model and vars(self.model),
            "warnings": self.warnings,
        }

    def table(self) -> pl.DataFrame:
        """A row for each offending subject of each finding. A blank node has no row."""
        return self._offenders()

    def patch(self) -> str:
        """The SPARQL Update that applies the decisions to the ontology. kg2tax never runs it."""
        return self._patch()

    def save_patch(self, path: PathName, *, force: bool = False) -> None:
        """Write `patch`.

        Args:
            path: A file whose name ends in .ru.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        self._write(path, PATCH, self.patch(), force)

    def _table(self) -> pl.DataFrame:
        return self.table()

    def _page(self) -> str:
        content = self.to_dict()
        findings = [*content["findings"], *content["waived"]]
        choices = {"": "Every kind"}
        for kind, count in Counter(finding["kind"] for finding in findings).items():
            choices[kind] = f"{kind.replace('_', ' ').capitalize()} ({count:,})"
        content |= {"against": self.ontologies, "kind_choices": choices}
        data = {
            "findings": findings,
            "kinds": content["kinds"],
            "symmetric": [kind for kind, check in CHECKS.items() if check.symmetric],
            "confirmable": [kind for kind, check in CHECKS.items() if check.confirmable],
            "rules": rules_of(self._dataset),
        }
        iris = (finding["child"] for finding in findings)
        return review_page("auditing/web/audit", content, data, self._dataset.decisions, iris)


def _as_dict(finding: Finding) -> dict[str, Any]:
    return {**vars(finding), "fixes": list(map(vars, finding.fixes))}
