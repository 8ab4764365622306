"""`relations`: from a vague predicate, or mention pairs in text, to the relations they hide."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from kg2tax.chat.consultant import Consultant
from kg2tax.core.errors import InputError, UsageError
from kg2tax.export.assembly import Provenance
from kg2tax.export.results import origin_of
from kg2tax.options import (
    RelationsOptions,
    SourceLike,
    TagOptions,
    no_progress,
    takes_options,
    with_defaults,
)
from kg2tax.rdf.terms import abbreviated
from kg2tax.relation_discovery.clustering import discover
from kg2tax.relation_discovery.consulting import with_model_names
from kg2tax.relation_discovery.deciding import named_clusters
from kg2tax.relation_discovery.gold import read_gold
from kg2tax.relation_discovery.reading import read_pairs, text_file
from kg2tax.relation_discovery.result import Relations
from kg2tax.relation_discovery.text.contexts import contexts_of
from kg2tax.relation_discovery.text.pairs import json_lines_pairs
from kg2tax.relation_discovery.text.syntax import load_parser
from kg2tax.review.decisions import load_decisions
from kg2tax.sources.opening import open_source
from kg2tax.sources.selection import parse_iris


@takes_options
def relations(source: SourceLike, **options: Unpack[RelationsOptions]) -> Relations:
    """Split a predicate's pairs into relations. Nothing is written until you ask the result to.

    >>> from kg2tax.core.resources import ONTOLOGIES
    >>> result = relations(ONTOLOGIES / "example.ttl", predicate="dct:relation")
    >>> "Musician → Instrument" in [each.label for each in result.properties]
    True

    Args:
        source: An endpoint's URL, RDF files, a graph in memory, or a JSON Lines file.
    """
    predicate = options["predicate"]
    reading = with_defaults(options, TagOptions)
    if options["spacy"] and predicate:
        raise UsageError("`spacy` describes text, and cannot be combined with `predicate`.")
    decided = load_decisions(options["decisions"])
    text = text_file(source, predicate, reading)
    known = (
        read_gold(options["gold"], ["line"] if text else ["subject", "object"])
        if options["gold"]
        else None
    )
    describe = partial(
        contexts_of,
        method=options["method"],
        parse=load_parser(options["spacy"]) if options["spacy"] else None,
    )
    progress = options["progress"] or no_progress
    consultant = Consultant.of(options, progress)

    progress("Reading", 0, None)
    if text:
        pairs = json_lines_pairs(text, describe)
    else:
        pairs = read_pairs(open_source(source, reading), predicate, describe, options["language"])
    progress("Clustering", 0, None)
    clusters = discover(pairs.contexts, options["method"])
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
        "method": options["method"],
        "predicate": predicate and abbreviated(pairs.parent.term),
        "graphs": " ".join(map(abbreviated, parse_iris(options["graphs"]))),
        "language": options["language"],
        "decisions": decided.path and decided.path.name,
        "spacy": options["spacy"] and Path(options["spacy"]).name,
    }
    provenance = Provenance("relations", pairs.sources, {k: v for k, v in settings.items() if v})
    inputs = {
        *pairs.inputs,
        *filter(
            None,
            [
                known.path if known else None,
                decided.path,
                Path(options["answers"]) if options["answers"] else None,
            ],
        ),
    }
    origin = origin_of(source, reading, inputs)
    return Relations(pairs, clusters, found, report, decided, known, provenance, origin)
