"""From a dataset to a taxonomy that fits the existing ontology and the user's decisions.

The taxonomy is first made as if there were no decisions, which then edit it as `outline.py` says.
"""

from dataclasses import replace

import numpy as np

from kg2tax.core.arrays import inverse, is_among
from kg2tax.core.datatypes import TOP, Basis, Mask, Outcome, Taxonomy, Term
from kg2tax.core.regime import BORNE_OUT
from kg2tax.ontology.axioms import Pair
from kg2tax.ontology.conflicts import Conflict
from kg2tax.rdf.terms import local_name
from kg2tax.rdf.vocabulary import MINTED_CLASS
from kg2tax.review.decisions import InventionDecision
from kg2tax.taxonomy.consulting import Advice
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.defined.placing import edges_of, with_defined, with_members
from kg2tax.taxonomy.new_classes import with_new_classes
from kg2tax.taxonomy.outline import Outline, as_decided
from kg2tax.taxonomy.reconcile import draft_of, reconcile, settle, tidied
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.scoring.decode import written
from kg2tax.taxonomy.selection import constraints_of, score_dataset, select_admissible
from kg2tax.taxonomy.settings import Settings


def induce_taxonomy(
    dataset: Dataset, settings: Settings, advice: Advice | None = None
) -> ReconciledTaxonomy:
    """Score, select, reconcile and edit. The `advice` brings candidates that are scored already."""
    plain = dataset.undecided or dataset
    advice = advice or Advice(score_dataset(plain, settings))
    rules = constraints_of(plain, settings, plain.asserted)
    scored, withheld = select_admissible(advice.scored, plain, settings, rules)
    result = ReconciledTaxonomy(
        plain, settings, plain.naming, {}, rules, scored, written(scored), withheld, advice
    )
    # A decision may accept an invented class, although this run was not asked for any.
    is_named = _made_up(dataset).difference(dataset.discovery.classes)
    if settings.has_probabilities and (result.invents_parents or is_named):
        result = with_new_classes(result)
    result = _written_first(result, _classes_in_use(result))
    refused = [(conflict.child, conflict.parent) for conflict in result.conflicts]
    taxonomy, conflicts = reconcile(result.taxonomy, plain.cooccurrence, result.rules, refused)
    result = replace(result, taxonomy=taxonomy, conflicts=result.conflicts + conflicts)
    if dataset.discovery.classes:
        outline = with_defined(result.outline, dataset.discovery, set(plain.real_classes))
        return with_members(with_edits(replace(result, before=outline), dataset))
    return with_edits(result, dataset) if dataset.undecided else result


def _classes_in_use(result: ReconciledTaxonomy) -> Mask:
    """The classes to write: the tags, the ends of induced axioms, and some of the ontology's.

    If most violins are also typed as instruments, and the ontology agrees, then the data shows
    where Violin belongs, and no class between the two is needed. Every other class brings in the
    ontology's classes above it.
    """
    dataset, induced = result.dataset, result.taxonomy
    tags, known = dataset.tag_count, len(dataset.naming.terms)
    used = np.arange(len(result.naming.terms)) < tags
    used[induced.child] = used[induced.parent] = True
    shown = induced.support >= BORNE_OUT * dataset.cooccurrence.subjects(induced.child).clip(1)
    child, parent = induced.child[shown], induced.parent[shown]
    needs_ancestors = used[:known].copy()
    needs_ancestors[child[dataset.asserted.entails(child, parent)]] = False
    above = dataset.asserted.classes_above(np.flatnonzero(needs_ancestors), tags)
    used[above[above < known]] = True
    return used


def _written_first(result: ReconciledTaxonomy, is_written: Mask) -> ReconciledTaxonomy:
    """Numbers the classes again, so that the taxonomy's come first. Tags keep their numbers."""
    dataset, naming, rules, old = result.dataset, result.naming, result.rules, result.taxonomy
    order, size = np.argsort(~is_written, kind="stable"), int(is_written.sum())
    rank, scored, conflicts = inverse(order), result.scored, result.conflicts
    if size > dataset.tag_count or result.minted:
        naming = naming.of({naming.terms[at]: naming.names[at] for at in order})
        rules = constraints_of(dataset, result.settings, dataset.asserted_among(naming.terms))
        # A conflict may name class expressions too, which only the ontology has numbers for.
        number = {term: at for at, term in enumerate(rules.asserted.terms)}
        conflicts = []
        for each in result.conflicts:
            classes = each.child, each.parent, *each.disjoint
            child, parent, *clash = (number[result.asserted.terms[at]] for at in classes)
            conflicts.append(Conflict(child, parent, each.reason, tuple(clash)))
    columns = rank[old.child], rank[old.parent], old.support, old.basis
    unordered = tuple(tuple(rank[list(tags)].tolist()) for tags in old.unordered)
    return replace(
        result,
        naming=naming,
        rules=rules,
        scored=replace(scored, size=len(order), parent=rank[scored.parent]),
        taxonomy=Taxonomy(size, *columns, unordered).sorted(),
        conflicts=conflicts,
    )


