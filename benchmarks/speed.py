"""Times whole processes on files, each beside its baseline.

python -m benchmarks.speed DATA_FOLDER [GROUP...]
"""

import argparse
import gzip
import lzma
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

import pyoxigraph

from benchmarks import made_up, shapes
from benchmarks.measure import KG2TAX, Cost, measure, python

_PARSE = """
import gzip, lzma, sys, pyoxigraph
path = sys.argv[1]
stem, _, extension = path.rpartition(".")
if extension in ("gz", "xz"):
    file = (gzip if extension == "gz" else lzma).open(path)
    quads = pyoxigraph.parse(file, pyoxigraph.RdfFormat.from_extension(stem.rpartition(".")[2]))
else:
    quads = pyoxigraph.parse(path=path)
for _ in quads:
    pass
"""
_RDFLIB = "import gzip, sys, rdflib; rdflib.Graph().parse(gzip.open(sys.argv[1]), format='nt')"
_LIBRARY = "import sys, kg2tax; kg2tax.induce(sys.argv[1]).save(sys.argv[2])"


@dataclass(frozen=True)
class Case:
    name: str
    command: Sequence[object]
    baseline: Sequence[object]
    baseline_name: str = "parse"
    over_earlier: bool = False  # whether it replaces the result of the case before it


@dataclass(frozen=True)
class Places:
    data: Path
    scratch: Path

    def public(self, name: str) -> Path:
        return self.data / "taxonomy" / f"{name}.nt.gz"

    def dbpedia(self, count: int) -> Path:
        path = self.scratch / f"dbpedia-{count}.nt"
        return (
            path
            if path.exists()
            else shapes.write(path, shapes.copies(self.public("dbpedia"), count))
        )

    def induce(self, name: str, source: Path, output: str = "out.nt") -> Case:
        command = (*KG2TAX, "induce", source, "-o", self.scratch / "results" / output)
        return Case(name, command, python(_PARSE, source))


def targets(places: Places) -> Iterator[Case]:
    small, large = places.public("dbpedia"), places.dbpedia(20)
    to_owl = places.induce("dbpedia to OWL", small, "out.owl")
    yield Case(to_owl.name, to_owl.command, python(_RDFLIB, small), "rdflib")
    yield places.induce("100,000 subjects", places.dbpedia(2))
    yield (fresh := places.induce("1,000,000 subjects", large))
    yield replace(fresh, name=f"{fresh.name}, over an earlier result", over_earlier=True)
    library = python(_LIBRARY, large, places.scratch / "results" / "out.nt")
    yield Case("1,000,000 subjects, from Python", library, python(_PARSE, large))
    cbm = shapes.museum(places.data / "kinds" / "cbm.nt.gz", 38)
    yield places.induce(
        "3.5 million triples of a museum", shapes.write(places.scratch / "m.nt", cbm)
    )
    for name, count in (("lubm", 760), ("dbpedia", 64)):
        copies = shapes.untyped(places.data / "untyped" / f"{name}.nt.gz", count)
        path = shapes.write(places.scratch / "u.nt", copies)
        yield places.induce(f"1,200,000 subjects of {name} without types", path)
    yield Case("--help", (*KG2TAX, "--help"), python("pass"), "empty Python")


def commands(places: Places) -> Iterator[Case]:
    page = places.scratch / "results" / "page.html"
    inputs = {
        "1,000,000 subjects": (places.dbpedia(20), places.public("dbpedia.gold"), "Village"),
        "life": (places.public("life"), places.public("life.gold"), "Rosaceae"),
    }
    for title, (source, gold, tag) in inputs.items():
        jobs = {
            "inspect": ("inspect", source),
            "induce --report": ("induce", source, "--report", page),
            "induce --ontology": ("induce", source, "--ontology", gold),
            "explain": ("explain", source, "--tag", tag),
            "evaluate": ("evaluate", source, "--gold", gold),
            "evaluate --sweep": ("evaluate", source, "--gold", gold, "--sweep"),
        }
        for name, arguments in jobs.items():
            yield Case(f"{title}: {name}", (*KG2TAX, *arguments), python(_PARSE, source))
        # Through the library, since the command exits with 1 when it finds errors.
        audit = "import sys, kg2tax; kg2tax.audit(sys.argv[1], ontology=sys.argv[2])"
        yield Case(f"{title}: audit", python(audit, source, gold), python(_PARSE, source))
    for name in ("life", "tate", "dbpedia-leaf"):
        yield places.induce(f"{name}: induce -o", places.public(name))


def features(places: Places) -> Iterator[Case]:
    """Each at two sizes, to show how the cost grows."""
    scratch, out = places.scratch, ("-o", places.scratch / "results" / "out.nt")
    for size in (100_000, 1_000_000):
        sheet, triples = (
            made_up.keywords(scratch / f"{size}.{end}", size) for end in ("csv", "nt")
        )
        same = (*KG2TAX, "induce", triples, "--predicate", "dcat:keyword", *out)
        yield Case(f"A sheet of {size:,} rows", (*KG2TAX, "induce", sheet, *out), same, "triples")
        graph = made_up.linked(scratch / f"linked-{size}.nt", size)
        yield Case(
            f"types for {size:,} subjects", (*KG2TAX, "types", graph, *out), python(_PARSE, graph)
        )
    for size in (1000, 10_000):
        bare, rich = (
            (
                *KG2TAX,
                "induce",
                made_up.classes(scratch / f"{size}-{each}.nt", size, described=each),
                *out,
            )
            for each in (False, True)
        )
        yield Case(f"{size:,} classes with definitions and five languages", rich, bare, "without")
        yield Case(
            f"{size:,} classes with answers",
            (*bare, "--answers", scratch / f"{size}-False.tsv"),
            bare,
            "without",
        )


