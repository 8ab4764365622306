"""`kg2tax evaluate`"""

from collections.abc import Iterator
from typing import Any

import kg2tax
from kg2tax.cli.command import Flag
from kg2tax.cli.options import FORCE, REPORT, SOURCES, command
from kg2tax.cli.terminal import model_lines, say, say_json, session, table, warn
from kg2tax.cli.writing import Destinations
from kg2tax.options import EvaluateOptions

_COLUMNS = {
    "Hie-F1": "hie_f1",
    "Sub-F1": "sub_f1",
    "Tag-F1": "tag_f1",
    "Ancestor P": "ancestor_precision",
    "Ancestor R": "ancestor_recall",
}


@command(
    EvaluateOptions,
    SOURCES,
    Flag(["--gold"], metavar="FILE", required=True, help="The hierarchy that is right."),
    REPORT,
    FORCE,
    short_help="Score a method against a gold taxonomy.",
)
def evaluate(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Score a method against a gold taxonomy, which the method never sees.

    \b
    Examples:
      kg2tax evaluate films.ttl --gold ontology.ttl
      kg2tax evaluate films.ttl --gold ontology.ttl --sweep --report scores.html
    """
    destinations = Destinations.taken_from(options)
    with session(options) as options:
        destinations.check(sources, options)
        result = kg2tax.evaluate(sources, **options)
        destinations.write_others(result)
    warn(result.warnings)
    say_json(result.to_dict()) if as_json else say(*_lines(result))


def _lines(result: "kg2tax.Evaluation") -> Iterator[str]:
    rows = [
        [
            _title(scores),
            *(f"{getattr(scores, name):.3f}" for name in _COLUMNS.values()),
            f"{scores.wrong_axioms:,} of {scores.axioms:,}",
            f"{scores.filler:,}",
            f"{scores.clusters:,}",
        ]
        for scores in result.rows
    ]
    yield from table([["Method", *_COLUMNS, "Wrong axioms", "Filler", "Clusters"], *rows])
    if result.calibration_error is not None:
        bins = [
            [
                f"{number / 5:.1f} to {(number + 1) / 5:.1f}",
                f"{each.candidates:,}",
                *(
                    f"{share:.0%}" if each.candidates else ""
                    for share in (each.probability, each.right)
                ),
            ]
            for number, each in enumerate(result.calibration)
        ]
        yield from ("", *table([["Probability", "First candidates", "Expected", "Right"], *bins]))
        yield f"Calibration error: {result.calibration_error:.3f}."
    yield from model_lines(result.model)
    yield from result.notes


def _title(scores: "kg2tax.Scores") -> str:
    if scores.alpha is not None:
        return f"smict, α {scores.alpha:.2f}"
    return f"auto, P ≥ {scores.min_probability:g}" if scores.min_probability else "auto, best guess"
