"""The result of `induce`."""

import html
import math
from dataclasses import asdict
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from kg2tax.core.dag import closure
from kg2tax.core.errors import OutputError, UsageError
from kg2tax.core.messages import counted
from kg2tax.export.assembly import Provenance
from kg2tax.export.changes import Change
from kg2tax.export.files import RDF_OR_SHEET, SHEET, check_output, write_file
from kg2tax.export.results import RdfResult, TableResult
from kg2tax.options import PathName
from kg2tax.rdf.own_results import DEFINITION
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.triples import Document
from kg2tax.rdf.vocabulary import SUBCLASS_OF
from kg2tax.sources.protocol import HasValues
from kg2tax.taxonomy.advice import placed_share, synonym_note, warnings_of, what_would_help
from kg2tax.taxonomy.candidates import among_the_best, suggestion_table
from kg2tax.taxonomy.check import check_axioms
from kg2tax.taxonomy.constraints import objection
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.defined.expressions import Definitions
from kg2tax.taxonomy.defined.reporting import splits_of
from kg2tax.taxonomy.export import Style, module_document, taxonomy_document, written_edges
from kg2tax.taxonomy.export.accepted import unsupported
from kg2tax.taxonomy.export.concepts import kept_of
from kg2tax.taxonomy.export.hierarchy import Hierarchy
from kg2tax.taxonomy.export.listing import sheet_bytes, taxonomy_sheet, text_tree
from kg2tax.taxonomy.export.memberships import entailed_tags, membership_lines, subject_facts
from kg2tax.taxonomy.namespace import own_iris
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.records import Axiom, Class, Cluster, Split, Synonyms, Unsupported, Withheld
from kg2tax.taxonomy.scoring import PARTS


