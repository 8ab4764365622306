"""`kg2tax inspect`"""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import kg2tax
from kg2tax.cli.options import SOURCES, command
from kg2tax.cli.run import Run
from kg2tax.cli.terminal import shortened, split_lines, table
from kg2tax.core.messages import counted, first_few
from kg2tax.options import InspectOptions
from kg2tax.options.keywords import as_arguments

_KINDS = {"data": "", "result": "kg2tax's own; not read", "system": "the store's own; not read"}
_ANCESTORS = {
    True: "stated. Subjects carry broader tags too, so counts can show the hierarchy.",
    False: "mostly not stated, so the hierarchy must come from names, properties or an ontology.",
    None: "unknown, as too many tags share subjects. Raise --min-support.",
}


@command(InspectOptions, SOURCES, short_help="Look at an unknown source, and see what to run next.")
def inspect(run: Run) -> None:
    """Show what a source holds, which predicates could give tags, and what to run next.

    \b
    Examples:
      kg2tax inspect http://localhost:8890/sparql
      kg2tax inspect dump.nq.gz
    """
    result = run.call(kg2tax.inspect)
    command, steps = _next_steps(result, run.options)
    splits = [""] * bool(result.splits) + list(split_lines(result.splits))
    lines = [*_tables(result), *_findings(result), *splits, "", "Next:", *steps]
    run.finish(result, lines, next_command=command)


def _next_steps(
    result: "kg2tax.Inspection", options: Mapping[str, Any]
) -> tuple[str | None, list[str]]:
    """The one command to run next, and the lines that show it with any others."""
    from kg2tax.rdf.addresses import safe_address
    from kg2tax.sources.opening import is_endpoint

    if not (result.candidates or result.suggested_options or result.is_ontology or result.shapes):
        return None, ["  Nothing here could give tags. Add the files that describe these subjects."]
    names = [safe_address(name) if is_endpoint(name) else name for name in options["source"]]
    reading = shlex.join([*names, *_repeated(options)])
    command = f"kg2tax induce {reading} {shlex.join(result.suggested_options)}".rstrip()
    steps = [f"  {command}"]
    if result.is_ontology:
        with_data = shlex.join(word for name in names for word in ("--ontology", name))
        is_file = not is_endpoint(options["source"][0])
        use = f"kg2tax induce YOUR_DATA {with_data}" if is_file else command
        if not result.tags:
            audit = ["Or, to check it on its own:", f"  kg2tax audit {reading}"]
            command, steps = use, [f"  {use}", *audit]
        elif is_file:
            steps = [f"  {use}", "Or, for the individuals that it has itself:", *steps]
    elif result.shapes or any(each.written for each in result.splits):
        sample = as_arguments({"sample": result.suggested_keywords.get("sample")})
        plain = f"  kg2tax induce {reading} {shlex.join(sample)}".rstrip()
        others = ["Or, to order the values of one property instead:", *steps]
        steps = [plain, *(others if [plain] != steps else ())]
    elif result.tags and not (result.tags.ancestors_stated or result.tags.with_parent):
        steps.append("Add --new-classes to have parent classes invented too, for you to review.")
    if result.untagged:
        shared = ("predicates", "split", "hierarchy_predicate", "language")
        kept = as_arguments({name: result.suggested_keywords.get(name) for name in shared})
        steps.append(f"{counted(result.untagged, 'subject')} may lack such a tag. To predict it:")
        steps.append(f"  kg2tax types {reading} {shlex.join(kept)}".rstrip())
    return command, steps


def _tables(result: "kg2tax.Inspection") -> Iterator[str]:
    graphs = [
        [graph.iri or "(default graph)", f"{graph.triples:,}", _KINDS[graph.kind]]
        for graph in sorted(result.graphs, key=lambda graph: (graph.kind, -graph.triples))
    ]
    if graphs:
        yield from (*shortened(table([["Graph", "Triples", ""], *graphs]), 16), "")
    predicates = (*result.candidates, *result.other_predicates)
    plain = sum(not each.iri.startswith("<") for each in predicates)
    if graphs:
        yield f"{counted(result.subjects, 'subject')}, {counted(plain, 'predicate')}."
    elif result.candidates:
        yield f"About {counted(result.subjects, 'subject')} with tags. Counts are from a sample."
    if result.candidates:
        rows = [
            [each.name, f"{each.values:,}", f"{each.coverage:.0%}", f"{each.cooccurrence:.0%}"]
            for each in result.candidates
        ]
        headings = ["Could give tags", "Tags", "Coverage", "Co-occurrence"]
        yield from shortened(table([headings, *rows]), 9)
        yield "Coverage: subjects that have it. Co-occurrence: of those, the ones with several."
    if result.columns:
        rows = [
            [
                first_few(each.headings, 3),
                f"{each.tags:,}",
                f"{each.coverage:.0%}",
                "; ".join(text[:30] for text in each.examples),
            ]
            for each in result.columns
        ]
        yield from (*table([["Could give tags", "Tags", "Rows", "Examples"], *rows]), "")
    yield from result.sheets


def _findings(result: "kg2tax.Inspection") -> Iterator[str]:
    from kg2tax.rdf.terms import abbreviated

    if result.is_ontology:
        yield from ("", "This is mostly an ontology. A taxonomy is induced from data that uses it.")
        if result.hierarchy_links and not result.tags:
            yield f"Hierarchy: {counted(result.hierarchy_links, 'link')}."
    if result.shapes:
        yield from ("", f"There are no types. The properties give {first_few(result.shapes)}.")
    if not (tags := result.tags):
        return
    best, *others = tags.languages or [""]
    language = f", in {best}" * bool(best) + f" (also {', '.join(others[:8])})" * bool(others)
    where = f"under {result.candidates[0].name}" if result.candidates else "in the sheet"
    yield from ("", f"Tags:      {tags.tags:,} {where}, on {counted(tags.subjects, 'subject')}.")
    if 2 * tags.literals > tags.tags:
        yield f"Labels:    the tags are literals{language}."
    elif tags.labelled:
        yield f"Labels:    on {tags.labelled:,} of the tags{language}."
    else:
        yield "Labels:    none, so names come from the IRIs. An --ontology can supply labels."
    if tags.hierarchy_predicate:
        predicate = abbreviated(f"<{tags.hierarchy_predicate}>")
        yield f"Hierarchy: {predicate} gives a parent to {tags.with_parent:,} of the tags."
    else:
        yield "Hierarchy: none in the source. If you have one, add it with --ontology."
    yield f"Ancestors: {_ANCESTORS[tags.ancestors_stated]}"


def _repeated(options: Mapping[str, Any]) -> list[str]:
    """The options of this run that the next one needs as well. A header's value may be secret."""
    contexts = [f"{url}={file}" for url, file in (options["contexts"] or {}).items()]
    headers = [f"{name}: VALUE" for name in options["headers"] or ()]
    names = "graphs contexts user ca_file client_cert client_key headers skip_invalid".split()
    kept = {name: options[name] for name in names}
    return as_arguments(kept | {"contexts": contexts, "headers": headers})
