"""The options that commands share. Their names are the API's keywords."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)


def _all(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead.")
report = click.option("--report", type=FILE, metavar="FILE.html", help="Write a web page.")
dry_run = click.option("--dry-run", is_flag=True, help="Say what would change; change nothing.")
update_endpoint = click.option(
    "--update-endpoint", metavar="URL", help="Where updates go, if not the store's usual place."
)

connection = _all(
    click.option(
        "--user",
        metavar="NAME",
        help="Log in. The password comes from KG2TAX_PASSWORD or a prompt; "
        "a bearer token comes from KG2TAX_TOKEN.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        metavar="SECONDS",
        help="The longest wait for one answer.  [default: 300]",
    ),
    click.option("--ca-file", type=FILE, help="Trust this certificate authority for TLS."),
    update_endpoint,
)

reading = _all(
    click.option(
        "--graph",
        "graphs",
        metavar="IRI",
        multiple=True,
        help="Read only this named graph; repeatable.  [default: all your data]",
    ),
    click.option("--skip-invalid", is_flag=True, help="Skip and count bad statements in files."),
    connection,
)

tagging = _all(
    click.option(
        "--predicate",
        "predicates",
        metavar="IRI",
        multiple=True,
        help="Whose objects are the tags; repeatable.  [default: rdf:type]",
    ),
    click.option(
        "--tags",
        type=click.Choice(["values", "predicates", "pairs"]),
        default="values",
        help="A tag is an object of --predicate (the default), a property that the subject has, "
        "or a property with its object.",
    ),
    click.option(
        "--min-support",
        type=click.IntRange(min=1),
        metavar="N",
        help="Leave out tags with fewer subjects.  [default: 1, or 2 for pairs]",
    ),
    click.option("--subject-class", metavar="IRI", help="Only subjects with this rdf:type."),
    click.option(
        "--subject-query",
        type=FILE,
        metavar="FILE.rq",
        help="Only the subjects that this SELECT returns from the endpoint.",
    ),
    click.option(
        "--scheduler",
        metavar="local|ADDRESS",
        help="Read N-Triples or N-Quads shards on a Dask cluster.",
    ),
)

method = _all(
    click.option(
        "--method",
        type=click.Choice(["auto", "smict"]),
        help="auto (the default) has nothing to tune; smict is the published method.",
    ),
    click.option("--alpha", type=float, metavar="A", help="The decay of smict.  [default: 0.7]"),
    click.option("--strict-tree", is_flag=True, help="Give each class one parent at most."),
)

ontology = click.option(
    "--ontology",
    metavar="FILE",
    multiple=True,
    callback=lambda _context, _parameter, files: files or None,
    help="An existing ontology, beside any in the source; repeatable.",
)

fitting = _all(
    click.option(
        "--min-confidence",
        type=float,
        default=0.0,
        metavar="SHARE",
        help="Leave out axioms that a smaller share of the child's subjects bears out.",
    ),
    ontology,
    click.option("--ignore-ontology", is_flag=True, help="Disregard the source's own axioms."),
    click.option("--decisions", type=FILE, help="A file of accepted and rejected axioms."),
)

writing = _all(
    click.option(
        "-o", "--output", type=FILE, help="Write a file: .owl, .rdf, .ttl, .nt or .jsonld."
    ),
    click.option("--to-graph", metavar="IRI", help="Write a named graph, replacing kg2tax's own."),
    report,
    dry_run,
)
