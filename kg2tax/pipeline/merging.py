"""Merges and drops tags, as the decisions say."""

from dataclasses import replace

import polars as pl

from kg2tax.decisions import Decisions, unmatched_warnings
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.model import Tag
from kg2tax.pipeline.dataset import Dataset
from kg2tax.rdf.terms import local_name, text_of
from kg2tax.sources.tagging import summed_use


def with_decisions(plain: Dataset, decisions: Decisions) -> Dataset:
    """`plain` has none, and the result keeps it as its `undecided` form."""
    if not (decisions.axioms or decisions.classes or decisions.tags):
        return replace(plain, decisions=decisions)
    naming, tags = plain.naming, plain.tag_sets.tags
    column = dict(zip(naming.terms, range(len(tags)), strict=False)) if decisions.tags else {}
    effective, unmatched = {}, []
    for tag, (into, place) in decisions.tags.items():
        if tag not in column or (into and into not in column and into.startswith(MINTED_CLASS)):
            unmatched.append(
                (place, f"{text_of(into or tag if tag in column else tag)} is no tag.")
            )
        else:
            effective[tag] = into, place
    warnings = (*plain.warnings, *unmatched_warnings(unmatched))
    decided = replace(
        plain, decisions=replace(decisions, tags=effective), warnings=warnings, undecided=plain
    )
    if not effective:
        return decided

    term_of, changed = dict(zip(tags, naming.terms, strict=False)), {}
    for tag, (into, _) in effective.items():
        kept = (
            [tags[column[into]] if into in column else Tag(tags[column[tag]].predicate, into)]
            if into
            else []
        )
        changed[column[tag]] = kept
        term_of.update(dict.fromkeys(kept, into or ""))
    tagging, tags_of = plain.tagging.changed(changed)
    if not tagging.tag_sets.tags:
        raise next(iter(effective.values()))[1].error("the decisions drop every tag.")
    known, names = plain.ontology.classes, dict(zip(naming.terms, naming.names, strict=True))
    others = (term for term in naming.terms if term in known or term not in effective)
    terms = list(dict.fromkeys([*map(term_of.__getitem__, tagging.tag_sets.tags), *others]))
    pairs = [(into, tag) for tag, (into, _) in effective.items() if into]
    labels = naming.all_labels().select(other="term", label="label")
    merged = pl.DataFrame(pairs, dict.fromkeys(("term", "other"), pl.String), orient="row")
    return replace(
        decided,
        tagging=tagging,
        naming=replace(
            naming,
            terms=terms,
            names=[names.get(term) or local_name(term) for term in terms],
            labels=naming.labels.filter(pl.col("term").is_in(terms)),
        ),
        properties=plain.properties and summed_use(plain.properties, tags_of, tagging.tag_sets),
        ontology=plain.ontology.with_equivalents(pairs),
        merged=merged.join(labels, "other").sort("term", "other", "label"),
    )
