"""Puts a header, provenance and declarations in front of a result's own triples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

import polars as pl
import pyoxigraph

from kg2tax.core.datatypes import Term
from kg2tax.core.resources import ONTOLOGIES
from kg2tax.export.sections import Members, Section
from kg2tax.rdf.minting import digest
from kg2tax.rdf.terms import integer, literal
from kg2tax.rdf.triples import Document, Triple, pieces, stated
from kg2tax.rdf.vocabulary import FORMAT_VERSION, KG2TAX, LABEL, OWL, PROV, TYPE, XSD
from kg2tax.version import __version__

FORMAT = 3
_BLOCK = 100_000  # triples
INDIVIDUAL = OWL["NamedIndividual"]

Part = Section | Members | pl.DataFrame


@dataclass(frozen=True)
class Provenance:
    """What a result records of how it was made."""

    kind: str  # one word, such as "taxonomy"
    sources: tuple[str, ...]
    settings: Mapping[str, str]

    @property
    def header(self) -> Term:
        """The same for every run of one job."""
        return f"<urn:kg2tax:{self.kind}:{digest(*self.sources, *self.setting_lines)}>"

    @property
    def setting_lines(self) -> list[str]:
        return [f"{name}={value}" for name, value in sorted(self.settings.items())]


def provenance_of(kind: str, sources: Sequence[str], settings: Mapping[str, object]) -> Provenance:
    """Records the settings that are given, by the names of their flags.

    >>> provenance_of("types", ["a.ttl"], {"min_support": 2, "split": None}).settings
    {'min-support': '2'}
    """
    given = {name.replace("_", "-"): str(value) for name, value in settings.items() if value}
    return Provenance(kind, tuple(sources), given)


def assemble(
    provenance: Provenance,
    content: str | None,
    body: Sequence[Part],
    *,
    for_store: bool,
    for_merging: bool = False,
    kinds: Mapping[Term, Term] | None = None,
) -> Document:
    """`content` is a `digest` of the findings, which names this version of the result.

    A module has none. Its header says nothing of the run, and so stays the same in version control.

    A file carries no time, so that the same result is the same bytes. A graph has no modification
    time of its own, so there the run says when it ended. A result `for_merging` into an ontology
    has no run, which would bring its individuals along. `kinds` are those that the user's
    ontology gives properties, such as owl:ObjectProperty. They overrule those of kg2tax.ttl.
    """
    header = provenance.header
    version = f"{header[:-1]}:{content}>"
    sources = ", ".join(provenance.sources[:3])
    front = [
        (header, TYPE, OWL["Ontology"]),
        (header, FORMAT_VERSION, integer(FORMAT)),
    ]
    if content:
        front += [
            (header, OWL["versionIRI"], version),
            (header, LABEL, literal(f"kg2tax {provenance.kind} of {sources}")),
            *((header, KG2TAX["source"], literal(name)) for name in provenance.sources),
            *_settings(header, provenance),
            *([] if for_merging else _run(provenance, version, for_store)),
        ]
    # By its count, a graph shows that it holds nothing but a result.
    counts = [KG2TAX["tripleCount"]] if content or for_store else []
    used = {FORMAT_VERSION, *counts, *(term for row in front for term in row[1:])}
    for part in body:
        used |= _terms_used(part)
    declarations = [
        (term, predicate, (kinds or {}).get(term, value) if predicate == TYPE else value)
        for term, predicate, value in _declarations()
        if term in used
    ]
    size = len(counts) + len(front) + len(declarations) + sum(map(len, body))
    front[1:1] = [(header, each, integer(size)) for each in counts]

    def blocks() -> Iterator[pl.DataFrame]:
        yield stated(front + declarations)
        for part in body:
            yield from pieces(part, _BLOCK) if isinstance(part, pl.DataFrame) else part.blocks()

    return Document(header, blocks, size)


def _settings(subject: Term, provenance: Provenance) -> list[Triple]:
    return [(subject, KG2TAX["setting"], literal(line)) for line in provenance.setting_lines]


def _run(provenance: Provenance, version: Term, timed: bool) -> list[Triple]:
    """The run, its sources and the release, in PROV-O.

    They get no class such as prov:Activity, which an editor would list among the user's classes.
    The properties entail it anyway.
    """
    run = f"{version[:-1]}:run>"
    agent = f"<urn:kg2tax:release:{__version__}>"
    sources = {f"<urn:kg2tax:source:{digest(name)}>": name for name in provenance.sources}
    now = literal(datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), datatype=XSD["dateTime"])
    triples = [
        (provenance.header, KG2TAX["generatedBy"], run),
        (run, TYPE, INDIVIDUAL),
        (run, LABEL, literal("kg2tax run")),
        (run, PROV["wasAssociatedWith"], agent),
        *((run, PROV["used"], source) for source in sources),
        *_settings(run, provenance),
        *([(run, PROV["endedAtTime"], now)] if timed else []),
    ]
    for term, name in {agent: f"kg2tax {__version__}", **sources}.items():
        triples += [(term, TYPE, INDIVIDUAL), (term, LABEL, literal(name))]
    return triples


def _terms_used(part: Part) -> set[Term]:
    """Its predicates, and the classes that it gives to its first subject or to any row."""
    if isinstance(part, Section):
        first = Section(part.table.head(1), part.subject, part.properties)
        types = {term for block in first.blocks() for term in block.filter(p=TYPE)["o"]}
        return types | {predicate for predicate, _ in part.properties}
    table = part.facts if isinstance(part, Members) else part
    return {*table["p"].unique(), *table.filter(p=TYPE)["o"].unique()}


@cache
def _declarations() -> list[Triple]:
    """The kind and label of each term in the vocabulary."""
    quads = pyoxigraph.parse(path=ONTOLOGIES / "kg2tax.ttl")
    triples = ((str(quad.subject), str(quad.predicate), str(quad.object)) for quad in quads)
    return [triple for triple in triples if triple[1] in (TYPE, LABEL)]
