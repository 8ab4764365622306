"""`kg2tax remove`"""

from typing import Any

import click

import kg2tax
from kg2tax.cli.command import Flag
from kg2tax.cli.options import command
from kg2tax.cli.terminal import counted, say, say_json, session
from kg2tax.options import RemoveOptions


@command(
    RemoveOptions,
    click.Argument(["endpoint"]),
    Flag(["--graph"], metavar="IRI", required=True, help="The result graph."),
    short_help="Delete a result graph that kg2tax wrote.",
)
def remove(endpoint: str, graph: str, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Delete a result graph. A graph that holds anything kg2tax did not write is refused.

    \b
    Example:
      kg2tax remove http://localhost:3030/films/sparql --graph http://example.org/taxonomy
    """
    with session(options) as options:
        triples = kg2tax.remove(endpoint, graph, dry_run=dry_run, **options)
    if as_json:
        say_json({"graph": graph, "triples": triples, "dry_run": dry_run})
    else:
        say(f"{'Would remove' if dry_run else 'Removed'} {graph} ({counted(triples, 'triple')}).")
