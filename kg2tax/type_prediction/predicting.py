"""From the subjects to a probability for each type that one of them may lack."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from kg2tax.core.datatypes import Counts, Floats, Ints, Mask
from kg2tax.core.regime import FEWEST_EXAMPLES
from kg2tax.core.segments import incidence, widened
from kg2tax.core.sparse import at, edges_of
from kg2tax.core.threads import on_threads
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.taxonomy.candidates import axiom_table
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.type_prediction.classifier import Classifier, train
from kg2tax.type_prediction.features import Features, Subjects, features_of, link_use
from kg2tax.type_prediction.graph import TypedGraph
from kg2tax.type_prediction.precedents import KEPT_WITHOUT_PRECEDENT, with_precedents
from kg2tax.type_prediction.self_test import Offers, SelfTest, folds, offers_for, self_test
from kg2tax.type_prediction.strangers import chance_of_stranger, guesses_of

# More typed subjects than this add time, and little else.
_MOST_EXAMPLES = 100_000
# The scores of so many pairs of a subject and a type stand in memory at once.
_SCORES_AT_ONCE = 4_000_000
_NEGLIGIBLE = 0.002
# A domain or a range is expected to hold this often, which counts as four typed subjects.
_DOMAIN_HOLDS, _PRIOR_TESTS = 0.95, 4
# A type rests on the letters of a name if it keeps less than this share of its odds without them.
_WITHOUT_LETTERS = 2 / 3
_COLUMNS = {"subject": pl.Int64, "type": pl.Int64, "probability": pl.Float64, "own": pl.Float64}


@dataclass(frozen=True)
class Prediction:
    subjects: Subjects
    taxonomy: ReconciledTaxonomy
    axioms: IndexedAxioms  # the ontology's and the taxonomy's together
    graph: TypedGraph
    features: Features
    model: Classifier | None  # None if too few subjects have a type, or all have the same
    test: SelfTest | None
    is_unfamiliar: Mask  # the subjects that are unlike all typed ones
    # `subject`, `type`, `probability`, `own` as in `Offers`, the `link` whose domain gives it,
    # and whether it is `held_back` for lack of a precedent.
    offers: pl.DataFrame

    @property
    def tested(self) -> pl.DataFrame:
        """The offers for the subjects of the self-test, with `true` in place of `link`."""
        assert self.test
        found = self.test.untyped
        return _table(found, self.test.probability(found)).with_columns(true=found.true)


def predict(subjects: Subjects, taxonomy: ReconciledTaxonomy) -> Prediction:
    size, edges, rng = len(taxonomy.naming.terms), taxonomy.taxonomy, np.random.default_rng(0)
    axioms = taxonomy.asserted.plus(edges.child, edges.parent)
    above = axioms.above[:size, :size]
    stated, uses = widened(subjects.stated, size), link_use(subjects)
    is_typed = np.diff(stated.indptr) > 0
    examples = rng.permutation(np.flatnonzero(is_typed))[:_MOST_EXAMPLES]
    is_unfamiliar = subjects.is_individual & ~is_typed & ~_is_familiar(uses, is_typed)
    untyped = np.flatnonzero(subjects.is_individual & ~is_typed & ~is_unfamiliar)
    features = features_of(subjects, uses, examples, rng.permutation(untyped)[:_MOST_EXAMPLES])
    graph = TypedGraph(features.matrix, stated, (above > above.T).astype(np.int64), examples)
    domains = _domains(subjects, taxonomy)
    found, model, test = [_by_domains(subjects, uses, graph, domains)], None, None
    if len(examples) >= FEWEST_EXAMPLES and graph.has_contrast:
        splits = [(examples, examples[:0]), *folds(graph)]
        with threadpool_limits(limits=1, user_api="blas"):
            model, *others = on_threads(
                lambda split: train(graph, split[0], np.random.default_rng(0)), splits
            )
            test = self_test(
                list(zip(others, (tested for _, tested in splits[1:]), strict=True)), rng
            )
            blind = model.blind_to((features.meanings["family"] == "letters").to_numpy())
            offered = partial(_offered, model, blind, test, _soundness(taxonomy, graph))
            found += on_threads(offered, in_batches(np.flatnonzero(is_typed), graph))
            guessed = pl.concat(on_threads(offered, in_batches(untyped, graph)))
            columns = guessed.select("subject", "type", "probability")
            guesses = guesses_of(graph, *(column.to_numpy() for column in columns))
            stranger = chance_of_stranger(graph, features.traits, test, guesses)
        is_unfamiliar |= stranger > 0.5
        member = 1 - stranger[guessed["subject"].to_numpy()]
        found.append(guessed.with_columns(pl.col("probability") * member))
    offers = pl.concat(found, how="diagonal")
    offers = with_precedents(offers, subjects, uses, graph, taxonomy.dataset, domains)
    offers = offers.filter(~taxonomy.asserted.deprecated[offers["type"].to_numpy()])
    offers = offers.sort("subject", -pl.col("probability"), "type").unique(
        ["subject", "type"], keep="first", maintain_order=True
    )
    return Prediction(
        subjects, taxonomy, axioms, graph, features, model, test, is_unfamiliar, offers
    )


def in_batches(subjects: Ints, graph: TypedGraph) -> list[Ints]:
    step = min(_SCORES_AT_ONCE // len(graph.learnt), 30_000)
    return np.split(subjects, range(step, len(subjects), step))


def _table(offers: Offers, probability: Floats) -> pl.DataFrame:
    return pl.DataFrame([offers.subject, offers.type, probability, offers.own], _COLUMNS)


def _offered(
    model: Classifier, blind: Classifier, test: SelfTest, sound: Floats, subjects: Ints
) -> pl.DataFrame:
    """The `blind` classifier does not see the letters of names."""
    offers = offers_for(model, subjects, model.graph.stated[subjects])
    offers = offers[test.share_stated(offers) >= _NEGLIGIBLE]
    doubt = (1 - offers.own) * (1 - sound[offers.type])
    probability, graph = test.probability(offers) * (1 - doubt), model.graph
    is_likely = probability > KEPT_WITHOUT_PRECEDENT
    some, row = np.unique(offers.subject[is_likely], return_inverse=True)
    plain = blind.likeliest(some, graph.stated[some], graph.stated[some])
    by_letters = is_likely.copy()
    by_letters[is_likely] = (
        at(plain + plain @ graph.above, row, offers.type[is_likely])
        < _WITHOUT_LETTERS * offers.odds[is_likely]
    )
    return _table(offers, probability).with_columns(by_letters=by_letters)


def _soundness(taxonomy: ReconciledTaxonomy, graph: TypedGraph) -> Floats:
    """For each class, the mean probability of the axioms that put others under it."""
    axioms = axiom_table(taxonomy).group_by("parent").agg(pl.mean("probability").fill_null(1))
    sound = np.ones(graph.above.shape[0])
    sound[axioms["parent"].to_numpy()] = axioms["probability"].to_numpy()
    return np.where(graph.is_habitual, 1, sound)


def _is_familiar(uses: Counts, is_typed: Mask) -> Mask:
    """Whether typed subjects have half of a subject's links. To have none counts as a link.

    The self-test cannot speak for others, such as the pages that only ever are someone's homepage.
    """
    links = np.diff(uses.indptr)
    having, typed = (
        np.append(np.asarray(among.astype(np.int32) @ uses), (among & (links == 0)).sum())
        for among in (np.ones_like(is_typed), is_typed)
    )
    is_usual = (typed > 0) & (typed >= having * is_typed.mean() / 10)
    usual = np.asarray(uses @ is_usual[:-1].astype(np.int32))
    return np.asarray(np.where(links > 0, 2 * usual >= links, is_usual[-1]))


def _domains(subjects: Subjects, taxonomy: ReconciledTaxonomy) -> Counts:
    """Ones from each link to the types that its domain or its range gives."""
    dataset = taxonomy.dataset
    links = {link: at for at, link in enumerate(subjects.links)}
    classes = {term: at for at, term in enumerate(taxonomy.naming.terms)}
    pairs = [
        (links[link], classes[domain])
        for link, domain in dataset.ontology.domains
        if link in links and domain in classes and dataset.tag_sets.tags[0].predicate == TYPE
    ]
    link, domain = np.array(pairs, np.int64).reshape(-1, 2).T
    return incidence(link, domain, (len(links), len(classes)))


def _by_domains(
    subjects: Subjects, uses: Counts, graph: TypedGraph, domains: Counts
) -> pl.DataFrame:
    """A domain or a range holds as far as the typed subjects with that link bear it out."""
    found, users = (
        [pl.DataFrame(schema={**_COLUMNS, "link": pl.Int64, "by_letters": pl.Boolean})],
        uses.T.tocsr(),
    )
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
        found.append(lacking.with_columns(by_letters=False).cast(found[0].schema))
    return pl.concat(found)
