"""Reads a source's tags, and makes one tag of those that mean the same."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.arrays import incidence, numbered
from kg2tax.core.datatypes import Counts, Ints, Mask, PropertyUse, Tag, TagSets, Term
from kg2tax.core.errors import UsageError
from kg2tax.ontology.axioms import ClassAxioms
from kg2tax.options import TagOptions
from kg2tax.rdf.formats import RELATIVE_BASE
from kg2tax.rdf.terms import checked_language, spellings
from kg2tax.rdf.vocabulary import LINK_MARKS, SCHEMA_ORG, TYPE
from kg2tax.sources.keywords import clean_keywords, measures
from kg2tax.sources.protocol import HasPropertyUse, Reading, Selection, Source
from kg2tax.sources.selection import selection_of
from kg2tax.sources.survey import no_tags_error
from kg2tax.sources.tag_sets import DROPPED, regrouped_members, retagged

_SCHEMA_ORG = tuple(f"<{scheme.iri}" for scheme in SCHEMA_ORG)

Rewrite = Callable[[Iterable[Tag]], Mapping[Tag, Tag | None]]


@dataclass(frozen=True, kw_only=True)
class Tagging(Reading):
    """A `Reading` whose tags are those that will be classes, and how they came from those read."""

    selection: Selection
    read_tags: tuple[Tag, ...]  # as the source gave them
    set_of_read_set: Ints  # what each tag set of the source has become
    # A row for each of `read_tags`, with ones at the tags that it became. None if none changed.
    tags_of_read_tag: "Counts | None" = None
    language: str | None = None  # of the literal tags
    separator: str | None = None  # at which those look as if they should be split
    warnings: tuple[str, ...] = ()
    # The source's own answer, if that has the values of `Selection.value_paths` among its tags.
    valued: Reading | None = None

    @classmethod
    def of(cls, reading: Reading, selection: Selection) -> "Tagging":
        """With the tags as they were read."""
        tags, sets = reading.tag_sets.tags, np.arange(len(reading.tag_sets.weights))
        return cls(**vars(reading), selection=selection, read_tags=tags, set_of_read_set=sets)

    @property
    def has_links(self) -> bool:
        return bool(self.valued) and any(tag.value in LINK_MARKS for tag in self.read_tags)

    @property
    def measures(self) -> Mask:
        return measures(self.tag_sets.tags)

    def property_use(self, source: Source) -> PropertyUse:
        if not isinstance(source, HasPropertyUse):
            return PropertyUse((), csr_array((len(self.tag_sets.tags), 0), dtype=np.int64))
        if self.tags_of_read_tag is None:
            return source.property_use(self.selection, self.read_tags)
        used = np.flatnonzero(np.diff(self.tags_of_read_tag.indptr))
        use = source.property_use(self.selection, [self.read_tags[row] for row in used])
        return summed_use(use, self.tags_of_read_tag[used], self.tag_sets)

    def changed(
        self, changed: dict[int, list[Tag]], min_support: int = 1
    ) -> tuple["Tagging", Counts]:
        """With the tags of some columns replaced. Also gives ones from each old tag to the new."""
        becomes = [changed.get(at, [tag]) for at, tag in enumerate(self.tag_sets.tags)]
        tags, columns = numbered([tag for found in becomes for tag in found])
        rows = np.repeat(np.arange(len(becomes)), np.array(list(map(len, becomes)), dtype=np.int64))
        tags_of = incidence(rows, columns, (len(becomes), len(tags)))
        sets = self.tag_sets.sets @ tags_of
        tag_sets, set_of = retagged(tags, sets, self.tag_sets.weights, min_support)
        # `retagged` has sorted the tags and dropped the rare ones, so the columns must follow.
        tags_of = tags_of[:, numbered([*tags, *tag_sets.tags])[1][len(tags) :]]
        members, sample, earlier = self.members, self.sample, self.tags_of_read_tag
        if members is not None:
            members = members.with_columns(set=set_of[members["set"].to_numpy()])
        if sample:
            drawn = np.bincount(set_of, sample.drawn, len(tag_sets.weights))
            sample = replace(sample, drawn=drawn.astype(np.int64))
        return replace(
            self,
            tag_sets=tag_sets,
            members=members,
            sample=sample,
            tags_of_read_tag=tags_of if earlier is None else earlier @ tags_of,
            set_of_read_set=set_of[self.set_of_read_set],
        ), tags_of

    def regrouped(self, set_of_read_set: Ints) -> "Tagging":
        """With the sets that were read in other groups, each of which lies within one old set.

        Those in the group `DROPPED` are left out.
        """
        assert self.valued
        read, members, sample = self.valued, self.valued.members, self.valued.sample
        kept = np.flatnonzero(set_of_read_set != DROPPED)
        first = kept[np.unique(set_of_read_set[kept], return_index=True)[1]]
        sets = self.tag_sets.sets[self.set_of_read_set[first]]

        def summed(numbers: Ints) -> Ints:
            return np.bincount(set_of_read_set[kept], numbers[kept]).astype(np.int64)

        if members is not None:
            members = regrouped_members(members, set_of_read_set)
        return replace(
            self,
            tag_sets=TagSets(self.tag_sets.tags, sets, summed(read.tag_sets.weights)),
            members=members,
            sample=sample and replace(sample, drawn=summed(sample.drawn)),
            set_of_read_set=set_of_read_set,
        )


def summed_use(use: PropertyUse, tags_of: Counts, tag_sets: TagSets) -> PropertyUse:
    """The use of properties by new tags, given ones from each old tag to the new."""
    summed = csr_array(tags_of.T @ use.subjects)
    # A subject that has a tag in two spellings counts twice in the sum.
    most = np.repeat(tag_sets.counts, np.diff(summed.indptr))
    summed.data = np.minimum(summed.data, most)
    return PropertyUse(use.links, summed)


def read_tagging(
    source: Source,
    options: TagOptions,
    *,
    subjects: bool,
    ontology: ClassAxioms | None = None,
    rewrite: Rewrite | None = None,
    read_valued: Callable[[Selection, bool], Reading | None] | None = None,
) -> Tagging:
    """Raises `InputError`, with what the source offers instead, if it has no such tags.

    `rewrite` gets the tags, and says what some of them become: another tag, or nothing.
    `read_valued` may read the types together with values of its own choice.
    """
    selection = selection_of(options, source)
    if ontology:
        classes, axioms = tuple(sorted(ontology.classes)), tuple(sorted(ontology.stated))
        selection = replace(selection, known_classes=classes, known_axioms=axioms)
    language, split = checked_language(options.get("language")), options.get("split")
    if split == "":
        raise UsageError("`split` needs a separator, such as a comma.")
    # A tag is rare only if all its spellings together are.
    every_tag = replace(selection, min_support=1)
    valued = read_valued(every_tag, subjects) if read_valued else None
    reading = valued or source.read_tags(every_tag, subjects=subjects)
    tagging = _of_types(valued, selection) if valued else Tagging.of(reading, selection)
    read = tagging.tag_sets
    by_value = options.get("tags", "values") == "values"
    values = pl.Series([value for _, value in read.tags], dtype=pl.String)
    keywords = clean_keywords(read, values, language=language, split=split, are_keywords=by_value)

    changed = _respelt(read, values, keywords.of_column, by_value)
    # Wikibase gives each unknown value an IRI, which stands for a blank node.
    for at in values.str.contains("/.well-known/genid/", literal=True).arg_true():
        changed[at] = []
    so_far = (each for at, tag in enumerate(read.tags) for each in changed.get(at, (tag,)))
    if rewrite and (edits := rewrite(so_far)):
        for at, tag in enumerate(read.tags):
            becomes = changed.get(at, [tag])
            if not edits.keys().isdisjoint(becomes):
                changed[at] = list(filter(None, (edits.get(each, each) for each in becomes)))
    if changed or selection.min_support > 1:
        tagging = tagging.changed(changed, selection.min_support)[0]
    if not (tagging.tag_sets.tags or tagging.has_links):
        raise no_tags_error(source, selection, subjects=tagging.tag_sets.subject_count)

    warnings = list(keywords.warnings)
    if reading.same_subjects:
        warnings.append(
            "Some subjects are joined by owl:sameAs. They count as separate subjects, each with "
            "its own tags. To count them as one, merge them in the data."
        )
    if any("/prop/statement/" in term for term in selection.predicates):
        warnings.append(
            "This path also reads Wikibase's statements of deprecated rank. The direct property, "
            "such as wdt:P31, leaves those out."
        )
    if values.str.starts_with(f"<{RELATIVE_BASE}").any():
        warnings.append(
            f"Some tags are relative IRIs, which now start with {RELATIVE_BASE}. To give them "
            "their real namespace, state a base in the file, or in JSON-LD a @context with @vocab."
        )
    language, separator = keywords.language, keywords.separator
    return replace(tagging, language=language, separator=separator, warnings=tuple(warnings))


def _of_types(valued: Reading, selection: Selection) -> Tagging:
    """Without the values and the links. A node that has only links counts as no subject."""
    read, tagging = valued.tag_sets, replace(Tagging.of(valued, selection), valued=valued)
    is_type = np.array([tag.predicate == TYPE for tag in read.tags], dtype=np.bool_)
    if is_type.all():
        return tagging
    if tagging.has_links:
        typed = replace(read, weights=read.weights * (read.sets @ is_type > 0))
        tagging = replace(tagging, tag_sets=typed)
    return tagging.changed({at: [] for at in np.flatnonzero(~is_type).tolist()})[0]


def no_tagging() -> Tagging:
    return Tagging.of(Reading.from_pairs([]), Selection())


def _respelt(
    read: TagSets, read_values: pl.Series, keywords: dict[int, list[Term]], by_value: bool
) -> dict[int, list[Tag]]:
    """What each tag becomes, for those that change.

    Keywords are cleaned. schema.org's terms all get http or https, whichever the data uses more.
    """
    predicates = {predicate for predicate, _ in read.tags}
    of_schema = read_values.str.contains(r"^<https?://schema\.org/").arg_true()
    uses: Counter[Term] = Counter()
    for at in of_schema:
        uses[read.tags[at].value] += int(read.counts[at])
    scheme = _commonest_scheme(uses or Counter(predicates))
    values = {at: [spellings(read.tags[at].value)[scheme]] for at in of_schema} | keywords
    if by_value:
        # One tag for each object, whichever of the predicates gives it.
        shared = TYPE if TYPE in predicates else min(predicates, default=TYPE)
        renamed = dict.fromkeys(predicates - {shared}, shared)
    else:
        # A predicate of schema.org that occurs under both schemes becomes one.
        both = (spellings(name) for name in predicates if predicates.issuperset(spellings(name)))
        renamed = {pair[1 - scheme]: pair[scheme] for pair in both if len(pair) == 2}
    changed = {}
    for at in range(len(read.tags)) if renamed else values:
        tag = read.tags[at]
        predicate = renamed.get(tag.predicate, tag.predicate)
        tags = [Tag(predicate, value) for value in values.get(at, [tag.value])]
        if tags != [tag]:
            changed[at] = tags
    return changed


def _commonest_scheme(uses: Counter[Term]) -> int:
    """Its place among the `spellings` of a term: 0 for http, and 1 for https."""
    http, https = (sum(uses[t] for t in uses if t.startswith(start)) for start in _SCHEMA_ORG)
    return int(https >= http)
