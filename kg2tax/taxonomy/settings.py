"""The choices that shape a taxonomy, checked before anything is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kg2tax.core.errors import UsageError
from kg2tax.options import DEFAULT_MIN_PROBABILITY
from kg2tax.taxonomy.scoring import Scorer
from kg2tax.taxonomy.smict import PUBLISHED_ALPHA


@dataclass(frozen=True)
class Settings:
    method: str = "auto"
    alpha: float | None = None  # only smict has one
    min_probability: float = DEFAULT_MIN_PROBABILITY
    min_confidence: float = 0.0
    strict_tree: bool = False
    new_classes: bool = False
    # Whether to look for kinds in values, and to have any model name the missing parents.
    finds_classes: bool = False
    scorer: Scorer = field(default_factory=Scorer)

    @property
    def has_probabilities(self) -> bool:
        """smict only picks one parent for each tag."""
        return self.method == "auto"


def settings_of(keywords: Mapping[str, Any], *, finds_classes: bool = False) -> Settings:
    """From a function's keywords. An α alone asks for the one method that has it.

    `finds_classes` holds unless `new_classes` is given.
    """
    given: dict[str, Any] = {name: keywords.get(name) for name in Settings.__annotations__}
    given["method"] = given["method"] or ("auto" if given["alpha"] is None else "smict")
    if given["method"] == "auto" and given["alpha"] is not None:
        raise UsageError("`alpha` belongs to the smict method.", "Leave out `method` or `alpha`.")
    if given["method"] == "smict":
        if given["new_classes"] or given["min_probability"] not in (0, DEFAULT_MIN_PROBABILITY):
            raise UsageError("`min_probability` and `new_classes` belong to the auto method.")
        given["alpha"] = PUBLISHED_ALPHA if given["alpha"] is None else given["alpha"]
    else:
        wish = given["new_classes"]
        given["finds_classes"] = finds_classes if wish is None else wish
    return Settings(**{name: value for name, value in given.items() if value is not None})
