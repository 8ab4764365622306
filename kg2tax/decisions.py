"""The decisions file: one `accept CHILD PARENT` or `reject CHILD PARENT` on each line."""

import re
from dataclasses import dataclass
from pathlib import Path

from kg2tax.errors import InputError, UsageError
from kg2tax.model import Term
from kg2tax.rdf.terms import parse_iri

# A hash inside an IRI has no space before it.
_COMMENT = re.compile(r"(^|\s)#.*")


@dataclass(frozen=True)
class Decision:
    accept: bool
    child: Term
    parent: Term
    place: str  # the file and line, for messages


def read_decisions(path: Path) -> list[Decision]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"Cannot read the decisions file {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"The decisions file {path} is not UTF-8. Save it as UTF-8.") from error
    decisions: dict[tuple[Term, Term], Decision] = {}
    for number, line in enumerate(lines, start=1):
        if words := _COMMENT.sub("", line).split():
            decision = _decision(words, f"{path}, line {number}")
            earlier = decisions.setdefault((decision.child, decision.parent), decision)
            if earlier.accept != decision.accept:
                raise InputError(f"{decision.place} contradicts {earlier.place}. Remove one.")
    return sorted(decisions.values(), key=lambda decision: (decision.child, decision.parent))


def _decision(words: list[str], place: str) -> Decision:
    verb = words[0].lower()
    if len(words) != 3 or verb not in ("accept", "reject"):
        raise InputError(
            f"{place}: expected `accept CHILD PARENT` or `reject CHILD PARENT`, "
            f"not: {' '.join(words)[:200]}"
        )
    try:
        child, parent = map(parse_iri, words[1:])
    except UsageError as error:
        raise InputError(f"{place}: {error}") from error
    if child == parent:
        raise InputError(f"{place}: the child and the parent are the same class.")
    return Decision(verb == "accept", child, parent, place)