def syntaxes(places: Places) -> Iterator[Case]:
    """On 250,000 subjects."""
    lines = places.dbpedia(5)
    for extension in ("nq", "ttl", "trig", "n3", "rdf", "jsonld"):
        path = lines.with_suffix(f".{extension}")
        syntax = pyoxigraph.RdfFormat.from_extension(extension)
        # An RDF/XML writer needs class names that are XML names.
        text = lines.read_bytes().replace(b"/class/Wikidata:", b"/class/Wikidata_")
        quads = pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_TRIPLES)
        if extension in ("nq", "trig"):
            graph = pyoxigraph.NamedNode("http://example.org/graph")
            quads = (pyoxigraph.Quad(*quad.triple, graph) for quad in quads)
        pyoxigraph.serialize(quads, path, syntax)
        yield places.induce(f"read .{extension}", path)
    yield places.induce("read .ttl with prefixes and literals", _mixed_turtle(places))
    for suffix, packed in {
        "gz": gzip.compress,
        "xz": lambda text: lzma.compress(text, preset=1),
    }.items():
        path = shapes.write(lines.with_suffix(f".nt.{suffix}"), [packed(lines.read_bytes())])
        yield places.induce(f"read .nt.{suffix}", path)
    packed_lines = lines.with_suffix(".nt.gz")
    for archive in ("zip", "gztar"):
        path = Path(shutil.make_archive(str(lines), archive, lines.parent, lines.name))
        case = places.induce(f"read .nt in {archive}", path)
        yield Case(case.name, case.command, python(_PARSE, packed_lines), "parse .nt.gz")
    for extension in ("nt", "ttl", "owl", "jsonld"):
        yield places.induce(f"read .nt, write .{extension}", lines, f"out.{extension}")


def _mixed_turtle(places: Places) -> Path:
    """A million triples, of which one in twenty gives a tag."""
    lines = islice(shapes.mostly_irrelevant(places.public("dbpedia"), 1), 1_000_000)
    quads = pyoxigraph.parse(b"".join(lines), pyoxigraph.RdfFormat.N_TRIPLES)
    prefixes = {"ex": "http://example.org/", "place": "http://example.org/place/"}
    pyoxigraph.serialize(quads, path := places.scratch / "mixed.ttl", prefixes=prefixes)
    return path


def odd_shapes(places: Places) -> Iterator[Case]:
    """Each at two sizes, the second with ten times the triples."""
    dbpedia = places.public("dbpedia")
    made = {
        "2 subjects with 3,000 tags each": shapes.random_tags(2, 3000, 6000),
        "20 subjects with 3,000 tags each": shapes.random_tags(20, 3000, 6000),
        "500 subjects with 170 of 12,000 tags": shapes.random_tags(500, 170, 12_000),
        "5,000 subjects with 170 of 12,000 tags": shapes.random_tags(5000, 170, 12_000),
        "chain 1,580 deep": shapes.chain(1580),
        "chain 5,000 deep": shapes.chain(5000),
        "100,000 distinct tags": shapes.distinct_tags(100_000),
        "1,000,000 distinct tags": shapes.distinct_tags(1_000_000),
        "95% irrelevant, 4 million triples": shapes.mostly_irrelevant(dbpedia, 1),
    }
    for number, (name, pieces) in enumerate(made.items()):
        path = shapes.write(places.scratch / f"shape-{number}.nt", pieces)
        yield places.induce(name, path)
        path.unlink()


def archives(places: Places) -> Iterator[Case]:
    """Few large members and many small ones, each at two sizes."""
    lines = next(shapes.copies(places.public("dbpedia"), 1)).splitlines(keepends=True)
    for members, length in ((2, len(lines)), (20, len(lines)), (500, 4), (5000, 4)):
        path = places.scratch / f"members-{members}.zip"
        texts = [
            b"".join(lines[:length]).replace(b"/item/0/", b"/item/%d/" % n) for n in range(members)
        ]
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for number, text in enumerate(texts):
                archive.writestr(f"{number}.nt", text)
        case = places.induce(f"zip of {members:,} files with {length:,} triples each", path)
        plain = shapes.write(path.with_suffix(".nt"), texts)
        yield Case(case.name, case.command, python(_PARSE, plain), "parse, unpacked")


GROUPS: dict[str, Callable[[Places], Iterator[Case]]] = {
    "targets": targets,
    "commands": commands,
    "features": features,
    "syntaxes": syntaxes,
    "shapes": odd_shapes,
    "archives": archives,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    arguments = parser.parse_args()
    baseline_cost = cache(lambda command: measure(command, runs=arguments.runs))
    with tempfile.TemporaryDirectory() as scratch:
        places = Places(arguments.data, Path(scratch))
        for group in arguments.groups or GROUPS:
            print(f"\n| {group} | Seconds | Baseline | Ratio | Peak MB |\n|---|---|---|---|---|")
            for case in GROUPS[group](places):
                cost = min(
                    (_run(case, places) for _ in range(arguments.runs)),
                    key=lambda c: c.seconds,
                )
                baseline = baseline_cost(case.baseline).seconds
                print(
                    f"| {case.name} | {cost.seconds:.2f} | {baseline:.2f} ({case.baseline_name}) "
                    f"| {cost.seconds / baseline:.2f} | {cost.megabytes:.0f} |",
                    flush=True,
                )


def _run(case: Case, places: Places) -> Cost:
    results = places.scratch / "results"
    results.mkdir(exist_ok=True)
    for path in () if case.over_earlier else results.iterdir():
        path.unlink()
    return measure(case.command)


if __name__ == "__main__":
    main()
