"""`relations`: from a vague predicate, or mention pairs in text, to the relations they hide."""

import os
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Unpack, get_args

from kg2tax.commands.relations.gold import read_gold
from kg2tax.commands.relations.graph import graph_pairs
from kg2tax.commands.relations.pairs import Pairs
from kg2tax.commands.relations.result import Relations
from kg2tax.commands.relations.text import Describe, json_lines_pairs, nif_pairs
from kg2tax.commands.results import origin_of
from kg2tax.discovery.discover import Method, discover
from kg2tax.errors import EndpointError, InputError, LimitError, UsageError
from kg2tax.export.assembly import Provenance
from kg2tax.export.relations import BUILT_IN_ANNOTATIONS
from kg2tax.model import Term, no_progress
from kg2tax.rdf.terms import abbreviated, parse_iri
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.sources.files import Input
from kg2tax.sources.opening import SourceLike, as_list, inputs_of, is_endpoint, open_source
from kg2tax.sources.options import PathName, SourceOptions, check_choice, check_names, parse_iris
from kg2tax.sources.protocol import Source
from kg2tax.sources.text import json_lines
from kg2tax.sources.text.contexts import contexts_of
from kg2tax.sources.text.syntax import load_parser


def relations(
    source: SourceLike,
    *,
    predicate: str | None = None,
    method: Method = "auto",
    spacy: str | None = None,
    gold: PathName | None = None,
    **options: Unpack[SourceOptions],
) -> Relations:
    """Split a predicate's pairs into relations. Nothing is written until the result is.

    Without a `predicate`, the source is a JSON Lines file of mention pairs, or a graph of NIF
    annotations. Each keyword is the command line's option of that name. Raises a `Kg2taxError` for
    any fault in the options, source or server.

    >>> from kg2tax.resources import ONTOLOGIES
    >>> result = relations(ONTOLOGIES / "example.ttl", predicate="dct:relation")
    >>> "Musician → Instrument" in [each.label for each in result.properties]
    True
    """
    check_names(options, SourceOptions)
    check_choice("method", method, get_args(Method))
    term = _checked_predicate(predicate, spacy)
    text = _text_file(source, term, options)
    known = read_gold(gold, ["line"] if text else ["subject", "object"]) if gold else None
    describe = partial(contexts_of, method=method, parse=load_parser(spacy) if spacy else None)
    progress = options.get("progress") or no_progress

    progress("Reading", 0, None)
    if text:
        pairs = json_lines_pairs(text, describe)
    else:
        pairs = _from_graph(open_source(source, options), term, describe)
    progress("Clustering", 0, None)
    clusters = discover(pairs.contexts, method)
    if not len(clusters.sizes):
        needed = "words" if term is None else "types or other properties of their ends"
        raise InputError(
            f"No two pairs in {', '.join(pairs.sources)} share any context. Relations are told "
            f"apart by the {needed}."
        )
    settings = {
        "method": method,
        "predicate": term and abbreviated(term),
        "graphs": " ".join(map(abbreviated, parse_iris(options.get("graphs", ())))),
        "spacy": spacy and Path(spacy).name,
    }
    provenance = Provenance("relations", pairs.sources, {k: v for k, v in settings.items() if v})
    inputs = {*pairs.inputs, *([known.path] if known and known.path else [])}
    return Relations(pairs, clusters, known, provenance, origin_of(source, options, inputs))


def _checked_predicate(predicate: str | None, spacy: str | None) -> Term | None:
    if predicate is None:
        return None
    if spacy:
        raise UsageError("--spacy describes text, and cannot be combined with --predicate.")
    term = parse_iri(predicate)
    if not _can_be_split(term):
        raise UsageError(f"OWL 2 DL allows no sub-properties of {abbreviated(term)}.")
    return term


def _can_be_split(predicate: Term) -> bool:
    return predicate in BUILT_IN_ANNOTATIONS or not is_reserved(predicate)


def _text_file(source: SourceLike, predicate: Term | None, options: SourceOptions) -> Input | None:
    """The source, if it is JSON Lines. Standard input is, unless a predicate makes it RDF."""
    items = as_list(source)
    names = [
        item for item in items if isinstance(item, str | os.PathLike) and not is_endpoint(item)
    ]
    # Judged by name, as opening a pipe would use it up.
    if not any(json_lines.is_named(name) or (name == "-" and not predicate) for name in names):
        return None
    if predicate or options.get("graphs") or options.get("skip_invalid"):
        raise UsageError("--predicate, --graph and --skip-invalid are for RDF, not JSON Lines.")
    files = inputs_of(items)
    if len(files) != 1:
        raise UsageError("Pairs go by their line, so JSON Lines must be one file. Join the files.")
    return files[0]


def _from_graph(source: Source, predicate: Term | None, describe: Describe) -> Pairs:
    name = ", ".join(source.names)
    if predicate is None:
        if pairs := nif_pairs(source, describe):
            return pairs
        problem = f"Name the predicate to split with --predicate: {name} has no NIF mention pairs."
        raise UsageError("\n".join([problem, *_candidates(source, None)]))
    found = source.pair_facts(predicate)
    if found.pairs.is_empty():
        why = " whose ends are both IRIs" if found.left_out else ""
        problem = f"{name} has no {abbreviated(predicate)} triples{why}."
        raise InputError("\n".join([problem, *_candidates(source, predicate)]))
    return graph_pairs(source, predicate, found)


def _candidates(source: Source, tried: Term | None) -> list[str]:
    """The most used predicates, after any that is spelt like the one tried."""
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
