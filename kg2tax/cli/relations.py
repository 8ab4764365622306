"""`kg2tax relations`"""

from collections.abc import Iterator
from typing import Any

import kg2tax
from kg2tax.cli.options import SOURCES, WRITING, command, output
from kg2tax.cli.terminal import counted, model_lines, say, say_json, session, warn
from kg2tax.cli.writing import Destinations
from kg2tax.options import RelationsOptions

_EXAMPLE_WIDTH = 80


@command(
    RelationsOptions,
    SOURCES,
    *WRITING,
    output("--pairs", metavar="FILE.tsv", help="Write each pair's cluster."),
    short_help="Split a vague predicate, or mention pairs in text, into relations.",
)
def relations(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find the relations that a vague predicate hides, and make each a sub-property.

    Without --predicate, SOURCE holds mention pairs in text: a JSON Lines file (.jsonl, or - for
    standard input) with the fields text, e1 and e2, or a graph of NIF annotations.

    \b
    Examples:
      kg2tax relations films.ttl --predicate dct:relation -o relations.owl
      kg2tax relations sentences.jsonl --pairs pairs.tsv --report relations.html
      kg2tax relations sentences.jsonl --decisions decisions.txt -o relations.owl
    """
    destinations = Destinations.taken_from(options)
    with session(options) as options:
        destinations.check(sources, options)
        result = kg2tax.relations(sources, **options)
        changes = destinations.write(result)
    warn([*result.warnings, *(warning for change in changes for warning in change.warnings)])
    if as_json:
        say_json({**result.to_dict(), "written": list(map(vars, changes))})
        return
    say(*_listing(result), "", *_summary(result), *destinations.describe(changes))


def _listing(result: "kg2tax.Relations") -> Iterator[str]:
    width = max((len(f"{each.support:,}") for each in result.properties), default=0)
    for each in result.properties:
        example = min(each.examples, key=len)
        cut = "…" if len(example) > _EXAMPLE_WIDTH else ""
        yield f"{each.support:{width},}  {each.label}"
        yield f"{'':{width}}    e.g. {example[:_EXAMPLE_WIDTH]}{cut}"


def _summary(result: "kg2tax.Relations") -> Iterator[str]:
    counts, scores = result.summary(), result.scores
    sigma = f", σ² {counts['sigma_squared']:.3g}" if counts["sigma_squared"] else ""
    yield (
        f"{counted(counts['pairs'], 'pair')}, {counted(counts['relations'], 'relation')} "
        f"(method {counts['method']}{sigma})."
    )
    yield from model_lines(result.model)
    if counts["found"] == 1:
        yield "Nothing in their contexts splits them."
    if counts["unassigned"]:
        yield f"{counted(counts['unassigned'], 'pair')} unassigned, for want of a shared context."
    if counts["rejected_pairs"]:
        yield f"{counted(counts['rejected_pairs'], 'pair')} left out with a rejected relation."
    if scores:
        yield (
            f"Against {counted(scores.relations, 'known relation')}: mapped precision "
            f"{scores.precision:.3f}, recall {scores.recall:.3f}, F {scores.f1:.3f}; "
            f"B³ F {scores.b_cubed_f1:.3f}; ARI {scores.ari:.3f}."
        )
