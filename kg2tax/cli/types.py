"""`kg2tax types`"""

from collections.abc import Iterator

import kg2tax
from kg2tax.cli.options import SOURCES, command, flags_of, rdf_outputs, table_output
from kg2tax.cli.run import Run
from kg2tax.cli.terminal import roughly, shortened, table
from kg2tax.core.messages import counted
from kg2tax.export.files import RDF
from kg2tax.options import DryRunOption, TypesOptions


@command(
    TypesOptions,
    SOURCES,
    *rdf_outputs(RDF),
    table_output("Write up to five types for each subject, and the stated ones that look wrong."),
    *flags_of(DryRunOption),
    short_help="Predict the types that subjects lack.",
)
def types(run: Run) -> None:
    """Learn from the typed subjects of a graph, and propose missing and more specific types.

    With --predicate it proposes topics or keywords instead.

    \b
    Examples:
      kg2tax types films.ttl -o types.ttl --table types.tsv
      kg2tax types papers.nt.gz --predicate dct:subject --report topics.html
      kg2tax types http://localhost:3030/films/sparql --to-graph http://example.org/types
    """
    result = run.call(kg2tax.types)
    run.finish(result, _lines(result, run))


def _lines(result: "kg2tax.Types", run: Run) -> Iterator[str]:
    rows = [
        [each["label"], f"{each['written']:,}", f"{each['suggested']:,}"]
        for each in result.by_class()
    ]
    if rows:
        yield from (*shortened(table([["Type", "Written", "Suggested"], *rows]), 21), "")
    counts = result.summary()
    yield f"{counted(counts['typed'], 'subject')} with a type, and {counts['untyped']:,} without."
    if (test := counts["self_test"]) and test["right"] is not None:
        yield (
            f"With the types of {test['subjects']:,} hidden, kg2tax typed {test['typed']:.0%} of "
            f"them, and {test['right']:.0%} of those types were right."
        )
    yield (
        f"{counted(counts['types'], 'type')} for {counts['newly_typed']:,} subjects that had none, "
        f"and for {counts['further_typed']:,} that had one."
    )
    if counts["types"]:
        yield f"Expect {roughly(counts['expected_wrong'])} of them to be wrong."
    if counts["why_few"]:
        yield counts["why_few"]
    if counts["unfamiliar"]:
        yield (
            f"No type is learnt for {counted(counts['unfamiliar'], 'subject')} unlike the typed "
            "ones, which may be another kind of thing."
        )
    if counts["unprecedented"]:
        yield (
            f"A type is held back for {counted(counts['unprecedented'], 'subject')}, since only "
            "a name speaks for it, or no subject of that kind has it."
        )
    if counts["withheld"]:
        yield f"{counted(counts['withheld'], 'likely type')} withheld, for a disjointness."
    if counts["suggestions"]:
        waiting = counted(counts["suggestions"], "suggestion")
        yield f"You can review {waiting} with --report or --table."
    yield from run.written(axioms=False)
