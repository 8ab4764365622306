"""The page for an audit."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from kg2tax.decisions import Decisions
from kg2tax.ontology.audit import SYMMETRIC
from kg2tax.review.page import review_page


def audit_page(audit: Mapping[str, Any], decisions: Decisions) -> str:
    """`audit` is what `--json` prints."""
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
    }
    return review_page("audit", content, data, decisions, (each["child"] for each in findings))
