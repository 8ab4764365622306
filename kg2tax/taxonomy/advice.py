"""What a run tells its user: warnings, how many tags it placed, and what would place more."""

import re
from collections import Counter

import numpy as np

from kg2tax.core.datatypes import Mask
from kg2tax.review.decisions import unmatched_warnings
from kg2tax.taxonomy.dataset.describing import owners
from kg2tax.taxonomy.defined.reporting import FAILED, idle_splits
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.scoring.language.words import phrases_of
from kg2tax.taxonomy.unmatched import decision_warnings

# With this share of the classes placed, most of the others belong at the top.
_ENOUGH = 0.75
# How many of the tags without a parent are looked at, and how many pairs of synonyms are named.
_SAMPLED, _NAMED = 500, 5


def warnings_of(result: ReconciledTaxonomy) -> tuple[str, ...]:
    failure = result.dataset.discovery.failure
    found = [*result.dataset.warnings, *result.advice.warnings, *decision_warnings(result)]
    found += unmatched_warnings(idle_splits(result.dataset))
    return tuple(dict.fromkeys([f"{FAILED} {failure}"] * bool(failure) + found))


def placed_share(result: ReconciledTaxonomy) -> float:
    """The share of the tags that have a parent."""
    return round(float(_has_parent(result).mean()), 3) if result.dataset.tag_count else 1.0


def what_would_help(result: ReconciledTaxonomy) -> str | None:
    """A sentence, judged by the tags that have no parent."""
    dataset, has_parent = result.dataset, _has_parent(result)
    if placed_share(result) >= _ENOUGH or not result.settings.has_probabilities:
        return None
    loose = np.flatnonzero(~has_parent)
    loose = loose[:: len(loose) // _SAMPLED + 1].tolist()
    terms = [dataset.naming.terms[at] for at in loose]
    unknown = [term for term in terms if term not in dataset.ontology.classes]
    # The namespaces of well-known vocabularies. One of OBO ends in an underscore: …/obo/GO_.
    published = Counter(
        re.sub("[^_]*$" if "/obo/" in term else "[^/#]*$", "", term[1:-1])
        for term, owner in zip(unknown, owners(unknown, ()), strict=True)
        if owner
    )
    for namespace, count in published.most_common(1):
        if 2 * count > len(loose):
            return (
                f"Most classes without a parent are from {namespace}, whose makers publish "
                "a hierarchy. Download it, and give it as `ontology`."
            )
    phrases = phrases_of([dataset.classes.names[at] for at in loose])
    if np.mean([bool(phrase.words) for phrase in phrases]) < 0.5:
        return "Most classes without a parent have no name. Add a file that has their labels."
    if result.advice.report is None:
        return "A language model would place many more. Name one with `model` and `model_url`."
    return None


def synonym_note(result: ReconciledTaxonomy) -> str | None:
    """Names the first few of the tags that are likely one."""
    names = result.dataset.naming.shown
    likely = [each for each in result.synonyms if each.is_likely]
    pairs = [f"{names[tag]} and {names[into]} ({why})" for tag, into, why, _ in likely[:_NAMED]]
    rest = f", and {len(likely) - _NAMED:,} more pairs" * (len(likely) > _NAMED)
    advice = "Until a decision merges them, they count apart."
    return f"These tags are likely one: {'; '.join(pairs)}{rest}. {advice}" if pairs else None


def _has_parent(result: ReconciledTaxonomy) -> Mask:
    return np.isin(np.arange(result.dataset.tag_count), result.taxonomy.child)
