"""The result of `relations`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kg2tax.commands.relations.gold import Gold, scored
from kg2tax.commands.relations.pairs import Pairs, Portrait
from kg2tax.commands.results import Origin, RdfResult, write_text
from kg2tax.discovery.discover import RelationClusters
from kg2tax.discovery.metrics import RelationScores
from kg2tax.discovery.space import UNASSIGNED
from kg2tax.export.assembly import Provenance
from kg2tax.export.atomic import replacing
from kg2tax.export.relations import SubProperty, property_for, relations_document
from kg2tax.rdf.document import Document
from kg2tax.rdf.terms import abbreviated, text_of
from kg2tax.sources.options import PathName


class Relations(RdfResult):
    """Sub-properties and their pairs. `save`, `publish`, `save_pairs` and `report` write them."""

    properties: tuple[SubProperty, ...]  # the largest first
    scores: RelationScores | None  # against `gold`, if that was given
    warnings: tuple[str, ...]

    def __init__(
        self,
        pairs: Pairs,
        clusters: RelationClusters,
        gold: Gold | None,
        provenance: Provenance,
        origin: Origin,
    ) -> None:
        self._pairs, self._clusters = pairs, clusters
        self._provenance, self._origin = provenance, origin
        sizes = clusters.sizes.tolist()
        members = [np.flatnonzero(clusters.of_pair == number) for number in range(len(sizes))]
        self._portraits = pairs.portray(members)
        self.properties = tuple(
            SubProperty(
                text_of(property_for(pairs.parent.term, label)),
                label,
                size,
                portrait.domain,
                portrait.range,
                tuple(dict.fromkeys(portrait.examples)),
            )
            for portrait, label, size in zip(
                self._portraits, _distinct_labels(self._portraits), sizes, strict=True
            )
        )
        self.scores, doubts = scored(gold, pairs.keys, clusters.of_pair) if gold else (None, [])
        if clusters.elongated and not clusters.elongated.stopped:
            doubts.append(
                "The elongated method did not stop at any σ², so the number of relations is its "
                "cap, not a finding. Try --method auto."
            )
        self.warnings = (*pairs.warnings, *doubts)

    def __repr__(self) -> str:
        return f"<Relations: {len(self.properties):,} among {len(self._pairs.keys):,} pairs>"

    def pairs(self) -> pl.DataFrame:
        """`subject` and `object`, or `line`; then `cluster`, a sub-property's IRI or null."""
        keys = self._pairs.keys
        return keys.with_columns(cluster=self._iri_of_pair()).sort(keys.columns)

    def save_pairs(self, path: PathName) -> None:
        """Write `pairs` with tabs and a header. IRIs and numbers need no quotes."""
        with replacing(Path(path), self._origin.inputs) as output:
            self.pairs().write_csv(output, separator="\t", quote_style="never")

    def summary(self) -> dict[str, Any]:
        """The counts that the command line prints."""
        published = self._clusters.elongated
        return {
            "sources": list(self._provenance.sources),
            "predicate": text_of(self._pairs.parent.term),
            "method": self._provenance.settings["method"],
            "pairs": len(self._pairs.keys),
            "relations": len(self.properties),
            "unassigned": int((self._clusters.of_pair == UNASSIGNED).sum()),
            "sigma_squared": published and published.sigma_squared,
        }

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "summary": self.summary(),
            "relations": list(map(vars, self.properties)),
            "scores": self.scores and vars(self.scores),
            "warnings": self.warnings,
        }

    def report(self, path: PathName) -> None:
        """Write one self-contained HTML page."""
        from kg2tax.review.relations import relations_page

        traits = [portrait.traits for portrait in self._portraits]
        page = relations_page(self.to_dict(), traits, abbreviated(self._pairs.parent.term))
        write_text(path, page, self._origin.inputs)

    def _iri_of_pair(self) -> pl.Series:
        # `UNASSIGNED` picks the last of these.
        iris = pl.Series([*(each.iri for each in self.properties), None])
        return iris.gather(self._clusters.of_pair)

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


def _distinct_labels(portraits: Sequence[Portrait]) -> Iterator[str]:
    """A label names its property's IRI, so no two may be the same."""
    seen: Counter[str] = Counter()
    for portrait in portraits:
        label = " ".join(portrait.label.split())
        seen[label] += 1
        yield label if seen[label] == 1 else f"{label} #{seen[label]}"
