"""`kg2tax induce`"""

from collections.abc import Iterator
from typing import Any

import kg2tax
from kg2tax.cli.options import SOURCES, Flag, command, rdf_outputs, table_output
from kg2tax.cli.run import Run
from kg2tax.cli.terminal import as_flags, model_lines, roughly, shortened, split_lines
from kg2tax.core.errors import UsageError
from kg2tax.core.messages import counted
from kg2tax.export.files import RDF_OR_SHEET
from kg2tax.options import PRINTING, WHERE, InduceOptions

_KINDS_OF_GRAPH = {
    True: "Subjects here mostly carry their broader tags too, so counts are the main evidence.",
    False: "Subjects here seldom carry their broader tags, so names and properties must decide.",
}


@command(
    InduceOptions,
    SOURCES,
    *rdf_outputs(RDF_OR_SHEET),
    table_output("Write every axiom, and each class's five next best parents."),
    Flag(
        ["--parts"],
        WHERE,
        metavar="FOLDER",
        help="With --scheduler, write memberships as part files.",
    ),
    Flag(["--full-tree"], PRINTING, is_flag=True, help="Print every class, not just the largest."),
    short_help="Induce a taxonomy and clusters, and write them as RDF.",
)
def induce(run: Run) -> None:
    """Induce a class taxonomy and a cluster hierarchy from the tags of a graph's subjects.

    Without -o or --to-graph it only prints them.

    \b
    Examples:
      kg2tax induce films.ttl -o taxonomy.owl --report taxonomy.html
      kg2tax induce papers.nt.gz --predicate dct:subject --skos -o topics.ttl
      kg2tax induce http://localhost:3030/films/sparql --to-graph http://example.org/taxonomy
    """
    options, parts = run.options, run.options["parts"]
    needs_subjects = options["add_types"] or options["report"]
    if parts and (not options["scheduler"] or options["axioms_only"] or needs_subjects):
        raise UsageError(
            "--parts needs --scheduler, and excludes --axioms-only, --add-types and --report."
        )
    writes_rdf = options["output"] or options["to_graph"]
    memberships = writes_rdf and not (options["axioms_only"] or options["only_accepted"] or parts)
    result = run.call(kg2tax.induce, subjects=bool(memberships or needs_subjects))
    part_files = result.save_parts(parts) if parts and not options["dry_run"] else 0
    run.finish(result, _lines(result, run, part_files), parts=part_files)


def _lines(result: "kg2tax.Induction", run: Run, part_files: int) -> Iterator[str]:
    tree = result.tree(None) if run.options["full_tree"] else result.tree()
    yield from (*tree.split("\n"), "", *_summary(result, run.options["new_classes"]))
    if result.unsupported:
        yield "Accepted axioms that the data does not bear out:"
        lines = [
            f"  {each.child_label} under {each.parent_label}: {each.support:,} of "
            f"{counted(each.child_subjects, 'subject')}"
            for each in result.unsupported
        ]
        yield from shortened(lines, 8)
    if run.options["only_accepted"]:
        yield "That is the whole draft. The module holds only what the decisions accept."
    if part_files:
        yield f"Wrote the memberships to {counted(part_files, 'file')} in {run.options['parts']}."
    if run.changes or run.writers or not part_files:
        yield from run.written()


def _summary(result: "kg2tax.Induction", new_classes: bool) -> Iterator[str]:
    counts = result.summary()
    yield from counts["sheets"]
    yield (
        f"{counted(counts['subjects'], 'subject')}, "
        f"{counted(counts['classes'], 'class', 'classes')}, "
        f"{counted(counts['clusters'], 'cluster')} (method {counts['method']})."
    )
    if sample := counts["sample"]:
        yield (
            f"Sampled: up to {counted(sample['size'], 'subject')} of each tag, "
            f"{sample['subjects']:,} in all. Counts are estimates."
        )
    if counts["pasted_keywords"]:
        yield "Many tags here come in pasted blocks, so counts say little and names must decide."
    elif counts["ancestors_stated"] is not None:
        yield _KINDS_OF_GRAPH[counts["ancestors_stated"]]
    yield from model_lines(result.model)
    yield (
        f"{counted(counts['axioms'], 'axiom')}: {counts['new']:,} new, {counts['known']:,} known, "
        f"{counts['entailed']:,} already entailed.{_entailed_facts(counts)}"
    )
    if counts["expected_wrong"] is not None:
        yield _how_sure(counts)
    if counts["defined_classes"]:
        defined = counted(counts["defined_classes"], "class", "classes")
        yield f"kg2tax defined {defined} in OWL, by what their members have."
    yield from split_lines([e for e in result.splits if e.written or e.verdict == "doubtful"], 5)
    advice = as_flags(counts["would_help"] or "")
    if counts["classes"] > counts["defined_classes"]:
        yield f"{counts['placed']:.0%} of the tags have a parent. {advice}".rstrip()
    if counts["synonyms"]:
        yield counts["synonyms"]
    if counts["invented_classes"]:
        invented = counted(counts["invented_classes"], "class", "classes")
        yield f"kg2tax invented {invented}. Axioms under those have no probability, so review them."
    elif new_classes and not counts["defined_classes"]:
        yield "kg2tax invented no class, as no group of classes has a plain name."
    if result.withheld:
        yield f"{counted(len(result.withheld), 'axiom')} withheld:"
        yield from shortened([f"  {withheld.message}" for withheld in result.withheld], 8)
    if counts["unordered_classes"]:
        yield (
            f"{counts['unordered_classes']:,} classes have the same subjects as another, and their "
            "names do not say which is the broader. --json and --report list them."
        )
    if counts["blank_subjects"]:
        blank = counted(counts["blank_subjects"], "blank-node subject")
        yield f"{blank} counted, but can have no membership."
    if counts["checked"]:
        yield "HermiT finds the result consistent with the ontology."


def _entailed_facts(counts: dict[str, Any]) -> str:
    facts = counts["new_type_facts"]
    if counts["types_added"]:
        return f" The result holds {counted(facts, 'entailed tag')} of subjects."
    return f" They entail {counted(facts, 'new rdf:type fact')}." if facts else ""


def _how_sure(counts: dict[str, Any]) -> str:
    wrong, waiting = counts["expected_wrong"], counts["suggestions"]
    rated = counts["new"] - counts["without_probability"]
    which = f"the {rated:,} that have a probability" if counts["without_probability"] else "them"
    expected = f"Expect {roughly(wrong)} of {which} to be wrong. " if rated > 0 else ""
    if not waiting:
        return f"{expected}No suggestion waits for review."
    return f"{expected}You can review {counted(waiting, 'suggestion')} with --report or --table."
