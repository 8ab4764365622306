"""Every check of an audit. Findings of one severity are reported in the order of this file.

A check is one function under `@check`. Its name is the kind of its findings, and it yields a `Spot`
for each, with the severity, the fixes and the subjects concerned.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import polars as pl
from scipy.sparse import eye_array

from kg2tax.auditing.case import Case, Node, Spot
from kg2tax.auditing.findings import Fix
from kg2tax.auditing.mending import Schemes
from kg2tax.core.arrays import best_of_runs, edges_of, ends, find, row_of
from kg2tax.core.dag import ancestors, has_pairs, transitive_reduction
from kg2tax.core.datatypes import TOP, Counts, Edge, Mask, Term
from kg2tax.core.regime import BORNE_OUT, NEARLY_ALL, WELL_ATTESTED
from kg2tax.ontology.conflicts import clashes
from kg2tax.rdf.terms import namespace_of, text_of
from kg2tax.rdf.vocabulary import MINTED_CLASS, PREFERRED, SKOS, TYPE
from kg2tax.sources.protocol import statements_of
from kg2tax.taxonomy.scoring.language.words import extends, phrase_of

Finder = Callable[[Case], Iterator[Spot]]


@dataclass(frozen=True)
class Check:
    """One kind of finding.

    `message` and `fix` are templates. They may name the fields of a `Spot`, and `lacking`: how many
    of the child's subjects do not have the parent.
    """

    kind: str
    find: Finder
    meaning: str  # of the kind, for a reader who meets it for the first time
    message: str
    fix: str
    symmetric: bool = False  # a waiver may name the two classes in either order
    confirmable: bool = False  # accepting the asserted axiom waives the finding
    suggestion: bool = False  # the subjects bear it out, so they are no offenders in the table


CHECKS: dict[str, Check] = {}


def check(meaning: str, message: str, fix: str, **traits: bool) -> Callable[[Finder], Finder]:
    """Enters a function in `CHECKS`, with the other fields of its `Check`."""

    def enter(finder: Finder) -> Finder:
        CHECKS[finder.__name__] = Check(finder.__name__, finder, meaning, message, fix, **traits)
        return finder

    return enter


@check(
    "An imported ontology was not found, so the audit could not judge all the axioms.",
    "The import {child} was not found.",
    "Add its file to the ontology files or to catalog-v001.xml. If it says nothing about "
    "your classes, waive this finding.",
)
def missing_import(case: Case) -> Iterator[Spot]:
    for iri in map(text_of, case.dataset.existing.missing_imports):
        yield Spot(Node(iri, iri), severity="error")


@check(
    "The graph states parents, yet few subjects of this class have its asserted parent.",
    "{child} is asserted under {parent}, but {lacking:,} of its {child.subjects:,} subjects are "
    "not.",
    "Move {child} or remove the axiom. If the axiom is right, accept it and add {parent} to "
    "those subjects.",
    confirmable=True,
)
def unsupported(case: Case) -> Iterator[Spot]:
    return _contradicted(case, case.support.unsupported)


@check(
    "The asserted child holds nearly all of its parent's subjects, and many more.",
    "{child} is asserted under {parent}, but is the broader of the two: it has {child.subjects:,} "
    "subjects, among them {shared:,} of the other's {parent.subjects:,}.",
    "Reverse the axiom. If it is right, accept it and add {parent} to the other subjects.",
    confirmable=True,
)
def inverted(case: Case) -> Iterator[Spot]:
    for spot in _contradicted(case, case.support.inverted):
        if spot.fixes:
            reverse = Fix("Reverse the axiom", spot.parent.under(spot.child), spot.fixes[0].reject)
            spot = replace(spot, fixes=[reverse, *spot.fixes])
        yield spot


def _contradicted(case: Case, where: Mask) -> Iterator[Spot]:
    severity = np.where(case.support.conclusive, "error", "warning")
    unfixable = "That follows from a class definition, which only an editor can change."
    spots = case.spots(case.support.child, case.support.parent, where, severity)
    for spot in map(case.with_proposal, spots):
        sets, fixes = case.sets_of_child(spot, with_parent=False), case.moving(spot)
        yield replace(spot, sets=sets, fixes=fixes, remarks=[] if fixes else [unfixable])


@check(
    "Subjects belong to two classes that exclude each other, so a reasoner would fail.",
    "{child} and {parent} are disjoint, but have subjects in common: {shared:,}.",
    "Take the wrong type off those subjects, or mend the axiom that puts it in the class.",
    symmetric=True,
)
def disjoint(case: Case) -> Iterator[Spot]:
    asserted, axioms = case.asserted, case.asserted.disjoint
    # From each class that has a disjointness to the tags at or below it, and to their tag sets.
    tags_under = asserted.lineages.multiply(axioms.sum(axis=1) > 0).T.tocsr()
    tags_under.eliminate_zeros()
    sets_in = (tags_under @ asserted.widened(case.dataset.instances).T).sorted_indices()
    one, other = edges_of(sets_in @ sets_in.T)
    exclusive = (one < other) & (axioms[one].multiply(axioms[other]).sum(axis=1) > 0)
    blamed_for = cache(partial(_blamed_types, case, tags_under, sets_in))
    for spot in case.spots(one, other, exclusive, "error"):
        sets = list(blamed_for(spot.child.number).keys() & blamed_for(spot.parent.number).keys())
        named, causes, remarks = [], [], []
        for end in (spot.child, spot.parent):
            blamed = blamed_for(end.number)
            times = Counter(sorted(blamed[each] for each in sets))
            types = [case.node(tag) for tag, _ in times.most_common()]
            # A class expression has no name, so the type that falls under it stands in.
            named.append(end if case.is_named(end) else types[0])
            causes += types
            if types != named[-1:]:
                remarks.append(f"They are in {named[-1]} by their type {_alternatives(types)}.")
        rows, causes = np.array(sets), list(dict.fromkeys(causes))
        shared = int(case.dataset.tag_sets.weights[rows].sum())
        yield Spot(named[0], named[1], "error", shared, rows, causes=causes, remarks=remarks)


def _blamed_types(case: Case, tags_under: Counts, sets_in: Counts, end: int) -> dict[int, int]:
    """What puts each tag set in the class `end`: that itself, or else its broadest type below."""
    sets, starts = row_of(sets_in, end), case.asserted.above.indptr
    owner, tag = edges_of(case.dataset.instances[sets])
    _, leads_there = find(row_of(tags_under, end), tag)
    owner, tag = owner[leads_there], tag[leads_there]
    depth = np.where(tag == end, -1, starts[tag + 1] - starts[tag])
    return dict(zip(sets.tolist(), tag[best_of_runs(owner, -depth)].tolist(), strict=True))


def _alternatives(nodes: list[Node], most: int = 3) -> str:
    """Such as "A", "A or B", and "A, B, C or others"."""
    *first, last = [*map(str, nodes[:most]), "others"] if len(nodes) > most else map(str, nodes)
    return f"{', '.join(first)} or {last}" if first else last


@check(
    "A class stands under two that are disjoint, so it can have no subjects.",
    "{child} stands under two classes that are disjoint.",
    "Remove one of the axioms that put it there, or the disjointness.",
)
def unsatisfiable(case: Case) -> Iterator[Spot]:
    """Only the highest such classes, as those below follow. One with subjects is `disjoint`."""
    asserted = case.asserted
    is_empty = clashes(eye_array(asserted.size, dtype=np.int64, format="csr"), asserted) > 0
    is_highest = is_empty & (asserted.strictly_above @ (is_empty & asserted.named) == 0)
    severity = "error" if case.lacks_data else "warning"
    return case.spots(np.flatnonzero(is_highest & ~case.used), severity=severity)


@check(
    "Asserted axioms run in a circle, which makes all the classes on it equivalent.",
    "{child} is asserted under {parent}, and {parent} is under {child} too.",
    "Remove one axiom of the cycle, or state the equivalence.",
    confirmable=True,
)
def cycle(case: Case) -> Iterator[Spot]:
    for concept in map(case.thesaurus.node, sorted(case.thesaurus.looped)):
        yield Spot(concept, message="{child} is asserted under itself.", fix="Remove that link.")
    child, parent = edges_of(case.asserted.stated_parents)
    closing = case.asserted.entails(parent, child)
    # The circle must be of stated links alone. An equivalence that is stated as such is no cycle.
    above = ancestors(case.asserted.size, child[closing], parent[closing])
    for spot in case.spots(child, parent, closing & has_pairs(above, parent, child)):
        low, high = spot.child, spot.parent
        keep_reverse = Fix("Keep only the reverse", high.under(low), low.under(high))
        is_mutual = low.number in case.stated_parents(high)
        yield replace(spot, fixes=[keep_reverse]) if is_mutual else _removable(spot)


def _removable(spot: Spot) -> Spot:
    return replace(spot, fixes=[Fix("Remove the axiom", (), spot.child.under(spot.parent))])


@check(
    "SKOS forbids skos:related between a concept and one that is above it.",
    "{child} is related to {parent}, and stands under it too.",
    "Remove the skos:related link, or the link in the hierarchy.",
)
def related(case: Case) -> Iterator[Spot]:
    one, other = edges_of(case.asserted.related)
    return case.spots(one, other, case.asserted.entails(one, other))


@check(
    "A top concept of a scheme has a parent in that scheme.",
    "{child} is a top concept, but stands under {parent}.",
    "Take {child} off the top concepts, or remove the link.",
)
def top_concept(case: Case) -> Iterator[Spot]:
    terms, schemes = case.asserted.terms, Schemes(case.schemes)
    below_a_parent = [
        (child, parent)
        for child, parent in zip(*edges_of(case.asserted.stated_parents), strict=True)
        if any(schemes.may_hold(scheme, terms[parent]) for scheme in schemes.tops[terms[child]])
    ]
    return map(_removable, case.spots(*ends(below_a_parent)))


@check(
    "Two classes share a label in one language and scheme, so readers cannot tell them apart.",
    "{child} and {parent} have the same label, {label}.",
    "Merge the two, or add a qualifier to one label.",
    symmetric=True,
)
def same_label(case: Case) -> Iterator[Spot]:
    """Each class with the first that has one of its labels, unless their schemes differ.

    A concept that names no scheme is in those of its ancestors, or else may be in any.
    """
    asserted, terms, homes = case.asserted, case.asserted.terms, Schemes(case.schemes).homes
    firsts: dict[str, dict[Term | None, int]] = defaultdict(dict)  # by text, and then by scheme
    shared: dict[Edge, Term] = {}
    for label, later, text in _repeated_labels(case).iter_rows():
        inherited = (homes[terms[each]] for each in row_of(asserted.above, later))
        own, seen = homes[terms[later]] or set().union(*inherited), firsts[text]
        rivals = [seen.get(scheme, later) for scheme in (*own, None)] if own else seen.values()
        if (first := min(rivals, default=later)) != later:
            shared.setdefault((later, first), label)
        for scheme in own or (None,):
            seen.setdefault(scheme, later)
    one, other = ends(shared)
    equivalent = asserted.entails(one, other) & asserted.entails(other, one)
    for spot in case.spots(one, other, ~equivalent):
        yield replace(spot, label=shared[spot.child.number, spot.parent.number])


def _repeated_labels(case: Case) -> pl.DataFrame:
    """Each `label` of a current class whose lower-case `text` is repeated, by class `number`."""
    labels = case.dataset.naming.labels.filter(pl.col("term").is_in(case.dataset.ontology.classes))
    # SKOS has other labels beside the preferred ones, which two concepts may well share.
    labels = labels.filter(pl.col("preferred") | ~pl.col("preferred").any().over("term"))
    classes = pl.Series("term", case.asserted.terms, pl.String).to_frame().with_row_index("number")
    labels = labels.join(classes.filter(~case.asserted.deprecated), on="term")
    labels = labels.select("label", "number", text=pl.col("label").str.to_lowercase())
    return labels.filter(pl.col("text").is_duplicated()).sort("number", "label")


@check(
    "SKOS allows a concept one preferred label in each language.",
    "{child} has several preferred labels in one language: {label}.",
    "Keep one, and make the others alternative labels.",
)
def several_labels(case: Case) -> Iterator[Spot]:
    preferred = case.thesaurus.labels.filter(p=PREFERRED)
    language = pl.col("o").str.extract(r'"@([^"]+)$').fill_null("")
    return case.thesaurus.spots(preferred.filter(pl.len().over("s", language) > 1))


@check(
    "SKOS allows a text to be a concept's preferred, alternative or hidden label, but not two.",
    "{child} has the same text as two kinds of label: {label}.",
    "Keep it as one kind of label only.",
)
def overlapping_labels(case: Case) -> Iterator[Spot]:
    return case.thesaurus.spots(case.thesaurus.labels.filter(pl.len().over("s", "o") > 1))


@check(
    "A concept has no label, although most others have one.",
    "{child} has no label.",
    "Give it a skos:prefLabel.",
)
def unlabelled(case: Case) -> Iterator[Spot]:
    thesaurus, dataset = case.thesaurus, case.dataset.undecided or case.dataset
    present = thesaurus.concepts - thesaurus.absent
    if 2 * len(thesaurus.labelled) >= len(present):
        for concept in sorted(present.difference(thesaurus.labelled, dataset.ontology.deprecated)):
            yield Spot(thesaurus.node(concept))


@check(
    "A link leads to a concept that the thesaurus does not describe.",
    "{child} is linked to {parent}, which has no type, label or link of its own.",
    "Correct the IRI in the link, or add the concept.",
)
def dangling(case: Case) -> Iterator[Spot]:
    """A concept of some other namespace is often described in its own thesaurus."""
    node, own = case.thesaurus.node, set(map(namespace_of, case.thesaurus.described))
    links = case.thesaurus.links.filter(pl.col("o").is_in(case.thesaurus.absent))
    for start, end in sorted(set(links.select("s", "o").rows())):
        yield Spot(node(start), node(end), "warning" if namespace_of(end) in own else "info")


@check(
    "The data cannot test an asserted axiom, and the language model does not confirm it.",
    "{child} is asserted under {parent}, which the model doubts.",
    "This is one model's opinion. If the axiom is right, accept it. If not, move {child}.",
    confirmable=True,
)
def doubted(case: Case) -> Iterator[Spot]:
    named = {(child, parent): better for child, parent, better in case.doubted}
    for spot in case.spots(*ends(named)):
        spot = replace(spot, proposed=case.node(named[spot.child.number, spot.parent.number]))
        yield replace(spot, fixes=case.moving(spot))


@check(
    "The ontology has retired a class that the data still uses.",
    "{child} is deprecated, but is still in use.",
    "Give its subjects and subclasses a current class.",
)
def deprecated(case: Case) -> Iterator[Spot]:
    for spot in case.spots(np.flatnonzero(case.asserted.deprecated & case.used)):
        successor = case.dataset.ontology.deprecated[case.asserted.terms[spot.child.number]]
        remarks = [f"It is replaced by {text_of(successor)}."] if successor else []
        yield replace(spot, sets=case.sets_of(spot.child), remarks=remarks)


@check(
    "The data uses a class that the ontology does not mention.",
    "{child} is not in the ontology. Subjects that have it: {child.subjects:,}.",
    "Add {child} to the ontology, or correct it in the data if it is a mistake.",
)
def undeclared(case: Case) -> Iterator[Spot]:
    """A class of some other namespace is often meant to stay outside the ontology."""
    dataset, classes = case.dataset, case.dataset.ontology.classes
    known = {*classes, *dataset.ontology.deprecated}
    tags = dataset.naming.terms[: dataset.tag_count] if classes else []
    unknown = [term for term in tags if term not in known and not term.startswith(MINTED_CLASS)]
    for source in case.inputs.describers if unknown else ():
        known.update(statements_of(source, [TYPE], unknown).filter(o=SKOS["Concept"])["s"])
    absent, own = set(unknown) - known, set(map(namespace_of, classes))
    severity = ["warning" if namespace_of(term) in own else "info" for term in tags]
    where = np.array([term in absent for term in tags], dtype=np.bool_)
    for spot in map(case.with_proposal, case.spots(np.arange(len(tags)), TOP, where, severity)):
        fixes = case.placing(spot.child, spot.proposed)
        yield replace(spot, sets=case.sets_of(spot.child), fixes=fixes)


@check(
    "An axiom is likely true, and the ontology does not entail it.",
    "{child} belongs under {parent}: {shared:,} of its {child.subjects:,} subjects are in it.",
    "Accept the axiom to add it, or reject it so that it is not suggested again.",
    suggestion=True,
)
def missing(case: Case) -> Iterator[Spot]:
    scored, size = case.scored, case.dataset.tag_sets.counts[case.scored.child]
    # A class that has a parent needs more than a likely name for a second one to be a warning.
    is_placed = np.diff(case.asserted.parents.indptr)[scored.child] > 0
    pressing = (size >= WELL_ATTESTED) & (~is_placed | (scored.support >= BORNE_OUT * size))
    severity = np.where(pressing, "warning", "info")
    unshown = "{child} probably belongs under {parent}, though few subjects show it."
    for spot in case.spots(scored.child, scored.parent, case.new_axioms, severity):
        yield replace(
            spot,
            sets=case.sets_of_child(spot, with_parent=True),
            fixes=case.placing(spot.child, spot.parent),
            probability=case.probability(spot.child, spot.parent),
            message=unshown if spot.shared < BORNE_OUT * spot.child.subjects else "",
        )


@check(
    "Two classes that are not equivalent have exactly the same subjects.",
    "{child} and {parent} have the same {shared:,} subjects.",
    "State that they are equivalent, or put one under the other, unless it is chance.",
    symmetric=True,
    confirmable=True,
    suggestion=True,
)
def same_instances(case: Case) -> Iterator[Spot]:
    """Each such tag once, with the first that is like it. One shared subject is no finding."""
    counts, pairs = case.dataset.tag_sets.counts, case.dataset.cooccurrence.matrix
    row, column = edges_of(pairs)
    alike = (pairs.data == counts[row]) & (pairs.data == counts[column]) & (counts[row] > 1)
    tag, first = np.arange(len(counts)), np.arange(len(counts))
    np.minimum.at(first, row[alike], column[alike])
    down, up = case.asserted.entails(first, tag), case.asserted.entails(tag, first)
    severity = np.where(~down & ~up & (counts >= WELL_ATTESTED), "warning", "info")
    child, parent = np.where(down, first, tag), np.where(down, tag, first)
    for spot in case.spots(child, parent, (first != tag) & ~(down & up), severity):
        low, high, fixes = spot.child, spot.parent, []
        if not case.is_within(low.number, high.number):
            # The name that extends the other is the narrower, as "Jazz band" is beside "Band".
            if extends(phrase_of(high.name).words, phrase_of(low.name).words):
                low, high = high, low
            fixes = case.placing(low, high) + case.placing(high, low)
        yield replace(spot, sets=case.sets_of(low), fixes=fixes)


@check(
    "Some subjects of a class lack a parent that the graph usually states.",
    "{parent} is missing on {lacking:,} of the {child.subjects:,} subjects of {child}.",
    "Add {parent} to those subjects, or leave that to a reasoner.",
    confirmable=True,
)
def missing_type(case: Case) -> Iterator[Spot]:
    """Under an asserted axiom, or under a missing one that nearly all the subjects show."""
    support, scored = case.support, case.scored
    omitted = (support.share < 1) & support.expected & ~support.inverted & ~support.unsupported
    size = case.dataset.tag_sets.counts[scored.child]
    nearly_shown = (scored.support >= NEARLY_ALL * size) & (scored.support < size)
    where = np.append(omitted, case.new_axioms & nearly_shown & (size >= WELL_ATTESTED))
    pressing = np.append(support.share >= NEARLY_ALL, np.zeros_like(nearly_shown))
    child, parent = np.append(support.child, scored.child), np.append(support.parent, scored.parent)
    for spot in case.spots(child, parent, where, np.where(pressing, "warning", "info")):
        yield replace(spot, sets=case.sets_of_child(spot, with_parent=False))


@check(
    "A link follows from others.",
    "{child} is asserted under {parent}, and is there by way of another parent too.",
    "Remove the axiom, unless it is there on purpose.",
    confirmable=True,
)
def redundant(case: Case) -> Iterator[Spot]:
    """The other way must be of stated links that are on no cycle."""
    child, parent = edges_of(case.asserted.stated_parents)
    acyclic = ~case.asserted.entails(parent, child)
    child, parent = child[acyclic], parent[acyclic]
    needed = transitive_reduction(case.asserted.size, child, parent)
    return map(_removable, case.spots(child, parent, ~needed, "info"))


@check(
    "No subject has the class, or any class below it.",
    "{child} has no subjects, and neither has any class below it.",
    "Nothing needs to change, unless the class should have subjects or is no longer needed.",
)
def unused(case: Case) -> Iterator[Spot]:
    # A sample looks at some tags only, and so may miss a class's subjects.
    if not (case.lacks_data or case.dataset.tagging.sample):
        asserted, classes = case.asserted, case.dataset.ontology.classes
        is_class = np.array([term in classes for term in asserted.terms])
        idle = np.flatnonzero(is_class & ~case.used & ~asserted.deprecated)
        yield from case.spots(idle, severity="info")
