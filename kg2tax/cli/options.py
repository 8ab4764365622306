"""The options that commands share. Their names are the API's keywords."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import click

from kg2tax.cli import command as frame

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)


def _all(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _only_a_name(_context: click.Context, _option: click.Parameter, user: str | None) -> str | None:
    if user and ":" in user:
        raise click.BadParameter("Give only the name, and put the password in KG2TAX_PASSWORD.")
    return user


def _files_by_url(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    pairs = [each.rpartition("=") for each in given]
    if not all(url and file for url, _, file in pairs):
        raise click.BadParameter("Give the context's URL and your copy of it, as URL=FILE.")
    return {url: file for url, _, file in pairs} or None


def _headers(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    if not given:
        return None
    from kg2tax.sources.selection import parse_headers

    return parse_headers(given)


command = partial(click.command, cls=frame.Command)
sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead.")
report = click.option("--report", type=FILE, metavar="FILE.html", help="Write a web page.")
dry_run = click.option(
    "--dry-run", is_flag=True, help="Say what would be sent or changed, and do neither."
)
force = click.option(
    "--force",
    is_flag=True,
    help="Replace a file that kg2tax did not write, or that has been changed since.",
)
update_endpoint = click.option(
    "--update-endpoint", metavar="URL", help="Where updates go, if not the store's usual place."
)

connection = _all(
    click.option(
        "--user",
        metavar="NAME",
        callback=_only_a_name,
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
    click.option("--client-cert", type=FILE, help="Log in with this PEM certificate."),
    click.option("--client-key", type=FILE, help="The key of that certificate, if it is apart."),
    click.option(
        "--header",
        "headers",
        metavar="'NAME: VALUE'",
        multiple=True,
        callback=_headers,
        help="Send this HTTP header too; repeatable. Keep a secret one in KG2TAX_HEADERS.",
    ),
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
    click.option(
        "--context",
        "contexts",
        metavar="URL=FILE",
        multiple=True,
        callback=_files_by_url,
        help="Read this remote JSON-LD context from a local file; repeatable.",
    ),
    click.option(
        "--language",
        metavar="TAG",
        help="The language of labels and of literal tags.  [default: the commonest]",
    ),
    connection,
)

predicates = click.option(
    "--predicate",
    "predicates",
    metavar="IRI",
    multiple=True,
    help="Whose objects are the tags; repeatable. A path such as 'ex:a/ex:b' or '^ex:a' works "
    "too.  [default: rdf:type]",
)
split = click.option(
    "--split", metavar="TEXT", help="Split literal tags, or cells, at this separator."
)
asserted = click.option(
    "--asserted",
    is_flag=True,
    help="Vouch that no reasoner, and no earlier result, has added to the types.",
)
ignore_ontology = click.option(
    "--ignore-ontology", is_flag=True, help="Disregard the source's own axioms."
)

tagging = _all(
    predicates,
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
    split,
    click.option(
        "--column",
        "columns",
        metavar="HEADING",
        multiple=True,
        help="In a spreadsheet: first that of the subjects, and then each of their tags.",
    ),
    click.option(
        "--sample",
        type=click.IntRange(min=1),
        metavar="N",
        help="Draw at most this many subjects of each tag from an endpoint, and estimate counts.",
    ),
    click.option(
        "--tags-under", metavar="IRI", help="With --sample, take only this class and those below."
    ),
    asserted,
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
        help="auto (the default) weighs counts, names and properties; smict is the published "
        "method, which goes by counts alone.",
    ),
    click.option(
        "--min-probability",
        type=float,
        default=0.8,
        show_default=True,
        metavar="P",
        help="Write the axioms that are at least this likely to be true. 0 gives the best guess.",
    ),
    click.option("--new-classes", is_flag=True, help="Also write parents that kg2tax invents."),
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

hierarchy_predicate = click.option(
    "--hierarchy-predicate",
    metavar="IRI",
    help="Read and write the hierarchy with this predicate, child first.",
)
decisions = click.option(
    "--decisions", type=FILE, help="What you accepted and rejected, as the review page saves it."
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
    ignore_ontology,
    hierarchy_predicate,
    decisions,
    click.option(
        "--namespace",
        "namespaces",
        metavar="IRI",
        multiple=True,
        help="A namespace of your own classes; repeatable.  [default: all but well-known ones]",
    ),
)

model = _all(
    click.option("--model", metavar="NAME", help="Ask this language model."),
    click.option(
        "--model-url",
        metavar="URL",
        help="Its chat-completions base URL, such as http://localhost:11434/v1. A key comes from "
        "KG2TAX_MODEL_KEY.",
    ),
    click.option(
        "--answers",
        type=FILE,
        metavar="FILE.tsv",
        help="The model's answers. With --model, what the file lacks is asked and added.",
    ),
    click.option(
        "--model-context",
        default=8000,
        show_default=True,
        metavar="TOKENS",
        help="What one request and its reply may take together.",
    ),
    click.option(
        "--model-requests",
        default=4,
        show_default=True,
        metavar="N",
        help="Send so many at a time.",
    ),
    dry_run,
)

writing = _all(
    click.option(
        "-o",
        "--output",
        type=FILE,
        help="Write a file: .owl, .rdf, .ttl, .nt or .jsonld. A taxonomy may also be a sheet: "
        ".csv, .tsv or .xlsx.",
    ),
    click.option("--to-graph", metavar="IRI", help="Write a named graph, replacing kg2tax's own."),
    report,
    force,
)
