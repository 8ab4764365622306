"""The IRIs under which the classes that kg2tax has made are written."""

import re
from collections import Counter

from kg2tax.core.datatypes import Term
from kg2tax.rdf.minting import digest
from kg2tax.rdf.vocabulary import MINTED_CLASS
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy


def iri_in(namespace: str, name: str) -> Term:
    """
    >>> iri_in("http://example.org/", "Mixed-media work (3D)")
    '<http://example.org/MixedMediaWork3D>'
    """
    words = re.findall(r"[^\W_ª²³µ¹º¼-¾]+", name.replace("'", "").replace("’", ""))
    return f"<{namespace}{''.join(word[0].upper() + word[1:] for word in words) or 'Class'}>"


def iris_in(namespace: str | None, naming: Naming, size: int) -> dict[Term, Term]:
    """For those of the first `size` classes that kg2tax has made.

    Where two classes would have one IRI, those that kg2tax has made get a digest after it.
    """
    if not namespace:
        return {}
    named = zip(naming.terms[:size], naming.names, strict=False)
    plain = {term: iri_in(namespace, name) for term, name in named if term.startswith(MINTED_CLASS)}
    uses = Counter([*plain.values(), *naming.terms])
    return {
        term: iri if uses[iri] == 1 else f"{iri[:-1]}_{digest(term)[:6]}>"
        for term, iri in plain.items()
    }


def own_iris(result: ReconciledTaxonomy, namespace: str | None) -> dict[Term, Term]:
    """What the `namespace` gives, unless a decision gives the class of a tag another IRI."""
    return iris_in(namespace, result.naming, result.taxonomy.size) | dict(result.dataset.tag_iris)
