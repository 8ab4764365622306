"""The command line. Each command parses options, calls one function of the API and prints."""

import atexit
import gc
import os
import signal
import threading

import click

from kg2tax.cli.audit import audit
from kg2tax.cli.command import Program
from kg2tax.cli.evaluate import evaluate
from kg2tax.cli.explain import explain
from kg2tax.cli.induce import induce
from kg2tax.cli.inspect import inspect
from kg2tax.cli.relations import relations
from kg2tax.cli.remove import remove
from kg2tax.cli.types import types
from kg2tax.version import __version__

# MERGED: Settings for the whole process, which a program may make and a library must not.


def prepare_process() -> None:
    # A run makes millions of small objects and hardly a cycle, so collect far less often.
    gc.set_threshold(2_000_000)
    # Python would search every object of every library for cycles as it exits.
    atexit.register(gc.freeze)
    # polars reads this as it loads, and then hands freed memory back a second sooner.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "muzzy_decay_ms:0")
    if threading.current_thread() is threading.main_thread():
        # Like Ctrl-C, so that drafts and staging graphs are cleared away.
        signal.signal(signal.SIGTERM, signal.default_int_handler)


@click.group(
    cls=Program,
    commands=[inspect, induce, explain, audit, types, evaluate, relations, remove],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="kg2tax")
def main() -> None:
    """Induce a class taxonomy, clusters and sub-properties from a knowledge graph.

    A SOURCE is a SPARQL endpoint's URL, or RDF files, or - for standard input.

    \b
    Examples:
      kg2tax inspect http://localhost:3030/films/sparql
      kg2tax induce films.ttl -o taxonomy.owl --report taxonomy.html
    """
    prepare_process()
