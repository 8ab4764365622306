"""Reads what every taxonomy job starts from: named tags, and the ontology around them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from kg2tax.model import Counts, Ints, Progress, Tag, TagSets, no_progress
from kg2tax.ontology.axioms import Ontology, read_ontology
from kg2tax.pipeline.naming import Naming, name_tags
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.files import FileSource
from kg2tax.sources.opening import SourceLike, open_documents, open_source, paths_read
from kg2tax.sources.options import TagOptions, check_names, selection_of
from kg2tax.sources.protocol import TRIPLE_COLUMNS, Selection, Source
from kg2tax.sources.survey import no_tags_error
from kg2tax.tag_sets import merge_tag_sets
from kg2tax.taxonomy.cooccurrence import cooccurrence


@dataclass(frozen=True)
class Dataset:
    source: Source
    selection: Selection
    tag_sets: TagSets
    naming: Naming
    members: pl.DataFrame | None  # as in `Reading`
    # The source's own tags and sets, which differ where several predicates give one tag.
    read_tags: tuple[Tag, ...]
    set_of_read_set: Ints
    ontology_files: FileSource | None
    axioms_of_source: pl.DataFrame  # triples; none if the ontology is ignored
    ontology: Ontology  # from those and the files
    progress: Progress
    notes: list[str] = field(default_factory=list)

    @cached_property
    def together(self) -> Counts:
        return cooccurrence(self.tag_sets)

    @property
    def instances(self) -> Counts:
        """The tag sets with only those tags that are rdf:type facts."""
        is_type = np.array([tag.predicate == TYPE for tag in self.tag_sets.tags])
        sets = self.tag_sets.sets.copy()
        sets.data *= is_type[sets.indices]
        sets.eliminate_zeros()
        return sets

    @property
    def describers(self) -> list[Source]:
        """Where labels come from."""
        return [self.source, *([self.ontology_files] if self.ontology_files else [])]

    @property
    def warnings(self) -> tuple[str, ...]:
        of_ontology = self.ontology_files.warnings if self.ontology_files else ()
        return (*self.source.warnings, *of_ontology, *self.notes)

    @property
    def inputs(self) -> frozenset[Path]:
        return paths_read(*self.describers)


def read_dataset(
    source: SourceLike,
    options: TagOptions,
    *,
    subjects: bool,
    ontology: SourceLike = None,
    ignore_ontology: bool = False,
    concepts: bool = False,
) -> Dataset:
    check_names(options, TagOptions)
    selection = selection_of(options)
    kind = options.get("tags", "values")
    opened = open_source(source, options, options.get("scheduler"))
    # The small file first, so that a mistake in it shows before the long read.
    files = None if ontology is None or ignore_ontology else open_documents(ontology, options)
    axioms_of_files = [files.schema()] if files else []

    merging = kind == "values" and len(selection.predicates) > 1
    reading = opened.read_tags(
        replace(selection, min_support=1) if merging else selection, subjects=subjects
    )
    tag_sets, members = reading.tag_sets, reading.members
    set_of = np.arange(len(tag_sets.weights))
    if merging:
        tag_sets, set_of = _merged_by_value(tag_sets, selection)
        if members is not None:
            members = members.with_columns(set=set_of[members["set"].to_numpy()])
    if not tag_sets.tags:
        raise no_tags_error(opened, selection, subjects=tag_sets.subject_count)

    axioms = pl.DataFrame(schema=TRIPLE_COLUMNS) if ignore_ontology else _apart(opened.schema())
    describers = [opened, *([files] if files else [])]
    naming = name_tags(tag_sets.tags, describers, pairs=kind == "pairs", concepts=concepts)
    return Dataset(
        opened,
        selection,
        tag_sets,
        naming,
        members,
        reading.tag_sets.tags,
        set_of,
        files,
        axioms,
        read_ontology(pl.concat([axioms, *axioms_of_files])),
        options.get("progress") or no_progress,
    )


def _merged_by_value(read: TagSets, selection: Selection) -> tuple[TagSets, Ints]:
    """One tag for each object, whichever of the predicates gives it."""
    predicate = TYPE if TYPE in selection.predicates else selection.predicates[0]
    alike = replace(read, tags=tuple(Tag(predicate, tag.value) for tag in read.tags))
    merged, (set_of,) = merge_tag_sets([alike], selection.min_support)
    return merged, set_of


def _apart(triples: pl.DataFrame) -> pl.DataFrame:
    """Renames blank nodes, which a source and an ontology file may have labelled alike."""
    return triples.with_columns(pl.col("s", "o").str.replace("^_:", "_:source"))
