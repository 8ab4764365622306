"""`kg2tax evaluate`"""

from collections.abc import Iterator

import kg2tax
from kg2tax.cli.options import FORCE, REPORT, SOURCES, Flag, command
from kg2tax.cli.run import Run
from kg2tax.cli.terminal import model_lines, table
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
def evaluate(run: Run) -> None:
    """Score a method against a gold taxonomy, which the method never sees.

    \b
    Examples:
      kg2tax evaluate films.ttl --gold ontology.ttl
      kg2tax evaluate films.ttl --gold ontology.ttl --sweep --report scores.html
    """
    result = run.call(kg2tax.evaluate)
    run.finish(result, _lines(result))


def _lines(result: "kg2tax.Evaluation") -> Iterator[str]:
    rows = [["Method", *_COLUMNS, "Wrong axioms", "Filler", "Clusters"]]
    for scores in result.rows:
        shares = [f"{getattr(scores, name):.3f}" for name in _COLUMNS.values()]
        wrong = f"{scores.wrong_axioms:,} of {scores.axioms:,}"
        rows.append([_title(scores), *shares, wrong, f"{scores.filler:,}", f"{scores.clusters:,}"])
    yield from table(rows)
    if result.calibration_error is not None:
        rows = [["Probability", "First candidates", "Expected", "Right"]]
        for fifth, each in enumerate(result.calibration):
            span = f"{fifth / 5:.1f} to {(fifth + 1) / 5:.1f}"
            shares = (
                [f"{each.probability:.0%}", f"{each.right:.0%}"] if each.candidates else ["", ""]
            )
            rows.append([span, f"{each.candidates:,}", *shares])
        yield from ("", *table(rows))
        yield f"Calibration error: {result.calibration_error:.3f}."
    yield from model_lines(result.model)
    yield from result.notes


def _title(scores: "kg2tax.Scores") -> str:
    if scores.alpha is not None:
        return f"smict, α {scores.alpha:.2f}"
    return f"auto, P ≥ {scores.min_probability:g}" if scores.min_probability else "auto, best guess"
