"""Checks where a command will write before it starts, writes there, and says what changed."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kg2tax.cli.terminal import counted, shortened
from kg2tax.core.errors import UsageError
from kg2tax.options import InduceOptions, PathName, declared

if TYPE_CHECKING:
    from kg2tax.export.results import Change, RdfResult

# Each option that names a file other than the RDF, and the method of a result that writes it.
_WRITERS = {"report": "report", "table": "save_table", "pairs": "save_pairs", "patch": "save_patch"}
_INPUT_OPTIONS = (
    "ontology",
    "gold",
    *(name for name, (hint, _) in declared(InduceOptions).items() if hint == PathName | None),
)


def _check_outputs(*, force: bool, **paths: Path | None) -> None:
    """Raises unless each file can be written with nothing lost. The keywords are the options'."""
    from kg2tax.export import files

    named = {option: path for option, path in paths.items() if path}
    given = click.get_current_context().params
    written = [*named.values(), *_each(given.get("answers"))]
    if len(set(map(os.path.realpath, written))) < len(written):
        raise UsageError("Two outputs name the same file.")
    sources = [Path("/dev/stdin" if name == "-" else name) for name in given["sources"]]
    others = [Path(name) for option in _INPUT_OPTIONS for name in _each(given.get(option))]
    kinds = {"output": files.RDF, "report": files.PAGE, "patch": files.PATCH}
    if click.get_current_context().command.name == "induce":
        kinds["output"] = {**files.RDF, **files.SHEET}
    for option, path in named.items():
        kind = kinds.get(option, files.TABLE)
        own = files.is_replaceable(path, kind)
        # A pattern such as *.ttl may well take in the last result, which gives no data.
        files.check_output(
            path, kind, inputs=others if own else others + sources, force=force or own
        )


def _each(value: Any) -> Sequence[Any]:
    return value if isinstance(value, tuple) else [value] if value else []


@dataclass(frozen=True)
class Destinations:
    output: Path | None
    to_graph: str | None
    others: Mapping[str, Path]  # by option
    dry_run: bool
    force: bool

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Destinations":
        """Removes the options that say where to write from a command's."""
        output, to_graph = options.pop("output", None), options.pop("to_graph", None)
        others = {name: path for name in _WRITERS if (path := options.pop(name, None))}
        return cls(output, to_graph, others, options["dry_run"], options.pop("force"))

    @property
    def report(self) -> Path | None:
        return self.others.get("report")

    def check(self, sources: Sequence[str], options: Any) -> None:
        """Finds what it can before the long read."""
        from kg2tax.rdf.terms import parse_iri
        from kg2tax.sources.opening import target_endpoint

        _check_outputs(force=self.force, output=self.output, **self.others)
        if self.to_graph:
            target_endpoint(sources, options).check_target(parse_iri(self.to_graph))

    def write(self, result: "RdfResult") -> list["Change"]:
        # Only the read shows which files a pattern or a folder stood for.
        for path in filter(None, (self.output, *self.others.values())):
            result.check_destination(path)
        changes = []
        if self.output:
            changes.append(result.save(self.output, dry_run=self.dry_run, force=self.force))
        self.write_others(result)
        if self.to_graph:
            changes.append(result.publish(self.to_graph, dry_run=self.dry_run))
        return changes

    def write_others(self, result: object) -> None:
        for option, path in () if self.dry_run else self.others.items():
            getattr(result, _WRITERS[option])(path, force=self.force)

    def describe(self, changes: Sequence["Change"], *, axioms: bool = True) -> Iterator[str]:
        verb = "Would write" if self.dry_run else "Wrote"
        for change in changes:
            amount = counted(change.triples, "triple") if change.triples else "the taxonomy"
            yield f"{verb} {amount} to {change.target}."
            if change.replaces_result and axioms:
                yield from _differences(change)
        for option, path in self.others.items():
            yield f"{verb} the {option} to {path}."
        if not (changes or self.others):
            yield "Nothing was written. Add -o FILE, --to-graph IRI or --report FILE.html."


def _differences(change: "Change") -> Iterator[str]:
    yield (
        f"Against the earlier result there: {counted(len(change.added), 'axiom')} added, "
        f"{len(change.removed):,} removed."
    )
    for sign, axioms in (("+", change.added), ("-", change.removed)):
        lines = [
            f"  {sign} {change.labels[low]} under {change.labels[high]}" for low, high in axioms
        ]
        yield from shortened(lines, 8)
