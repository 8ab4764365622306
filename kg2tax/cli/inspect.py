"""`kg2tax inspect`"""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import click

import kg2tax
from kg2tax.cli import options as shared
from kg2tax.cli.terminal import counted, say, say_json, session, shortened, table, warn

_KINDS = {"data": "", "result": "kg2tax's own; not read", "system": "the store's own; not read"}


@click.command(short_help="Look at an unknown source, and see what to run next.")
@shared.sources
@shared.reading
@shared.as_json
def inspect(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Show a source's graphs, the predicates that could serve as tags, and what to run next.

    \b
    Examples:
      kg2tax inspect http://localhost:8890/sparql
      kg2tax inspect dump.nq.gz
    """
    with session(options) as options:
        result = kg2tax.inspect(sources, **options)
    warn(result.warnings)
    command = _next_command(result, sources, options)
    if as_json:
        say_json({**result.to_dict(), "next_command": command})
    else:
        say(*_lines(result), "", "Next:", f"  {command}")


def _lines(result: "kg2tax.Inspection") -> Iterator[str]:
    from kg2tax.rdf.terms import abbreviated

    graphs = [
        [graph.iri or "(default graph)", f"{graph.triples:,}", _KINDS[graph.kind]]
        for graph in sorted(result.graphs, key=lambda graph: (graph.kind, -graph.triples))
    ]
    yield from shortened(table([["Graph", "Triples", ""], *graphs]), 16)
    predicates = len(result.candidates) + len(result.other_predicates)
    yield from ("", f"{counted(result.subjects, 'subject')}, {counted(predicates, 'predicate')}.")
    if result.candidates:
        rows = [
            [
                abbreviated(f"<{found.iri}>"),
                f"{found.values:,}",
                f"{found.coverage:.0%}",
                f"{found.cooccurrence:.0%}",
            ]
            for found in result.candidates
        ]
        yield from shortened(
            table([["Could give tags", "Tags", "Coverage", "Co-occurrence"], *rows]), 11
        )
        yield "Coverage: subjects that have it. Co-occurrence: of those, the ones with several."


def _next_command(
    result: "kg2tax.Inspection", sources: tuple[str, ...], options: Mapping[str, Any]
) -> str:
    from kg2tax.sources.opening import is_endpoint

    # An endpoint's name is its URL without any secret that was typed into it.
    words = ["kg2tax", "induce", *(result.sources if is_endpoint(sources[0]) else sources)]
    for graph in options["graphs"]:
        words += ["--graph", graph]
    for name in ("user", "ca_file"):
        if options[name]:
            words += [f"--{name.replace('_', '-')}", str(options[name])]
    if options["skip_invalid"]:
        words.append("--skip-invalid")
    return shlex.join([*words, *result.suggested_options])
