"""The page for an audit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from kg2tax.ontology.audit import SYMMETRIC
from kg2tax.pipeline.dataset import Dataset
from kg2tax.review.page import review_page
from kg2tax.review.rules import rules_of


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
        "audit", content, data, dataset.decisions, (each["child"] for each in findings)
    )
