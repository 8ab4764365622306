"""`evaluate`: scores a method against a gold taxonomy that it never sees."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from kg2tax.chat.consultant import ModelReport
from kg2tax.core.errors import InputError
from kg2tax.export.results import Origin, Result
from kg2tax.options import EvaluateOptions, SourceLike
from kg2tax.options.keywords import takes_options
from kg2tax.rdf.terms import text_of
from kg2tax.review.page import render_page
from kg2tax.sources.opening import open_documents, public_names
from kg2tax.taxonomy import metrics
from kg2tax.taxonomy.consulting import advised
from kg2tax.taxonomy.dataset.reading import open_inputs, read_dataset
from kg2tax.taxonomy.metrics import CalibrationBin, gold_edges, numbered
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.settings import Settings, settings_of
from kg2tax.taxonomy.stages import induce_taxonomy

# The scores that the page shows, with their titles.
_METRICS = {
    "hie_f1": "Hie-F1",
    "sub_f1": "Sub-F1",
    "tag_f1": "Tag-F1",
    "ancestor_precision": "Ancestor precision",
    "ancestor_recall": "Ancestor recall",
}
# The values of α that a sweep tries: 0.05, 0.10, …, 0.95.
SWEEP = tuple(step / 20 for step in range(1, 20))


@dataclass(frozen=True)
class Scores(metrics.EdgeScores):
    """How one taxonomy compares with the gold. Axioms under owl:Thing do not count.

    Attributes:
        method: Either auto or smict.
        alpha: The decay of smict.
        min_probability: The threshold of auto.
        sub_f1: The mean F1 of each cluster against the subjects of its tag.
        tag_f1: The mean F1 of each tag against the cluster that suits it best.
        clusters: How many are left after pruning.
        triplet_agreement: For invented classes, how often the gold agrees on which of two classes
            is closer to a third.
    """

    method: str
    alpha: float | None
    min_probability: float | None
    sub_f1: float
    tag_f1: float
    clusters: int
    triplet_agreement: float | None


@dataclass(frozen=True)
class Evaluation(Scores, Result):
    """The result of `evaluate`: the `Scores` of what `induce` would write, and these.

    Attributes:
        sources: What was read.
        gold: The names of the gold's files.
        best_guess: The scores of auto with a `min_probability` of 0.
        sweep: The scores of smict at each α, if asked for.
        rows: All the scores of this run, each once.
        calibration: Each class's first candidate, in five bins by its probability.
        calibration_error: How far those probabilities lie from the share that is right.
        model: What the language model was asked and how it did, if there was one.
        warnings: What you should know about this run.
    """

    sources: tuple[str, ...]
    gold: tuple[str, ...]
    best_guess: Scores | None
    sweep: tuple[Scores, ...] = field(repr=False)
    rows: tuple[Scores, ...] = field(repr=False)
    calibration: tuple[CalibrationBin, ...] = field(repr=False)
    calibration_error: float | None
    model: ModelReport | None
    warnings: tuple[str, ...]
    _origin: Origin = field(repr=False, compare=False)

    def _repr_html_(self) -> str:
        return pl.DataFrame(map(vars, self.rows))._repr_html_()

    @property
    def best_alpha(self) -> float | None:
        """The α of the sweep with the highest Hie-F1, unless all score 0."""
        best = max(self.sweep, key=lambda scores: scores.hie_f1, default=None)
        return best.alpha if best and best.hie_f1 else None

    @property
    def notes(self) -> list[str]:
        """Sentences that help to read the scores."""
        notes = []
        if self.best_alpha is not None:
            best = max(scores.hie_f1 for scores in self.sweep)
            better = " The auto method does better." * (
                self.method == "auto" and self.hie_f1 > best
            )
            notes.append(
                f"The best α for smict is {self.best_alpha:.2f}, with Hie-F1 {best:.3f}.{better}"
            )
        if self.triplet_agreement is not None:
            notes.append(
                f"Triplet agreement: {self.triplet_agreement:.3f}. No gold names the invented "
                "classes, so their axioms all count as wrong. Go by this figure instead."
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        public = {name: value for name, value in asdict(self).items() if name != "_origin"}
        return {**public, "best_alpha": self.best_alpha, "notes": self.notes}

    def _page(self) -> str:
        scores = self.to_dict()
        content = {**scores, "scores": scores, "metrics": _METRICS, "against": self.gold}
        return render_page("taxonomy/web/evaluation", content)


@takes_options
def evaluate(
    source: SourceLike, gold: SourceLike, **options: Unpack[EvaluateOptions]
) -> Evaluation:
    """Score a method against a gold taxonomy.

    Axioms in the source are ignored, so the gold cannot reach the method even from there.

    Args:
        source: An endpoint's URL, RDF files, a graph in memory, or pairs of subject and tag.
        gold: Files or a graph with the right hierarchy, in RDFS, SKOS or Wikidata's terms.
    """
    settings = settings_of(options)
    inputs = open_inputs(source, {**options, "ignore_ontology": True})
    gold_files = open_documents(gold, options)
    edges = gold_edges(gold_files)
    # A sweep compares smict with auto, so it runs auto even if smict is the method asked for.
    auto = Settings() if options["sweep"] and not settings.has_probabilities else settings
    dataset = read_dataset(inputs, auto, subjects=False, concepts=True)
    gold_terms = {*edges["child"], *edges["parent"]}
    if gold_terms.isdisjoint(dataset.naming.terms):
        raise InputError(
            f"The gold names none of the tags. It has {text_of(min(gold_terms))}, for example, "
            f"where the source has {text_of(dataset.naming.terms[0])}."
        )

    rows: dict[Settings, Scores] = {}
    best_guess, bins, error = replace(auto, min_probability=0), tuple[CalibrationBin, ...](), None
    advice = advised(inputs, dataset, auto) if auto.has_probabilities or inputs.consultant else None
    if advice:
        for each in dict.fromkeys([auto, best_guess]):
            rows[each] = _scores(induce_taxonomy(dataset, each, advice), edges)
        bins, error = metrics.calibration(advice.scored, *numbered(edges, dataset.naming.terms))
    swept = [Settings("smict", alpha) for alpha in SWEEP] if options["sweep"] else []
    own = Settings("smict", settings.alpha) if not settings.has_probabilities else settings
    for done, each in enumerate(sorted({own, *swept} - {*rows}, key=lambda at: at.alpha or 0)):
        inputs.progress("Scoring smict", done, len(swept) or None)
        rows[each] = _scores(induce_taxonomy(dataset, each), edges)
    return Evaluation(
        **vars(rows[own]),
        sources=public_names(inputs.source),
        gold=public_names(gold_files),
        best_guess=rows.get(best_guess) if auto.has_probabilities else None,
        sweep=tuple(rows[each] for each in swept),
        rows=tuple(rows.values()),
        calibration=bins,
        calibration_error=error,
        model=advice.report if advice else None,
        warnings=dataset.warnings + (advice.warnings if advice else ()),
        _origin=Origin("", {}, inputs.origin(dataset, gold_files).inputs),
    )


def _scores(result: ReconciledTaxonomy, edges: pl.DataFrame) -> Scores:
    gold, settings, triplets = numbered(edges, result.naming.terms), result.settings, None
    if settings.new_classes:
        classes = np.flatnonzero(result.dataset.tag_sets.counts >= metrics.TRIPLET_MIN_INSTANCES)
        triplets = metrics.triplet_agreement(result.taxonomy, *gold, classes)
    sub_f1, tag_f1 = metrics.score_clusters(result.class_sets, result.clusters)
    return Scores(
        method=settings.method,
        alpha=settings.alpha,
        min_probability=settings.min_probability if settings.has_probabilities else None,
        **vars(metrics.score_edges(result.taxonomy, *gold)),
        sub_f1=sub_f1,
        tag_f1=tag_f1,
        clusters=int(result.clusters.kept.sum()),
        triplet_agreement=triplets,
    )
