"""`evaluate`: scores a method against a gold taxonomy that it never sees."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl

from kg2tax.commands.keywords import options_in
from kg2tax.commands.results import origin_of
from kg2tax.errors import InputError
from kg2tax.export.files import write_page
from kg2tax.model import Ints, Progress
from kg2tax.ontology.axioms import BROADER, NARROWER, WIKIDATA_SUBCLASS_OF, links_of
from kg2tax.pipeline.reading import open_inputs, read_dataset
from kg2tax.pipeline.scoring import score_dataset
from kg2tax.pipeline.settings import MethodName, Settings, settings_of
from kg2tax.pipeline.stages import ReconciledTaxonomy, induce_taxonomy
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import SUBCLASS_OF, THING
from kg2tax.sources.opening import SourceLike, open_documents, paths_read, public_names
from kg2tax.sources.options import PathName, TagOptions
from kg2tax.taxonomy import metrics
from kg2tax.taxonomy.metrics import CalibrationBin
from kg2tax.taxonomy.select import DEFAULT_MIN_PROBABILITY

SWEEP = tuple(step / 20 for step in range(1, 20))
_GOLD_PREDICATES = (SUBCLASS_OF, BROADER, NARROWER, WIKIDATA_SUBCLASS_OF)


@dataclass(frozen=True)
class Scores:
    """How one taxonomy compares with the gold. Axioms under owl:Thing do not count.

    Attributes:
        method: Either auto or smict.
        alpha: The decay of smict.
        min_probability: The threshold of auto.
        hie_f1: The F1 of the axioms against the gold's direct ones.
        hie_precision: The share of the axioms that the gold states.
        hie_recall: The share of the gold's axioms that were found.
        ancestor_precision: The share of the entailed pairs that the gold entails too.
        ancestor_recall: The share of the gold's entailed pairs of tags that were found.
        sub_f1: The mean F1 of each cluster against the subjects of its tag.
        tag_f1: The mean F1 of each tag against the cluster that suits it best.
        axioms: How many were written.
        wrong_axioms: How many of them the gold does not entail.
        clusters: How many are left after pruning.
        triplet_agreement: For invented classes, how often the gold agrees on which of two classes
            is closer to a third.
    """

    method: str
    alpha: float | None
    min_probability: float | None
    hie_f1: float
    hie_precision: float
    hie_recall: float
    ancestor_precision: float
    ancestor_recall: float
    sub_f1: float
    tag_f1: float
    axioms: int
    wrong_axioms: int
    clusters: int
    triplet_agreement: float | None


@dataclass(frozen=True)
class Evaluation(Scores):
    """The result of `evaluate`: the `Scores` of what `induce` would write, and these.

    Attributes:
        sources: What was read.
        gold: The names of the gold's files.
        best_guess: The scores of auto with a `min_probability` of 0.
        sweep: The scores of smict at each α, if asked for.
        rows: All the scores of this run, each once.
        calibration: Each class's first candidate, in five bins by its probability.
        calibration_error: How far those probabilities lie from the share that is right.
        warnings: What you should know about this run.
    """

    sources: tuple[str, ...]
    gold: tuple[str, ...]
    best_guess: Scores | None
    sweep: tuple[Scores, ...] = field(repr=False)
    rows: tuple[Scores, ...] = field(repr=False)
    calibration: tuple[CalibrationBin, ...] = field(repr=False)
    calibration_error: float | None
    warnings: tuple[str, ...]
    _inputs: frozenset[Path] = field(repr=False)

    def _repr_html_(self) -> str:
        return pl.DataFrame(map(vars, self.rows))._repr_html_()

    @property
    def best_alpha(self) -> float | None:
        """The α of the sweep with the highest Hie-F1."""
        return max(self.sweep, key=lambda scores: scores.hie_f1).alpha if self.sweep else None

    @property
    def notes(self) -> list[str]:
        """Sentences that help to read the scores."""
        notes = [
            f"The best α for smict is {scores.alpha:.2f}, with Hie-F1 {scores.hie_f1:.3f}."
            for scores in self.sweep
            if scores.alpha == self.best_alpha
        ]
        if self.triplet_agreement is not None:
            notes.append(
                f"Triplet agreement: {self.triplet_agreement:.3f}. No gold names the invented "
                "classes, so their axioms all count as wrong. Go by this figure instead."
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        public = {name: value for name, value in asdict(self).items() if name != "_inputs"}
        return {**public, "best_alpha": self.best_alpha, "notes": self.notes}

    def report(self, path: PathName, *, force: bool = False) -> None:
        """Write one self-contained HTML page.

        Args:
            path: A name that ends in .html.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        from kg2tax.review.evaluation import evaluation_page

        write_page(path, evaluation_page(self.to_dict()), inputs=self._inputs, force=force)


