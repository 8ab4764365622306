"""Induce class taxonomies, clusters and sub-properties from knowledge graphs.

The names below load on first use, so that `kg2tax --help` imports no numerical or RDF library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kg2tax.errors import (
    EndpointError,
    IncompleteResultError,
    InconsistentError,
    InputError,
    Kg2taxError,
    LimitError,
    OutputError,
    UsageError,
)
from kg2tax.version import __version__

if TYPE_CHECKING:
    from kg2tax.commands.audit import Audit, audit
    from kg2tax.commands.evaluate import Evaluation, evaluate
    from kg2tax.commands.explain import Explanation, explain
    from kg2tax.commands.induce import induce
    from kg2tax.commands.induction import Induction
    from kg2tax.commands.inspect import Inspection, inspect
    from kg2tax.commands.relations import relations
    from kg2tax.commands.relations.result import Relations
    from kg2tax.commands.remove import remove

_MODULES = {
    "Audit": "audit",
    "audit": "audit",
    "Evaluation": "evaluate",
    "evaluate": "evaluate",
    "Explanation": "explain",
    "explain": "explain",
    "induce": "induce",
    "Induction": "induction",
    "Inspection": "inspect",
    "inspect": "inspect",
    "Relations": "relations.result",
    "relations": "relations",
    "remove": "remove",
}

__all__ = [
    "Audit",
    "EndpointError",
    "Evaluation",
    "Explanation",
    "IncompleteResultError",
    "InconsistentError",
    "Induction",
    "InputError",
    "Inspection",
    "Kg2taxError",
    "LimitError",
    "OutputError",
    "Relations",
    "UsageError",
    "__version__",
    "audit",
    "evaluate",
    "explain",
    "induce",
    "inspect",
    "relations",
    "remove",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'kg2tax' has no attribute {name!r}")
    return getattr(import_module(f"kg2tax.commands.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
