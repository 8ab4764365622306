"""`evaluate`: scores a method against a gold taxonomy that it never sees."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from kg2tax.commands.results import write_text
from kg2tax.errors import InputError
from kg2tax.export.taxonomy import BROADER
from kg2tax.model import Ints, Taxonomy
from kg2tax.pipeline.dataset import Dataset, read_dataset
from kg2tax.pipeline.methods import Method, MethodName, choose_method, from_tags, learn
from kg2tax.rdf.vocabulary import SUBCLASS_OF, THING
from kg2tax.sources.opening import SourceLike, open_documents, paths_read, public_names
from kg2tax.sources.options import PathName, TagOptions
from kg2tax.taxonomy.metrics import (
    TRIPLET_MIN_INSTANCES,
    score_clusters,
    score_edges,
    triplet_agreement,
)

SWEEP = tuple(step / 20 for step in range(1, 20))


@dataclass(frozen=True)
class Scores:
    method: str
    alpha: float | None
    hie_f1: float
    hie_precision: float
    hie_recall: float
    ancestor_precision: float
    ancestor_recall: float
    sub_f1: float
    tag_f1: float
    axioms: int
    wrong_axioms: int  # those that the gold does not entail
    clusters: int
    triplet_agreement: float | None  # only where new parent classes were made


@dataclass(frozen=True)
class Evaluation(Scores):
    sources: tuple[str, ...]
    sweep: tuple[Scores, ...]  # the published method at each α, if asked for
    warnings: tuple[str, ...]
    _inputs: frozenset[Path] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {name: value for name, value in asdict(self).items() if name != "_inputs"}

    def report(self, path: PathName) -> None:
        """Write one self-contained HTML page."""
        from kg2tax.review.evaluation import evaluation_page

        write_text(path, evaluation_page(self.to_dict()), self._inputs)


def evaluate(
    source: SourceLike,
    gold: SourceLike,
    *,
    method: MethodName | None = None,
    alpha: float | None = None,
    strict_tree: bool = False,
    sweep: bool = False,
    **options: Unpack[TagOptions],
) -> Evaluation:
    """Score a method against the `rdfs:subClassOf` and `skos:broader` triples in `gold`.

    Axioms in the source are ignored, so the gold cannot reach the method even from there.
    """
    chosen = choose_method(method, alpha, strict_tree)
    gold_files = open_documents(gold, options)
    edges = gold_files.statements([SUBCLASS_OF, BROADER], None).filter(pl.col("o") != THING)
    if edges.is_empty():
        raise InputError(
            f"{', '.join(gold_files.names)} has no rdfs:subClassOf or skos:broader triple."
        )
    plain = read_dataset(source, options, subjects=False, ignore_ontology=True, concepts=True)
    gold_terms = {*edges["s"], *edges["o"]}
    if gold_terms.isdisjoint(plain.naming.terms):
        raise InputError(
            f"The gold names none of the tags. It has {min(gold_terms)}, for example, "
            f"where the source has {plain.naming.terms[0]}."
        )
    dataset, taxonomy = learn(plain, chosen)
    scores = _score(dataset, taxonomy, chosen, _numbered(edges, dataset), len(plain.naming.terms))
    return Evaluation(
        **vars(scores),
        sources=public_names(dataset.source),
        sweep=tuple(_sweep(plain, _numbered(edges, plain))) if sweep else (),
        warnings=dataset.warnings,
        _inputs=dataset.inputs | paths_read(gold_files),
    )


def _sweep(dataset: Dataset, gold: tuple[Ints, Ints, int]) -> Iterator[Scores]:
    for done, alpha in enumerate(SWEEP):
        dataset.progress("Sweeping α", done, len(SWEEP))
        method = choose_method("smict", alpha, strict_tree=True)
        induced = from_tags(dataset, method)
        yield _score(dataset, induced, method, gold, induced.size)


def _numbered(edges: pl.DataFrame, dataset: Dataset) -> tuple[Ints, Ints, int]:
    number = {term: index for index, term in enumerate(dataset.naming.terms)}
    child, parent = (
        np.array([number.setdefault(term, len(number)) for term in edges[end].to_list()])
        for end in "so"
    )
    return child, parent, len(number)


def _score(
    dataset: Dataset,
    taxonomy: Taxonomy,
    method: Method,
    gold: tuple[Ints, Ints, int],
    real_tags: int,
) -> Scores:
    clusters = method.cluster(dataset.tag_sets, taxonomy)
    triplets = None
    if taxonomy.size > real_tags:
        classes = np.flatnonzero(dataset.tag_sets.counts[:real_tags] >= TRIPLET_MIN_INSTANCES)
        triplets = triplet_agreement(taxonomy, *gold, classes)
    return Scores(
        method=method.name,
        alpha=method.alpha,
        **vars(score_edges(taxonomy, *gold)),
        **vars(score_clusters(dataset.tag_sets, clusters)),
        clusters=int(clusters.kept.sum()),
        triplet_agreement=triplets,
    )
