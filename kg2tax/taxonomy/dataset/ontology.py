"""Reads the existing ontology: the files given, their imports, and the axioms in the source.

An import is found among the files given, or through a catalog beside them. Nothing is fetched.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname
from xml.etree import ElementTree

import polars as pl

from kg2tax.core.dag import reacher
from kg2tax.core.datatypes import Tag, Term
from kg2tax.core.errors import InputError
from kg2tax.ontology.axioms import WIKIDATA_SUBCLASS_OF, ClassAxioms, read_axioms
from kg2tax.options import SourceLike, TagOptions
from kg2tax.rdf import vocabulary
from kg2tax.rdf.terms import is_iri, spellings, text_of
from kg2tax.rdf.triples import stated
from kg2tax.rdf.vocabulary import ISO_THES, OWL, RDFS, SKOS, TYPE
from kg2tax.sources.files.source import FileSource
from kg2tax.sources.labels import statements_about
from kg2tax.sources.opening import open_documents, paths_read, public_names
from kg2tax.sources.protocol import Source, schema_of, statements_of

# The name under which Protégé and ROBOT keep a folder's catalog.
CATALOG = "catalog-v001.xml"

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_SCHEMA_ORG = ("<http://schema.org/", "<https://schema.org/")


@dataclass(frozen=True)
class ExistingOntology:
    """The triples that make up an ontology, as their authors spelt them."""

    hierarchy_predicate: Term | None = None
    names: tuple[str, ...] = ()  # of the files that the user gave, fit to be published
    files: tuple[FileSource, ...] = ()  # those, and what they import
    of_files: pl.DataFrame = field(default_factory=stated)
    of_source: pl.DataFrame = field(default_factory=stated)
    missing_imports: tuple[Term, ...] = ()

    @property
    def triples(self) -> pl.DataFrame:
        return pl.concat([self.of_files, self.of_source])

    @property
    def warnings(self) -> tuple[str, ...]:
        of_files = tuple(warning for files in self.files for warning in files.warnings)
        return (*of_files, self.import_warning) if self.missing_imports else of_files

    @property
    def import_warning(self) -> str:
        missing = ", ".join(map(text_of, self.missing_imports))
        return (
            f"The ontology's imports were not found, so their axioms are left out: {missing}. "
            f"Add their files to `ontology`, or list them in {CATALOG}."
        )

    @property
    def property_kinds(self) -> dict[Term, Term]:
        kinds = OWL.all("ObjectProperty DatatypeProperty AnnotationProperty")
        declared = self.triples.filter(pl.col("o").is_in(kinds), p=TYPE).sort("o")
        return {each: kind for term, _, kind in declared.iter_rows() for each in spellings(term)}

    def axioms_for(
        self, tags: Sequence[Tag], terms: Sequence[Term], facts: pl.DataFrame | None = None
    ) -> ClassAxioms:
        """The axioms, with each tag under the name of its class in `terms`.

        Raises `InputError` if the files that the user gave name none of the tags, and none
        that their `facts` map them to.
        """
        if not tags or (not self.names and self.triples.is_empty()):
            return read_axioms(self.triples, self.hierarchy_predicate)
        renamed = self.spellings(tags, terms)
        own = pl.Series(terms[: len(tags)], dtype=pl.String)
        if facts is not None:
            own = pl.concat(
                [own, facts.filter(pl.col("p").is_in(vocabulary.MAPPING_PREDICATES))["o"]]
            )
        names_tag = pl.any_horizontal(pl.col("s", "o").is_in(own.implode()))
        if self.names and respelt(self.of_files, renamed).filter(names_tag).is_empty():
            self._require_labels(tags)
        # A graph may hold several hierarchies, such as one of classes and one of topics. Only the
        # kinds that name a tag are used, and deprecations whatever they name.
        hierarchies = respelt(self.triples, renamed).with_columns(kind=self._kind_of_hierarchy())
        gives_types = pl.col("p").is_in(RDFS.all("domain range")) & (tags[0].predicate == TYPE)
        in_use = hierarchies.filter(names_tag | gives_types)["kind"].unique().implode()
        retires = pl.col("p") == OWL["deprecated"]
        wanted = hierarchies.filter(pl.col("kind").is_in(in_use) | retires).drop("kind")
        return read_axioms(wanted, self.hierarchy_predicate)

    def spellings(self, tags: Sequence[Tag], terms: Sequence[Term]) -> dict[Term, Term]:
        """The name in the result of each term that the ontology spells in another way."""
        triples = self.triples
        if triples.is_empty():
            return {}
        classes = pl.Series(terms[: len(tags)], dtype=pl.String)
        renamed = {}
        # schema.org is one vocabulary under two schemes. The data's is kept.
        for kept, other in (_SCHEMA_ORG, _SCHEMA_ORG[::-1]):
            if classes.str.starts_with(kept).sum() > classes.str.starts_with(other).sum():
                named = pl.concat([triples["s"], triples["o"]])
                for term in named.filter(named.str.starts_with(other)).unique():
                    renamed[term] = kept + term.removeprefix(other)
        # A tag such as a skos:Concept gets a class of its own, which takes over its place.
        if len({tag.predicate for tag in tags}) == 1:
            made = zip(tags, terms, strict=False)
            renamed |= {tag.value: to for tag, to in made if tag.value != to and is_iri(tag.value)}
        return renamed

    def _kind_of_hierarchy(self) -> pl.Expr:
        predicate = pl.col("p")
        return (
            pl.when(predicate.is_in([WIKIDATA_SUBCLASS_OF, self.hierarchy_predicate]))
            .then(predicate)
            .when(predicate.str.contains_any([SKOS.iri, ISO_THES.iri]))
            .then(pl.lit("skos"))
            .otherwise(pl.lit("owl"))
        )

    def _require_labels(self, tags: Sequence[Tag]) -> None:
        """A file with no axiom about a tag may still be there to name or to declare it."""
        own = sorted(filter(is_iri, {tag.value or tag.predicate for tag in tags}))
        if len(statements_about(self.files, own, [TYPE, *vocabulary.LABEL_PREDICATES])):
            return
        classes = sorted(read_axioms(self.of_files, self.hierarchy_predicate).classes)
        has = f"It has classes such as {text_of(classes[0])}" if classes else "It has no classes"
        example = text_of(tags[0].value or tags[0].predicate)
        raise InputError(
            f"The ontology {', '.join(self.names)} names none of the tags. "
            f"{has}, and the data has tags such as {example}.",
            "Check the namespaces, `predicates` and `hierarchy_predicate`.",
            source=self.names[0],
        )


def open_ontology(
    ontology: SourceLike, options: TagOptions, hierarchy_predicate: Term | None = None
) -> ExistingOntology:
    """Reads the files that the user gave, if any, with their imports."""
    if ontology is None:
        return ExistingOntology(hierarchy_predicate)
    files = open_documents(ontology, options)
    known = _with_files(ExistingOntology(hierarchy_predicate, public_names(files)), files)
    return _with_imports(known, options)


def with_source_axioms(
    given: ExistingOntology, source: Source, options: TagOptions
) -> ExistingOntology:
    """Adds the axioms that the source holds. Its imports count unless files were given."""
    own = _axiom_triples(source, given.hierarchy_predicate, "source")
    return _with_imports(replace(given, of_source=own), options, None if given.names else source)


def _with_files(known: ExistingOntology, files: FileSource) -> ExistingOntology:
    triples = _axiom_triples(files, known.hierarchy_predicate, f"file{len(known.files)}_")
    return replace(known, files=(*known.files, files), of_files=known.of_files.vstack(triples))


def _with_imports(
    known: ExistingOntology, options: TagOptions, source: Source | None = None
) -> ExistingOntology:
    """Reads what the files import, what that imports, and so on. A `source` may import too."""
    while True:
        paths = paths_read(*known.files, source)
        wanted = _open_imports(known.triples if source else known.of_files, known.triples, paths)
        places = _catalogued(paths) if wanted else {}
        unread = {places[key].resolve() for key in map(_key, wanted) if key in places} - paths
        if not unread:
            missing = (_public(term) for term in wanted if _key(term) not in places)
            return replace(known, missing_imports=tuple(sorted(missing)))
        known = _with_files(known, open_documents(sorted(unread), options))


def _open_imports(importing: pl.DataFrame, read: pl.DataFrame, files: Set[Path]) -> set[Term]:
    """The imports that match neither an ontology which has been `read` nor the name of a file."""
    headers = read.filter(p=TYPE, o=OWL["Ontology"])["s"]
    known = {*map(_key, headers), *map(_key, read.filter(p=OWL["versionIRI"])["o"])}
    names = {name for path in files for name in (path.name, path.stem)}
    imports = filter(is_iri, importing.filter(p=OWL["imports"])["o"])
    return {term for term in imports if _key(term) not in known and _file_name(term) not in names}


def _catalogued(files: Set[Path]) -> dict[str, Path]:
    """The file for each `_key`, by the catalogs beside these files. The first catalog wins."""
    places: dict[str, Path] = {}
    for catalog in sorted({path.resolve().with_name(CATALOG) for path in files}):
        if catalog.is_file():
            places = {name: path for name, path in _entries(catalog) if path.is_file()} | places
    return places


def _key(term: Term) -> str:
    """The same for http://a.org/o# and https://a.org/o, as publishers write both."""
    return text_of(term).rstrip("/#").removeprefix("https:").removeprefix("http:")


