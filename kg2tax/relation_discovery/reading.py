"""Tells what kind of pairs a source holds, and reads them."""

import os
from contextlib import suppress
from difflib import get_close_matches

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import EndpointError, InputError, LimitError, UsageError
from kg2tax.options import SourceLike, TagOptions
from kg2tax.rdf.terms import abbreviated, spellings
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.relation_discovery.export import BUILT_IN_ANNOTATIONS
from kg2tax.relation_discovery.graph import graph_pairs
from kg2tax.relation_discovery.pairs import Pairs
from kg2tax.relation_discovery.text import mentions as json_lines
from kg2tax.relation_discovery.text.pairs import Describe, nif_pairs
from kg2tax.sources.files import Input
from kg2tax.sources.opening import as_list, inputs_of, is_endpoint, resolve_iri
from kg2tax.sources.protocol import HasPairs, HasSurvey, Source


def _can_be_split(predicate: Term) -> bool:
    return predicate in BUILT_IN_ANNOTATIONS or not is_reserved(predicate)


def text_file(source: SourceLike, predicate: str | None, options: TagOptions) -> Input | None:
    """The source, if it is JSON Lines. Standard input is, unless a predicate makes it RDF."""
    items = as_list(source)
    names = [
        item for item in items if isinstance(item, str | os.PathLike) and not is_endpoint(item)
    ]
    # Judged by name, as opening a pipe would use it up.
    if not any(json_lines.is_named(name) or (name == "-" and not predicate) for name in names):
        return None
    if predicate or options.get("graphs") or options.get("skip_invalid"):
        raise UsageError("`predicate`, `graphs` and `skip_invalid` are for RDF, not JSON Lines.")
    files = inputs_of(items)
    if len(files) != 1:
        raise UsageError(
            "Pairs go by their line, so JSON Lines must be one file.", "Join the files."
        )
    return files[0]


def read_pairs(
    source: Source, predicate: str | None, describe: Describe, language: str | None
) -> Pairs:
    name = ", ".join(source.names)
    if predicate is None:
        if pairs := nif_pairs(source, describe):
            return pairs
        advice = ["Name the predicate to split with `predicate`.", *_candidates(source, None)]
        raise UsageError(f"{name} has no NIF mention pairs.", "\n".join(advice))
    term = resolve_iri(predicate, source)
    if not _can_be_split(term):
        raise UsageError(f"OWL 2 DL allows no sub-properties of {abbreviated(term)}.")
    if not isinstance(source, HasPairs):
        raise UsageError(f"{name} holds tags alone, and no pairs of a predicate.")
    for spelling in dict.fromkeys([term, *spellings(term)]):
        found = source.pair_facts(spelling)
        if not found.pairs.is_empty():
            return graph_pairs(source, spelling, found, language)
    why = " whose ends are both IRIs" if found.left_out else ""
    cause = f"{name} has no {abbreviated(term)} triples{why}."
    raise InputError(cause, "\n".join(_candidates(source, term)), source=name)


def _candidates(source: Source, tried: Term | None) -> list[str]:
    """The most used predicates, after any that is spelt like the one tried."""
    if not isinstance(source, HasSurvey):
        return []
    # A source too large to survey still deserves the rest of the message.
    with suppress(EndpointError, LimitError):
        triples = {
            abbreviated(each.predicate): each.triples
            for each in sorted(source.survey().predicates, key=lambda each: -each.triples)
            if _can_be_split(each.predicate) and each.predicate != tried
        }
        alike = get_close_matches(abbreviated(tried), triples, 1, 0.8) if tried else []
        shown = list(dict.fromkeys([*alike, *triples]))[:10]
        if shown:
            return ["These could serve:", *(f"  {p} ({triples[p]:,} triples)" for p in shown)]
    return []
