"""`kg2tax remove`"""

import click

import kg2tax
from kg2tax.cli.options import Flag, command
from kg2tax.cli.run import Run
from kg2tax.cli.terminal import say, say_json
from kg2tax.core.messages import counted
from kg2tax.options import RemoveOptions


@command(
    RemoveOptions,
    click.Argument(["endpoint"]),
    Flag(["--graph"], metavar="IRI", required=True, help="The result graph."),
    short_help="Delete a result graph that kg2tax wrote.",
)
def remove(run: Run) -> None:
    """Delete a result graph. A graph that holds anything kg2tax did not write is refused.

    \b
    Example:
      kg2tax remove http://localhost:3030/films/sparql --graph http://example.org/taxonomy
    """
    triples, graph, dry_run = run.call(kg2tax.remove), run.options["graph"], run.options["dry_run"]
    run.progress.stop()
    if run.options["as_json"]:
        say_json({"graph": graph, "triples": triples, "dry_run": dry_run})
    else:
        say(f"{'Would remove' if dry_run else 'Removed'} {graph} ({counted(triples, 'triple')}).")