def _entries(catalog: Path) -> Iterator[tuple[str, Path]]:
    """Each `uri` element that points to a local file, with any `xml:base` above it applied."""
    try:
        waiting = [(ElementTree.parse(catalog).getroot(), catalog.as_uri())]
    except (OSError, ElementTree.ParseError) as error:
        cause = f"Cannot read the catalog {catalog}: {error}."
        raise InputError(cause, source=str(catalog)) from error
    while waiting:
        element, base = waiting.pop()
        base = urljoin(base, element.get(_XML_BASE, ""))
        waiting += [(inner, base) for inner in element]
        if element.tag.rpartition("}")[2] == "uri":
            place = urlsplit(urljoin(base, element.get("uri", "")))
            if place.scheme == "file":
                yield _key(f"<{element.get('name')}>"), Path(url2pathname(place.path))


def _file_name(term: Term) -> str:
    return text_of(term).rpartition("/")[2]


def _public(imported: Term) -> Term:
    """Without the user's folders, since warnings reach reports."""
    return f"<file:{_file_name(imported)}>" if imported.startswith("<file:") else imported


def _axiom_triples(source: Source, hierarchy_predicate: Term | None, scope: str) -> pl.DataFrame:
    triples = schema_of(source)
    if hierarchy_predicate and hierarchy_predicate not in vocabulary.SCHEMA_PREDICATES:
        triples = pl.concat([triples, statements_of(source, [hierarchy_predicate], None)])
    return with_own_blank_nodes(_without_loose_expressions(triples), scope)


