"""The labels, notations and collections of a SKOS result, which it takes over from its sources."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from kg2tax.core.dag import reacher
from kg2tax.core.datatypes import Term
from kg2tax.export.assembly import INDIVIDUAL
from kg2tax.ontology.axioms import list_items
from kg2tax.rdf import vocabulary
from kg2tax.rdf.minting import digest
from kg2tax.rdf.triples import Triple, stated
from kg2tax.rdf.vocabulary import ALTERNATIVE, LABEL, PREFERRED, RDF, RDFS, SKOS, TYPE
from kg2tax.sources.protocol import Source, statements_of
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.export.hierarchy import Hierarchy

_KINDS_OF_LABEL = (PREFERRED, ALTERNATIVE, vocabulary.HIDDEN)
# What a concept may be called beside its preferred labels.
_NAMES = (
    SKOS["notation"],
    ALTERNATIVE,
    vocabulary.HIDDEN,
    vocabulary.XL_PATHS[ALTERNATIVE],
    vocabulary.XL_PATHS[vocabulary.HIDDEN],
)


@dataclass(frozen=True)
class Kept:
    """What a thesaurus takes over from its sources."""

    # Triples with the notations and other labels of the concepts, merged ones too, and with all
    # the labels of the collections.
    names: pl.DataFrame
    members: Mapping[Term, Sequence[Term]]  # of each collection
    orders: Mapping[Term, Sequence[Term]]  # of each ordered one


def concept_triples(
    hierarchy: Hierarchy, kept: Kept, wanted: pl.Series | None, *, stands_alone: bool
) -> list[pl.DataFrame]:
    """Unless the result `stands_alone`, it only adds to what the sources say.

    If only some concepts are `wanted`, the others get no preferred label.
    """
    labels = hierarchy.labels
    if wanted is not None:
        labels = labels.filter(pl.col("term").is_in(wanted.implode()))
    gone = hierarchy.merged.join(hierarchy.classes, left_on="other", right_on="term", how="anti")
    own = kept.names.filter(~pl.col("s").is_in(gone["other"].implode()))
    # A concept inherits the labels and notations of those that are merged into it.
    others = hierarchy.merged.join(hierarchy.labels, ["term", "label"], "anti")
    inherited = others.select(s="term", p=pl.lit(ALTERNATIVE), o="label")
    of_gone = gone.join(kept.names, left_on="other", right_on="s")
    inherited = pl.concat([inherited, of_gone.select(s="term", p="p", o="o")])
    # What a concept has goes before what it inherits, and each kind of label before the next.
    preferred_first = "s", pl.col("p") != PREFERRED, "p", "o"
    own, inherited = own.sort(preferred_first), inherited.sort(preferred_first)
    preferred = _preferred_labels(labels)
    if stands_alone:
        names = _each_text_once(preferred, own, inherited)
        return [names, _datatypes(names), _matches(hierarchy), stated(list(_collections(kept)))]
    names = _each_text_once(own, preferred, inherited)
    names = names.join(own, ["s", "p", "o"], "anti", maintain_order="left")
    return [names, _datatypes(names), _matches(hierarchy)]


def _each_text_once(*triples: pl.DataFrame) -> pl.DataFrame:
    """SKOS allows a text as only one kind of label. The first that it has stays."""
    names = pl.concat(triples).unique(maintain_order=True)
    is_label = pl.col("p").is_in(_KINDS_OF_LABEL)
    is_first = pl.struct("s", "o", is_label).is_first_distinct()
    return names.filter(~is_label | is_first).sort("s", maintain_order=True)


def _preferred_labels(labels: pl.DataFrame) -> pl.DataFrame:
    """SKOS allows one in each language, so a concept that has its own gets no others."""
    labels = labels.filter(pl.col("preferred") | ~pl.col("preferred").any().over("term"))
    by_language = labels.with_columns(language=pl.col("label").str.extract(r'"@([^"]+)$'))
    firsts = by_language.unique(["term", "language"], keep="first", maintain_order=True)
    return firsts.select(s="term", p=pl.lit(PREFERRED), o="label")


def _datatypes(names: pl.DataFrame) -> pl.DataFrame:
    """A notation often has a datatype of the publisher's own, which OWL wants declared."""
    used = names["o"].str.extract(r'"\^\^(<[^"]+>)$').drop_nulls().unique().sort()
    return stated(
        [(term, TYPE, RDFS["Datatype"]) for term in used if not vocabulary.is_reserved(term)]
    )


def _matches(hierarchy: Hierarchy) -> pl.DataFrame:
    """The IRI of a merged concept, which data may still use, leads to the one that is kept."""
    pairs = hierarchy.merged.filter(~pl.col("other").str.starts_with(vocabulary.MINTED_CLASS))
    triples = []
    for other, term in sorted(set(pairs.select("other", "term").rows())):
        triples += [(other, SKOS["exactMatch"], term), (term, SKOS["exactMatch"], other)]
    return stated(triples)


def _collections(kept: Kept) -> Iterator[Triple]:
    for collection, members in sorted(kept.members.items()):
        yield collection, TYPE, INDIVIDUAL
        yield collection, TYPE, SKOS["Collection"]
        yield from ((collection, SKOS["member"], member) for member in members)
        if order := kept.orders.get(collection):
            cells = [f"_:list{digest(collection)}_{at}" for at in range(len(order))]
            yield collection, TYPE, SKOS["OrderedCollection"]
            yield collection, SKOS["memberList"], cells[0]
            for cell, member, rest in zip(cells, order, [*cells[1:], RDF["nil"]], strict=True):
                yield cell, RDF["first"], member
                yield cell, RDF["rest"], rest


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
        predicates = [LABEL, PREFERRED, vocabulary.XL_PATHS[PREFERRED], *_NAMES]
        found = pl.concat(statements_of(each, predicates, sorted(collections)) for each in sources)
        names.append(plain_names(found, predicates))
    written_as |= zip(collections, collections, strict=True)
    members = defaultdict(set)
    for member, holder in pairs:
        if member in written_as and holder in collections:
            members[holder].add(written_as[member])
    for holder, order in orders.items():
        orders[holder] = tuple(dict.fromkeys(filter(None, map(written_as.get, order))))
    return Kept(
        pl.concat(names), {holder: sorted(held) for holder, held in members.items()}, orders
    )


def plain_names(facts: pl.DataFrame, predicates: Sequence[Term] = _NAMES) -> pl.DataFrame:
    """The facts that give a name by one of the `predicates`, with SKOS-XL labels made plain."""
    names = facts.filter(pl.col("p").is_in(predicates), pl.col("o").str.starts_with('"'))
    return names.with_columns(
        pl.col("p").replace({path: kind for kind, path in vocabulary.XL_PATHS.items()})
    )


def _member_lists(triples: pl.DataFrame) -> dict[Term, tuple[Term, ...]]:
    heads = triples.filter(pl.col("s").str.starts_with("<"), p=SKOS["memberList"])
    if heads.is_empty():
        return {}
    first, rest = (dict(triples.filter(p=p).select("s", "o").rows()) for p in RDF.all("first rest"))
    lists = [(holder, list_items(head, first, rest)) for holder, _, head in heads.rows()]
    # Of several lists, as when an export is merged into its source, the longest counts.
    return dict(sorted(lists, key=lambda each: (len(each[1]), each)))
