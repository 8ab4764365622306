"""Recognises kg2tax's own results, so that no source reads them as data.

A result that stands alone in a file or graph shows by its header, and is passed over whole. One
that was merged with other triples is taken out triple by triple, by the marks that it carries. Its
axioms are then guesses about the data beside them, unless the user has `adopted` them.
"""

from collections.abc import Collection

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError
from kg2tax.rdf import vocabulary
from kg2tax.rdf.terms import literal, local_name
from kg2tax.rdf.vocabulary import KG2TAX, LABEL, OWL, PROV, SKOS, SUBCLASS_OF, THING, TYPE

OWN = "<urn:kg2tax:"
CLUSTER = f"{OWN}cluster:"  # how the IRI of each starts
TRIPLE_COUNT = KG2TAX["tripleCount"]
# The terms of other vocabularies that a result declares.
BORROWED = (
    *PROV.all("Activity Entity SoftwareAgent used wasAssociatedWith endedAtTime"),
    *SKOS.all("Concept ConceptScheme broader inScheme topConceptOf prefLabel"),
    *SKOS.all("altLabel hiddenLabel notation exactMatch"),
    *SKOS.all("Collection OrderedCollection member memberList"),
)

ADDED_TAG, TAG_PROPERTY, FOR_MERGING = KG2TAX.all("addedTag tagProperty forMerging")
DEFINITION = KG2TAX["definition"]
# The value of the setting add-types since format 3, in which each added triple has its mark.
MARKED_TYPES = "marked"
GUESSES_WARNING = (
    "A result of kg2tax is merged into the data. The axioms and types that it added are no "
    "evidence, and are left out. To build on its axioms, give the result as `ontology`."
)
_STATUS, SUBJECT_COUNT, _SETTING = KG2TAX.all("status subjectCount setting")
_ANNOTATED = OWL.all("annotatedSource annotatedProperty annotatedTarget")
_IN_SCHEME = SKOS.all("inScheme topConceptOf")
_PLACING = (*_IN_SCHEME, *SKOS.all("broader narrower related"))
# What `without_results` needs to see, beside the triples that it is to sift.
MARK_PREDICATES = (
    *(vocabulary.FORMAT_VERSION, _SETTING, _STATUS, FOR_MERGING, SUBJECT_COUNT, TAG_PROPERTY),
    *(*_ANNOTATED, _IN_SCHEME[0], DEFINITION),
)

_S, _P, _O = (pl.col(column).cast(pl.String) for column in "spo")
_IS_DEFINING = (OWL["equivalentClass"] == _P) & _O.str.starts_with("_:")


def is_own_graph(name: Term) -> bool:
    return name.startswith(OWN)


def is_whole_result(declared: Collection[str], actual: int) -> bool:
    """Whether a graph has one header, and just as many triples as that declares."""
    return set(declared) == {str(actual)}


def result_marks(triples: pl.DataFrame) -> pl.DataFrame:
    """The triples that tell what results have added.

    Whether a triple is a mark depends only on the triples of its subject, so a cluster can look for
    marks bucket by bucket.
    """
    marks = triples.filter(pl.col("p").is_in(MARK_PREDICATES)).select(_S, _P, _O)
    is_own = _P.str.starts_with(OWN) | _O.str.starts_with(OWN)
    return marks.filter(is_own | _S.is_in(marks.filter(p=_STATUS)["s"].implode()))


