"""Finds mention pairs in the annotations of the NLP Interchange Format (NIF 2)."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, LimitError
from kg2tax.rdf.terms import is_iri, local_name, text_of
from kg2tax.rdf.vocabulary import TYPE, Namespace
from kg2tax.relation_discovery.text.mentions import MOST_PAIRS, MentionPair
from kg2tax.sources.protocol import Source, statements_of

NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITS = Namespace("http://www.w3.org/2005/11/its/rdf#")

_IS_STRING, _CONTEXT, _BEGIN, _END = NIF.all("isString referenceContext beginIndex endIndex")
_ENTITY, _CLASS = ITS.all("taIdentRef taClassRef")
_MENTION_CLASSES = NIF.all("Phrase EntityOccurrence")
# A full stop after an initial or a short title, as in "J. S. Bach" or "Dr. No", ends nothing.
_SENTENCE_END = re.compile(r"(?:(?<=\w{3})\.|(?<=\W)\.|[!?])\s|[。！？\n]")
# The most characters between two mentions. It bounds the pairs of a text that is one long list.
_WIDEST_GAP = 200


class Mention(NamedTuple):
    start: int
    end: int
    term: Term
    entity: Term  # what it is linked to, or else itself
    kind: str  # its entity type


NifPair: TypeAlias = tuple[MentionPair, Mention, Mention]


def read_pairs(source: Source) -> list[NifPair]:
    """Every two mentions of one sentence, the earlier first. The pairs are sorted by content."""
    if statements_of(source, [_IS_STRING], None).is_empty():
        return []
    predicates = _IS_STRING, _CONTEXT, _BEGIN, _END, _ENTITY, _CLASS, TYPE
    name, triples = ", ".join(source.names), statements_of(source, predicates, None)

    def values(predicate: Term) -> dict[Term, Term]:
        """Of several values, each subject gets the one that sorts first."""
        rows = triples.filter(p=predicate).sort("o", descending=True)
        return dict(rows.select("s", "o").iter_rows())

    def typed(*classes: Term) -> set[Term]:
        return set(triples.filter(pl.col("o").is_in(classes), p=TYPE)["s"])

    texts = {context: text_of(text) for context, text in values(_IS_STRING).items()}
    contexts, begins, ends, entities, kinds = map(values, (_CONTEXT, _BEGIN, _END, _ENTITY, _CLASS))

    def span_of(term: Term) -> tuple[int, int]:
        where = f"{name}: {text_of(term)}"
        if contexts[term] not in texts:
            raise InputError(f"{where} refers to a context that has no nif:isString.", source=name)
        start, end = (text_of(offsets.get(term, "")) for offsets in (begins, ends))
        length = len(texts[contexts[term]])
        if not (start.isdecimal() and end.isdecimal() and int(start) < int(end) <= length):
            cause = f"{where} needs a nif:beginIndex < nif:endIndex ≤ {length}."
            raise InputError(cause, source=name)
        return int(start), int(end)

    mentions: defaultdict[Term, list[Mention]] = defaultdict(list)
    for term in sorted(({*entities, *kinds} or typed(*_MENTION_CLASSES)) & contexts.keys()):
        entity = entities[term] if is_iri(entities.get(term, "")) else term
        kind = local_name(kinds[term]) if term in kinds else ""
        mentions[contexts[term]].append(Mention(*span_of(term), term, entity, kind))
    sentence_ends: defaultdict[Term, list[int]] = defaultdict(list)
    for term in sorted(typed(NIF["Sentence"]) & contexts.keys()):
        sentence_ends[contexts[term]].append(span_of(term)[1])

    found = []
    for context, annotated in sorted(mentions.items()):
        text = texts[context]
        for one, other in _in_one_sentence(text, sorted(annotated), sorted(sentence_ends[context])):
            offsets = one.start, one.end, other.start, other.end
            pair = MentionPair(text, *offsets, one.kind, other.kind)
            found.append((pair.cropped(), one, other))
        if len(found) > MOST_PAIRS:
            cause = f"{name} has more than {MOST_PAIRS:,} mention pairs."
            raise LimitError(cause, "Read a part of it with `graphs`.", limit=MOST_PAIRS)
    return sorted(found, key=lambda row: row[0])


def _in_one_sentence(
    text: str, mentions: list[Mention], stated_ends: list[int]
) -> Iterator[tuple[Mention, Mention]]:
    # A context with just two mentions was annotated for their sake, so they are a pair even
    # if a full stop stands between them.
    if len(mentions) == 2 and not stated_ends and mentions[0].end <= mentions[1].start:
        yield mentions[0], mentions[1]
        return
    ends = stated_ends or [found.end() for found in _SENTENCE_END.finditer(text)]
    for at, one in enumerate(mentions):
        sentence = bisect_right(ends, one.end - 1)
        for other in (mentions[later] for later in range(at + 1, len(mentions))):
            gap = other.start - one.end
            if gap > _WIDEST_GAP or bisect_right(ends, other.start) > sentence:
                break
            if gap >= 0:
                yield one, other
