"""How a result differs from the earlier one that it replaces."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, LimitError
from kg2tax.core.regime import WELL_ATTESTED
from kg2tax.rdf import vocabulary
from kg2tax.rdf.own_results import CLUSTER, DEFINITION, SUBJECT_COUNT
from kg2tax.rdf.terms import local_name, text_of
from kg2tax.rdf.triples import Document
from kg2tax.rdf.vocabulary import LABEL, SKOS, SUBCLASS_OF, SUBPROPERTY_OF
from kg2tax.sources.files.inputs import file_inputs
from kg2tax.sources.files.parsing import read_blocks

_MUCH = 1.5  # the factor by which a class must grow or shrink to be named


@dataclass(frozen=True)
class Change:
    """What a write did, or would do.

    Attributes:
        target: The file or the graph.
        triples: How many triples it holds. A sheet holds none.
        replaces_result: Whether an earlier result was there.
        added: The axioms that the earlier result lacked, as the IRIs of a child and a parent.
        removed: The axioms that only the earlier result had.
        dry_run: Whether nothing was really written.
        labels: The name of each IRI in the other fields.
        warnings: What you should know about the write.
        classes_added: The classes that the earlier result lacked.
        classes_removed: The classes that only the earlier result had.
        resized: The classes that grew or shrank by a factor of 1.5 and by five subjects at least,
            each with its subjects before and now.
    """

    target: str
    triples: int
    replaces_result: bool
    added: tuple[tuple[str, str], ...]
    removed: tuple[tuple[str, str], ...]
    dry_run: bool
    labels: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    classes_added: tuple[str, ...] = ()
    classes_removed: tuple[str, ...] = ()
    resized: tuple[tuple[str, int, int], ...] = ()


def compared(document: Document) -> list[Term]:
    """The predicates of the triples by which an earlier result is compared with this one.

    Labels are left out for relations, which have one for each of perhaps millions of pairs.
    """
    if document.link == SUBPROPERTY_OF:
        return [SUBPROPERTY_OF, SUBCLASS_OF]
    links = {document.link, SUBCLASS_OF, SKOS["broader"], SUBPROPERTY_OF}
    return sorted({*links, LABEL, DEFINITION, SUBJECT_COUNT})


def _outline(blocks: Iterable[pl.DataFrame], predicates: list[Term]) -> pl.DataFrame:
    """The axioms and labels of a result."""
    kept = []
    for block in blocks:
        kept.append(block.filter(pl.col("p").is_in(predicates)).select("s", "p", "o"))
        if (block["p"] == vocabulary.IN_CLUSTER).any():
            break  # memberships come last, and may be millions
    return pl.concat(kept)


def outline_of_file(path: Path, predicates: list[Term]) -> pl.DataFrame | None:
    """None unless the file is an earlier result."""
    with suppress(InputError, LimitError):
        (source,) = file_inputs([path])
        blocks = (block.quads for block in read_blocks(source))
        first = next(blocks, None)
        if first is not None and (first["p"] == vocabulary.FORMAT_VERSION).any():
            return _outline(chain([first], blocks), predicates)
    return None


def _axioms(outline: pl.DataFrame) -> set[tuple[Term, Term]]:
    is_link = ~pl.col("p").is_in([LABEL, DEFINITION, SUBJECT_COUNT]) & pl.col("s").str.starts_with(
        "<"
    )
    links = outline.filter(is_link, pl.col("o") != vocabulary.THING)
    return set(links.select("s", "o").iter_rows())


def _sizes(outline: pl.DataFrame) -> dict[Term, int]:
    rows = outline.filter(~pl.col("s").str.starts_with(CLUSTER), p=SUBJECT_COUNT)
    return {term: int(text_of(size)) for term, _, size in rows.iter_rows()}


def change_of(
    target: str, document: Document, triples: int, earlier: pl.DataFrame | None, dry_run: bool
) -> Change:
    if earlier is None:
        return Change(target, triples, False, (), (), dry_run)
    current = _outline(document.blocks(), wanted := [*compared(document), LABEL])
    before, now = _axioms(earlier), _axioms(current)
    old, new = _sizes(earlier), _sizes(current)
    # A module has no sizes, and its classes show in its axioms and definitions.
    had, has = (
        {*sizes, *outline.filter(p=DEFINITION)["s"], *chain(*axioms)}
        if SUBJECT_COUNT in wanted
        else set()
        for sizes, outline, axioms in ((old, earlier, before), (new, current, now))
    )
    resized = [
        term
        for term in sorted(old.keys() & new.keys())
        if abs(old[term] - new[term]) >= WELL_ATTESTED
        and max(old[term], new[term]) >= _MUCH * min(old[term], new[term])
    ]
    changed = sorted({*chain(*before ^ now), *had ^ has, *resized})
    labels = pl.concat([current, earlier]).filter(pl.col("s").is_in(changed), p=LABEL)
    label_of = dict(labels.unique("s", keep="first").select("s", "o").iter_rows())
    added, removed = (
        tuple(sorted((text_of(child), text_of(parent)) for child, parent in axioms))
        for axioms in (now - before, before - now)
    )
    names = {text_of(term): local_name(label_of.get(term, term)) for term in changed}
    return Change(
        *(target, triples, True, added, removed, dry_run, names),
        classes_added=tuple(map(text_of, sorted(has - had))),
        classes_removed=tuple(map(text_of, sorted(had - has))),
        resized=tuple((text_of(term), old[term], new[term]) for term in resized),
    )
