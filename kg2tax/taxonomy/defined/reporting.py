"""The splits of a run, as its results hand them out."""

from collections.abc import Container, Iterator, Mapping

from kg2tax.core.datatypes import Term
from kg2tax.rdf.terms import path_text, text_of
from kg2tax.review.decisions import Place
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.records import Class, Split

FAILED = (
    "No classes were looked for in the values of properties, as the source could not afford it."
)


def splits_of(dataset: Dataset, written: Container[Term]) -> tuple[Split, ...]:
    found = dataset.discovery
    return tuple(
        Split(
            text_of(each.base),
            found.names[each.base],
            path_text(each.path),
            found.names[each.path],
            each.verdict.value,
            each.reason,
            any(made.term in written for made in each.classes),
            each.subjects,
            tuple(
                Class(
                    text_of(made.term),
                    made.name,
                    made.subjects,
                    tuple(map(text_of, made.parents or [made.base])),
                )
                for made in each.classes
            ),
        )
        for each in found.divisions
    )


def idle_splits(dataset: Dataset) -> Iterator[tuple[Place, str]]:
    """The accepted splits that give no class. One that is rejected need not be found."""
    lines: Mapping[tuple[Term, Term], tuple[bool, Place]] = dataset.decisions.splits
    used = {lines[each.key][1] for each in dataset.discovery.divisions if each.key in lines}
    for (base, path), (is_accepted, place) in lines.items():
        if is_accepted and place not in used:
            used.add(place)
            yield place, f"No value of {path_text(path)} splits {text_of(base)} in this run."
