"""`relations`: from a vague predicate, or mention pairs in text, to the relations they hide."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import get_args

from kg2tax.commands.keywords import options_in
from kg2tax.commands.relations.gold import read_gold
from kg2tax.commands.relations.graph import graph_pairs
from kg2tax.commands.relations.pairs import Pairs
from kg2tax.commands.relations.result import Relations
from kg2tax.commands.relations.text import Describe, json_lines_pairs, nif_pairs
from kg2tax.commands.results import origin_of
from kg2tax.decisions import load_decisions
from kg2tax.discovery.discover import Method, discover
from kg2tax.errors import EndpointError, InputError, LimitError, UsageError
from kg2tax.export.assembly import Provenance
from kg2tax.export.relations import BUILT_IN_ANNOTATIONS
from kg2tax.model import Progress, Term, no_progress
from kg2tax.rdf.terms import abbreviated, spellings
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.sources.files import Input
from kg2tax.sources.opening import (
    SourceLike,
    as_list,
    inputs_of,
    is_endpoint,
    open_source,
    resolve_iri,
)
from kg2tax.sources.options import PathName, SourceOptions, check_choice, parse_iris
from kg2tax.sources.protocol import HasPairs, HasSurvey, Source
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
    decisions: PathName | None = None,
    language: str | None = None,
    graphs: str | Iterable[str] = (),
    skip_invalid: bool = False,
    contexts: Mapping[str, PathName] | None = None,
    user: str | None = None,
    password: str | Callable[[], str] | None = None,
    token: str | None = None,
    timeout: float | None = None,
    ca_file: PathName | None = None,
    client_cert: PathName | None = None,
    client_key: PathName | None = None,
    headers: Mapping[str, str] | None = None,
    update_endpoint: str | None = None,
    progress: Progress | None = None,
) -> Relations:
    """Split a predicate's pairs into relations. Nothing is written until you ask the result to.

    >>> from kg2tax.resources import ONTOLOGIES
    >>> result = relations(ONTOLOGIES / "example.ttl", predicate="dct:relation")
    >>> "Musician → Instrument" in [each.label for each in result.properties]
    True

    Args:
        source: An endpoint's URL, RDF files, a graph in memory, or a JSON Lines file.
        predicate: The predicate to split. Without it, the source must hold mention pairs in text,
            as JSON Lines or as NIF annotations.
        method: "auto", the default, or "elongated", the published method.
        spacy: For text, a spaCy pipeline that adds syntax, such as "en_core_web_sm".
        gold: A file of known relations to score the result against.
        decisions: A file in which relations are renamed, merged or rejected.
        language: The language of labels. By default the commonest.
        graphs: Read only these named graphs. By default all your data is read.
        skip_invalid: Skip and count bad statements in files.
        contexts: The local file for the URL of each remote JSON-LD context.
        user: The name to log in to an endpoint with.
        password: The password, or a function that returns it. By default KG2TAX_PASSWORD.
        token: A bearer token. By default KG2TAX_TOKEN.
        timeout: The longest wait for one answer, in seconds. By default 300.
        ca_file: A certificate authority to trust for TLS.
        client_cert: A PEM certificate to log in with, which may hold its key too.
        client_key: The key of that certificate, in a file of its own.
        headers: Further HTTP headers, such as an API key. By default KG2TAX_HEADERS.
        update_endpoint: Where updates go, if not the store's usual place.
        progress: Called with the name of a step, the work done and the total, if that is known.
    """
    options = options_in(locals(), SourceOptions)
    check_choice("method", method, get_args(Method))
    if spacy and predicate:
        raise UsageError("`spacy` describes text, and cannot be combined with `predicate`.")
    decided = load_decisions(decisions)
    text = _text_file(source, predicate, options)
    known = read_gold(gold, ["line"] if text else ["subject", "object"]) if gold else None
    describe = partial(contexts_of, method=method, parse=load_parser(spacy) if spacy else None)
    progress = progress or no_progress

    progress("Reading", 0, None)
    if text:
        pairs = json_lines_pairs(text, describe)
    else:
        pairs = _from_graph(open_source(source, options), predicate, describe, language)
    progress("Clustering", 0, None)
    clusters = discover(pairs.contexts, method)
    if not len(clusters.sizes):
        needed = "words" if predicate is None else "types or other properties of their ends"
        raise InputError(
            f"No two pairs in {', '.join(pairs.sources)} share any context.",
            f"Relations are told apart by the {needed}.",
            source=pairs.sources[0],
        )
    settings = {
        "method": method,
        "predicate": predicate and abbreviated(pairs.parent.term),
        "graphs": " ".join(map(abbreviated, parse_iris(graphs))),
        "language": language,
        "decisions": decided.path and decided.path.name,
        "spacy": spacy and Path(spacy).name,
    }
    provenance = Provenance("relations", pairs.sources, {k: v for k, v in settings.items() if v})
    inputs = {*pairs.inputs, *filter(None, [known.path if known else None, decided.path])}
    origin = origin_of(source, options, inputs)
    return Relations(pairs, clusters, decided, known, provenance, origin)


def _can_be_split(predicate: Term) -> bool:
    return predicate in BUILT_IN_ANNOTATIONS or not is_reserved(predicate)


def _text_file(source: SourceLike, predicate: str | None, options: SourceOptions) -> Input | None:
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


def _from_graph(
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
