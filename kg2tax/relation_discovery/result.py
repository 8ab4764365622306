"""The result of `relations`, with its summary and its review page."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from kg2tax.chat.consultant import ModelReport
from kg2tax.export.assembly import Provenance
from kg2tax.export.files import TABLE
from kg2tax.export.results import Origin, RdfResult, html_table
from kg2tax.options import PathName
from kg2tax.rdf.terms import abbreviated, text_of
from kg2tax.rdf.triples import Document
from kg2tax.relation_discovery import deciding
from kg2tax.relation_discovery.clustering import RelationClusters
from kg2tax.relation_discovery.clustering.groups import shapes_of
from kg2tax.relation_discovery.clustering.space import UNASSIGNED, members_of
from kg2tax.relation_discovery.export import SubProperty, relations_document
from kg2tax.relation_discovery.gold import Gold, RelationScores
from kg2tax.relation_discovery.pairs import RelatedPairs
from kg2tax.review.decisions import Decisions, unmatched_warnings
from kg2tax.review.page import review_page

_PAGE = "relation_discovery/web/relations"
# The page shows so many pairs of a relation, from the most typical to the least.
_PAGE_EXAMPLES = 30


@dataclass(eq=False)
class Relations(RdfResult):
    """Sub-properties and their pairs. `save`, `publish`, `save_pairs` and `report` write them.

    Attributes:
        properties: The relations, the largest first, as the decisions leave them.
        scores: How well they agree with `gold`, if that was given.
        model: What the language model was asked, if there was one.
        warnings: What the reader of the result should know.
    """

    _pairs: RelatedPairs
    _clusters: RelationClusters
    _found: deciding.NamedClusters
    _decisions: Decisions
    _gold: Gold | None
    _provenance: Provenance
    _origin: Origin
    model: ModelReport | None
    properties: tuple[SubProperty, ...] = field(init=False)
    scores: RelationScores | None = field(init=False)
    warnings: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        pairs, gold, decisions = self._pairs, self._gold, self._decisions.relations
        self._of_pair, self.properties = deciding.decided_relations(pairs, self._found, decisions)
        self.scores, doubts = gold.scored(pairs.keys, self._of_pair) if gold else (None, [])
        if self._clusters.elongated and not self._clusters.elongated.stopped:
            doubts.append(
                "The elongated method did not stop at any σ², so the number of relations is its "
                "cap, not a finding. Try the auto method."
            )
        ignored = unmatched_warnings(deciding.unmatched(self._found, decisions))
        self.warnings = (*pairs.warnings, *ignored, *doubts)

    def __repr__(self) -> str:
        return f"<Relations: {len(self.properties):,} among {len(self._pairs.keys):,} pairs>"

    def _repr_html_(self) -> str:
        return html_table(self.properties, "label", "support", "examples")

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
        self._write(path, TABLE, self.pairs(), force)

    def summary(self) -> dict[str, Any]:
        """The counts that the command line prints."""
        published = self._clusters.elongated
        unassigned = int((self._clusters.of_pair == UNASSIGNED).sum())
        return {
            "sources": list(self._provenance.sources),
            "predicate": text_of(self._pairs.predicate),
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

    def _iri_of_pair(self) -> pl.Series:
        # `UNASSIGNED` is -1, and so picks the last of these.
        iris = pl.Series([*(each.iri for each in self.properties), None], dtype=pl.String)
        return iris.gather(self._of_pair)

    def _document(self, *, for_store: bool) -> Document:
        iris = self._iri_of_pair()
        return relations_document(self._pairs, self.properties, iris, self._provenance, for_store)

    def _page(self) -> str:
        """It also lists the rejected and merged relations, so that a decision can be undone."""
        pairs, found, prints = self._pairs, self._found, deciding.fingerprints(self._pairs)
        tightness, resemblance, by_typicality = shapes_of(self._clusters.space, found.of_pair)
        shown = [
            rows[np.linspace(0, len(rows) - 1, min(len(rows), _PAGE_EXAMPLES)).astype(np.int64)]
            for rows in by_typicality
        ]
        examples = pairs.examples(shown)
        relations = [
            {
                **vars(found.portraits[at]),
                "iri": text_of(found.terms[at]),
                "pairs": len(rows),
                "sample": deciding.sample_of(prints[rows]),
                "tightness": round(tightness[at], 2),
                "resemblance": resemblance[at].round(2).tolist(),
                "examples": examples[at],
            }
            for at, rows in enumerate(members_of(found.of_pair))
        ]
        data = {
            "relations": relations,
            "pairs": len(pairs.keys),
            "predicate": text_of(pairs.predicate),
            "isText": pairs.default_method == "text",
        }
        content = self.to_dict() | {
            "sources": pairs.sources,
            "predicate": abbreviated(pairs.predicate),
        }
        # The browser keeps the decisions on each predicate apart, as if it were a namespace.
        return review_page(_PAGE, content, data, self._decisions, [f"{pairs.predicate}#"])
