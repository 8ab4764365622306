"""Names that a reader can tell apart."""

from collections import Counter
from collections.abc import Callable, Sequence

from kg2tax.model import Term
from kg2tax.rdf.terms import abbreviated, local_name, text_of


def told_apart(terms: Sequence[Term], names: Sequence[str]) -> list[str]:
    """Names that collide get as little of their IRI as makes them differ.

    >>> terms = "<http://xmlns.com/foaf/0.1/Person>", "<http://example.org/staff#Person>", "<urn:x>"
    >>> told_apart(terms, ["Person", "Person", "Cat"])
    ['Person (foaf)', 'Person (example.org/staff)', 'Cat']
    >>> told_apart(["<http://example.org/Q1>", "<http://example.org/Q2>"], ["bass", "Bass"])
    ['bass (Q1)', 'Bass (Q2)']
    """
    shown = list(names)
    folded = [name.casefold() for name in names]
    uses = Counter(folded)
    waiting = [at for at, name in enumerate(folded) if uses[name] > 1]
    qualifiers: tuple[Callable[[Term], str], ...] = (_namespace, local_name, text_of)
    for qualifier in qualifiers:
        tried = Counter((folded[at], qualifier(terms[at])) for at in waiting)
        still_alike = {name for (name, _), count in tried.items() if count > 1}
        for at in waiting:
            shown[at] = f"{names[at]} ({qualifier(terms[at])})"
        waiting = [at for at in waiting if folded[at] in still_alike]
    return shown


def _namespace(term: Term) -> str:
    short, iri = abbreviated(term), text_of(term)
    if short != iri:
        return short.partition(":")[0]
    return iri[: max(map(iri.rfind, "/#:"))].rpartition("://")[2].removeprefix("www.")
