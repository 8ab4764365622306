"""The result of `types`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.regime import FEWEST_EXAMPLES
from kg2tax.export.assembly import INDIVIDUAL, Provenance, assemble, digest
from kg2tax.export.files import write_page, write_table
from kg2tax.export.results import Origin, RdfResult
from kg2tax.options import PathName
from kg2tax.rdf.document import Document
from kg2tax.rdf.own_results import ADDED_TAG
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.review.decisions import unmatched_warnings
from kg2tax.taxonomy.export import tag_declarations
from kg2tax.type_prediction.choosing import chosen, with_outcomes
from kg2tax.type_prediction.explaining import doubtful_types, reasons_for
from kg2tax.type_prediction.graph import MOST_TYPES
from kg2tax.type_prediction.predicting import Prediction

# MERGED: The triples of predicted types.


def types_document(
    written: pl.DataFrame,
    predicate: Term,
    kinds: Mapping[Term, Term],
    provenance: Provenance,
    *,
    for_store: bool,
) -> Document:
    """`written` has the terms `subject` and `o`. Each triple gets the mark of an added tag."""
    facts = written.select(s="subject", p=pl.lit(predicate), o="o")
    parts = [facts, facts.with_columns(p=pl.lit(ADDED_TAG))]
    if not for_store:
        # In a store, declaring each subject would add a type to the user's own data.
        parts.insert(
            0, facts.select("s").unique().with_columns(p=pl.lit(TYPE), o=pl.lit(INDIVIDUAL))
        )
    declared = tag_declarations(facts.select("p", "o").unique(), kinds, None, for_store=for_store)
    body = [declared, pl.concat(parts).sort("s", maintain_order=True)]
    content = digest(*(digest(part.write_csv()) for part in written.iter_slices()))
    return assemble(provenance, content, body, for_store=for_store)


# The self-test went badly if it wrote a type for a smaller share of its subjects.
_LITTLE = 0.3


class Types(RdfResult):
    """The result of `types`. `save` and `publish` write the types that are likely or accepted.

    Attributes:
        warnings: What you should know about this run.
    """

    def __init__(
        self, found: Prediction, min_probability: float, provenance: Provenance, origin: Origin
    ) -> None:
        self._found, self._min_probability = found, min_probability
        self._provenance, self._origin = provenance, origin
        self._dataset = dataset = found.taxonomy.dataset
        self._offers, unmatched = with_outcomes(found, min_probability, dataset.decisions)
        self._written = self._offers.filter(outcome="written")
        # A keyword is written as it is spelt, and not as the class that stands for it.
        values = [tag.value for tag in dataset.tag_sets.tags]
        self._values = pl.Series([*values, *found.taxonomy.naming.terms[len(values) :]])
        self.warnings = (*dataset.warnings, *unmatched_warnings(unmatched))
        if dataset.tag_count > MOST_TYPES:
            self.warnings += (f"Only the {MOST_TYPES:,} largest types are predicted.",)

    def __repr__(self) -> str:
        return (
            f"<Types: {len(self._written):,} for {self._written['subject'].n_unique():,} subjects>"
        )

    def to_frame(self) -> pl.DataFrame:
        """The types that are written: `subject`, `type`, `probability` and the two labels."""
        return self._named(self._written)

    def candidates(self) -> pl.DataFrame:
        """Up to five types that each subject lacks, likeliest first, with outcome and reasons."""
        reasons = reasons_for(self._offers, self._found)
        return self._named(self._offers).with_columns(self._offers["outcome"], reasons=reasons)

    def doubtful(self) -> pl.DataFrame:
        """The stated types that look wrong, in the same columns."""
        instead = pl.Series(self._found.taxonomy.naming.shown).gather(self._doubtful["instead"])
        rows = self._named(self._doubtful.with_columns(probability=0.0))
        return rows.with_columns(
            outcome=pl.lit("doubtful"), reasons="it looks like the subjects of " + instead
        )

    def save_table(self, path: PathName, *, force: bool = False) -> None:
        """Write the `candidates`, and then the `doubtful` types, with tabs between the columns.

        Args:
            path: A name that ends in .tsv.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        table = pl.concat([self.candidates(), self.doubtful()])
        write_table(path, table, inputs=self._origin.inputs, force=force)

    def report(self, path: PathName, *, force: bool = False) -> None:
        """Write the page on which the proposals are reviewed by class.

        Args:
            path: A name that ends in .html.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        from kg2tax.type_prediction.page import types_page

        page = types_page(self._found, self._offers, self.summary(), self.warnings)
        write_page(path, page, inputs=self._origin.inputs, force=force)

    def by_class(self) -> list[dict[str, Any]]:
        """For each type that is written or suggested: its `iri`, its `label` and both counts."""
        counts = {name: (pl.col("outcome") == name).sum() for name in ("written", "suggested")}
        table = self._offers.group_by("type").agg(**counts)
        table = table.filter(pl.sum_horizontal(*counts) > 0).sort(*counts, "type", descending=True)
        naming = self._found.taxonomy.naming
        return [
            {
                "iri": text_of(self._values[at]),
                "label": naming.shown[at],
                **dict(zip(counts, sizes, strict=True)),
            }
            for at, *sizes in table.iter_rows()
        ]

    def summary(self) -> dict[str, Any]:
        """The figures that the command line prints."""
        found, written = self._found, self._written
        is_typed = np.diff(found.graph.stated.indptr) > 0
        gaining = is_typed[written["subject"].unique().to_numpy()]
        return {
            "sources": list(self._provenance.sources),
            "min_probability": self._min_probability,
            "typed": int(is_typed.sum()),
            "untyped": int((found.subjects.is_individual & ~is_typed).sum()),
            "unfamiliar": int(found.is_unfamiliar.sum()),
            "types": len(written),
            "newly_typed": int((~gaining).sum()),
            "further_typed": int(gaining.sum()),
            "expected_wrong": round(
                (1 - written.filter(pl.col("verdict").is_null())["probability"]).sum(), 1
            ),
            "suggestions": int((self._offers["outcome"] == "suggested").sum()),
            "withheld": len(
                self._offers.filter(
                    pl.col("probability") >= self._min_probability, outcome="withheld"
                )
            ),
            "unprecedented": self._offers.filter("held_back")["subject"].n_unique(),
            "self_test": self._self_test,
            "why_few": self._why_few(),
        }

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"summary": self.summary(), "classes": self.by_class(), "warnings": self.warnings}

    @cached_property
    def _self_test(self) -> dict[str, Any] | None:
        if not (test := self._found.test):
            return None
        tested = self._found.tested.sort("subject", -pl.col("probability"))
        written = tested.filter(chosen(tested, self._found.graph, self._min_probability))
        return {
            "subjects": len(test.subjects),
            "typed": round(written["subject"].n_unique() / len(test.subjects), 3),
            "right": round(written["true"].sum() / len(written), 3) if len(written) else None,
        }

    def _why_few(self) -> str | None:
        if len(self._found.graph.examples) < FEWEST_EXAMPLES:
            return f"Under {FEWEST_EXAMPLES} subjects have a type, which is too few to learn from."
        if not self._self_test:
            return "All typed subjects have the same types, so nothing shows what sets them apart."
        if self._self_test["typed"] < _LITTLE:
            return "Links and names say little about types in this graph, so few are sure enough."
        return None

    @cached_property
    def _doubtful(self) -> pl.DataFrame:
        return doubtful_types(self._found)

    def _named(self, rows: pl.DataFrame) -> pl.DataFrame:
        subjects, texts = self._found.subjects, pl.Series(list(map(text_of, self._values)))
        return rows.select(
            subject=subjects.terms.gather(rows["subject"]).str.strip_chars("<>"),
            type=texts.gather(rows["type"]),
            probability=pl.col("probability").round(4),
            subject_label=subjects.names.gather(rows["subject"]),
            type_label=pl.Series(self._found.taxonomy.naming.shown).gather(rows["type"]),
        )

    def _document(self, *, for_store: bool) -> Document:
        written = self._written.select(
            subject=self._found.subjects.terms.gather(self._written["subject"]),
            o=self._values.gather(self._written["type"]),
        )
        predicate, kinds = (
            self._dataset.tag_sets.tags[0].predicate,
            self._dataset.existing.property_kinds,
        )
        return types_document(written, predicate, kinds, self._provenance, for_store=for_store)
