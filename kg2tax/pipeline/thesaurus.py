"""Reads what a SKOS result takes over from its sources."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from kg2tax.export.concepts import Kept
from kg2tax.model import Term
from kg2tax.ontology.axioms import list_items, reacher
from kg2tax.pipeline.dataset import Dataset
from kg2tax.rdf.vocabulary import ALTERNATIVE, HIDDEN, LABEL, PREFERRED, RDF, SKOS, XL_PATHS
from kg2tax.sources.protocol import Source, statements_of

_NAMES = (SKOS["notation"], ALTERNATIVE, HIDDEN, XL_PATHS[ALTERNATIVE], XL_PATHS[HIDDEN])


def kept_of(sources: Sequence[Source], dataset: Dataset, concepts: Sequence[Term]) -> Kept:
    """The notations and other labels of the concepts, and the collections that hold them."""
    # A merged concept leaves its place in a collection to the one that is kept.
    written_as = dict(dataset.merged.select("other", "term").rows())
    written_as |= zip(concepts, concepts, strict=True)
    orders = _member_lists(dataset.existing.triples)
    stated = pl.concat(statements_of(each, [SKOS["member"]], None) for each in sources)
    pairs = {(member, holder) for holder, order in orders.items() for member in order}
    pairs.update(stated.select("o", "s").rows())
    collections = reacher(pairs)(written_as) - written_as.keys()

    names = [plain_names(dataset.naming.facts).filter(pl.col("s").is_in(list(written_as)))]
    if collections:
        predicates = [LABEL, PREFERRED, XL_PATHS[PREFERRED], *_NAMES]
        found = pl.concat(statements_of(each, predicates, sorted(collections)) for each in sources)
        names.append(plain_names(found, predicates))
    written_as |= zip(collections, collections, strict=True)
    members = defaultdict(set)
    for member, holder in pairs:
        if member in written_as and holder in collections:
            members[holder].add(written_as[member])
    return Kept(
        pl.concat(names),
        {holder: sorted(held) for holder, held in members.items()},
        {
            holder: list(dict.fromkeys(filter(None, map(written_as.get, order))))
            for holder, order in orders.items()
        },
    )


def plain_names(facts: pl.DataFrame, predicates: Sequence[Term] = _NAMES) -> pl.DataFrame:
    """The triples that give such names, with SKOS-XL's labels as those of SKOS that they entail."""
    names = facts.filter(pl.col("p").is_in(predicates), pl.col("o").str.starts_with('"'))
    return names.with_columns(pl.col("p").replace({path: kind for kind, path in XL_PATHS.items()}))


def _member_lists(triples: pl.DataFrame) -> dict[Term, tuple[Term, ...]]:
    heads = triples.filter(pl.col("s").str.starts_with("<"), p=SKOS["memberList"])
    if heads.is_empty():
        return {}
    first, rest = (dict(triples.filter(p=p).select("s", "o").rows()) for p in RDF.all("first rest"))
    lists = [(holder, list_items(head, first, rest)) for holder, _, head in heads.rows()]
    # Of several lists, as when an export is merged into its source, the longest counts.
    return dict(sorted(lists, key=lambda each: (len(each[1]), each)))
