"""The result of `types`, with its triples, its table, its summary and its review page."""

from functools import cached_property
from typing import Any

import polars as pl

from kg2tax.core.regime import FEWEST_EXAMPLES
from kg2tax.export.assembly import INDIVIDUAL, Provenance, assemble
from kg2tax.export.results import Origin, RdfResult, TableResult
from kg2tax.rdf.minting import digest
from kg2tax.rdf.own_results import ADDED_TAG
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.triples import Document
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.review.decisions import unmatched_warnings
from kg2tax.review.page import review_page
from kg2tax.taxonomy.export import tag_declarations
from kg2tax.type_prediction.choosing import chosen, with_outcomes
from kg2tax.type_prediction.explaining import doubtful_types, reasons_for
from kg2tax.type_prediction.graph import MOST_TYPES
from kg2tax.type_prediction.predicting import Prediction

# The summary blames the graph if the self-test could type a smaller share of its subjects.
_LITTLE = 0.3
_PAGE = "type_prediction/web/types"
# The page shows so many of a class's proposals, evenly spread from the surest to the least sure.
_PAGE_EXAMPLES = 30


class Types(RdfResult, TableResult):
    """The result of `types`. `save` and `publish` write the types that are likely or accepted.

    `save_table` writes the `candidates`, and then the `doubtful` types.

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
        self._labels = pl.Series(found.taxonomy.naming.shown)
        self.warnings = (*dataset.warnings, *unmatched_warnings(unmatched))
        if dataset.tag_count > MOST_TYPES:
            self.warnings += (f"Only the {MOST_TYPES:,} largest types are predicted.",)

    def __repr__(self) -> str:
        subjects = self._written["subject"].n_unique()
        return f"<Types: {len(self._written):,} for {subjects:,} subjects>"

    def to_frame(self) -> pl.DataFrame:
        """The types that are written: `subject`, `type`, `probability` and the two labels."""
        return self._named(self._written)

    def candidates(self) -> pl.DataFrame:
        """Up to five types that each subject lacks, likeliest first, with outcome and reasons."""
        reasons = reasons_for(self._offers, self._found)
        return self._named(self._offers).with_columns(self._offers["outcome"], reasons=reasons)

    def doubtful(self) -> pl.DataFrame:
        """The stated types that look wrong, in the same columns."""
        doubts = doubtful_types(self._found).with_columns(probability=0.0)
        reasons = "it looks like the subjects of the type " + self._labels.gather(doubts["instead"])
        return self._named(doubts).with_columns(outcome=pl.lit("doubtful"), reasons=reasons)

    def by_class(self) -> list[dict[str, Any]]:
        """For each type that is written or suggested: its `iri`, its `label` and both counts."""
        counts = {name: (pl.col("outcome") == name).sum() for name in ("written", "suggested")}
        table = self._offers.group_by("type").agg(**counts)
        table = table.filter(pl.sum_horizontal(*counts) > 0).sort(*counts, "type", descending=True)
        return [
            {"iri": text_of(self._values[at]), "label": self._labels[at], **sizes}
            for at, sizes in zip(table["type"], table.drop("type").to_dicts(), strict=True)
        ]

    def summary(self) -> dict[str, Any]:
        """The figures that the command line prints."""
        found, written, is_typed = self._found, self._written, self._found.graph.is_typed
        gaining = is_typed[written["subject"].unique().to_numpy()]
        undecided = written.filter(pl.col("verdict").is_null())
        withheld = self._offers.filter(outcome="withheld")
        return {
            "sources": list(self._provenance.sources),
            "min_probability": self._min_probability,
            "typed": int(is_typed.sum()),
            "untyped": int((found.subjects.is_individual & ~is_typed).sum()),
            "unfamiliar": int(found.is_unfamiliar.sum()),
            "types": len(written),
            "newly_typed": int((~gaining).sum()),
            "further_typed": int(gaining.sum()),
            "expected_wrong": round((1 - undecided["probability"]).sum(), 1),
            "suggestions": int((self._offers["outcome"] == "suggested").sum()),
            "withheld": (withheld["probability"] >= self._min_probability).sum(),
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
        tested = test.rated(test.untyped).sort("subject", -pl.col("probability"))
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

    def _named(self, rows: pl.DataFrame) -> pl.DataFrame:
        subjects, texts = self._found.subjects, pl.Series(list(map(text_of, self._values)))
        return rows.select(
            subject=subjects.terms.gather(rows["subject"]).str.strip_chars("<>"),
            type=texts.gather(rows["type"]),
            probability=pl.col("probability").round(4),
            subject_label=subjects.names.gather(rows["subject"]),
            type_label=self._labels.gather(rows["type"]),
        )

    def _table(self) -> pl.DataFrame:
        return pl.concat([self.candidates(), self.doubtful()])

    def _document(self, *, for_store: bool) -> Document:
        """Each type is a plain triple, and a second one that marks it as added by kg2tax."""
        subjects = self._found.subjects.terms.gather(self._written["subject"])
        written = subjects.to_frame("subject").with_columns(o=self._values[self._written["type"]])
        predicate = self._dataset.tag_sets.tags[0].predicate
        facts = written.select(s="subject", p=pl.lit(predicate), o="o")
        parts = [facts, facts.with_columns(p=pl.lit(ADDED_TAG))]
        # In a store, declaring each subject would add a type to the user's own data.
        if not for_store:
            parts.insert(0, facts.unique("s").with_columns(p=pl.lit(TYPE), o=pl.lit(INDIVIDUAL)))
        tags, kinds = facts.select("p", "o").unique(), self._dataset.existing.property_kinds
        declared = tag_declarations(tags, kinds, None, for_store=for_store)
        body = [declared, pl.concat(parts).sort("s", maintain_order=True)]
        content = digest(*(digest(part.write_csv()) for part in written.iter_slices()))
        return assemble(self._provenance, content, body, for_store=for_store)

    def _page(self) -> str:
        """It shows the proposals by class: a sample of them, and all that have a decision."""
        found, decisions = self._found, self._dataset.decisions
        iris = list(map(text_of, found.taxonomy.naming.terms))
        proposed = self._offers.filter("proposed").sort("type", -pl.col("probability"), "subject")
        proposed = proposed.with_columns(iri=found.subjects.terms.gather(proposed["subject"]))
        step = (pl.len() - 1) // _PAGE_EXAMPLES + 1
        is_decided = pl.col("iri").is_in([subject for _, subject in decisions.types if subject])
        shown = proposed.filter((pl.int_range(pl.len()) % step == 0).over("type") | is_decided)
        examples = shown.select(
            "type",
            "likely",
            iri=pl.col("iri").str.strip_chars("<>"),
            name=found.subjects.names.gather(shown["subject"]),
            probability=pl.col("probability").round(3),
            reasons=reasons_for(shown, found),
        ).rows_by_key("type", named=True)
        sizes = proposed.group_by("type").agg(pl.len(), pl.sum("likely"), pl.mean("probability"))
        classes = [
            {
                "iri": iris[at],
                "name": self._labels[at],
                "stated": int(found.graph.sizes[at]),
                "proposed": size,
                "likely": likely,
                "probability": round(probability, 3),
                "examples": examples[at],
            }
            for at, size, likely, probability in sizes.sort("len", "type", descending=True).rows()
        ]
        content = self.to_dict() | {"sources": self._provenance.sources}
        return review_page(_PAGE, content, {"classes": classes}, decisions, iris)