def _without_loose_expressions(triples: pl.DataFrame) -> pl.DataFrame:
    """A class expression that no axiom uses says nothing. A merged result leaves such behind."""
    blank = triples.filter(pl.col("s").str.starts_with("_:"))
    is_expression = pl.col("p").is_in([TYPE, *OWL.all("intersectionOf unionOf")])
    roots = blank.filter(is_expression.all().over("s"), ~pl.col("s").is_in(triples["o"].implode()))
    if roots.is_empty():
        return triples
    inner = blank.filter(pl.col("o").str.starts_with("_:"))
    loose = {*roots["s"], *reacher(zip(inner["s"], inner["o"], strict=True))(roots["s"])}
    return triples.filter(~pl.col("s").is_in(list(loose)))


def with_own_blank_nodes(triples: pl.DataFrame, scope: str) -> pl.DataFrame:
    """Two sources may have given one label to two blank nodes."""
    return triples.with_columns(pl.col("s", "o").str.replace("^_:", f"_:{scope}"))


def respelt(
    triples: pl.DataFrame, names: Mapping[Term, Term], columns: Sequence[str] = ("s", "o")
) -> pl.DataFrame:
    """The triples with these terms replaced."""
    return triples.with_columns(pl.col(columns).replace(names)) if names else triples
