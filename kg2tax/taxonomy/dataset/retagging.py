"""Changes tags by a thesaurus, before they are counted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from kg2tax.core.datatypes import Tag
from kg2tax.ontology.axioms import read_axioms
from kg2tax.rdf.terms import is_iri, is_literal, language_of, local_name, main_language, text_of
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, OTHER_NAME_PREDICATES, SKOS, TYPE
from kg2tax.sources.keywords import folded
from kg2tax.sources.labels import statements_about, texts_among
from kg2tax.sources.protocol import Source, statements_of
from kg2tax.taxonomy.dataset.ontology import ExistingOntology


@dataclass
class Retagging:
    """Call it with the tags. It gives the concept for a keyword, and `None` for a collection."""

    source: Source
    given: ExistingOntology
    warnings: list[str] = field(default_factory=list)

    def __call__(self, found: Iterable[Tag]) -> dict[Tag, Tag | None]:
        found = list(found)
        tags = [tag for tag in found if tag.predicate != TYPE]
        iris = [tag.value for tag in tags if is_iri(tag.value)]
        holders = [self.source, *self.given.files] if iris else []
        listing = SKOS.all("member memberList")
        collections = {term for each in holders for term in statements_of(each, listing, iris)["s"]}
        edits: dict[Tag, Tag | None] = {tag: None for tag in tags if tag.value in collections}
        if edits:
            self.warnings.append(
                "SKOS keeps collections apart from concepts, so these are no tags: "
                f"{', '.join(local_name(tag.value) for tag in list(edits)[:5])}."
            )
        return edits | self._concepts([tag for tag in found if is_literal(tag.value)])

    def _concepts(self, keywords: Sequence[Tag]) -> dict[Tag, Tag]:
        """A keyword that is a label of exactly one concept is that concept.

        Labels in the keyword's own language are tried first, and then those in any.
        """
        files = self.given.files
        if not (keywords and files):
            return {}
        axioms = read_axioms(self.given.of_files, self.given.hierarchy_predicate)
        typed = pl.concat(each.statements([TYPE], None) for each in files).filter(o=SKOS["Concept"])
        concepts = axioms.classes.union(typed["s"]).difference(axioms.deprecated)
        predicates = [*LABEL_PREDICATES, *OTHER_NAME_PREDICATES]
        labels = texts_among(statements_about(files, sorted(concepts), predicates))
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
