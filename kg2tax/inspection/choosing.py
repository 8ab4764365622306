"""Chooses the predicate, or the path, that an expert would take a graph's tags from."""

import re
from contextlib import suppress

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import EndpointError, LimitError
from kg2tax.core.regime import FEWEST_EXAMPLES
from kg2tax.inspection.result import TagInfo
from kg2tax.ontology.axioms import BROADER, NARROWER
from kg2tax.rdf import vocabulary
from kg2tax.rdf.terms import local_name, path_steps, steps_of
from kg2tax.rdf.vocabulary import RDFS, SCHEMA_PREDICATES, TOPIC_PREDICATES, TYPE, WDT, is_reserved
from kg2tax.sources.protocol import PredicateSummary, Selection, Source, Survey, statements_of
from kg2tax.sources.survey import tag_predicates

# The words with which vocabularies say what a thing is, or is about.
_CLASSIFYING = re.compile(
    r"(?i)(type|class|kind|categor|genre|subject|topic|theme|keyword|concept|tag|about|occupation)"
    r"(y|ies|e?s|ification|ified_?(as|by))?$|assigned$|instance_?of$"
)
# Instance of, occupation, genre and main subject.
_WIKIDATA = WDT.all("P31 P106 P136 P921")
_USUAL = (TYPE, WDT["P31"], *TOPIC_PREDICATES)
_TOPICAL = re.compile("(?i)subject|topic|theme|keyword|concept|tag|about|categor")
_WIKIBASE = vocabulary.Namespace("http://wikiba.se/ontology#")
_MOST_PATHS = 4
# A predicate with more triples is judged by the survey alone, and not read.
MOST_TRIED = 5_000_000
_CONCEPT_LINKS = (BROADER, NARROWER, *vocabulary.ISO_BROADER)
LINKS = (RDFS["subClassOf"], *_CONCEPT_LINKS)
# A source describes classes or concepts if over this share of its subjects have a parent or such.
_DESCRIBED = 1 / 6
# A class has a predicate if this share of its subjects do. `types` must concern as large a share.
_SOME = 0.1


def sampled_survey(source: Source, sample: int) -> Survey:
    """The usual predicates of tags, with estimates of their counts."""
    tried = (_summary(source, Selection((predicate,), sample=sample)) for predicate in _USUAL)
    found = tuple(summary for summary in tried if summary.values)
    return Survey((), max((summary.subjects for summary in found), default=0), found)


def candidates(source: Source, survey: Survey, *, is_sampled: bool) -> list[PredicateSummary]:
    """The predicates and paths that could give tags, the best first."""
    found = list(survey.predicates)
    if not is_sampled:
        plain = [
            _measured(source, summary) if summary.predicate == TYPE else summary
            for summary in tag_predicates(survey)
            if summary.predicate not in SCHEMA_PREDICATES
        ]
        found = [each for each in (*plain, *_paths(source, survey, plain)) if each.values]
    widest = max((each.subjects for each in found if classifies(each.predicate)), default=0)
    first = _instance_of(source, survey)
    found.sort(key=lambda each: (each.predicate in first, _rank(each, widest)), reverse=True)
    return found


def _instance_of(source: Source, survey: Survey) -> set[Term]:
    """The predicate "instance of" in a full Wikibase dump, which then goes before all others.

    There, rdf:type only tells items from statements. Each Wikibase numbers its own properties, so
    this one is found by its label, and is P31 only if no label says otherwise.
    """
    used = {each.predicate for each in survey.predicates}
    if not any(term.startswith(f"<{_WIKIBASE.iri}") for term in used):
        return set()
    direct = statements_of(source, [_WIKIBASE["directClaim"]], None)
    labels = statements_of(source, [RDFS["label"]], direct["s"].to_list())
    named = direct.filter(pl.col("s").is_in(labels.filter(o='"instance of"@en')["s"].implode()))
    return set(named["o"]) or {term for term in used if term.endswith("/prop/direct/P31>")}


def is_topical(predicate: Term) -> bool:
    """Whether its objects say what a thing is about, and not what it is."""
    last = steps_of(predicate)[-1].predicate
    return last == WDT["P921"] or bool(_TOPICAL.search(local_name(last)))


def is_promising(summary: PredicateSummary) -> bool:
    """A predicate that is not known to classify needs subjects with several values."""
    # Tags that nearly all subjects have alike, such as height and weight, tell none apart.
    if summary.triples > 0.95 * summary.subjects * summary.values:
        return False
    if classifies(summary.predicate):
        return summary.values > 1
    return summary.subjects_with_several >= summary.subjects / 4


def classifies(predicate: Term) -> bool:
    last = steps_of(predicate)[-1].predicate
    return last in _WIKIDATA or bool(_CLASSIFYING.search(local_name(last)))


