"""The result of `relations`."""

from typing import Any

import polars as pl

from kg2tax.chat.consultant import ModelReport
from kg2tax.export.assembly import Provenance
from kg2tax.export.files import write_page, write_table
from kg2tax.export.results import Origin, RdfResult
from kg2tax.options import PathName
from kg2tax.rdf.document import Document
from kg2tax.rdf.terms import text_of
from kg2tax.relation_discovery.clustering import RelationClusters
from kg2tax.relation_discovery.clustering.space import UNASSIGNED
from kg2tax.relation_discovery.deciding import NamedClusters, decided_clusters, unmatched
from kg2tax.relation_discovery.export import SubProperty, relations_document
from kg2tax.relation_discovery.gold import Gold, RelationScores, scored
from kg2tax.relation_discovery.page import relations_to_review
from kg2tax.relation_discovery.pairs import EXAMPLES, Pairs, in_words, members_of, spread
from kg2tax.review.decisions import Decisions, unmatched_warnings


class Relations(RdfResult):
    """Sub-properties and their pairs. `save`, `publish`, `save_pairs` and `report` write them.

    Attributes:
        properties: The relations, the largest first, as the decisions leave them.
        scores: How well they agree with `gold`, if that was given.
        model: What the language model was asked, if there was one.
        warnings: What the reader of the result should know.
    """

    properties: tuple[SubProperty, ...]
    scores: RelationScores | None
    warnings: tuple[str, ...]

    def __init__(
        self,
        pairs: Pairs,
        clusters: RelationClusters,
        found: NamedClusters,
        model: ModelReport | None,
        decisions: Decisions,
        gold: Gold | None,
        provenance: Provenance,
        origin: Origin,
    ) -> None:
        self._pairs, self._clusters, self._decisions = pairs, clusters, decisions
        self._provenance, self._origin = provenance, origin
        self._found, self.model = found, model
        written = decided_clusters(pairs, self._found, decisions.relations)
        self._of_pair = written.of_pair
        members = members_of(written.of_pair)
        examples = in_words(pairs, [spread(rows, EXAMPLES) for rows in members])
        self.properties = tuple(
            SubProperty(text_of(term), it.label, len(rows), it.domain, it.range, tuple(shown))
            for term, it, rows, shown in zip(
                written.terms, written.portraits, members, examples, strict=True
            )
        )
        self.scores, doubts = scored(gold, pairs.keys, self._of_pair) if gold else (None, [])
        if clusters.elongated and not clusters.elongated.stopped:
            doubts.append(
                "The elongated method did not stop at any σ², so the number of relations is its "
                "cap, not a finding. Try the auto method."
            )
        ignored = unmatched_warnings(unmatched(self._found, decisions.relations))
        self.warnings = (*pairs.warnings, *ignored, *doubts)

    def __repr__(self) -> str:
        return f"<Relations: {len(self.properties):,} among {len(self._pairs.keys):,} pairs>"

    def _repr_html_(self) -> str:
        rows = [(each.label, each.support, each.examples[0]) for each in self.properties]
        return pl.DataFrame(rows, ["label", "pairs", "example"], orient="row")._repr_html_()

    def pairs(self) -> pl.DataFrame:
        """`subject` and `object`, or `line`; then `cluster`, a sub-property's IRI or null."""
        keys = self._pairs.keys
        return keys.with_columns(cluster=self._iri_of_pair()).sort(keys.columns)

    def save_pairs(self, path: PathName, *, force: bool = False) -> None:
        """Write `pairs` with tabs and a header.

        Args:
            path: A `.tsv` file.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        write_table(path, self.pairs(), inputs=self._origin.inputs, force=force)

    def summary(self) -> dict[str, Any]:
        """The counts that the command line prints."""
        published = self._clusters.elongated
        unassigned = int((self._clusters.of_pair == UNASSIGNED).sum())
        return {
            "sources": list(self._provenance.sources),
            "predicate": text_of(self._pairs.parent.term),
            "method": self._provenance.settings["method"],
            "pairs": len(self._pairs.keys),
            "relations": len(self.properties),
            "found": len(self._found.terms),
            "unassigned": unassigned,
            "rejected_pairs": int((self._of_pair == UNASSIGNED).sum()) - unassigned,
            "sigma_squared": published and published.sigma_squared,
        }

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "summary": self.summary(),
            "relations": list(map(vars, self.properties)),
            "scores": self.scores and vars(self.scores),
            "model": self.model and vars(self.model),
            "warnings": self.warnings,
        }

    def report(self, path: PathName, *, force: bool = False) -> None:
        """Write one self-contained page, on which relations can be renamed, merged or rejected.

        Args:
            path: An `.html` file.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        from kg2tax.relation_discovery.page import relations_page

        shown = relations_to_review(self._pairs, self._found, self._clusters.space)
        page = relations_page(self.to_dict(), shown, self._decisions)
        write_page(path, page, inputs=self._origin.inputs, force=force)

    def _iri_of_pair(self) -> pl.Series:
        # `UNASSIGNED` picks the last of these.
        iris = pl.Series([*(each.iri for each in self.properties), None], dtype=pl.String)
        return iris.gather(self._of_pair)

    def _document(self, *, for_store: bool) -> Document:
        ends, labels = self._pairs.ends()
        restated = ends.select("s", p="<" + self._iri_of_pair() + ">", o="o").drop_nulls("p")
        return relations_document(
            self._pairs.parent,
            self.properties,
            restated,
            labels,
            self._provenance,
            for_store=for_store,
        )
