"""What `inspect` returns."""

from dataclasses import asdict, dataclass
from html import escape
from typing import Any

from kg2tax.commands.inspect.findings import TagInfo


@dataclass(frozen=True)
class GraphInfo:
    """A graph of the source.

    Attributes:
        iri: Its name, or None for the default graph.
        triples: How many distinct triples it holds.
        kind: "data", or "result" or "system" for one that is not read.
    """

    iri: str | None
    triples: int
    kind: str


@dataclass(frozen=True)
class PredicateInfo:
    """A predicate of the source, or a path of two.

    Attributes:
        iri: Its IRI, or a path as `predicates` takes it.
        name: The same with prefixes.
        triples: How many triples it has.
        subjects: The subjects that have it.
        values: Its distinct objects.
        coverage: The share of all subjects that have it.
        cooccurrence: The share of its subjects with several values.
    """

    iri: str
    name: str
    triples: int
    subjects: int
    values: int
    coverage: float
    cooccurrence: float


@dataclass(frozen=True, repr=False)
class Inspection:
    """What a source holds, and how to induce a taxonomy from it.

    Attributes:
        sources: The names of the files or the endpoint.
        subjects: How many distinct subjects the data has. From a sample, those with tags.
        graphs: Its graphs. A sample does not list them.
        candidates: The predicates and paths that could give tags, the best first.
        other_predicates: The rest, the most used first.
        tags: What the suggested tags are like. None if there are none, or too many to read.
        is_ontology: Whether the source mostly describes classes or concepts, not their subjects.
        suggested_keywords: The keywords to give `induce`.
        suggested_options: The same as options of the command line.
        warnings: What you should know about the read.
        hierarchy_links: The triples that give a class or a concept a parent or a child.
        untagged: The subjects that `types` might give one of the tags. 0 where there are too few
            to be worth a run, or where it could not run.
    """

    sources: tuple[str, ...]
    subjects: int
    graphs: tuple[GraphInfo, ...]
    candidates: tuple[PredicateInfo, ...]
    other_predicates: tuple[PredicateInfo, ...]
    tags: TagInfo | None
    is_ontology: bool
    suggested_keywords: dict[str, Any]
    suggested_options: tuple[str, ...]
    warnings: tuple[str, ...]
    hierarchy_links: int = 0
    untagged: int = 0

    def __repr__(self) -> str:
        return f"<Inspection: {self.subjects:,} subjects; next: {self._call}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{escape(each.name)}<td>{each.values:,}<td>{each.coverage:.0%}"
            f"<td>{each.cooccurrence:.0%}</tr>"
            for each in self.candidates[:10]
        )
        return (
            f"<p>{self.subjects:,} subjects. Next: <code>{escape(self._call)}</code></p><table>"
            f"<tr><th>Could give tags<th>Tags<th>Coverage<th>Co-occurrence</tr>{rows}</table>"
        )

    @property
    def _call(self) -> str:
        keywords = "".join(f", {name}={value!r}" for name, value in self.suggested_keywords.items())
        return f"induce(source{keywords})"

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)
