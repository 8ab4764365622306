"""The stage between scoring and selecting, in a run that has a model or its answers.

The model is asked about the classes that are left open, and about a few settled ones as a test.
Answers that conflict get a second look. All else follows from the rows of the answers file, so a
run with the file alone gives the same result.

Decisions narrow what is asked, and tell the model what was rejected. They have no say in how the
answers are weighed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from kg2tax.chat.answers_file import NEW_PARENT, PARENT, SECOND_LOOK
from kg2tax.chat.consultant import Consultant, ModelReport
from kg2tax.chat.requests import SURENESS
from kg2tax.core.datatypes import TOP, Ints, Mask, ScoredEdges
from kg2tax.core.errors import InputError, UsageError
from kg2tax.ontology.axioms import BROADER, WIKIDATA_SUBCLASS_OF
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import SUBCLASS_OF
from kg2tax.taxonomy.consulting import second_look
from kg2tax.taxonomy.consulting.catalogue import ShownClasses
from kg2tax.taxonomy.consulting.questions import BETWEEN_WORDS, LINKS, ParentQuestions
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.defined.iris import definition_in
from kg2tax.taxonomy.scoring.answers import Answers, Certainties, trial_of, with_answers
from kg2tax.taxonomy.scoring.decode import written
from kg2tax.taxonomy.selection import observations_of, score_dataset, select_admissible
from kg2tax.taxonomy.settings import Settings

# How many settled classes test the model.
_TESTS = 30
# A class with more children than this may well lack some classes between.
_MANY_CHILDREN = 10
_CLAIMS = {
    "parent": "under",
    "same_as": "the same as",
    "part_of": "a part of",
    "topic_of": "a topic of",
}


@dataclass(frozen=True)
class Advice:
    """The scored candidates, and whatever else a model has contributed."""

    scored: ScoredEdges
    report: ModelReport | None = None
    warnings: tuple[str, ...] = ()
    said: dict[int, str] = field(default_factory=dict)  # the answer about each class, in words
    # For some classes, the names of missing classes above them, the narrowest first.
    new_parents: dict[int, list[str]] | None = None
    # Asserted axioms that the model does not confirm, each with the parent that it names.
    doubted: tuple[tuple[int, int, int], ...] = ()


def advised(
    inputs: Inputs,
    dataset: Dataset,
    settings: Settings,
    *,
    concepts: bool = False,
    audited: Ints | None = None,
    are_defined: bool = False,
) -> Advice:
    """Scores the dataset as it is without decisions, since those only edit the taxonomy.

    An audit edits nothing, so it scores the tags as they are merged. Its `audited` classes are
    asked about although the ontology has placed them. Classes that `are_defined` by kg2tax are
    scored in a call of their own, so the answers file has rows about others too.
    """
    scoring = (dataset.undecided or dataset) if audited is None else dataset
    scored = score_dataset(scoring, settings)
    if not inputs.consultant:
        return Advice(scored)
    if audited is None and not scoring.tag_count:
        return Advice(scored, inputs.consultant.report([], 0), tuple(inputs.consultant.warnings))
    if not settings.has_probabilities:
        raise UsageError("`model` and `answers` belong to the auto method.")
    certainties = Certainties(observations_of(scoring), scored)
    classes = ShownClasses(scoring, certainties, dataset.decisions)
    is_audited = np.isin(np.arange(scored.size), [] if audited is None else audited)
    link = BROADER if concepts else dataset.existing.hierarchy_predicate or SUBCLASS_OF
    # To kg2tax, Wikidata's property is another name for rdfs:subClassOf.
    hierarchy = text_of(SUBCLASS_OF if link == WIKIDATA_SUBCLASS_OF else link)
    consultation = _Consultation(inputs.consultant, classes, hierarchy, is_audited)
    return consultation.advice(settings, checks_file=not are_defined)


@dataclass(frozen=True)
class _Consultation:
    consultant: Consultant
    classes: ShownClasses
    hierarchy: str  # the IRI of the predicate from a child to its parent
    audited: Mask

    @property
    def concepts(self) -> bool:
        return self.hierarchy == text_of(BROADER)

    def advice(self, settings: Settings, *, checks_file: bool) -> Advice:
        consultant, classes, sure = self.consultant, self.classes, self.classes.sure
        if consultant.model:
            self._ask(PARENT, self._unanswered(), {})
        # A second answer may conflict with others in turn. No class is asked a third time.
        looked_at: set[int] = set()
        while True:
            rows = self._rows(PARENT, SECOND_LOOK)
            answers = _answers_in(rows, self.concepts)
            trial = trial_of(answers, sure)
            scored = with_answers(answers, trial.trust, sure)
            if not (trial.trust and consultant.model):
                break
            notes = second_look.notes(classes, rows, answers, scored, self.audited)
            if notes.keys() <= looked_at:
                break
            self._ask(SECOND_LOOK, sorted(notes.keys() - looked_at), notes)
            looked_at.update(notes)
        warnings = list(self._on_unused(rows)) if checks_file and not consultant.model else []

        is_of_use = trial.trust > 0 or consultant.dry_run
        asks = settings.new_classes or settings.finds_classes
        new_parents = self._new_parents(scored, asks=asks) if is_of_use else None
        trusted = rows if trial.trust else rows.clear()
        same = trusted.filter(pl.col("same_as") != TOP).select("child", "same_as").rows()
        report = consultant.report(
            rows["model"].unique().to_list(),
            rows["child"].n_unique(),
            **(vars(trial) if len(rows) else {}),
            same=tuple(sorted({tuple(sorted(map(classes.iri, pair))) for pair in same})),
        )
        is_audit = trial.trust and self.audited.any()
        doubted = tuple(second_look.doubted(sure, rows, answers, self.audited)) if is_audit else ()
        said = _in_words(rows, classes.dataset.naming.shown)
        return Advice(scored, report, (*consultant.warnings, *warnings), said, new_parents, doubted)

    def _ask(self, question: str, items: Sequence[int], notes: dict[int, str]) -> None:
        questions = ParentQuestions(self.classes, self.concepts, question, notes)
        self.consultant.ask(questions, items, self.hierarchy)

    def _on_unused(self, used: pl.DataFrame) -> Iterator[str]:
        """Warnings, or an error, for a file that was made for another run."""
        file = self.consultant.file
        fitting = file.rows(PARENT, SECOND_LOOK, hierarchy=self.hierarchy)
        if used.is_empty() and not all(definition_in(f"<{iri}>") for iri in fitting["child"]):
            cause = f"The answers in {file.path} are about none of these classes."
            raise InputError(cause, source=str(file.path))
        others = file.rows(PARENT, SECOND_LOOK).join(fitting, "child", how="anti")
        for hierarchy, count in sorted(others["hierarchy"].value_counts().rows()):
            yield (
                f"Answers that were given for {hierarchy}, and are not used for {self.hierarchy}: "
                f"{count:,}. Give `model` to ask again."
            )

    @cached_property
    def _iris(self) -> pl.Enum:
        return pl.Enum(pl.Series(self.classes.terms).str.strip_chars("<>"))

    def _rows(self, *questions: str) -> pl.DataFrame:
        """The answers, with classes by number, and `TOP` where none is named.

        An answer whose child or parent is no longer in the graph is left out.
        """

        def numbered(column: str) -> pl.Expr:
            return pl.col(column).cast(self._iris, strict=False).to_physical().cast(pl.Int64)

        rows = self.consultant.file.rows(*questions, hierarchy=self.hierarchy).with_columns(
            numbered("child"),
            numbered("parent").fill_null(pl.when(parent="").then(TOP)),
            *(numbered(column).fill_null(TOP) for column in LINKS.values()),
        )
        rows = rows.filter(pl.col("child") != pl.col("parent")).sort("child", maintain_order=True)
        return rows.unique(["child", "parent"], keep="first", maintain_order=True)

    def _answered(self, *questions: str) -> set[int]:
        """The classes that have an answer for this very hierarchy, and have not changed since.

        A thesaurus may use the answers for subclasses, but those leave out parts and subtopics.
        """
        own = pl.col("hierarchy").is_in(["", self.hierarchy])
        digests = self._rows(*questions).filter(own).select("child", "digest").rows()
        return {child for child, digest in digests if digest in ("", self.classes.digest(child))}

    def _unanswered(self) -> list[int]:
        """The open classes, and then as many settled ones as the test still lacks."""
        classes, sure = self.classes, self.classes.sure
        tags, answered = classes.dataset.tag_count, self._answered(PARENT, SECOND_LOOK)
        phrases = sure.observed.classes.phrases
        wanted = self.audited | (classes.is_open & ~classes.is_decided)
        has_parent = sure.settled & (np.diff(sure.above.indptr) > 0) & ~classes.is_decided
        # An identifier tells a model nothing.
        named = [at for at in range(len(phrases)) if phrases[at].words or classes.definition(at)]
        asked = [at for at in named if wanted[at] and at not in answered]
        settled = [at for at in named if has_parent[at]]
        tests = [at for at in settled if at < tags and at not in answered and not wanted[at]]
        tests.sort(key=classes.dataset.tag_sets.tie_order.__getitem__)
        lacking = _TESTS - sum(at in answered or wanted[at] for at in settled)
        return asked + tests[: max(lacking, 0)] if asked else []

    def _new_parents(self, scored: ScoredEdges, *, asks: bool) -> dict[int, list[str]] | None:
        """For the open classes that have no parent, or only a very broad or a crowded one.

        Unless the run `asks`, only the file is read, as decisions may accept some of those in it.
        """
        if not asks and self._rows(NEW_PARENT).is_empty():
            return None
        classes, is_root = self.classes, self.classes.sure.universal
        taxonomy = written(select_admissible(scored, classes.dataset, Settings())[0])
        child, parent = taxonomy.child, taxonomy.parent
        is_loose = classes.is_open & ~is_root
        is_loose[child[~is_root[parent] & (np.bincount(parent)[parent] <= _MANY_CHILDREN)]] = False
        if asks and self.consultant.model:
            notes = {
                low: f"It stands under {classes.names[high]}."
                for low, high in zip(child.tolist(), parent.tolist(), strict=True)
                if classes.may_name(low, high)
            }
            wanted = set(np.flatnonzero(is_loose & ~classes.is_decided).tolist())
            self._ask(NEW_PARENT, sorted(wanted - self._answered(NEW_PARENT)), notes)
        rows = self._rows(NEW_PARENT)
        named = rows.filter(pl.col("words") != "", pl.col("sureness") != "guess")
        chains = dict(named.select("child", pl.col("words").str.split(BETWEEN_WORDS)).rows())
        return {low: chains[low] for low in chains if is_loose[low]} if len(rows) else None


def _in_words(rows: pl.DataFrame, names: Sequence[str]) -> dict[int, str]:
    said: dict[int, str] = {}
    for row in rows.iter_rows(named=True):
        claims = [f"{how} {names[row[link]]}" for link, how in _CLAIMS.items() if row[link] != TOP]
        claims += ["under none of the classes"] * (row["parent"] == TOP)
        sentence = f"It is {', and '.join(claims)} ({row['sureness']})."
        said[row["child"]] = f"{said.get(row['child'], '')} {sentence}".strip()
    return said


def _answers_in(rows: pl.DataFrame, concepts: bool) -> Answers:
    """In a thesaurus, a part or a topic may well stand below its whole."""
    links = ["same_as"] if concepts else LINKS.values()
    pairs = [("same_as", "child"), *(("child", link) for link in links)]
    denied = np.vstack([rows.select(pair).to_numpy() for pair in pairs])
    sureness = rows["sureness"].cast(pl.Enum(SURENESS)).to_physical().cast(pl.Int64)
    child, parent = rows["child"].to_numpy(), rows["parent"].to_numpy()
    return Answers(child, parent, sureness.to_numpy(), denied[(denied != TOP).all(axis=1)])