class Induction(RdfResult, TableResult):
    """The result of `induce`: a taxonomy and its clusters. `save_table` writes the `candidates`.

    Attributes:
        model: What the language model was asked and how it did, if there was one.
        warnings: What you should know about this run.
    """

    def __init__(
        self, result: ReconciledTaxonomy, inputs: Inputs, style: Style, provenance: Provenance
    ) -> None:
        self._result, self._inputs, self._style = result, inputs, style
        self._provenance, self._dataset = provenance, result.dataset
        self._origin = inputs.origin(result.dataset)
        self._checked, self._kept, self._entailed = False, None, None
        if style.is_thesaurus:
            concepts = result.naming.terms[: result.taxonomy.size]
            self._kept = kept_of(inputs.describers, result.dataset, concepts)
        inputs.progress("Clustering", 0, None)
        self._written_as = own_iris(result, inputs.new_namespace)
        self._tables = Hierarchy(result, self._written_as)
        of_tags = style.link == SUBCLASS_OF and isinstance(inputs.source, HasValues)
        self._definitions = Definitions(result, of_tags, self._written_as)
        if style.options["add_types"]:
            defined, only_new = list(self._definitions.classes), style.options["only_new"]
            self._entailed = entailed_tags(self._tables, defined, only_new=only_new)
        self.model = result.advice.report
        self.warnings = (*warnings_of(result), *filter(None, [synonym_note(result)]))

    def __repr__(self) -> str:
        sizes = len(self._tables.classes), len(self._tables.edges)
        return "<Induction: {:,} classes, {:,} axioms>".format(*sizes)

    def _repr_html_(self) -> str:
        head = f"{repr(self)[1:-1]}, {len(self._suggested):,} suggestions"
        return f"<pre>{html.escape(chr(10).join([head, *self.warnings, self.tree(25)]))}</pre>"

    @cached_property
    def axioms(self) -> tuple[Axiom, ...]:
        """The subclass axioms that are written, without those under owl:Thing."""
        return _axioms(self.to_frame())

    @cached_property
    def suggestions(self) -> tuple[Axiom, ...]:
        """The axioms that may well be true but are not likely enough, the likeliest first."""
        ranked = self._suggested.sort("probability", descending=True, maintain_order=True)
        return _axioms(self._named(ranked))

    @cached_property
    def classes(self) -> dict[str, Class]:
        """Each class of the taxonomy, by its IRI."""
        rows = self._tables.classes.select(_bare("term"), "label", "subjects").rows()
        parents: list[list[str]] = [[] for _ in rows]
        for child, parent in self._tables.edges.select("child", "parent").iter_rows():
            parents[child].append(rows[parent][0])
        words = {at: self._definitions.of_class_in_words(at) for at in self._definitions.classes}
        return {
            iri: Class(iri, label, subjects, tuple(parents[at]), words.get(at))
            for at, (iri, label, subjects) in enumerate(rows)
        }

    @cached_property
    def splits(self) -> tuple[Split, ...]:
        """The classes that values split, with a verdict on each. The most telling come first."""
        return splits_of(self._dataset, self._result.defined_terms)

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        """The cluster tree, without the clusters that no subject joined."""
        columns = _bare("term", "class_term", "parent_term"), "members", "subjects"
        return tuple(Cluster(*row) for row in self._tables.clusters.select(*columns).iter_rows())

    @cached_property
    def withheld(self) -> tuple[Withheld, ...]:
        """The induced axioms that would contradict the ontology or an accepted axiom."""
        terms, names = self._result.asserted.terms, self._result.naming.shown
        return tuple(
            Withheld(
                text_of(terms[bad.child]),
                text_of(terms[bad.parent]),
                bad.reason,
                tuple(text_of(terms[at]) for at in bad.disjoint),
                f"{names[bad.child]} under {names[bad.parent]} {objection(bad, terms)}",
            )
            for bad in self._result.conflicts
        )

    @cached_property
    def unsupported(self) -> tuple[Unsupported, ...]:
        """The accepted axioms that the data does not bear out."""
        classes = self._tables.all_classes.select(_bare("term"), "name")
        return tuple(
            Unsupported(*(classes[at, column] for column in (0, 1) for at in edge), *counts)
            for edge, *counts in unsupported(self._result)
        )

    @cached_property
    def unordered(self) -> tuple[tuple[str, ...], ...]:
        """Groups of classes that neither counts nor names can order."""
        terms, groups = self._result.naming.terms, self._result.taxonomy.unordered
        return tuple(tuple(text_of(terms[tag]) for tag in tags) for tags in groups)

    @cached_property
    def new_type_facts(self) -> int:
        """How many rdf:type facts the axioms entail that data and ontology do not already give.

        With `add_types`, it is the number of triples that are written for subjects.
        """
        weights, asserted = self._dataset.tag_sets.weights, self._result.asserted
        if self._entailed is not None:
            return int(weights[self._entailed["group"].to_numpy()].sum())
        if self._style.link != SUBCLASS_OF:
            return 0
        merged = asserted.plus(self._result.taxonomy.child, self._result.taxonomy.parent)
        before = asserted.closure(self._dataset.instances)
        met = self._result.by_definition
        after = before if met is None else (before + asserted.widened(met)).sign().tocsr()
        gained = closure(after, merged.child, merged.parent) - before
        return int(weights @ (gained @ asserted.named))

    def to_frame(self) -> pl.DataFrame:
        """The `axioms` as a polars frame, with the label and size of each class."""
        return self._named(written_edges(self._tables, self._style))

    def to_pandas(self) -> Any:
        """The same as a pandas frame. This needs pandas."""
        return import_module("pandas").DataFrame(self.to_frame().to_dict(as_series=False))

    def to_sheet(self) -> pl.DataFrame:
        """A row for each class, with its path, in the order of the tree."""
        return taxonomy_sheet(self._tables)

    def save(self, path: PathName, *, dry_run: bool = False, force: bool = False) -> Change:
        """Write a file atomically, and return what changed.

        Args:
            path: Its extension picks the syntax: .owl, .rdf, .ttl, .nt or .jsonld. With .csv, .tsv
                or .xlsx, the file holds `to_sheet`.
            dry_run: Only say what would change.
            force: Replace a file that kg2tax did not write, or that has been changed since.
                Otherwise that raises `OutputError`, as an input of the run always does.
        """
        check_output(path, RDF_OR_SHEET, inputs=self._origin.inputs, force=force or not dry_run)
        if Path(path).suffix.lower() not in SHEET:
            return super().save(path, dry_run=dry_run, force=force)
        if self._style.options["only_accepted"]:
            raise UsageError("`only_accepted` writes RDF, and no sheet.")
        if not dry_run:
            chunks = sheet_bytes(self.to_sheet(), Path(path).suffix.lower())
            write_file(Path(path), SHEET, chunks, self._origin.inputs, force)
        return Change(str(path), 0, False, (), (), dry_run)

    @cached_property
    def synonyms(self) -> tuple[Synonyms, ...]:
        """The tags that may be one, the likely ones first. A decision merges them."""
        terms, names = self._dataset.naming.terms, self._dataset.naming.shown
        return tuple(
            Synonyms(
                text_of(terms[tag]), text_of(terms[into]), names[tag], names[into], evidence, likely
            )
            for tag, into, evidence, likely in self._result.synonyms
        )

    def candidates(self) -> pl.DataFrame:
        """Each written axiom and up to five other parents per class, the likeliest direct first."""
        rows = self._tables.candidates.filter(among_the_best())
        further = rows.select("outcome", "suggested", "reason", "direct", *PARTS)
        return self._named(rows).hstack(further)

    def memberships(self) -> dict[str, str]:
        """The cluster of each subject that has an IRI."""
        members = self._dataset.members
        if members is None:
            raise UsageError("The subjects were not fetched.", "Induce with `subjects=True`.")
        rows = self._tables.cluster_of_set[members["set"].to_numpy()]
        clusters = self._tables.clusters["term"].gather(rows)
        return dict(members.select(_bare("subject"), clusters.str.strip_chars("<>")).iter_rows())

    def save_parts(self, folder: PathName) -> int:
        """Have a `scheduler`'s workers write the memberships, and return the number of files.

        No process needs to hold all the subjects, if `induce` was told `subjects=False`.

        Args:
            folder: Where the N-Triples files go. It is replaced, and may be an fsspec URL.
        """
        source: Any = self._inputs.source  # Dask is optional, so its class is not imported
        if not hasattr(source, "write_parts"):
            raise UsageError("Only a run with a `scheduler` can write part files.")
        spell = partial(membership_lines, self._facts())
        return int(source.write_parts(str(folder), self._dataset.tagging.set_of_read_set, spell))

    def tree(self, max_lines: int | None = 50) -> str:
        """The taxonomy as text.

        Args:
            max_lines: Show only the largest classes that fit. `None` shows all.
        """
        return text_tree(self._tables, max_lines)

    def check(self) -> None:
        """Run HermiT on the axioms merged with the ontology. Raises `InconsistentError`."""
        edges = written_edges(self._tables, self._style)
        self._inputs.progress("Running HermiT", 0, None)
        subclass_axioms = edges if self._style.link == SUBCLASS_OF else edges.clear()
        notes = check_axioms(self._dataset, subclass_axioms)
        self.warnings, self._checked = (*self.warnings, *notes), True

    def summary(self) -> dict[str, Any]:
        """The figures that the command line prints."""
        edges, members, result = self._tables.edges, self._dataset.members, self._result
        subjects, stated = self._dataset.tag_sets.subject_count, result.scored.ancestors_stated
        auto, sample = result.settings.has_probabilities, self._dataset.tagging.sample
        invented = set(result.invented_parents) & set(result.naming.terms[: result.taxonomy.size])
        return {
            "sources": list(self._provenance.sources),
            "sheets": list(self._dataset.tagging.sheets),
            "method": result.settings.method,
            "min_probability": result.settings.min_probability if auto else None,
            "ancestors_stated": None if math.isnan(stated) else stated >= 0.5,
            "pasted_keywords": result.scored.pasted,
            "subjects": subjects,
            "sample": sample and {"size": sample.size, "subjects": int(sample.drawn.sum())},
            "inferred": self._dataset.tagging.inferred,
            "language": result.naming.language,
            "blank_subjects": None if members is None or sample else subjects - len(members),
            "classes": len(self._tables.classes),
            "invented_classes": len(invented),
            "defined_classes": len(result.definitions),
            "clusters": len(self._tables.clusters),
            "axioms": len(edges),
            **{name: int((edges["status"] == name).sum()) for name in ("known", "entailed", "new")},
            "expected_wrong": round((1 - edges["probability"]).sum(), 1) if auto else None,
            "without_probability": edges["probability"].null_count() if auto else None,
            "placed": placed_share(result),
            "would_help": what_would_help(result),
            "synonyms": synonym_note(result),
            "suggestions": len(self._suggested),
            "withheld": len(result.conflicts),
            "unordered_classes": sum(map(len, result.taxonomy.unordered)),
            "new_type_facts": self.new_type_facts,
            "types_added": self._entailed is not None,
            "checked": self._checked,
        }

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "summary": self.summary(),
            "axioms": list(map(vars, self.axioms)),
            "suggestions": list(map(vars, self.suggestions)),
            "withheld": list(map(vars, self.withheld)),
            "unsupported": list(map(vars, self.unsupported)),
            "synonyms": list(map(vars, self.synonyms)),
            "unordered": self.unordered,
            "classes": list(map(vars, self.classes.values())),
            "splits": list(map(asdict, self.splits)),
            "clusters": list(map(vars, self.clusters)),
            "model": self.model and vars(self.model),
            "warnings": self.warnings,
        }

    def _page(self) -> str:
        from kg2tax.taxonomy.export.page import taxonomy_page  # only a page needs jinja2

        # Decisions name a class by the IRI that kg2tax gives it.
        tables = Hierarchy(self._result, {}) if self._written_as else self._tables
        return taxonomy_page(tables, self._definitions, self._inputs, self.summary(), self.warnings)

    def _check_replacing(self, target: str, earlier: pl.DataFrame) -> None:
        lost = set(earlier.filter(p=DEFINITION)["s"]) - set(self._tables.classes["term"])
        if lost and (failure := self._dataset.discovery.failure):
            raise OutputError(
                f"{target} has {counted(len(lost), 'class', 'classes')} that this run could not "
                f"look for, so it is left as it is. {failure}",
                "Run again, or with `sample`. To replace it without them, set `new_classes=False`.",
                target=target,
            )

    def _table(self) -> pl.DataFrame:
        return self.candidates().with_columns(pl.col(pl.Float64).round(4))

    @cached_property
    def _suggested(self) -> pl.DataFrame:
        return suggestion_table(self._result)

    def _named(self, edges: pl.DataFrame) -> pl.DataFrame:
        """Edges with IRIs in place of numbers. The first columns are the fields of `Axiom`."""
        classes = self._tables.all_classes.select(_bare("term"), "label", "subjects")
        child, parent = classes[edges["child"]], classes[edges["parent"]]
        return edges.select(
            child["term"].alias("child"),
            parent["term"].alias("parent"),
            "support",
            "confidence",
            pl.col("basis").alias("decided_by"),
            "status",
            "probability",
            child_label=child["label"],
            parent_label=parent["label"],
            child_subjects=child["subjects"],
            parent_subjects=parent["subjects"],
        )

    def _facts(self) -> pl.DataFrame:
        return subject_facts(self._tables, self._style.options, self._entailed)

    def _document(self, *, for_store: bool) -> Document:
        if self._style.options["only_accepted"]:
            name = self._inputs.new_namespace or " ".join(self._provenance.sources)
            parts = self._tables, self._definitions, self._style
            return module_document(*parts, name, for_store=for_store)
        content = self._tables, self._definitions, self._facts(), self._kept
        return taxonomy_document(*content, self._style, self._provenance, for_store=for_store)


def _axioms(named: pl.DataFrame) -> tuple[Axiom, ...]:
    return tuple(Axiom(*row) for row in named.select(*Axiom.__annotations__).iter_rows())


def _bare(*columns: str) -> pl.Expr:
    """IRIs without their angle brackets."""
    return pl.col(columns).str.strip_chars("<>")
