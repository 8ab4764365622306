"""`relations`: from a vague predicate, or mention pairs in text, to the relations they hide.

A run reads the pairs (`graph`, `text`), clusters them by their contexts (`clustering`), names the
clusters (`deciding`, `consulting`), and hands them to the `result`.
"""

import os
from pathlib import Path
from typing import Unpack

from kg2tax.chat.consultant import Consultant
from kg2tax.core.errors import InputError, UsageError
from kg2tax.export.assembly import provenance_of
from kg2tax.export.results import origin_of
from kg2tax.options import RelationsOptions, SourceLike, TagOptions, progress_of
from kg2tax.options.keywords import takes_options, with_defaults
from kg2tax.rdf.terms import abbreviated
from kg2tax.relation_discovery.clustering import SAMPLE_LIMITS, discover
from kg2tax.relation_discovery.consulting import with_model_names
from kg2tax.relation_discovery.deciding import named_clusters
from kg2tax.relation_discovery.gold import Gold
from kg2tax.relation_discovery.graph import GraphPairs
from kg2tax.relation_discovery.pairs import RelatedPairs
from kg2tax.relation_discovery.result import Relations
from kg2tax.relation_discovery.text import JsonLinesPairs, NifPairs
from kg2tax.relation_discovery.text.mentions import is_json_lines
from kg2tax.relation_discovery.text.syntax import load_parser
from kg2tax.review.decisions import load_decisions
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.opening import as_list, inputs_of, is_endpoint, open_source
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
    predicate, progress = options["predicate"], progress_of(options)
    reading = with_defaults(options, TagOptions)
    if options["spacy"] and predicate:
        raise UsageError("`spacy` describes text, and cannot be combined with `predicate`.")
    # The small files come first, so that their mistakes show before the long read.
    decided = load_decisions(options["decisions"])
    text = _json_lines_file(source, options)
    keys = ["line"] if text else ["subject", "object"]
    gold = Gold(options["gold"], keys) if options["gold"] else None
    parse = load_parser(options["spacy"]) if options["spacy"] else None
    consultant = Consultant.of(options)

    progress("Reading", 0, None)
    pairs: RelatedPairs
    if text:
        pairs = JsonLinesPairs(text, parse)
    elif predicate is None:
        pairs = NifPairs(open_source(source, reading), parse)
    else:
        pairs = GraphPairs(open_source(source, reading), predicate, options["language"])

    progress("Clustering", 0, None)
    method = pairs.default_method if options["method"] == "auto" else options["method"]
    clusters = discover(pairs.space(method, SAMPLE_LIMITS[method]), method)
    if (clusters.of_pair < 0).all():
        needed = "words" if predicate is None else "types or other properties of their ends"
        cause = f"No two pairs in {', '.join(pairs.sources)} share any context."
        advice = f"Relations are told apart by the {needed}."
        raise InputError(cause, advice, source=pairs.sources[0])

    found, report = named_clusters(pairs, clusters.of_pair, decided.relations), None
    inputs = [*pairs.inputs, decided.path, gold.path if gold else None]
    if consultant:
        found, report = with_model_names(found, pairs.predicate, consultant)
        pairs.warnings += consultant.warnings
        inputs.append(consultant.file.path)
    settings = {
        "model": report and " ".join(report.names),
        "method": options["method"],
        "predicate": predicate and abbreviated(pairs.predicate),
        "graphs": " ".join(map(abbreviated, parse_iris(options["graphs"]))),
        "language": options["language"],
        "decisions": decided.path and decided.path.name,
        "spacy": options["spacy"] and Path(options["spacy"]).name,
    }
    provenance = provenance_of("relations", pairs.sources, settings)
    origin = origin_of(source, reading, filter(None, inputs))
    return Relations(pairs, clusters, found, decided, gold, provenance, origin, report)


def _json_lines_file(source: SourceLike, options: RelationsOptions) -> Input | None:
    """The source, if it is JSON Lines. Standard input is, unless a predicate makes it RDF."""
    items, predicate = as_list(source), options["predicate"]
    # The name decides, since a look into a pipe would use up its content.
    names = [it for it in items if isinstance(it, str | os.PathLike) and not is_endpoint(it)]
    if not any(is_json_lines(name) or (name == "-" and not predicate) for name in names):
        return None
    if predicate or options["graphs"] or options["skip_invalid"]:
        raise UsageError("`predicate`, `graphs` and `skip_invalid` are for RDF, not JSON Lines.")
    files = inputs_of(items)
    if len(files) != 1:
        cause = "Pairs go by their line, so JSON Lines must be one file."
        raise UsageError(cause, "Join the files.")
    return files[0]
