"""`kg2tax types`"""

from collections.abc import Iterator
from typing import Any

import kg2tax
from kg2tax.cli.options import SOURCES, WRITING, command, flags_of, output
from kg2tax.cli.terminal import counted, roughly, say, say_json, session, shortened, table, warn
from kg2tax.cli.writing import Destinations
from kg2tax.options import DryRunOption, TypesOptions


@command(
    TypesOptions,
    SOURCES,
    *WRITING,
    output(
        "--table",
        metavar="FILE.tsv",
        help="Write up to five types for each subject, and the stated ones that look wrong.",
    ),
    *flags_of(DryRunOption),
    short_help="Predict the types that subjects lack.",
)
def types(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Learn from the typed subjects of a graph, and propose missing and more specific types.

    With --predicate it proposes topics or keywords instead.

    \b
    Examples:
      kg2tax types films.ttl -o types.ttl --table types.tsv
      kg2tax types papers.nt.gz --predicate dct:subject --report topics.html
      kg2tax types http://localhost:3030/films/sparql --to-graph http://example.org/types
    """
    destinations = Destinations.taken_from(options)
    del options["dry_run"]
    with session(options) as options:
        destinations.check(sources, options)
        result = kg2tax.types(sources, **options)
        changes = destinations.write(result)
    warn([*result.warnings, *(warning for change in changes for warning in change.warnings)])
    if as_json:
        say_json({**result.to_dict(), "written": list(map(vars, changes))})
        return
    rows = [
        [each["label"], f"{each['written']:,}", f"{each['suggested']:,}"]
        for each in result.by_class()
    ]
    if rows:
        say(*shortened(table([["Type", "Written", "Suggested"], *rows]), 21), "")
    say(*_summary(result.summary()), *destinations.describe(changes, axioms=False))


def _summary(counts: dict[str, Any]) -> Iterator[str]:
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
