"""`kg2tax explain`"""

from collections.abc import Iterator

import kg2tax
from kg2tax.cli.options import SOURCES, Flag, command
from kg2tax.cli.run import Run
from kg2tax.cli.terminal import model_lines, split_lines
from kg2tax.core.messages import counted
from kg2tax.options import ExplainOptions


@command(
    ExplainOptions,
    SOURCES,
    Flag(["--tag"], metavar="IRI", required=True, help="The tag: its IRI, or else its name."),
    short_help="Say why a tag stands where it does.",
)
def explain(run: Run) -> None:
    """Say why induce, given the same source and choices, puts a tag where it does.

    \b
    Examples:
      kg2tax explain films.ttl --tag http://example.org/Western
      kg2tax explain films.ttl --tag Western --parent Drama
    """
    result = run.call(kg2tax.explain)
    run.finish(result, _lines(result))


def _lines(result: "kg2tax.Explanation") -> Iterator[str]:
    yield f"{result.label} <{result.tag}> has {counted(result.subjects, 'subject')}."
    yield " > ".join(("Thing", *result.path))
    if result.definition:
        yield f"Definition: {result.definition}"
    yield from split_lines(result.splits, len(result.splits))
    if not result.parents:
        yield "It stays under owl:Thing: no parent for it is written."
    yield from model_lines(result.model)
    if result.answer:
        yield f"Its answer for this tag: {result.answer}"
    sections = {
        "Asked about": (result.asked,) if result.asked else (),
        "Parents": result.parents,
        "Runners-up": result.runners_up,
    }
    for title, candidates in sections.items():
        if candidates:
            yield from ("", f"{title}:")
        for other in candidates:
            likely = "" if other.probability is None else f", probability {other.probability:.3f}"
            yield f"  {other.label}{likely}. {other.reason}"
            yield (
                f"    It has {counted(other.subjects, 'subject')}, and is a tag of "
                f"{other.support:,} of the {result.subjects:,} ({other.confidence:.1%})."
            )
            if other.evidence:
                weights = (f"{kind} {weight:+.2f}" for kind, weight in other.evidence.items())
                yield f"    Log odds: {', '.join(weights)}."
            if other.counter_examples:
                yield f"    Counter-examples: {', '.join(other.counter_examples)}"
