"""`kg2tax evaluate`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import kg2tax
from kg2tax.cli import options as shared
from kg2tax.cli.terminal import say, say_json, session, table, warn
from kg2tax.cli.writing import check_files

_COLUMNS = {
    "Hie-F1": "hie_f1",
    "Sub-F1": "sub_f1",
    "Tag-F1": "tag_f1",
    "Ancestor P": "ancestor_precision",
    "Ancestor R": "ancestor_recall",
}


@click.command(short_help="Score a method against a gold taxonomy.")
@shared.sources
@click.option("--gold", metavar="FILE", required=True, help="The right rdfs:subClassOf axioms.")
@click.option("--sweep", is_flag=True, help="Also score smict at each α, in steps of 0.05.")
@shared.report
@shared.tagging
@shared.method
@shared.reading
@shared.as_json
def evaluate(sources: tuple[str, ...], report: Path | None, as_json: bool, **options: Any) -> None:
    """Score a method against a gold taxonomy, which the method never sees.

    \b
    Examples:
      kg2tax evaluate films.ttl --gold ontology.ttl
      kg2tax evaluate films.ttl --gold ontology.ttl --sweep --report scores.html
    """
    check_files(report)
    with session(options) as options:
        result = kg2tax.evaluate(sources, **options)
    if report:
        result.report(report)
    warn(result.warnings)
    say_json(result.to_dict()) if as_json else say(*_lines(result))


def _lines(result: "kg2tax.Evaluation") -> Iterator[str]:
    rows = [
        [
            scores.method + ("" if scores.alpha is None else f" α {scores.alpha:.2f}"),
            *(f"{getattr(scores, name):.3f}" for name in _COLUMNS.values()),
            f"{scores.wrong_axioms:,} of {scores.axioms:,}",
            f"{scores.clusters:,}",
        ]
        for scores in (result, *result.sweep)
    ]
    yield from table([["Method", *_COLUMNS, "Wrong axioms", "Clusters"], *rows])
    if result.sweep:
        best = max(result.sweep, key=lambda scores: scores.hie_f1)
        yield f"The best α for smict is {best.alpha:.2f}, with Hie-F1 {best.hie_f1:.3f}."
    if result.triplet_agreement is not None:
        yield (
            f"Triplet agreement: {result.triplet_agreement:.3f}. "
            "No gold names the new parent classes, so go by this and not by the scores for axioms."
        )