def evaluate(
    source: SourceLike,
    gold: SourceLike,
    *,
    sweep: bool = False,
    method: MethodName | None = None,
    alpha: float | None = None,
    min_probability: float = DEFAULT_MIN_PROBABILITY,
    new_classes: bool = False,
    strict_tree: bool = False,
    predicates: str | Iterable[str] = (),
    tags: Literal["values", "predicates", "pairs"] = "values",
    min_support: int | None = None,
    language: str | None = None,
    split: str | None = None,
    subject_class: str | None = None,
    subject_query: PathName | None = None,
    sample: int | None = None,
    tags_under: str | None = None,
    asserted: bool = False,
    graphs: str | Iterable[str] = (),
    skip_invalid: bool = False,
    contexts: Mapping[str, PathName] | None = None,
    scheduler: str | None = None,
    user: str | None = None,
    password: str | Callable[[], str] | None = None,
    token: str | None = None,
    timeout: float | None = None,
    ca_file: PathName | None = None,
    client_cert: PathName | None = None,
    client_key: PathName | None = None,
    headers: Mapping[str, str] | None = None,
    update_endpoint: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score a method against a gold taxonomy.

    Axioms in the source are ignored, so the gold cannot reach the method even from there.

    Args:
        source: An endpoint's URL, RDF files, a graph in memory, or pairs of subject and tag.
        gold: Files or a graph with the right hierarchy, in RDFS, SKOS or Wikidata's terms.
        sweep: Also score smict at each α in steps of 0.05, and auto beside it.
        method: "auto", the default, or "smict", the published method that goes by counts alone.
        alpha: The decay of smict, 0.7 by default. Giving it chooses that method.
        min_probability: Write the axioms that are at least this likely. 0 gives the best guess.
        new_classes: Also write parent classes that kg2tax invents.
        strict_tree: Give each class one parent at most.
        predicates: Whose objects are the tags. By default rdf:type. A path such as a/b works too.
        tags: Whether a tag is one of those values, a property that the subject has, or a pair.
        min_support: Leave out tags with fewer subjects. By default 1, or 2 for pairs.
        language: The language of labels and of literal tags. By default the commonest.
        split: Split literal tags at this separator.
        subject_class: Read only the subjects with this rdf:type.
        subject_query: Read only the subjects that the SELECT in this file gets from the endpoint.
        sample: Draw at most this many subjects of each tag from an endpoint, and estimate counts.
        tags_under: With `sample`, take only this class and its subclasses as tags.
        asserted: Vouch that no reasoner, and no earlier result, has added to the types.
        graphs: Read only these named graphs. By default all your data is read.
        skip_invalid: Skip and count bad statements in files.
        contexts: The local file for the URL of each remote JSON-LD context.
        scheduler: Read N-Triples or N-Quads shards on Dask: "local", or a scheduler's address.
        user: The name to log in to an endpoint with.
        password: The password, or a function that returns it. By default KG2TAX_PASSWORD.
        token: A bearer token. By default KG2TAX_TOKEN.
        timeout: The longest wait for one answer, in seconds. By default 300.
        ca_file: A certificate authority to trust for TLS.
        client_cert: A PEM certificate to log in with, which may hold its key too.
        client_key: The key of that certificate, in a file of its own.
        headers: Further HTTP headers, such as an API key. By default KG2TAX_HEADERS.
        update_endpoint: Where updates go, if not the store's usual place.
        progress: Called with the name of a step, the work done and the total, if that is known.
    """
    options, settings = options_in(locals(), TagOptions), settings_of(locals())
    inputs = open_inputs(source, options, ignore_ontology=True)
    gold_files = open_documents(gold, options)
    links = links_of(gold_files.statements(_GOLD_PREDICATES, None))
    edges = links.select("child", "parent").filter(pl.col("parent") != THING)
    if edges.is_empty():
        names = ", ".join(gold_files.names)
        raise InputError(f"{names} has no rdfs:subClassOf or skos:broader triple.", source=names)
    auto = Settings() if sweep and settings.method == "smict" else settings
    dataset = read_dataset(inputs, auto, subjects=False, concepts=True)
    gold_terms = {*edges["child"], *edges["parent"]}
    if gold_terms.isdisjoint(dataset.naming.terms):
        raise InputError(
            f"The gold names none of the tags. It has {text_of(min(gold_terms))}, for example, "
            f"where the source has {text_of(dataset.naming.terms[0])}."
        )

    rows: dict[Settings, Scores] = {}
    best_guess, bins, error = replace(auto, min_probability=0), tuple[CalibrationBin, ...](), None
    if auto.method == "auto":
        scored = score_dataset(dataset, auto)
        for each in dict.fromkeys([auto, best_guess]):
            rows[each] = _scores(induce_taxonomy(dataset, each, scored), edges)
        bins, error = metrics.calibration(scored, *_numbered(edges, dataset.naming.terms))
    swept = [Settings("smict", alpha) for alpha in SWEEP] if sweep else []
    own = Settings("smict", settings.alpha) if settings.method == "smict" else settings
    for done, each in enumerate(sorted({own, *swept} - {*rows}, key=lambda at: at.alpha or 0)):
        inputs.progress("Scoring smict", done, len(swept) or None)
        rows[each] = _scores(induce_taxonomy(dataset, each), edges)
    return Evaluation(
        **vars(rows[own]),
        sources=public_names(inputs.source),
        gold=public_names(gold_files),
        best_guess=rows.get(best_guess) if auto.method == "auto" else None,
        sweep=tuple(rows[each] for each in swept),
        rows=tuple(rows.values()),
        calibration=bins,
        calibration_error=error,
        warnings=dataset.warnings,
        _inputs=origin_of(source, options, inputs.paths | paths_read(gold_files)).inputs,
    )


def _numbered(edges: pl.DataFrame, terms: list[str]) -> tuple[Ints, Ints, int]:
    """The gold's other classes are numbered after the `terms`."""
    classes = pl.concat([pl.Series(terms), *edges]).unique(maintain_order=True)
    child, parent = (end.cast(pl.Enum(classes)).to_physical().cast(pl.Int64) for end in edges)
    return child.to_numpy(), parent.to_numpy(), len(classes)


def _scores(result: ReconciledTaxonomy, edges: pl.DataFrame) -> Scores:
    gold, settings, triplets = _numbered(edges, result.naming.terms), result.settings, None
    if settings.new_classes:
        classes = np.flatnonzero(result.dataset.tag_sets.counts >= metrics.TRIPLET_MIN_INSTANCES)
        triplets = metrics.triplet_agreement(result.taxonomy, *gold, classes)
    return Scores(
        method=settings.method,
        alpha=settings.alpha,
        min_probability=settings.min_probability if settings.method == "auto" else None,
        **vars(metrics.score_edges(result.taxonomy, *gold)),
        **vars(metrics.score_clusters(result.class_sets, result.clusters)),
        clusters=int(result.clusters.kept.sum()),
        triplet_agreement=triplets,
    )
