"""From a dataset to a taxonomy that fits the existing ontology and the user's decisions."""

from dataclasses import replace

import numpy as np

from kg2tax.core.datatypes import Mask, Taxonomy
from kg2tax.core.regime import BORNE_OUT
from kg2tax.taxonomy.consulting import Advice
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.deciding import is_about_inventions, with_edits
from kg2tax.taxonomy.new_classes import with_new_classes
from kg2tax.taxonomy.reconcile import reconcile
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy, in_order
from kg2tax.taxonomy.scoring.decode import written
from kg2tax.taxonomy.selection import score_dataset, select_admissible
from kg2tax.taxonomy.settings import Settings


def induce_taxonomy(
    dataset: Dataset, settings: Settings, advice: Advice | None = None
) -> ReconciledTaxonomy:
    """Score, select and reconcile. The `advice` brings candidates that are scored already."""
    advice = advice or Advice(score_dataset(dataset, settings))
    if dataset.undecided:
        inventing = replace(
            settings, new_classes=settings.new_classes or is_about_inventions(dataset)
        )
        before = induce_taxonomy(
            dataset.undecided, inventing, advice.undecided() if advice.undecided else None
        )
        return with_edits(before, dataset, settings, advice)
    scored, withheld = select_admissible(advice.scored, dataset, settings)
    extended = with_new_classes(dataset, written(scored), settings, advice.new_parents)
    used = _classes_in_use(dataset, extended.taxonomy, extended.naming)
    result = in_order(dataset, settings, advice, scored, withheld, extended, used)
    refused = [(conflict.child, conflict.parent) for conflict in result.conflicts]
    taxonomy, conflicts = reconcile(result.taxonomy, dataset.cooccurrence, result.rules, refused)
    return replace(result, taxonomy=taxonomy, conflicts=result.conflicts + conflicts)


def _classes_in_use(dataset: Dataset, induced: Taxonomy, naming: Naming) -> Mask:
    """The tags, the ends of induced axioms, and some of the ontology's classes.

    Those are the ones above any class whose subjects do not show one of its asserted ancestors.
    """
    tags, known = dataset.tag_count, len(dataset.naming.terms)
    used = np.arange(len(naming.terms)) < tags
    used[induced.child] = used[induced.parent] = True
    counts = np.pad(dataset.tag_sets.counts, (0, len(used) - tags), constant_values=1)
    shown = induced.support >= BORNE_OUT * counts[induced.child]
    child, parent = induced.child[shown], induced.parent[shown]
    is_top = used[:known].copy()
    is_top[child[dataset.asserted.entails(child, parent)]] = False
    above = dataset.asserted.classes_above(np.flatnonzero(is_top), tags)
    used[above[above < known]] = True
    return used