def with_edits(before: ReconciledTaxonomy, dataset: Dataset) -> ReconciledTaxonomy:
    """Applies the decisions of the `dataset` to the result of its `undecided` form.

    An edge that conflicts with a decision is *overruled*, and then counts as rejected. Its child
    may move up to a grandparent, which may conflict in turn, so the edits are made again until no
    further edge is overruled.
    """
    settings, outline, cooccurrence = before.settings, before.outline, dataset.cooccurrence
    naming, minted = _with_invented(dataset, outline)
    number, old = naming.number, before.naming.terms
    rules = constraints_of(dataset, settings, dataset.asserted_among(naming.terms))
    draft = draft_of(before.taxonomy)
    bases = {(old[low], old[high]): basis for (low, high), basis in draft.items()}
    for (low, high), basis in edges_of(dataset.discovery).items():
        bases.setdefault((minted.get(low, low), minted.get(high, high)), basis)

    overruled: dict[Pair, Conflict] = {}
    while True:
        parents = as_decided(outline, dataset.decisions, set(dataset.real_classes), overruled)
        edited = {
            (number[child], number[parent]): bases.get((child, parent), Basis.DECISION)
            for child in naming.terms
            for parent in parents.get(child, ())
        }
        kept, conflicts = settle(edited, cooccurrence, rules)
        fresh = {(naming.terms[each.child], naming.terms[each.parent]): each for each in conflicts}
        if fresh.keys() <= overruled.keys():
            break
        overruled |= fresh

    groups = ([old[at] for at in tags] for tags in before.taxonomy.unordered)
    tied = (tuple(number[term] for term in terms if term in parents) for terms in groups)
    taxonomy = tidied(kept, len(number), [tags for tags in tied if tags[1:]], cooccurrence, rules)

    # The candidates keep their probabilities. Selecting again only tells what became of each.
    advice = _after_merges(before.advice, dataset)
    scored, withheld = select_admissible(advice.scored, dataset, settings, rules)
    final = draft_of(taxonomy)
    is_written = is_among(final, scored.child, scored.parent)
    scored = replace(scored, outcome=np.where(is_written, Outcome.WRITTEN, scored.outcome))
    refused = {(each.child, each.parent): each for each in (*withheld, *overruled.values())}
    conflicts = [conflict for edge, conflict in refused.items() if edge not in final]
    result = ReconciledTaxonomy(
        dataset, settings, naming, minted, rules, scored, taxonomy, conflicts, advice
    )
    result = _written_first(result, np.array([term in parents for term in naming.terms]))
    return replace(result, before=outline, overruled=tuple(overruled))


def _made_up(dataset: Dataset) -> set[Term]:
    """The classes that decisions name, and that kg2tax or a reviewer has invented."""
    named = set(dataset.decisions.classes).union(*dataset.decisions.axioms)
    real = (dataset.undecided or dataset).real_classes
    return {term for term in named if term.startswith(MINTED_CLASS)}.difference(real)


def _with_invented(dataset: Dataset, outline: Outline) -> tuple[Naming, dict[Term, Term]]:
    """The dataset's classes and then the invented ones, and the IRI to write for each of those.

    A class that this run does not invent is among the dataset's if an accepted axiom names it. Its
    label then comes from its IRI: urn:kg2tax:class#Stone_fruit_1a2b is "Stone fruit".
    """
    names, minted, real = dict(dataset.naming.name_of), {}, set(dataset.real_classes)
    for term in sorted(_made_up(dataset).union(outline.invented)):
        decided = dataset.decisions.classes.get(term, InventionDecision())
        own = decided.iri or term
        if term in outline.invented or (own in names and own not in real):
            minted[term] = own
        if term in minted and own not in real:
            hint = local_name(term).rpartition("_")[0].replace("_", " ") or local_name(term)
            names[own] = decided.name or outline.invented.get(term, hint)
    return dataset.naming.of(names), minted


def _after_merges(advice: Advice, dataset: Dataset) -> Advice:
    """Carries the advice over from the tags as they were read to those that the decisions leave.

    A tag that is merged or dropped loses its own candidates. Where it is the parent, the class that
    it is merged into takes its place. If a class then has one parent twice, the likelier row stays.
    """
    decisions, number, scored = dataset.decisions, dataset.naming.number, advice.scored
    terms = (dataset.undecided or dataset).naming.terms
    if not (decisions.tags and decisions.tags.keys() & terms):
        return advice
    kept = {term: at for term, at in number.items() if term not in decisions.tags}
    as_child = np.array([kept.get(term, TOP) for term in terms])
    as_parent = np.array([kept.get(decisions.merges.get(term, term), TOP) for term in terms])
    child, parent = as_child[scored.child], as_parent[scored.parent]
    rows = np.flatnonzero((child != TOP) & (parent != TOP) & (child != parent))
    rows = rows[np.argsort(-scored.probability[rows], kind="stable")]
    rows = rows[np.unique(child[rows] * len(number) + parent[rows], return_index=True)[1]]
    scored = replace(scored, size=len(number), child=child, parent=parent)
    scored = scored[rows[np.lexsort((rows, child[rows]))]]
    scored = replace(scored, support=dataset.cooccurrence.supports(scored.child, scored.parent))
    said = {kept[terms[at]]: text for at, text in advice.said.items() if terms[at] in kept}
    return replace(advice, scored=scored, said=said)
