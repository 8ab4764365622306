"""Finds mention pairs in the annotations of the NLP Interchange Format (NIF 2)."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, LimitError
from kg2tax.rdf.terms import is_iri, local_name, text_of
from kg2tax.rdf.vocabulary import TYPE, Namespace
from kg2tax.relation_discovery.text.mentions import MOST_PAIRS, MentionPair, Span

NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITS = Namespace("http://www.w3.org/2005/11/its/rdf#")

IS_STRING, _CONTEXT, _BEGIN, _END = NIF.all("isString referenceContext beginIndex endIndex")
_ENTITY, _CLASS = ITS.all("taIdentRef taClassRef")
PREDICATES = (IS_STRING, _CONTEXT, _BEGIN, _END, _ENTITY, _CLASS, TYPE)

_MENTION_CLASSES = NIF.all("Phrase EntityOccurrence")
# A full stop after an initial or a short title, as in "J. S. Bach" or "Dr. No", ends nothing.
_SENTENCE_END = re.compile(r"(?:(?<=\w{3})\.|(?<=\W)\.|[!?])\s|[。！？\n]")
# Bounds the pairs of a text that is one long list.
_WIDEST_GAP = 200


class Mention(NamedTuple):
    span: Span
    term: Term
    entity: Term  # what it is linked to, or else itself
    kind: str


def read_pairs(triples: pl.DataFrame, name: str) -> list[tuple[Mention, Mention, MentionPair]]:
    """Every two mentions of one sentence, in reading order. `triples` have the `PREDICATES`."""

    def values(predicate: Term) -> dict[Term, Term]:
        rows = triples.filter(p=predicate).sort("o", descending=True)
        return dict(rows.select("s", "o").iter_rows())

    def typed(*classes: Term) -> set[Term]:
        return set(triples.filter(pl.col("o").is_in(classes), p=TYPE)["s"])

    texts = {context: text_of(text) for context, text in values(IS_STRING).items()}
    contexts, begins, ends, entities, kinds = map(values, (_CONTEXT, _BEGIN, _END, _ENTITY, _CLASS))

    def span_of(term: Term) -> Span:
        where = f"{name}: {text_of(term)}"
        if contexts[term] not in texts:
            raise InputError(f"{where} refers to a context that has no nif:isString.", source=name)
        offsets = [text_of(of.get(term, "")) for of in (begins, ends)]
        length = len(texts[contexts[term]])
        if not all(map(str.isdecimal, offsets)) or not int(offsets[0]) < int(offsets[1]) <= length:
            raise InputError(
                f"{where} needs a nif:beginIndex < nif:endIndex ≤ {length}.", source=name
            )
        return Span(*map(int, offsets))

    mentions: defaultdict[Term, list[Mention]] = defaultdict(list)
    for term in sorted(({*entities, *kinds} or typed(*_MENTION_CLASSES)) & contexts.keys()):
        entity = entities[term] if is_iri(entities.get(term, "")) else term
        kind = local_name(kinds[term]) if term in kinds else ""
        mentions[contexts[term]].append(Mention(span_of(term), term, entity, kind))
    sentence_ends: defaultdict[Term, list[int]] = defaultdict(list)
    for term in sorted(typed(NIF["Sentence"]) & contexts.keys()):
        sentence_ends[contexts[term]].append(span_of(term).end)

    found = []
    for context, annotated in sorted(mentions.items()):
        text = texts[context]
        for one, other in _in_one_sentence(text, sorted(annotated), sorted(sentence_ends[context])):
            pair = MentionPair(text, one.span, other.span, one.kind, other.kind)
            found.append((one, other, pair.cropped()))
        if len(found) > MOST_PAIRS:
            raise LimitError(
                f"{name} has more than {MOST_PAIRS:,} mention pairs.",
                "Read a part of it with `graphs`.",
                limit=MOST_PAIRS,
            )
    return found


def _in_one_sentence(
    text: str, mentions: list[Mention], stated_ends: list[int]
) -> Iterator[tuple[Mention, Mention]]:
    # A context with just two mentions was annotated for their sake, and needs no guess at ends.
    if len(mentions) == 2 and not stated_ends and mentions[0].span.end <= mentions[1].span.start:
        yield mentions[0], mentions[1]
        return
    ends = stated_ends or [found.end() for found in _SENTENCE_END.finditer(text)]
    for at, one in enumerate(mentions):
        sentence = bisect_right(ends, one.span.end - 1)
        for other in (mentions[later] for later in range(at + 1, len(mentions))):
            gap = other.span.start - one.span.end
            if gap > _WIDEST_GAP or bisect_right(ends, other.span.start) > sentence:
                break
            if gap >= 0:
                yield one, other
