"""`kg2tax audit`"""

from collections.abc import Iterator
from itertools import groupby

import kg2tax
from kg2tax.cli.options import FORCE, REPORT, SOURCES, command, output, table_output
from kg2tax.cli.run import Run
from kg2tax.cli.terminal import model_lines, shortened
from kg2tax.core.errors import UsageError
from kg2tax.core.messages import counted
from kg2tax.export.files import PATCH
from kg2tax.options import AuditOptions

_FOUND_ERRORS, _COULD_NOT_JUDGE = 1, 2


@command(
    AuditOptions,
    SOURCES,
    REPORT,
    table_output("List each offending subject."),
    output(
        "--patch",
        PATCH,
        "save_patch",
        "Write the SPARQL Update that applies --decisions to the ontology.",
    ),
    FORCE,
    short_help="Find where an ontology and its data disagree.",
    failure_status=_COULD_NOT_JUDGE,
)
def audit(run: Run) -> None:
    """Hold an ontology against the data.

    Exits with 1 if any finding is an error, and with 2 if it could not judge.

    \b
    Examples:
      kg2tax audit films.ttl --ontology ontology.owl --report audit.html
      kg2tax audit films.ttl --ontology ontology.owl --decisions decisions.txt --patch fix.ru
      kg2tax audit http://localhost:3030/films/sparql --table subjects.tsv
    """
    if run.options["patch"] and not run.options["decisions"]:
        raise UsageError("--patch writes the changes in --decisions, so it needs that file.")
    result = run.call(kg2tax.audit)
    run.finish(result, _lines(result, run))
    if result.counts["error"]:
        raise SystemExit(_FOUND_ERRORS if result.complete else _COULD_NOT_JUDGE)


def _lines(result: "kg2tax.Audit", run: Run) -> Iterator[str]:
    for (severity, kind), group in groupby(result.findings, lambda f: (f.severity, f.kind)):
        lines = [
            f"  {finding.message}"
            + (f" Example: {finding.examples[0]}" if finding.examples else "")
            for finding in group
        ]
        yield f"{severity}: {kind} ({len(lines):,})"
        yield from shortened(lines, 30 if severity == "error" else 5, "--report or --json has all")
        yield ""
    counts = result.counts
    waived = f", {len(result.waived):,} waived" if result.waived else ""
    yield from model_lines(result.model)
    yield f"The data could test {result.tested_axioms:,} of {counted(result.axioms, 'axiom')}."
    yield (
        f"{counted(counts['error'], 'error')}, {counted(counts['warning'], 'warning')}, "
        f"{counts['info']:,} for information{waived}."
    )
    if result.added or result.removed:
        yield (
            f"The decisions add {counted(len(result.added), 'axiom')} and remove "
            f"{len(result.removed):,}. Their findings stay until the patch is applied."
        )
    if not result.complete:
        yield "The audit could not judge the whole ontology, since an import is missing."
    if run.writers:
        yield from run.written()
