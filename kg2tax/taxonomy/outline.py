"""What each decision on a taxonomy means. `web/outline.js` does the same.

Decisions edit the taxonomy that a run without any would write. They do nothing else to it, so a
page can show what the next run will write.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field

from kg2tax.core.datatypes import Term
from kg2tax.review.decisions import Decisions
from kg2tax.taxonomy.constraints import decided_terms


@dataclass(frozen=True)
class Outline:
    """A taxonomy before any decision. A class's strongest parent comes first."""

    classes: Sequence[Term]
    # Also for the ontology's other classes, which an accepted axiom may bring in.
    parents: Mapping[Term, Sequence[Term]]
    # The likely grandparents, for a class whose parents are all rejected.
    fallbacks: Mapping[Term, Sequence[Term]]
    invented: Mapping[Term, str]  # with their labels
    optional: Set[Term]  # those of them that are written only if a decision asks for them
    is_strict: bool  # whether a class gets one parent at most
    # The class and the path of the split that each defined class is from.
    splits: Mapping[Term, tuple[Term, Term]] = field(default_factory=dict)


def as_decided(
    outline: Outline, decisions: Decisions, real: set[Term], overruled: Iterable[tuple[Term, Term]]
) -> dict[Term, list[Term]]:
    """Each class that is written, with its parents. Some of those may still be redundant.

    The `real` classes are those of the data and the ontology. The `overruled` edges conflict with
    a decision, and count as rejected.
    """
    own = decisions.own_iris
    # An invented class that is given a real one's IRI is merged into that. With any other IRI, it
    # keeps the parents that it had under kg2tax's IRI, which is its `origin`.
    becomes = own | {tag: own.get(into, into) for tag, into in decisions.merges.items()}
    origin = {iri: term for term, iri in own.items() if iri not in real}
    # The classes that are not written: dropped tags, and invented classes that nobody wants.
    # A line about a class goes before one about its split. Dropping a tag drops its splits.
    passed, splits = set(decisions.tags.keys() - decisions.merges.keys()), decisions.splits
    wanted = {term: False for term, (base, _) in outline.splits.items() if base in passed}
    wanted |= {term: splits[split][0] for term, split in outline.splits.items() if split in splits}
    wanted |= {term: made.accept for term, made in decisions.classes.items()}
    passed.update(t for t in outline.invented if not wanted.get(t, t not in outline.optional))
    rejected = {*decided_terms(decisions, accept=False), *overruled}
    accepted: dict[Term, list[Term]] = {}
    for child, parent in decided_terms(decisions, accept=True):
        accepted.setdefault(child, []).append(parent)

    def standing(child: Term, parents: Iterable[Term]) -> list[Term]:
        """The `parents` that are not rejected. One that is not written gives way to its own."""
        found, seen, waiting = [], set(), list(parents)[::-1]
        while waiting:
            parent = waiting.pop()
            kept = becomes.get(parent, parent)
            if parent in seen or (child, parent) in rejected or (child, kept) in rejected:
                continue
            seen.add(parent)
            if parent in passed or kept == child:
                waiting += outline.parents.get(parent, ())[::-1]
            else:
                found.append(kept)
        return found

    written: dict[Term, list[Term]] = {}
    waiting = [becomes.get(term, term) for term in outline.classes if term not in passed]
    waiting += accepted
    for child in waiting:  # grows, as a parent may be a class that the outline does not write
        if child not in written:
            before, given = origin.get(child, child), accepted.get(child, [])
            others = standing(child, outline.parents.get(before, ()))
            if not (others or given):
                others = standing(child, outline.fallbacks.get(before, ()))
            parents = given or others[:1] if outline.is_strict else [*given, *others]
            written[child] = list(dict.fromkeys(parents))
            waiting += written[child]
    return written
