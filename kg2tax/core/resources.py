"""Finds the shipped `queries` and `ontologies` folders."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries both folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

QUERIES = _ROOT / "queries"
ONTOLOGIES = _ROOT / "ontologies"
