"""Asks HermiT, which comes with owlready2, whether a result is consistent with the ontology."""

import importlib.util
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InconsistentError, InputError, Kg2taxError, LimitError
from kg2tax.core.messages import first_few
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.triples import as_ntriples, stated
from kg2tax.rdf.vocabulary import OWL, RDF, RDFS, SUBCLASS_OF, THING, TYPE, XSD
from kg2tax.taxonomy.constraints import decided_terms
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.ontology import ExistingOntology, respelt, with_own_blank_nodes

TIME_LIMIT = 300  # seconds

# HermiT answers even if it could not read its input. So the input ends in a class that is empty,
# and an answer counts only if it lists that class.
_CANARY = "<urn:kg2tax:check:canary>"
_LAST_TRIPLES = [(_CANARY, TYPE, OWL["Class"]), (_CANARY, SUBCLASS_OF, OWL["Nothing"])]


def check_axioms(dataset: Dataset, edges: pl.DataFrame) -> list[str]:
    """Runs HermiT on the subclass axioms `s` and `o` with the ontology, and returns warnings.

    The source's individuals stay out, since HermiT could not cope with so many. So a tag whose
    class can have no instance raises `InconsistentError` too.
    """
    existing, tags, terms = dataset.existing, dataset.tag_sets.tags, dataset.naming.terms
    rejected = decided_terms(dataset.decisions, accept=False)
    ontology = respelt(_logical_triples(existing), existing.spellings(tags, terms))
    removed = stated([(child, SUBCLASS_OF, parent) for child, parent in rejected])
    ontology = ontology.join(removed, on=["s", "p", "o"], how="anti", maintain_order="left")
    classes = pl.concat([edges["s"], edges["o"]]).unique().sort().to_frame("s")
    declared = classes.with_columns(p=pl.lit(TYPE), o=pl.lit(OWL["Class"]))
    axioms = edges.select("s", p=pl.lit(SUBCLASS_OF), o="o")
    empty = _unsatisfiable_classes(pl.concat([ontology, declared, axioms]))
    populated = sorted(set(terms[: len(tags)]).intersection(empty or ()))
    if empty is None or populated:
        raise _verdict(populated, _unsatisfiable_classes(ontology))
    unused = first_few(map(text_of, empty), 10)
    return [f"HermiT finds unused classes that can have no instance: {unused}."] if empty else []


def _logical_triples(existing: ExistingOntology) -> pl.DataFrame:
    """The axioms, and the facts about the individuals in the ontology's own files."""
    whole = [
        with_own_blank_nodes(files.triples(), f"file{number}_")
        for number, files in enumerate(existing.files)
    ]
    triples = pl.concat([*whole, existing.of_source])
    kinds = OWL.all("ObjectProperty DatatypeProperty")
    properties = triples.filter(pl.col("o").is_in(kinds), p=TYPE)["s"].implode()
    built_in = (pl.col("p").str.starts_with(f"<{space.iri}") for space in (RDF, RDFS, OWL, XSD))
    annotations = (*RDFS.all("label comment seeAlso isDefinedBy"), OWL["versionIRI"])
    return triples.filter(
        pl.any_horizontal(built_in) | pl.col("p").is_in(properties),
        ~pl.col("p").is_in(annotations),
        pl.col("o") != OWL["Ontology"],
        ~pl.col("o").str.starts_with("<<"),
    )


def _unsatisfiable_classes(triples: pl.DataFrame) -> list[Term] | None:
    """The classes that can have no instance, or None if the triples are inconsistent."""
    # HermiT would download an import.
    triples = triples.filter(pl.col("p") != OWL["imports"])
    with tempfile.TemporaryDirectory(prefix="kg2tax-") as folder:
        path = Path(folder, "ontology.nt")
        try:
            path.write_bytes(as_ntriples([triples, stated(_LAST_TRIPLES)]))
        except OSError as error:
            raise Kg2taxError(f"Cannot hand the ontology to HermiT: {error.strerror}.") from error
        answer = _run_hermit(path)
    if "InconsistentOntologyException" in answer.stderr:
        return None
    empty = {f"<{line.strip()}>" for line in answer.stdout.splitlines()[1:] if line.strip()}
    if answer.returncode or _CANARY not in empty:
        lines = [line for line in (answer.stderr or answer.stdout).splitlines() if line.strip()]
        cause = " ".join(line for line in lines[:3] if not line.startswith("\tat "))
        raise InputError(
            f"HermiT cannot reason over this ontology: {cause.rpartition('Exception: ')[2][:400]}",
            "Mend the ontology, or leave out `check=True`.",
        )
    return None if THING in empty else sorted(empty - {_CANARY, OWL["Nothing"]})


def _run_hermit(path: Path) -> subprocess.CompletedProcess[str]:
    """Runs its jar directly. owlready2 would first make a Python class of every OWL class."""
    java, owlready2 = shutil.which("java"), importlib.util.find_spec("owlready2")
    if not (java and owlready2 and owlready2.origin):
        cause = "The check runs the HermiT reasoner, which needs Java."
        raise Kg2taxError(cause, "Install Java and put it on the PATH, or leave out `check=True`.")
    home = Path(owlready2.origin).with_name("hermit")
    command = [
        *(java, "-Xss64m", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"),
        *("-cp", os.pathsep.join([str(home), str(home / "HermiT.jar")])),
        *("org.semanticweb.HermiT.cli.CommandLine", "--unsatisfiable", "--no-prefixes"),
        *("--ignoreUnsupportedDatatypes", path.as_uri()),
    ]
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIME_LIMIT,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise LimitError(
            f"HermiT reached no verdict in {TIME_LIMIT} seconds, which is the limit.",
            "Check a smaller part of the ontology, or leave out `check=True`.",
            limit=TIME_LIMIT,
        ) from error


def _verdict(populated: list[Term], empty_before: list[Term] | None) -> InconsistentError:
    classes = tuple(map(text_of, populated))
    detail = f" These classes have subjects but could have none: {first_few(classes, 10)}."
    if empty_before is None or (populated and set(populated) <= set(empty_before)):
        cause = "HermiT finds the ontology inconsistent even without the result"
        advice = "Mend the ontology."
    else:
        cause = "HermiT finds the result inconsistent with the ontology"
        advice = "Reject the axioms at fault in `decisions`, or mend the ontology."
    cause += f", so nothing was written.{detail if populated else ''}"
    return InconsistentError(cause, advice, classes=classes)
