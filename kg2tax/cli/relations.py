"""`kg2tax relations`"""

from collections.abc import Iterator

import kg2tax
from kg2tax.cli.options import SOURCES, command, output, rdf_outputs
from kg2tax.cli.run import Run
from kg2tax.cli.terminal import model_lines
from kg2tax.core.messages import counted
from kg2tax.export.files import RDF, TABLE
from kg2tax.options import RelationsOptions

_EXAMPLE_WIDTH = 80


@command(
    RelationsOptions,
    SOURCES,
    *rdf_outputs(RDF),
    output("--pairs", TABLE, "save_pairs", "Write each pair's cluster."),
    short_help="Split a vague predicate, or mention pairs in text, into relations.",
)
def relations(run: Run) -> None:
    """Find the relations that a vague predicate hides, and make each a sub-property.

    Without --predicate, SOURCE holds mention pairs in text: a JSON Lines file (.jsonl, or - for
    standard input) with the fields text, e1 and e2, or a graph of NIF annotations.

    \b
    Examples:
      kg2tax relations films.ttl --predicate dct:relation -o relations.owl
      kg2tax relations sentences.jsonl --pairs pairs.tsv --report relations.html
      kg2tax relations sentences.jsonl --decisions decisions.txt -o relations.owl
    """
    result = run.call(kg2tax.relations)
    run.finish(result, _lines(result, run))


def _lines(result: "kg2tax.Relations", run: Run) -> Iterator[str]:
    width = max((len(f"{each.support:,}") for each in result.properties), default=0)
    for each in result.properties:
        example = min(each.examples, key=len)
        cut = "…" if len(example) > _EXAMPLE_WIDTH else ""
        yield f"{each.support:{width},}  {each.label}"
        yield f"{'':{width}}    e.g. {example[:_EXAMPLE_WIDTH]}{cut}"
    yield ""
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
    yield from run.written()
