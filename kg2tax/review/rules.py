"""What a page must know of the ontology, to refuse the decisions that a run would refuse."""

from typing import Any

import numpy as np

from kg2tax.pipeline.dataset import Dataset


def rules_of(dataset: Dataset) -> dict[str, Any]:
    """Classes go by their places in `terms`. No decision has been applied."""
    plain = dataset.undecided or dataset
    axioms, numbers = plain.ontology, dict[str, int]()

    def numbered(*terms: str) -> list[int]:
        return [numbers.setdefault(term, len(numbers)) for term in terms]

    sets, terms = plain.instances, plain.naming.terms
    # Only a subject with several types can come under two disjoint classes on its own.
    several = np.flatnonzero(np.diff(sets.indptr) > 1) if axioms.disjoint else ()
    rows = (sets.indices[sets.indptr[row] : sets.indptr[row + 1]] for row in several)
    implied = axioms.implied - axioms.transitive - axioms.stated
    rules = {
        **{
            name: [numbered(*each) for each in sorted(pairs)]
            for name, pairs in [
                ("stated", axioms.stated),
                ("implied", implied),
                ("related", axioms.related),
                ("disjoint", axioms.disjoint),
            ]
        },
        "deprecated": numbered(*sorted(axioms.deprecated)),
        "typeSets": [numbered(*(terms[at] for at in row)) for row in rows],
    }
    return {**rules, "terms": [term.strip("<>") for term in numbers]}
