"""Names that kg2tax makes, which are the same in every run and release."""

import hashlib
import re

from kg2tax.core.datatypes import Term
from kg2tax.rdf.vocabulary import MINTED_CLASS

_NOT_PLAIN = re.compile(r"[^A-Za-z0-9]+")


def digest(*texts: str) -> str:
    """A short name for some content."""
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]


def minted(name: str, *key: str) -> Term:
    """A class that the `key` identifies. The start of its name is there for the reader."""
    return f"{MINTED_CLASS}{_NOT_PLAIN.sub('_', name[:40]).strip('_')}_{digest(*key)}>"
