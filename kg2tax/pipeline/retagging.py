"""Changes tags before they are counted: by a thesaurus, and by the user's decisions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from kg2tax.decisions import Decisions, unmatched_warnings
from kg2tax.export.minting import MINTED_CLASS, class_for
from kg2tax.model import Tag
from kg2tax.ontology.axioms import read_axioms
from kg2tax.pipeline.naming import Naming
from kg2tax.pipeline.ontology import ExistingOntology
from kg2tax.rdf.terms import is_iri, is_literal, language_of, local_name, main_language, text_of
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, OTHER_NAME_PREDICATES, SKOS, TYPE
from kg2tax.sources.keywords import folded
from kg2tax.sources.labels import texts_among
from kg2tax.sources.protocol import Source, statements_of


@dataclass
class Retagging:
    """Call it with the tags. It then knows what it has done."""

    source: Source
    given: ExistingOntology
    decisions: Decisions
    # Each tag that a decision merges, and the one that it has become.
    merged: dict[Tag, Tag] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __call__(self, found: Iterable[Tag]) -> dict[Tag, Tag | None]:
        found = list(found)
        tags = [tag for tag in found if tag.predicate != TYPE]
        iris = [tag.value for tag in tags if is_iri(tag.value)]
        holders = [self.source, *self.given.files] if iris else []
        collections = {
            term for each in holders for term in statements_of(each, [SKOS["member"]], iris)["s"]
        }
        edits: dict[Tag, Tag | None] = {tag: None for tag in tags if tag.value in collections}
        if edits:
            self.warnings.append(
                "SKOS keeps collections apart from concepts, so these are no tags: "
                f"{', '.join(local_name(tag.value) for tag in list(edits)[:5])}."
            )
        edits |= self._concepts([tag for tag in found if is_literal(tag.value)])
        decided = self._decided([edits.get(tag, tag) for tag in found])
        return {tag: decided.get(to, to) if to else None for tag, to in edits.items()} | decided

    def _concepts(self, keywords: Sequence[Tag]) -> dict[Tag, Tag]:
        """A keyword that is a label of exactly one concept is that concept."""
        files = self.given.files
        if not (keywords and files):
            return {}
        axioms = read_axioms(self.given.of_files, self.given.hierarchy_predicate)
        typed = pl.concat(each.statements([TYPE], None) for each in files).filter(o=SKOS["Concept"])
        concepts = axioms.classes.union(typed["s"]).difference(axioms.deprecated)
        predicates = [*LABEL_PREDICATES, *OTHER_NAME_PREDICATES]
        labels = texts_among(
            pl.concat(each.statements(predicates, sorted(concepts)) for each in files)
        )
        having = defaultdict(set)
        for concept, label, language in labels.select("s", "o", "language").iter_rows():
            having[folded(text_of(label))].add((concept, language))
        found = {}
        for tag in keywords:
            fitting, own = having[folded(text_of(tag.value))], main_language(language_of(tag.value))
            named = {concept for concept, language in fitting if language == own}
            if len(named := named or {concept for concept, _ in fitting}) == 1:
                found[tag] = Tag(tag.predicate, named.pop())
        return found

    def _decided(self, tags: Sequence[Tag | None]) -> dict[Tag, Tag | None]:
        decided = self.decisions.tags
        if not decided:
            return {}
        by_term = {
            term: tag
            for tag in filter(None, tags)
            for term in (class_for(tag), tag.value or tag.predicate)
        }
        edits: dict[Tag, Tag | None] = {}
        unmatched = []
        for term, (into, place) in decided.items():
            tag, kept = by_term.get(term), by_term.get(into or "")
            if tag and into and not kept and not into.startswith(MINTED_CLASS):
                kept = Tag(tag.predicate, into)
            if not tag or (into and not kept):
                unmatched.append((place, f"{text_of(into if tag and into else term)} is no tag."))
            elif kept:
                edits[tag] = self.merged[tag] = kept
            else:
                edits[tag] = None
        self.warnings += unmatched_warnings(unmatched)
        return edits


def merged_table(
    merged: Mapping[Tag, Tag],
    name: Callable[[Sequence[Tag]], Naming],
    tags: Sequence[Tag],
    naming: Naming,
) -> pl.DataFrame:
    """For each label of a merged tag: the `term` that is kept, the `other` one, and the `label`."""
    terms = dict(zip(tags, naming.terms, strict=False)) if merged else {}
    gone = [tag for tag, kept in merged.items() if kept in terms]
    if not gone:
        return pl.DataFrame(schema=dict.fromkeys(("term", "other", "label"), pl.String))
    others = name(gone)
    pairs = pl.DataFrame({"term": [terms[merged[tag]] for tag in gone], "other": others.terms})
    labels = others.all_labels().select(other="term", label="label")
    return pairs.join(labels, "other").sort("term", "other", "label")