def without_results(triples: pl.DataFrame, marks: pl.DataFrame | None = None) -> pl.DataFrame:
    """The user's own triples. `marks` are needed if `triples` holds only some of the subjects.

    A triple that stands more often than the results account for is the user's as well: if a file
    states an axiom twice and one result says that it added it, one copy stays.
    """
    marks = result_marks(triples) if marks is None else marks
    if marks.is_empty() and not triples["p"].unique().cast(pl.String).str.starts_with(OWN).any():
        return triples
    # A user may have placed one of kg2tax's classes in their own hierarchy.
    is_axiom = _S.str.starts_with(vocabulary.MINTED_CLASS) & _P.is_in(vocabulary.SCHEMA_PREDICATES)
    is_own = (
        (_S.str.starts_with(OWN) & ~is_axiom)
        | _P.str.starts_with(OWN)
        | (_O.str.starts_with(OWN) & _P.is_in([TYPE, *_IN_SCHEME]))
        | _S.is_in(marks.filter(p=_STATUS)["s"].implode())
        | (_S.is_in(marks.filter(p=DEFINITION)["s"].implode()) & _IS_DEFINING)
    )
    rest = triples.filter(~is_own.fill_null(False))
    added = [_axioms(marks, rest), _fillers(marks), _added_tags(triples, marks)]
    rest = _without(rest, pl.concat(added))
    return _without_declarations(_without_concepts(rest, marks), _declarations(marks))


def without_provenance(triples: pl.DataFrame) -> pl.DataFrame:
    """A result as an ontology: its axioms stay, and the terms that it borrows are no classes."""
    if result_marks(triples).is_empty():
        return triples
    return _without_declarations(triples, _borrowed())


def holds_guesses(marks: pl.DataFrame) -> bool:
    """Whether one of the results describes the data, and is more than additions to an ontology."""
    runs = (
        marks.filter(p=_SETTING)
        .group_by("s")
        .agg(is_addition=(_O == '"only-new=True"').any() & ~_O.str.contains('^"add-types=').any())
    )
    return not runs["is_addition"].all() or marks["s"].str.starts_with(CLUSTER).any()


def adopted(schema: pl.DataFrame, marks: pl.DataFrame, *, is_data: bool) -> pl.DataFrame:
    """What of one graph's `schema` is the user's ontology, although results have written it.

    That is all of it, unless the graph gives tags (`is_data`) and `holds_guesses` about them. Then
    it is only the axioms that were written for merging, with `--axioms-only --only-new`.
    """
    schema = schema.filter(~_S.str.starts_with("_:"), ~_O.str.starts_with("_:"))
    if not (is_data and holds_guesses(marks)):
        return _without_declarations(schema, _borrowed())
    return schema.join(_annotated(marks, FOR_MERGING), on=["s", "p", "o"], how="semi")


def refuse_unmarked_types(marks: pl.DataFrame, name: str) -> None:
    """Format 2 wrote the setting add-types=True, and put no mark on the triples that it added."""
    if (marks["o"] == '"add-types=True"').any():
        raise InputError(
            f"{name} holds types that an earlier release of kg2tax added without marking them, "
            "so they cannot be told from data.",
            "Read the data as it was before that result was merged in. If you have checked those "
            "types, vouch for them with `asserted=True`.",
            source=name,
        )


