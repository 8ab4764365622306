"""The result of `induce`."""

import os
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from kg2tax.commands.records import Axiom, Class, Cluster, Withheld
from kg2tax.commands.results import Origin, RdfResult, write_text
from kg2tax.errors import UsageError
from kg2tax.export.assembly import Provenance
from kg2tax.export.taxonomy import (
    Style,
    cluster_terms,
    membership_lines,
    taxonomy_document,
    written_edges,
)
from kg2tax.ontology.indexed import new_type_facts
from kg2tax.pipeline.examples import examples
from kg2tax.pipeline.fitting import ReconciledTaxonomy
from kg2tax.pipeline.tables import cluster_rows, hierarchy_of
from kg2tax.rdf.document import Document
from kg2tax.rdf.terms import text_of
from kg2tax.reasoning.check import check_with_reasoner
from kg2tax.review.text import text_tree
from kg2tax.sources.options import PathName
from kg2tax.taxonomy.witnesses import sets_by_second_tag, sets_with


class Induction(RdfResult):
    """A taxonomy and its clusters. `save`, `publish` and `report` write them."""

    def __init__(
        self, fit: ReconciledTaxonomy, style: Style, provenance: Provenance, origin: Origin
    ) -> None:
        self._fit, self._style, self._provenance, self._origin = fit, style, provenance, origin
        self._dataset = fit.dataset
        self._dataset.progress("Clustering", 0, None)
        clusters = fit.method.cluster(fit.entailed_sets, fit.taxonomy)
        self._hierarchy = hierarchy_of(fit, clusters)
        self._cluster_of_set = cluster_rows(clusters)
        self._checked = False

    def __repr__(self) -> str:
        sizes = len(self._hierarchy.classes), len(self._hierarchy.edges)
        return "<Induction: {:,} classes, {:,} axioms>".format(*sizes)

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._dataset.warnings

    @cached_property
    def axioms(self) -> tuple[Axiom, ...]:
        """The subclass axioms that are written, without those under owl:Thing."""
        edges = written_edges(self._hierarchy, self._style)
        columns = _bare("s"), _bare("o"), "support", "confidence", "basis", "status"
        return tuple(Axiom(*row) for row in edges.select(columns).iter_rows())

    @cached_property
    def classes(self) -> dict[str, Class]:
        rows = self._hierarchy.classes.select(_bare("term"), "name", "subjects").rows()
        parents: list[list[str]] = [[] for _ in rows]
        for child, parent in self._hierarchy.edges.select("child", "parent").iter_rows():
            parents[child].append(rows[parent][0])
        return {
            iri: Class(iri, label, subjects, tuple(above))
            for (iri, label, subjects), above in zip(rows, parents, strict=True)
        }

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        table = self._hierarchy.clusters.hstack(cluster_terms(self._hierarchy))
        iri_of = dict(table.select("tag", _bare("term")).iter_rows())
        rows = table.select("tag", _bare("class_term"), "parent", "members", "subjects")
        return tuple(
            Cluster(iri_of[tag], class_iri, iri_of.get(parent), members, subjects)
            for tag, class_iri, parent, members, subjects in rows.iter_rows()
        )

    @cached_property
    def withheld(self) -> tuple[Withheld, ...]:
        def iri(index: int) -> str:
            return text_of(self._fit.background.terms[index])

        return tuple(
            Withheld(iri(bad.child), iri(bad.parent), bad.reason, tuple(map(iri, bad.disjoint)))
            for bad in self._fit.conflicts
        )

    @cached_property
    def unordered(self) -> tuple[tuple[str, ...], ...]:
        """Groups of classes that neither counts nor names can order."""
        terms = self._dataset.naming.terms
        return tuple(
            tuple(text_of(terms[tag]) for tag in tags) for tags in self._hierarchy.unordered
        )

    @cached_property
    def new_type_facts(self) -> int:
        """How many rdf:type facts the axioms entail that data and ontology do not already give."""
        taxonomy, background = self._fit.taxonomy, self._fit.background
        if self._style.skos:
            return 0
        return new_type_facts(
            self._dataset.instances,
            self._dataset.tag_sets.weights,
            background.asserted,
            taxonomy.child,
            taxonomy.parent,
            background.named,
        )

    def memberships(self) -> dict[str, str]:
        """The cluster of each subject that has an IRI."""
        members = self._members()
        clusters = self._hierarchy.clusters["term"].gather(members["cluster"])
        return dict(members.select(_bare("subject"), clusters.str.strip_chars("<>")).iter_rows())

    def save_parts(self, folder: PathName) -> int:
        """Have a `scheduler`'s workers write the memberships as N-Triples files in `folder`.

        No process needs to hold all the subjects, if `induce` was told `subjects=False`. Returns
        the number of files. The folder is replaced, and may be an fsspec URL.
        """
        write_parts = getattr(self._dataset.source, "write_parts", None)
        if not write_parts:
            raise UsageError("--parts needs --scheduler.")
        spell = partial(membership_lines, cluster_terms(self._hierarchy), self._style)
        clusters = self._cluster_of_set[self._dataset.set_of_read_set]
        return int(write_parts(os.fspath(folder), clusters, spell))

    def tree(self, max_lines: int | None = 50) -> str:
        """The taxonomy as text, with the largest classes if it must be shortened."""
        return text_tree(self._hierarchy, max_lines)

    def check(self) -> None:
        """Run HermiT on the axioms merged with the ontology. Raises `InconsistentError`."""
        check_with_reasoner(self._fit, written_edges(self._hierarchy, self._style), self._style)
        self._checked = True

    def summary(self) -> dict[str, Any]:
        """The counts that the command line prints."""
        edges, members = self._hierarchy.edges, self._dataset.members
        subjects = self._dataset.tag_sets.subject_count
        return {
            "sources": list(self._provenance.sources),
            "method": self._provenance.settings["method"],
            "subjects": subjects,
            "blank_subjects": None if members is None else subjects - len(members),
            "classes": len(self._hierarchy.classes),
            "clusters": len(self._hierarchy.clusters),
            "axioms": len(edges),
            **{name: int((edges["status"] == name).sum()) for name in ("known", "entailed", "new")},
            "withheld": len(self._fit.conflicts),
            "unordered_classes": sum(map(len, self._hierarchy.unordered)),
            "new_type_facts": self.new_type_facts,
            "checked": self._checked,
        }

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "summary": self.summary(),
            "axioms": list(map(vars, self.axioms)),
            "withheld": list(map(vars, self.withheld)),
            "unordered": self.unordered,
            "classes": list(map(vars, self.classes.values())),
            "clusters": list(map(vars, self.clusters)),
            "warnings": self.warnings,
        }

    def report(self, path: PathName) -> None:
        """Write one self-contained HTML page."""
        from kg2tax.review.taxonomy import taxonomy_page

        self.check_destination(path)
        tag_sets, members = self._dataset.tag_sets, self._dataset.members
        child, parent = self._fit.taxonomy.child, self._fit.taxonomy.parent
        tags = np.arange(len(tag_sets.tags))
        against = sets_by_second_tag(tag_sets.sets, child, parent, present=False)
        page = taxonomy_page(
            self._hierarchy,
            summary=self.summary(),
            examples=examples(members, sets_with(tag_sets.sets, tags), len(tags)),
            counter_examples=examples(members, against, len(child)),
            withheld=list(map(vars, self.withheld)),
            decisions=[(made.accept, made.child, made.parent) for made in self._fit.decisions],
            warnings=self.warnings,
        )
        write_text(path, page, self._origin.inputs)

    def _members(self) -> pl.DataFrame:
        members = self._dataset.members
        if members is None:
            raise UsageError("The subjects were not fetched. Call induce with subjects=True.")
        return members.select("subject", cluster=self._cluster_of_set[members["set"].to_numpy()])

    def _document(self, *, for_store: bool) -> Document:
        nobody = pl.DataFrame(schema={"subject": pl.String, "cluster": pl.Int64})
        members = nobody if self._dataset.members is None else self._members()
        return taxonomy_document(
            self._hierarchy, members, self._style, self._provenance, for_store=for_store
        )


def _bare(column: str) -> pl.Expr:
    return pl.col(column).str.strip_chars("<>")
