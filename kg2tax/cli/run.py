"""The steps that the commands share: check the outputs, call the API, write, warn and print."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

import kg2tax
from kg2tax.cli.terminal import ProgressLine, say, say_json, shortened, warn
from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.core.messages import counted, first_few
from kg2tax.export.files import FileKind, check_output, is_replaceable

Returned = TypeVar("Returned")


class Output(NamedTuple):
    """What an option such as --report writes: a kind of file, by this method of the result."""

    kind: FileKind
    method: str


class Run:
    """One run of a command, which starts with `call` and ends with `finish`.

    `options` has the value of each flag and argument, and `writers` the flags that name outputs.
    """

    def __init__(self, options: Mapping[str, Any], writers: Mapping[str, Output]) -> None:
        self.progress = ProgressLine()
        self.options: Any = {**options, "progress": self.progress.show}
        if options["user"] and not os.environ.get("KG2TAX_PASSWORD"):
            self.options["password"] = cache(self._ask_password)
        self.writers = {name: writer for name, writer in writers.items() if options[name]}
        self.changes: list[kg2tax.Change] = []

    def call(self, task: Callable[..., Returned], **further: Any) -> Returned:
        """Calls a function of the API, with those of the options that are its parameters."""
        if self.writers:
            self._check_files()
        if self.options.get("to_graph"):
            self._check_graph()
        parameters = inspect.signature(task).parameters
        keywords = {name: value for name, value in self.options.items() if name in parameters}
        return task(**keywords, **further)

    def finish(self, result: Any, lines: Iterable[str], **further: Any) -> None:
        """Writes the outputs. Then prints the `lines`, or else JSON with the `further` keys.

        `lines` is read only after the writing, so a generator can include `written`.
        """
        self._write(result)
        self.progress.stop()
        lines = [] if self.options["as_json"] else list(lines)
        warn(warning for warning in result.warnings if warning not in lines)
        warn(warning for change in self.changes for warning in change.warnings)
        if not self.options["as_json"]:
            say(*lines)
        elif "output" in self.options:
            say_json({**result.to_dict(), "written": list(map(vars, self.changes)), **further})
        else:
            say_json({**result.to_dict(), **further})

    def written(self, *, axioms: bool = True) -> Iterator[str]:
        """A line for each output. With `axioms`, also how it differs from the one it replaced."""
        verb = "Would write" if self.options["dry_run"] else "Wrote"
        for change in self.changes:
            amount = counted(change.triples, "triple") if change.triples else "the taxonomy"
            yield f"{verb} {amount} to {change.target}."
            if change.replaces_result and axioms:
                yield from _differences(change)
        for name in self.writers:
            if name != "output":
                yield f"{verb} the {name} to {self.options[name]}."
        if not (self.writers or self.changes):
            yield "Nothing was written. Add -o FILE, --to-graph IRI or --report FILE.html."

    def _check_files(self) -> None:
        """Refuses, before the long read, any output that would lose data."""
        options = self.options
        outputs = [options[name] for name in (*self.writers, "answers") if options.get(name)]
        if len(set(map(os.path.realpath, outputs))) < len(outputs):
            raise UsageError("Two outputs name the same file.")
        sources = [Path("/dev/stdin" if name == "-" else name) for name in options["source"]]
        documents = [*(options.get("ontology") or ()), options.get("gold")]
        unwritten = (value for name, value in options.items() if name not in self.writers)
        others = [Path(name) for name in documents if name]
        others += (value for value in unwritten if isinstance(value, Path))
        for name, writer in self.writers.items():
            # A pattern such as *.ttl may take in the last result. That gives no data, so it may
            # be replaced although it is among the sources.
            path = options[name]
            is_own = is_replaceable(path, writer.kind)
            inputs = others if is_own else others + sources
            check_output(path, writer.kind, inputs=inputs, force=options["force"] or is_own)

    def _check_graph(self) -> None:
        from kg2tax.rdf.terms import parse_iri
        from kg2tax.sources.opening import target_endpoint

        store = target_endpoint(self.options["source"], self.options)
        store.check_target(parse_iri(self.options["to_graph"]))

    def _write(self, result: Any) -> None:
        options = self.options
        if "output" in options:
            # Only the read has shown which files a pattern or a folder stood for.
            for name in self.writers:
                result.check_destination(options[name])
        for name, writer in self.writers.items():
            save = partial(getattr(result, writer.method), options[name], force=options["force"])
            if name == "output":
                self.changes.append(save(dry_run=options["dry_run"]))
            elif not options["dry_run"]:
                save()
        if options.get("to_graph"):
            self.changes.append(result.publish(options["to_graph"], dry_run=options["dry_run"]))

    def _ask_password(self) -> str:
        if not sys.stdin.isatty():
            raise EndpointError("--user needs a password. Set KG2TAX_PASSWORD.")
        self.progress.stop()
        return str(click.prompt(f"Password for {self.options['user']}", hide_input=True, err=True))


def _differences(change: "kg2tax.Change") -> Iterator[str]:
    yield (
        f"Against the earlier result there: {counted(len(change.added), 'axiom')} added, "
        f"{len(change.removed):,} removed."
    )
    for sign, axioms in (("+", change.added), ("-", change.removed)):
        lines = [
            f"  {sign} {change.labels[low]} under {change.labels[high]}" for low, high in axioms
        ]
        yield from shortened(lines, 8)
    sizes = [f"{change.labels[iri]} ({old:,} to {new:,})" for iri, old, new in change.resized]
    for title, names in (
        ("New classes", [change.labels[iri] for iri in change.classes_added]),
        ("Classes that are gone", [change.labels[iri] for iri in change.classes_removed]),
        ("Classes that changed much in size", sizes),
    ):
        if names:
            yield f"{title}: {first_few(names, 12)}."
