"""Checks where a command will write before it starts, writes there, and says what changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg2tax.cli.terminal import counted, shortened
from kg2tax.errors import UsageError

if TYPE_CHECKING:
    from kg2tax.commands.results import Change, RdfResult


def check_files(*paths: Path | None) -> None:
    from kg2tax.export.atomic import check_writable

    named = [path for path in paths if path]
    if len({path.resolve() for path in named}) < len(named):
        raise UsageError("Two outputs name the same file.")
    for path in named:
        check_writable(path)


@dataclass(frozen=True)
class Destinations:
    output: Path | None
    to_graph: str | None
    report: Path | None
    dry_run: bool

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Destinations":
        """Removes the `writing` options from a command's."""
        return cls(*(options.pop(name) for name in cls.__annotations__))

    def check(self, sources: Sequence[str], options: Any, *other_files: Path | None) -> None:
        """Finds what it can before the long read."""
        from kg2tax.export.serialising import syntax_for
        from kg2tax.rdf.terms import parse_iri
        from kg2tax.sources.opening import target_endpoint

        if self.output:
            syntax_for(self.output)
        check_files(self.output, self.report, *other_files)
        if self.to_graph:
            target_endpoint(sources, options).check_target(parse_iri(self.to_graph))

    def write(self, result: "RdfResult") -> list["Change"]:
        for path in filter(None, (self.output, self.report)):
            result.check_destination(path)
        changes = [result.save(self.output, dry_run=self.dry_run)] if self.output else []
        if self.report and not self.dry_run:
            result.report(self.report)
        if self.to_graph:
            changes.append(result.publish(self.to_graph, dry_run=self.dry_run))
        return changes

    def describe(self, changes: Sequence["Change"]) -> Iterator[str]:
        verb = "Would write" if self.dry_run else "Wrote"
        for change in changes:
            yield f"{verb} {counted(change.triples, 'triple')} to {change.target}."
            if change.replaces_result:
                yield from _differences(change)
        if self.report:
            yield f"{verb} the report to {self.report}."
        elif not changes:
            yield "Nothing was written. Add -o FILE, --to-graph IRI or --report FILE.html."


def axiom_line(child: str, parent: str) -> str:
    from kg2tax.rdf.terms import local_name

    return f"{local_name(f'<{child}>')} under {local_name(f'<{parent}>')}"


def _differences(change: "Change") -> Iterator[str]:
    yield (
        f"Against the earlier result there: {counted(len(change.added), 'axiom')} added, "
        f"{len(change.removed):,} removed."
    )
    for sign, axioms in (("+", change.added), ("-", change.removed)):
        yield from shortened([f"  {sign} {axiom_line(*axiom)}" for axiom in axioms], 8)
