"""The checks of a thesaurus that look at one concept at a time, whether or not it has a parent."""

from collections.abc import Iterator

import polars as pl

from kg2tax.auditing.against_data import Kind, Severity
from kg2tax.auditing.findings import KINDS, OWN_PARENT, Finding
from kg2tax.core.datatypes import Term
from kg2tax.ontology.axioms import links_of
from kg2tax.rdf.terms import namespace_of, text_of
from kg2tax.rdf.vocabulary import ISO_THES, PREFERRED, SKOS, SKOS_XL, SUBCLASS_OF, TYPE
from kg2tax.sources.labels import names_of
from kg2tax.sources.protocol import statements_of
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.naming import Naming, read_classes
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.export.concepts import plain_names

_THESAURUS_TERM = [each.iri for each in (SKOS, SKOS_XL, ISO_THES)]


def thesaurus_findings(inputs: Inputs, dataset: Dataset, schemes: pl.DataFrame) -> list[Finding]:
    """`schemes` has the triples of `SCHEME_PREDICATES`."""
    dataset = dataset.undecided or dataset
    existing, classes = dataset.existing, list(dataset.ontology.classes)
    triples = existing.triples.filter(pl.col("s").is_in(classes), pl.col("o").is_in(classes))
    # Every class is its own subclass, and reasoners say so.
    links = links_of(triples, existing.hierarchy_predicate).filter(pl.col("p") != SUBCLASS_OF)
    looped = sorted(set(links.filter(pl.col("s") == pl.col("o"))["s"]))
    links = pl.concat([links.select("s", "p", "o"), triples.filter(p=SKOS["related"])])
    links = links.filter(pl.col("p").str.contains_any(_THESAURUS_TERM))
    linked = {*links["s"], *links["o"]}
    types = _types(inputs, dataset, linked)
    concepts = linked.union(types.filter(o=SKOS["Concept"])["s"])
    if not (concepts or looped):
        return []

    naming = dataset.naming
    if others := sorted(concepts.difference(naming.terms)):
        labels, facts = read_classes(inputs.describers, others, naming.language)
        naming = naming.plus(others, names_of(others, labels), labels, facts)
    name = dict(zip(naming.terms, naming.shown, strict=True))
    size = dict(zip(naming.terms, dataset.tag_sets.counts.tolist(), strict=False))

    def finding(
        kind: Kind, child: Term, parent: Term = "", label: str = "", severity: Severity = "warning"
    ) -> Finding:
        message, fix = OWN_PARENT if kind == "cycle" else KINDS[kind][1:]
        return Finding(
            kind,
            severity,
            text_of(child),
            text_of(parent) or None,
            message.format(child=name[child], parent=name.get(parent), label=label),
            fix,
            name[child],
            name.get(parent),
            size.get(child, 0),
            size.get(parent, 0),
        )

    found = [finding("cycle", concept) for concept in looped]
    found += (finding(kind, one, label=texts) for kind, one, texts in _clashes(naming, concepts))
    # Where most concepts are bare, their descriptions are kept elsewhere.
    labelled = concepts.intersection(naming.labels["term"])
    described = labelled | concepts.intersection(types["s"])
    absent: set[Term] = set()
    if 2 * len(described) >= len(concepts):
        absent = concepts.difference(described, links["s"], naming.facts["s"], schemes["s"])
        own = set(map(namespace_of, described))
        found += (
            finding("dangling", one, to, severity="warning" if namespace_of(to) in own else "info")
            for one, to in sorted(set(links.select("s", "o").rows()))
            if to in absent
        )
    if 2 * len(labelled) >= len(concepts - absent):
        bare = concepts.difference(labelled, absent, dataset.ontology.deprecated)
        found += (finding("unlabelled", concept) for concept in sorted(bare))
    return found


def _types(inputs: Inputs, dataset: Dataset, linked: set[Term]) -> pl.DataFrame:
    """All the types of a thesaurus alone. In data, only those of the tags and the `linked`."""
    tags = dataset.tag_sets.tags
    topics = (value for predicate, value in tags if predicate != TYPE)
    is_data = not all(any(start in value for start in _THESAURUS_TERM) for _, value in tags)
    about = sorted(linked.union(topics)) if is_data else None
    in_files = (files.statements([TYPE], None) for files in dataset.existing.files)
    return pl.concat([statements_of(inputs.source, [TYPE], about), *in_files])


def _clashes(naming: Naming, concepts: set[Term]) -> Iterator[tuple[Kind, Term, str]]:
    """The concepts whose labels break a rule of SKOS, each with those labels."""
    preferred = naming.labels.filter("preferred").select(s="term", p=pl.lit(PREFERRED), o="label")
    others = plain_names(naming.facts).filter(pl.col("p") != SKOS["notation"])
    labels = pl.concat([preferred, others]).filter(pl.col("s").is_in(list(concepts))).unique()
    language = pl.col("o").str.extract(r'"@([^"]+)$').fill_null("")
    broken: dict[Kind, pl.DataFrame] = {
        "several_labels": labels.filter(p=PREFERRED).filter(pl.len().over("s", language) > 1),
        "overlapping_labels": labels.filter(pl.len().over("s", "o") > 1),
    }
    for kind, rows in broken.items():
        texts = rows.group_by("s").agg(pl.col("o").unique().sort().str.join(", ")).sort("s")
        yield from ((kind, concept, text) for concept, text in texts.iter_rows())