def _added_tags(triples: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    predicates = marks.filter(s=ADDED_TAG, p=TAG_PROPERTY).select(p="o").unique()
    added = triples.filter(p=ADDED_TAG).select(_S, _O)
    return added.join(predicates, how="cross").select("s", "p", "o")


def _annotated(marks: pl.DataFrame, annotation: Term) -> pl.DataFrame:
    """The axioms that have this annotation, with its value as `status`."""
    axioms = marks.filter(p=annotation).select(node="s", status="o")
    for column, predicate in zip("spo", _ANNOTATED, strict=True):
        ends = marks.filter(p=predicate).select(pl.col("o").alias(column), node="s")
        axioms = axioms.join(ends.unique(), on="node")
    return axioms


def _axioms(marks: pl.DataFrame, triples: pl.DataFrame) -> pl.DataFrame:
    """The axioms that results state, except those that they had from the user's ontology."""
    axioms = _annotated(marks, _STATUS)
    is_known = (pl.col("status") == '"known"').any().over("s", "p", "o")
    # A result may restate the user's rdfs:subClassOf as skos:broader, or the other way round.
    about = triples.filter(
        pl.col("p").is_in(vocabulary.SCHEMA_PREDICATES), _S.is_in(axioms["s"].implode())
    )
    others = about.select(_S, _P, _O).join(axioms, on=["s", "p", "o"], how="anti")
    restated = axioms.filter(is_known).join(others, on=["s", "o"], how="semi")
    return pl.concat([axioms.filter(~is_known), restated]).select("s", "p", "o")


def _fillers(marks: pl.DataFrame) -> pl.DataFrame:
    """What a result states of a class with no parent or label: owl:Thing, and its local name."""
    classes = marks.filter(p=SUBJECT_COUNT)["s"]
    names = pl.Series([literal(local_name(term)) for term in classes], dtype=pl.String)
    return pl.concat([_about(classes, SUBCLASS_OF, THING), _about(classes, LABEL, names)])


def _declarations(marks: pl.DataFrame) -> pl.DataFrame:
    classes = marks.filter(p=SUBJECT_COUNT)["s"]
    return pl.concat([_about(classes, TYPE, OWL["Class"]), _borrowed()])


def _without_concepts(triples: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    """Takes out the types and labels of a result's SKOS concepts.

    Those of a concept that the user has put in a scheme or a hierarchy stay, as it is theirs too.
    """
    concepts = marks.filter(p=_IN_SCHEME[0])["s"]
    placed = triples.filter(pl.col("p").is_in(_PLACING)).select(_S)
    concepts = concepts.filter(~concepts.is_in(placed["s"].implode()))
    labels = triples.filter(_S.is_in(concepts.implode()), p=SKOS["prefLabel"]).select(_S, _P, _O)
    kinds = (_about(concepts, TYPE, kind) for kind in (SKOS["Concept"], OWL["NamedIndividual"]))
    return _without(triples, pl.concat([*kinds, labels.unique()]))


def _borrowed() -> pl.DataFrame:
    kinds = OWL.all("Class ObjectProperty DatatypeProperty AnnotationProperty")
    return pl.concat(_about(pl.Series(BORROWED), TYPE, kind) for kind in kinds)


def _without_declarations(triples: pl.DataFrame, declarations: pl.DataFrame) -> pl.DataFrame:
    """Takes out declarations such as `:Apple a owl:Class`, which a result has written.

    One stays if the user states an axiom or another type of its term, and so may have declared it.
    """
    telling = [TYPE, *vocabulary.SCHEMA_PREDICATES]
    about = triples.filter(pl.col("p").is_in(telling), _S.is_in(declarations["s"].implode()))
    described = about.select(_S, _P, _O).join(declarations, on=["s", "p", "o"], how="anti")
    declarations = declarations.join(described, on="s", how="anti")
    is_borrowed = _S.is_in(BORROWED)
    # Every merged result declares these again.
    borrowed = about.select(_S, _P, _O).join(declarations.filter(is_borrowed), on=["s", "p", "o"])
    return _without(triples, pl.concat([declarations.filter(~is_borrowed), borrowed]))


def _about(subjects: pl.Series, predicate: Term, value: Term | pl.Series) -> pl.DataFrame:
    return subjects.to_frame("s").with_columns(p=pl.lit(predicate), o=pl.lit(value))


def _without(triples: pl.DataFrame, written: pl.DataFrame) -> pl.DataFrame:
    """Takes each row of `written` out once, by numbering the copies of a triple on both sides."""
    suspect = _S.is_in(written["s"].implode()).fill_null(False)
    copy = pl.int_range(pl.len()).over("s", "p", "o").alias("copy")
    rest = (
        triples.filter(suspect)
        .with_columns(_S, _P, _O, copy)
        .join(written.with_columns(copy), on=["s", "p", "o", "copy"], how="anti")
    )
    return pl.concat([triples.filter(~suspect), rest.drop("copy").cast(triples.schema)])
