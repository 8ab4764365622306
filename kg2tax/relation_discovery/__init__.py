"""`relations`: from a vague predicate, or mention pairs in text, to the relations they hide."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from kg2tax.chat.consultant import (
    CONTEXT,
    REQUESTS,
    Consultant,
    ModelOptions,
)
from kg2tax.core.datatypes import Progress, no_progress
from kg2tax.core.errors import InputError, UsageError
from kg2tax.core.keywords import options_in
from kg2tax.export.assembly import Provenance
from kg2tax.export.results import origin_of
from kg2tax.rdf.terms import abbreviated
from kg2tax.relation_discovery.clustering import Method, discover
from kg2tax.relation_discovery.consulting import with_model_names
from kg2tax.relation_discovery.deciding import named_clusters
from kg2tax.relation_discovery.gold import read_gold
from kg2tax.relation_discovery.reading import read_pairs, text_file
from kg2tax.relation_discovery.result import Relations
from kg2tax.relation_discovery.text.contexts import contexts_of
from kg2tax.relation_discovery.text.pairs import json_lines_pairs
from kg2tax.relation_discovery.text.syntax import load_parser
from kg2tax.review.decisions import load_decisions
from kg2tax.sources.opening import SourceLike, open_source
from kg2tax.sources.selection import PathName, SourceOptions, check_choice, parse_iris


def relations(
    source: SourceLike,
    *,
    predicate: str | None = None,
    method: Method = "auto",
    spacy: str | None = None,
    gold: PathName | None = None,
    decisions: PathName | None = None,
    model: str | None = None,
    model_url: str | None = None,
    answers: PathName | None = None,
    model_context: int = CONTEXT,
    model_requests: int = REQUESTS,
    dry_run: bool = False,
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

    >>> from kg2tax.core.resources import ONTOLOGIES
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
        model: The name of a language model that names the relations.
        decisions: A file in which relations are renamed, merged or rejected.
        language: The language of labels. By default the commonest.

    The other keywords mean what they do for `induce`.
    """
    options = options_in(locals(), SourceOptions)
    check_choice("method", method, get_args(Method))
    if spacy and predicate:
        raise UsageError("`spacy` describes text, and cannot be combined with `predicate`.")
    decided = load_decisions(decisions)
    text = text_file(source, predicate, options)
    known = read_gold(gold, ["line"] if text else ["subject", "object"]) if gold else None
    describe = partial(contexts_of, method=method, parse=load_parser(spacy) if spacy else None)
    progress = progress or no_progress
    consultant = Consultant.of(options_in(locals(), ModelOptions), progress)

    progress("Reading", 0, None)
    if text:
        pairs = json_lines_pairs(text, describe)
    else:
        pairs = read_pairs(open_source(source, options), predicate, describe, language)
    progress("Clustering", 0, None)
    clusters = discover(pairs.contexts, method)
    if not len(clusters.sizes):
        needed = "words" if predicate is None else "types or other properties of their ends"
        raise InputError(
            f"No two pairs in {', '.join(pairs.sources)} share any context.",
            f"Relations are told apart by the {needed}.",
            source=pairs.sources[0],
        )
    found, report = named_clusters(pairs, clusters.of_pair, decided.relations), None
    if consultant:
        found, report = with_model_names(found, pairs.parent.term, consultant)
        pairs = replace(pairs, warnings=(*pairs.warnings, *consultant.warnings))
    settings = {
        "model": " ".join(report.names) if report else None,
        "method": method,
        "predicate": predicate and abbreviated(pairs.parent.term),
        "graphs": " ".join(map(abbreviated, parse_iris(graphs))),
        "language": language,
        "decisions": decided.path and decided.path.name,
        "spacy": spacy and Path(spacy).name,
    }
    provenance = Provenance("relations", pairs.sources, {k: v for k, v in settings.items() if v})
    inputs = {
        *pairs.inputs,
        *filter(
            None, [known.path if known else None, decided.path, Path(answers) if answers else None]
        ),
    }
    origin = origin_of(source, options, inputs)
    return Relations(pairs, clusters, found, report, decided, known, provenance, origin)