def _rank(summary: PredicateSummary, widest: int) -> tuple[int, float]:
    """A tier, and then how many subjects it could tell something about.

    `widest` is the most subjects that any classifying predicate has. The tiers are:

    5. It classifies, and a tenth of its subjects have several of at least three values.
    4. It is a path that classifies.
    3. It classifies, with at least five values.
    2. It classifies with fewer, or it does not classify but has a quarter of `widest` subjects.
    1. It has fewer subjects than that, and is no classifying path.
    0. It is not promising.
    """
    several, subjects = summary.subjects_with_several, summary.subjects
    # Where types serve about as well as other tags, they make the better classes.
    # And a path reaches the things themselves, where its last step alone does not.
    is_favoured = summary.predicate == TYPE or path_steps(summary.predicate)
    worth = (several + subjects / 4) * (2 if is_favoured else 1)
    if not is_promising(summary):
        return 0, worth
    if not classifies(summary.predicate):
        return (2 if subjects >= widest / 4 else 1), worth
    if subjects < widest / 4 and not path_steps(summary.predicate):
        return 1, worth
    if several >= subjects / 10 and summary.values > 2:
        return 5, worth
    if path_steps(summary.predicate):
        # Such a graph types its nodes by their role in the model, and classifies things this way.
        return 4, worth
    return (3 if summary.values >= 5 else 2), worth


def _paths(source: Source, survey: Survey, plain: list[PredicateSummary]) -> list[PredicateSummary]:
    """Paths through a node that each subject has to itself, such as an act of classification.

    The survey hints at one: nearly each triple of the first step has a value of its own, and those
    values are about as many as the subjects of the last step. Reading the path then shows whether
    it reaches tags from at least half of the first step's subjects.
    """
    likely = [
        (first, last)
        for last in plain
        if last.predicate != TYPE and classifies(last.predicate) and last.triples <= MOST_TRIED
        for first in survey.predicates
        if not is_reserved(first.predicate) and first.values >= 0.9 * first.triples
        if 0.9 * last.subjects <= first.values <= 1.1 * last.subjects
    ]
    likely.sort(key=lambda steps: (not classifies(steps[0].predicate), -steps[1].subjects))
    found = []
    for first, last in likely[:_MOST_PATHS]:
        path = vocabulary.path_term([(first.predicate, False), (last.predicate, False)])
        summary = _measured(source, PredicateSummary(path, 0, 0, 0, 0))
        if summary.subjects >= first.subjects / 2:
            found.append(summary)
    return found


def _measured(source: Source, summary: PredicateSummary) -> PredicateSummary:
    """Its counts as a run would see them: without declarations such as owl:Class, for one."""
    if summary.triples <= MOST_TRIED:
        with suppress(EndpointError, LimitError):
            return _summary(source, Selection((summary.predicate,)))
    return summary


def _summary(source: Source, selection: Selection) -> PredicateSummary:
    read = source.read_tags(selection, subjects=False).tag_sets
    sizes = np.diff(read.sets.indptr)
    return PredicateSummary(
        selection.predicates[0],
        triples=int(read.counts.sum()),
        subjects=int(read.weights[sizes > 0].sum()),
        values=len(read.tags),
        subjects_with_several=int(read.weights[sizes > 1].sum()),
    )


def is_thesaurus(survey: Survey, best: PredicateSummary | None) -> bool:
    """Whether many subjects are concepts with a parent, and nothing is indexed with topics."""
    placed = [each.subjects for each in survey.predicates if each.predicate in _CONCEPT_LINKS]
    topics = [each.values for each in survey.predicates if each.predicate in TOPIC_PREDICATES]
    is_indexed = max(topics, default=0) > 1 or (best and is_topical(best.predicate))
    return max(placed, default=0) > _DESCRIBED * survey.subjects and not is_indexed


def is_ontology(survey: Survey, best: PredicateSummary | None) -> bool:
    """Whether many subjects have a parent, a domain or a range, or some do and none has tags."""
    axioms = RDFS.all("subClassOf subPropertyOf domain range")
    described = sum(each.subjects for each in survey.predicates if each.predicate in axioms)
    return described > (_DESCRIBED * survey.subjects if best else 0)


def untagged(source: Source, survey: Survey, best: PredicateSummary, tags: TagInfo) -> int:
    """The subjects that lack a tag although those of their kind have one.

    It is 0 where `types` could not run, or would have little to do. A fitter without a category is
    not counted beside tools that have one, because no fitter has. If most tagged subjects have a
    class, the subjects without any class are not counted either.
    """
    types = sum(each.triples for each in survey.predicates if each.predicate == TYPE)
    if path_steps(best.predicate) or tags.subjects < FEWEST_EXAMPLES or types > MOST_TRIED:
        return 0
    # The tags that have a label are subjects too.
    count = survey.subjects - tags.subjects - tags.labelled
    if best.predicate != TYPE and types:
        read = source.read_tags(Selection((TYPE, best.predicate)), subjects=False).tag_sets
        is_class = np.array([tag.predicate == TYPE for tag in read.tags])
        classes, has_tag = read.sets[:, np.flatnonzero(is_class)], read.sets @ ~is_class > 0
        never_has = (read.weights * has_tag) @ classes < _SOME * (read.weights @ classes)
        is_classed = np.diff(classes.indptr) > 0
        if 2 * read.weights[has_tag & is_classed].sum() > tags.subjects:
            count = read.weights[~has_tag & is_classed & (classes @ never_has == 0)].sum()
        else:
            count -= read.weights[~has_tag & (classes @ never_has > 0)].sum()
    return int(count) if count > _SOME * (count + tags.subjects) else 0
