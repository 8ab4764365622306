"""The stage between scoring and selecting, in a run that has a model or its answers.

The model is asked about the classes that are left open, and about a few settled ones as a test.
Answers that conflict get a second look. All else follows from the rows of the answers file, so a
run with the file alone gives the same result.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from kg2tax.chat.answers_file import NEW_PARENT, PARENT, SECOND_LOOK
from kg2tax.chat.consultant import Consultant, ModelReport
from kg2tax.chat.requests import SURENESS
from kg2tax.core.datatypes import TOP, Ints, Mask, ScoredEdges
from kg2tax.core.errors import InputError, UsageError
from kg2tax.core.regime import NEARLY_ALL
from kg2tax.ontology.axioms import BROADER, WIKIDATA_SUBCLASS_OF
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import SUBCLASS_OF
from kg2tax.taxonomy.consulting import second_look
from kg2tax.taxonomy.consulting.catalogue import Catalogue
from kg2tax.taxonomy.consulting.questions import BETWEEN_WORDS, NewParentQuestions, ParentQuestions
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.scoring.answers import Answers, Certainties, trial_of, with_answers
from kg2tax.taxonomy.scoring.decode import written
from kg2tax.taxonomy.selection import observations_of, score_dataset, select_admissible
from kg2tax.taxonomy.settings import Settings

# How many settled classes test the model.
_TESTS = 30
# A class with more children than this may well lack some classes between.
_MANY_CHILDREN = 10
_LINKS = ("same_as", "part_of", "topic_of")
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
    # The answers on parents, with classes by number. `parent` is `TOP` where none fits.
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    # For some classes, the names of missing classes above them, the narrowest first.
    new_parents: dict[int, list[str]] | None = None
    # Asserted axioms that the model does not confirm, each with the parent that it names.
    doubted: tuple[tuple[int, int, int], ...] = ()
    # Gives the same for the dataset without decisions, if there are answers to weigh.
    undecided: Callable[[], "Advice"] | None = None

    def in_words(self, names: Sequence[str]) -> dict[int, str]:
        """The answer about each class."""
        said: dict[int, str] = {}
        for row in self.rows.iter_rows(named=True):
            claims = [
                f"{words} {names[row[link]]}" for link, words in _CLAIMS.items() if row[link] != TOP
            ]
            claims += ["under none of the classes"] * (row["parent"] == TOP)
            sentence = f"It is {', and '.join(claims)} ({row['sureness']})."
            said[row["child"]] = f"{said.get(row['child'], '')} {sentence}".strip()
        return said


def advised(
    inputs: Inputs,
    dataset: Dataset,
    settings: Settings,
    *,
    concepts: bool = False,
    audited: Ints | None = None,
) -> Advice:
    """The `audited` classes are asked about although the ontology has placed them."""
    scored = score_dataset(dataset, settings)
    if not inputs.consultant:
        return Advice(scored)
    if not settings.has_probabilities:
        raise UsageError("`model` and `answers` belong to the auto method.")
    catalogue = Catalogue(dataset, Certainties(observations_of(dataset), scored))
    is_audited = np.isin(np.arange(scored.size), [] if audited is None else audited)
    consultant = inputs.consultant
    link = dataset.existing.hierarchy_predicate or SUBCLASS_OF
    # To kg2tax, Wikidata's property is another name for rdfs:subClassOf.
    link = SUBCLASS_OF if link == WIKIDATA_SUBCLASS_OF else link
    hierarchy = text_of(BROADER if concepts else link)
    session = _Session(consultant, catalogue, hierarchy, is_audited, bool(consultant.model))
    advice = session.advice(settings)
    if not (dataset.undecided and advice.report and (advice.report.trust or advice.new_parents)):
        return advice

    def undecided(plain: Dataset = dataset.undecided) -> Advice:
        sure = Certainties(observations_of(plain), score_dataset(plain, settings))
        nothing = np.zeros(sure.scored.size, dtype=np.bool_)
        return _Session(consultant, Catalogue(plain, sure), hierarchy, nothing, False).advice(
            settings
        )

    return replace(advice, undecided=undecided)


@dataclass(frozen=True)
class _Session:
    consultant: Consultant
    catalogue: Catalogue
    hierarchy: str  # the IRI of the predicate from a child to its parent
    audited: Mask
    may_ask: bool

    @property
    def concepts(self) -> bool:
        return self.hierarchy == text_of(BROADER)

    def advice(self, settings: Settings) -> Advice:
        consultant, catalogue, sure = self.consultant, self.catalogue, self.catalogue.sure
        if self.may_ask:
            self._ask(ParentQuestions(catalogue, self.concepts), self._unanswered())
        looked: set[int] = set()
        while True:
            rows = self._rows(PARENT, SECOND_LOOK)
            answers = _answers_in(rows, self.concepts)
            trial = trial_of(answers, sure)
            scored = with_answers(answers, trial.trust, sure)
            notes = self._notes(rows, answers, scored) if trial.trust and self.may_ask else {}
            if not notes.keys() - looked:
                break
            self._ask(
                ParentQuestions(catalogue, self.concepts, notes), sorted(notes.keys() - looked)
            )
            looked.update(notes)
        warnings = [] if consultant.model else list(self._on_unused(rows))

        is_of_use = trial.trust > 0 or consultant.dry_run
        new_parents = self._new_parents(scored, asks=settings.new_classes) if is_of_use else None
        same = rows.filter(pl.col("same_as") != TOP).select("child", "same_as").rows() * (
            trial.trust > 0
        )
        report = consultant.report(
            rows["model"].unique().to_list(),
            rows["child"].n_unique(),
            **(vars(trial) if len(rows) else {}),
            same=tuple(sorted({tuple(sorted(map(catalogue.iri, pair))) for pair in same})),
        )
        doubted = tuple(self._doubted(rows, answers)) if trial.trust else ()
        return Advice(scored, report, (*consultant.warnings, *warnings), rows, new_parents, doubted)

    def _ask(self, questions: ParentQuestions, items: Sequence[int]) -> None:
        self.consultant.ask(questions, items, self.hierarchy)

    def _on_unused(self, used: pl.DataFrame) -> Iterator[str]:
        """Warnings, or an error, for a file that was made for another run."""
        file = self.consultant.file
        fitting = file.rows(PARENT, SECOND_LOOK, hierarchy=self.hierarchy)
        if used.is_empty() and len(fitting):
            cause = f"The answers in {file.path} are about none of these classes."
            raise InputError(cause, source=str(file.path))
        others = file.rows(PARENT, SECOND_LOOK).join(fitting, "child", how="anti")
        for (hierarchy,), rows in sorted(others.partition_by("hierarchy", as_dict=True).items()):
            yield (
                f"Answers that were given for {hierarchy}, and are not used for {self.hierarchy}: "
                f"{len(rows):,}. Give `model` to ask again."
            )

    @cached_property
    def _iris(self) -> pl.Enum:
        return pl.Enum(
            pl.Series(self.catalogue.terms).str.strip_chars("<>").unique(maintain_order=True)
        )

    def _rows(self, *questions: str) -> pl.DataFrame:
        """An answer whose parent is gone no longer counts."""

        def numbered(column: str) -> pl.Expr:
            return pl.col(column).cast(self._iris, strict=False).to_physical().cast(pl.Int64)

        rows = self.consultant.file.rows(*questions, hierarchy=self.hierarchy).with_columns(
            numbered("child"),
            numbered("parent").fill_null(pl.when(parent="").then(TOP)),
            *(numbered(column).fill_null(TOP) for column in _LINKS),
        )
        rows = rows.filter(pl.col("child") != pl.col("parent"))
        return rows.unique(["child", "parent"], keep="first", maintain_order=True).sort(
            "child", maintain_order=True
        )

    def _answered(self, *questions: str) -> set[int]:
        """The answers for subclasses leave out the parts and subtopics of a thesaurus."""
        own = pl.col("hierarchy").is_in(["", self.hierarchy])
        digests = self._rows(*questions).filter(own).select("child", "digest").rows()
        return {child for child, digest in digests if digest in ("", self.catalogue.digest(child))}

    def _unanswered(self) -> list[int]:
        catalogue, sure = self.catalogue, self.catalogue.sure
        tags, answered = catalogue.dataset.tag_count, self._answered(PARENT, SECOND_LOOK)
        phrases = sure.observed.classes.phrases
        wanted = self.audited | ((np.arange(len(self.audited)) < tags) & ~sure.settled)
        has_parent = sure.settled & (np.diff(sure.above.indptr) > 0)
        # An identifier tells a model nothing.
        named = [at for at in range(len(phrases)) if phrases[at].words or catalogue.definition(at)]
        asked = [at for at in named if wanted[at] and at not in answered]
        settled = [at for at in named if has_parent[at]]
        tests = [at for at in settled if at < tags and at not in answered and not wanted[at]]
        tests.sort(key=catalogue.dataset.tag_sets.tie_order.__getitem__)
        lacking = _TESTS - sum(at in answered or wanted[at] for at in settled)
        return asked + tests[: max(lacking, 0)] if asked else []

    def _notes(self, rows: pl.DataFrame, answers: Answers, scored: ScoredEdges) -> dict[int, str]:
        """Rows that kg2tax did not ask for are left as their owner wrote them."""
        catalogue = self.catalogue
        first = rows.filter(pl.col("digest") != "", question=PARENT)
        is_open = pl.Series(~catalogue.sure.settled).gather(first["child"])
        notes = dict(second_look.near_misses(catalogue, first.filter(is_open)))
        notes |= second_look.conflicts(catalogue, answers, scored)
        for child, parent in np.column_stack(
            second_look.unconfirmed(catalogue, answers, self.audited)
        ).tolist():
            claim = (
                f"The ontology puts it under {catalogue.names[parent]}. If that is true, name it."
            )
            notes[child] = f"{notes.get(child, '')} {claim}".strip()
        return {child: notes[child] for child in notes.keys() & set(first["child"])}

    def _new_parents(self, scored: ScoredEdges, *, asks: bool) -> dict[int, list[str]] | None:
        """Without `new_classes`, decisions may still accept some of those in the file."""
        if not asks and self._rows(NEW_PARENT).is_empty():
            return None
        dataset = self.catalogue.dataset
        counts, taxonomy = (
            dataset.tag_sets.counts,
            written(select_admissible(scored, dataset, Settings())[0]),
        )
        roots = np.flatnonzero(counts >= NEARLY_ALL * dataset.tag_sets.subject_count)
        is_crowded = np.bincount(taxonomy.parent)[taxonomy.parent] > _MANY_CHILDREN
        placed = taxonomy.child[~np.isin(taxonomy.parent, roots) & ~is_crowded]
        is_open = ~self.catalogue.sure.settled[: len(counts)]
        top = np.setdiff1d(np.flatnonzero(is_open), np.append(placed, roots)).tolist()
        if asks and self.may_ask:
            edges = zip(taxonomy.child.tolist(), taxonomy.parent.tolist(), strict=True)
            notes = {low: f"It stands under {self.catalogue.names[high]}." for low, high in edges}
            questions = NewParentQuestions(self.catalogue, self.concepts, notes)
            self._ask(questions, sorted(set(top) - self._answered(NEW_PARENT)))
        rows = self._rows(NEW_PARENT)
        named = rows.filter(
            pl.col("child").is_in(top), pl.col("words") != "", pl.col("sureness") != "guess"
        )
        chains = {
            child: words.split(BETWEEN_WORDS)
            for child, words in named.select("child", "words").rows()
        }
        return chains if len(rows) else None

    def _doubted(self, rows: pl.DataFrame, answers: Answers) -> Iterator[tuple[int, int, int]]:
        """Unless it was asked about an axiom, the model may just have named another true parent."""
        if not self.audited.any():
            return
        sure = self.catalogue.sure
        child, parent = second_look.unconfirmed(self.catalogue, answers, self.audited)
        stated = np.bincount(sure.observed.known[:, 0], minlength=len(self.audited))
        all_unconfirmed = np.bincount(child, minlength=len(stated)) == stated
        firsts = rows.unique("child", keep="first").rows_by_key("child", named=True, unique=True)
        for low, high in zip(child.tolist(), parent.tolist(), strict=True):
            row = firsts[low]
            is_broader = row["parent"] in sure.above[[high]].indices
            is_elsewhere = all_unconfirmed[low] and row["parent"] != TOP and not is_broader
            is_denied = high in (row[link] for link in _LINKS)
            if row["sureness"] != "guess" and (
                row["question"] == SECOND_LOOK or is_elsewhere or is_denied
            ):
                yield low, high, row["parent"]


def _answers_in(rows: pl.DataFrame, concepts: bool) -> Answers:
    """In a thesaurus, a part or a topic may well stand below its whole."""
    pairs = [rows.select("child", link).to_numpy() for link in _LINKS[: 1 if concepts else None]]
    denied = np.vstack([*pairs, pairs[0][:, ::-1]]).astype(np.int64)
    sureness = rows["sureness"].cast(pl.Enum(SURENESS)).to_physical().cast(pl.Int64)
    columns = rows["child"], rows["parent"], sureness
    child, parent, how_sure = (column.to_numpy() for column in columns)
    return Answers(child, parent, how_sure, denied[(denied != TOP).all(axis=1)])
