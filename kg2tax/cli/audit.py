"""`kg2tax audit`"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import click

import kg2tax
from kg2tax.cli import options as shared
from kg2tax.cli.terminal import counted, say, say_json, session, shortened, warn
from kg2tax.cli.writing import check_outputs, force


@click.command(short_help="Find where an ontology and its data disagree.")
@shared.sources
@shared.ontology
@shared.report
@force
@shared.tagging
@shared.reading
@shared.as_json
def audit(sources: tuple[str, ...], report: Path | None, as_json: bool, **options: Any) -> None:
    """Hold an ontology against the data. Exits with 1 if any finding is an error.

    \b
    Examples:
      kg2tax audit films.ttl --ontology ontology.owl
      kg2tax audit http://localhost:3030/films/sparql --report audit.html
    """
    forced = options.pop("force")
    check_outputs(force=forced, report=report)
    with session(options) as options:
        result = kg2tax.audit(sources, **options)
    if report:
        result.report(report, force=forced)
    warn(result.warnings)
    say_json(result.to_dict()) if as_json else say(*_lines(result))
    if result.counts["error"]:
        raise SystemExit(1)


def _lines(result: "kg2tax.Audit") -> Iterator[str]:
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
    yield (
        f"{counted(counts['error'], 'error')}, {counted(counts['warning'], 'warning')}, "
        f"{counts['info']:,} for information."
    )
