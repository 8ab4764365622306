"""`kg2tax induce`"""

from collections.abc import Iterator
from typing import Any

import click

import kg2tax
from kg2tax.cli import options as shared
from kg2tax.cli.terminal import counted, say, say_json, session, shortened, warn
from kg2tax.cli.writing import Destinations, axiom_line
from kg2tax.errors import UsageError


@click.command(short_help="Induce a taxonomy and clusters, and write them as RDF.")
@shared.sources
@shared.writing
@click.option("--axioms-only", is_flag=True, help="Write no clusters or memberships.")
@click.option("--only-new", is_flag=True, help="Write no axiom that the ontology already gives.")
@click.option("--skos", is_flag=True, help="Write SKOS concepts in place of classes.")
@click.option("--type-memberships", is_flag=True, help="Write each membership as rdf:type too.")
@click.option("--check", is_flag=True, help="Write nothing if HermiT finds an inconsistency.")
@click.option(
    "--parts", metavar="FOLDER", help="With --scheduler, write memberships as part files."
)
@shared.tagging
@shared.method
@shared.fitting
@shared.reading
@click.option("--full-tree", is_flag=True, help="Print every class, not just the largest.")
@shared.as_json
def induce(
    sources: tuple[str, ...], parts: str | None, as_json: bool, full_tree: bool, **options: Any
) -> None:
    """Induce a class taxonomy and a cluster hierarchy from the tags of a graph's subjects.

    Without -o or --to-graph it only prints them.

    \b
    Examples:
      kg2tax induce films.ttl -o taxonomy.owl --report taxonomy.html
      kg2tax induce papers.nt.gz --predicate dct:subject --skos -o topics.ttl
      kg2tax induce http://localhost:3030/films/sparql --to-graph http://example.org/taxonomy
    """
    destinations = Destinations.taken_from(options)
    if parts and (not options["scheduler"] or options["axioms_only"] or destinations.report):
        raise UsageError("--parts needs --scheduler, and excludes --axioms-only and --report.")
    written = destinations.output or destinations.to_graph
    memberships = written and not (options["axioms_only"] or parts)
    with session(options) as options:
        destinations.check(sources, options)
        result = kg2tax.induce(
            sources, subjects=bool(memberships or destinations.report), **options
        )
        part_files = result.save_parts(parts) if parts and not destinations.dry_run else 0
        changes = destinations.write(result)
    warn(result.warnings)
    if as_json:
        say_json({**result.to_dict(), "written": list(map(vars, changes)), "parts": part_files})
    else:
        tree = result.tree(None) if full_tree else result.tree()
        say(*tree.split("\n"), "", *_summary(result))
        if part_files:
            say(f"Wrote the memberships to {counted(part_files, 'file')} in {parts}.")
        if changes or not part_files:
            say(*destinations.describe(changes))


def _summary(result: "kg2tax.Induction") -> Iterator[str]:
    counts = result.summary()
    yield (
        f"{counted(counts['subjects'], 'subject')}, "
        f"{counted(counts['classes'], 'class', 'classes')}, "
        f"{counted(counts['clusters'], 'cluster')} (method {counts['method']})."
    )
    yield (
        f"{counted(counts['axioms'], 'axiom')}: {counts['new']:,} new, {counts['known']:,} known, "
        f"{counts['entailed']:,} already entailed. "
        f"They entail {counted(counts['new_type_facts'], 'new rdf:type fact')}."
    )
    if result.withheld:
        yield f"{counted(len(result.withheld), 'axiom')} withheld:"
        reasons = {"cycle": "would close a cycle", "disjoint": "would contradict a disjointness"}
        lines = [f"  {axiom_line(w.child, w.parent)} {reasons[w.reason]}" for w in result.withheld]
        yield from shortened(lines, 8)
    if counts["unordered_classes"]:
        yield (
            f"Neither counts nor names can order {counts['unordered_classes']:,} classes against "
            "their twins; --json and --report list them."
        )
    if counts["blank_subjects"]:
        blank = counted(counts["blank_subjects"], "blank-node subject")
        yield f"{blank} counted, but can have no membership."
    if counts["checked"]:
        yield "HermiT finds the result consistent with the ontology."
