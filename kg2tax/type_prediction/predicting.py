"""From the subjects to a probability for each type that one of them may lack.

1. Domains and ranges make offers of their own.
2. A classifier learns from the typed subjects, and the self-test gives the probabilities.
3. The offers for an untyped subject are lowered by its chance of being of an unknown class.
4. Those without a precedent in the graph are held back.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from kg2tax.core.arrays import at, edges_of, matrix_of, widened
from kg2tax.core.datatypes import Counts, Floats, Ints, Mask
from kg2tax.core.regime import FEWEST_EXAMPLES
from kg2tax.core.threads import on_threads
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.taxonomy.candidates import axiom_table
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.type_prediction.classifier import Classifier
from kg2tax.type_prediction.features import Subjects, features_of
from kg2tax.type_prediction.graph import TypedGraph
from kg2tax.type_prediction.precedents import KEPT_WITHOUT_PRECEDENT, with_precedents
from kg2tax.type_prediction.self_test import SelfTest, offers_for, train_and_test
from kg2tax.type_prediction.strangers import chance_of_stranger

# More typed subjects than this add time, and little else.
_MOST_EXAMPLES = 100_000
# The scores of so many pairs of a subject and a type stand in memory at once.
_SCORES_AT_ONCE = 4_000_000
_MOST_AT_ONCE = 30_000  # subjects, however few the types
_NEGLIGIBLE = 0.002  # a less likely offer is dropped at once
# A domain or a range is expected to hold this often. That belief weighs as much as four subjects.
_DOMAIN_HOLDS, _PRIOR_TESTS = 0.95, 4
# A type rests on the letters of a name if it keeps less than this share of its chance without them.
_WITHOUT_LETTERS = 2 / 3
_COLUMNS = {"subject": int, "type": int, "probability": float, "own": float, "link": int}


@dataclass(frozen=True)
class Prediction:
    subjects: Subjects
    taxonomy: ReconciledTaxonomy
    axioms: IndexedAxioms  # the ontology's and the taxonomy's together
    graph: TypedGraph
    meanings: pl.DataFrame  # the `family` and the `key` of each feature
    model: Classifier | None  # None if too few subjects have a type, or all have the same
    test: SelfTest | None
    is_unfamiliar: Mask  # the subjects that are unlike all typed ones
    # `subject`, `type`, `probability`, `own` as in `offers_for`, the `link` whose domain gives it,
    # and whether it is `held_back` for lack of a precedent.
    offers: pl.DataFrame


def predict(subjects: Subjects, taxonomy: ReconciledTaxonomy) -> Prediction:
    size, edges, rng = len(taxonomy.naming.terms), taxonomy.taxonomy, np.random.default_rng(0)
    axioms = taxonomy.asserted.plus(edges.child, edges.parent)
    above, stated = axioms.above[:size, :size], widened(subjects.stated, size)
    is_typed = np.diff(stated.indptr) > 0
    examples = rng.permutation(np.flatnonzero(is_typed))[:_MOST_EXAMPLES]
    unfamiliar = subjects.is_individual & ~is_typed & ~_is_familiar(subjects.uses, is_typed)
    untyped = np.flatnonzero(subjects.is_individual & ~is_typed & ~unfamiliar)
    sampled = rng.permutation(untyped)[:_MOST_EXAMPLES]
    features, meanings, traits = features_of(subjects, examples, sampled)
    # Equivalent classes are each above the other, and the comparison leaves those links out.
    graph = TypedGraph(features, stated, (above > above.T).astype(np.int64), examples)
    dataset = taxonomy.dataset
    # Domains and ranges give rdf:types only. The matrix has ones from links to classes.
    declared = dataset.ontology.domains if dataset.tag_sets.tags[0].predicate == TYPE else ()
    domains = matrix_of(declared, subjects.links, taxonomy.naming.terms)
    found, model, test = _by_domains(subjects, graph, domains), None, None
    # If all typed subjects have the same types, nothing shows who would not have them.
    if len(examples) >= FEWEST_EXAMPLES and (graph.sizes[graph.learnt] < is_typed.sum()).any():
        with threadpool_limits(limits=1, user_api="blas"):
            model, test = train_and_test(graph, rng)
            blind = model.blind_to((meanings["family"] == "letters").to_numpy())
            offered = partial(_offered, model, blind, test, _soundness(taxonomy, graph))
            found.append(in_batches(offered, np.flatnonzero(is_typed), graph))
            guessed = in_batches(offered, untyped, graph)
            stranger = chance_of_stranger(graph, traits, test, guessed)
        unfamiliar |= stranger > 0.5
        member = 1 - stranger[guessed["subject"].to_numpy()]
        found.append(guessed.with_columns(pl.col("probability") * member))
    offers = pl.concat(found, how="diagonal")
    offers = with_precedents(offers, subjects, graph, dataset, domains)
    offers = offers.filter(~taxonomy.asserted.deprecated[offers["type"].to_numpy()])
    offers = offers.sort("subject", -pl.col("probability"), "type")
    offers = offers.unique(["subject", "type"], keep="first", maintain_order=True)
    return Prediction(subjects, taxonomy, axioms, graph, meanings, model, test, unfamiliar, offers)


def in_batches(work: Callable[[Ints], pl.DataFrame], rows: Ints, graph: TypedGraph) -> pl.DataFrame:
    """Does work on threads that needs a score for each of these rows and each type."""
    step = min(_SCORES_AT_ONCE // len(graph.learnt), _MOST_AT_ONCE)
    return pl.concat(on_threads(work, np.split(rows, range(step, len(rows), step))))


def _offered(
    model: Classifier, blind: Classifier, test: SelfTest, sound: Floats, subjects: Ints
) -> pl.DataFrame:
    """Also says which offers rest `by_letters`, which the `blind` classifier does not see."""
    graph, offers = model.graph, offers_for(model, subjects, model.graph.stated[subjects])
    offers = test.rated(offers.filter(test.share_stated(offers) >= _NEGLIGIBLE))
    # The chance that a class inherits from those below it is only as good as the axioms.
    doubt = (1 - offers["own"]) * (1 - sound[offers["type"].to_numpy()])
    offers = offers.with_columns(pl.col("probability") * (1 - doubt))
    is_likely = offers["probability"].to_numpy() > KEPT_WITHOUT_PRECEDENT
    likely, by_letters = offers.filter(is_likely), is_likely.copy()
    some, row = np.unique(likely["subject"].to_numpy(), return_inverse=True)
    plain = blind.likeliest(some, graph.stated[some], graph.stated[some])
    blind_chance = at(plain + plain @ graph.above, row, likely["type"].to_numpy())
    by_letters[is_likely] = blind_chance < _WITHOUT_LETTERS * likely["chance"].to_numpy()
    return offers.drop("case", "chance", "true").with_columns(by_letters=by_letters)


def _soundness(taxonomy: ReconciledTaxonomy, graph: TypedGraph) -> Floats:
    """For each class, the mean probability of the axioms that put others under it.

    A habitual class gets 1, since the self-test has already checked it against stated types.
    """
    axioms = axiom_table(taxonomy).group_by("parent").agg(pl.mean("probability").fill_null(1))
    sound = np.ones(graph.above.shape[0])
    sound[axioms["parent"].to_numpy()] = axioms["probability"].to_numpy()
    return np.where(graph.is_habitual, 1, sound)


def _is_familiar(uses: Counts, is_typed: Mask) -> Mask:
    """Whether at least half of a subject's links are usual for typed subjects.

    A link is usual if the subjects with it are typed at least a tenth as often as all subjects.
    Having no link at all counts as a link of its own. The self-test says nothing about unfamiliar
    subjects, such as web pages that only ever occur as someone's homepage.
    """
    links = np.diff(uses.indptr)
    having, typed = (
        np.append(np.asarray(among.astype(np.int32) @ uses), (among & (links == 0)).sum())
        for among in (np.ones_like(is_typed), is_typed)
    )
    is_usual = (typed > 0) & (typed >= having * is_typed.mean() / 10)
    usual = np.asarray(uses @ is_usual[:-1].astype(np.int32))
    return np.asarray(np.where(links > 0, 2 * usual >= links, is_usual[-1]))


def _by_domains(subjects: Subjects, graph: TypedGraph, domains: Counts) -> list[pl.DataFrame]:
    """A domain or a range holds as far as the typed subjects with that link bear it out."""
    empty = pl.DataFrame(schema={**_COLUMNS, "by_letters": bool})
    found, users = [empty], subjects.uses.T.tocsr()
    for link, domain in zip(*edges_of(domains), strict=True):
        using = users[[link]].indices.astype(np.int64)
        using = using[subjects.is_individual[using]]
        types = graph.closed(graph.stated[using])
        has = types[:, [domain]].toarray()[:, 0] > 0
        # A subject whose types are all broader than the domain does not speak against it.
        broader = types @ graph.above[[domain]].toarray()[0]
        judged = (broader < np.diff(types.indptr)).sum()
        holds = (has.sum() + _DOMAIN_HOLDS * _PRIOR_TESTS) / (judged + _PRIOR_TESTS)
        values = {"type": domain, "probability": holds, "own": 0, "link": link}
        lacking = pl.DataFrame({"subject": using[~has]}).with_columns(**values)
        found.append(lacking.with_columns(by_letters=False).cast(empty.schema))
    return found
