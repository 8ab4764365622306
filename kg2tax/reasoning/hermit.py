"""Hands triples to owlready2, and to the HermiT reasoner that comes with it."""

import io
import shutil
from collections.abc import Iterable
from typing import Any

import polars as pl
import pyoxigraph

from kg2tax.errors import InconsistentError, Kg2taxError
from kg2tax.export.serialising import serialised
from kg2tax.model import Term
from kg2tax.rdf.vocabulary import OWL


def load_in_owlready2(blocks: Iterable[pl.DataFrame], iri: str) -> Any:
    """An ontology in a world of its own. It imports nothing, so nothing is fetched."""
    import owlready2

    # owlready2's N-Triples reader mangles escapes; its RDF/XML reader does not.
    without_imports = (block.filter(pl.col("p") != OWL["imports"]) for block in blocks)
    text = io.BytesIO(b"".join(serialised(without_imports, pyoxigraph.RdfFormat.RDF_XML)))
    return owlready2.World().get_ontology(iri).load(fileobj=text, format="rdfxml")


def unsatisfiable_classes(triples: pl.DataFrame) -> list[Term]:
    """The classes that can have no instance. Raises `InconsistentError` if nothing can exist."""
    import owlready2

    if not shutil.which(owlready2.JAVA_EXE):
        raise Kg2taxError("--check runs the HermiT reasoner, which needs `java` on the PATH.")
    world = load_in_owlready2([triples], "urn:kg2tax:check").world
    try:
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
    except owlready2.OwlReadyInconsistentOntologyError as error:
        raise InconsistentError(
            "HermiT finds the result inconsistent with the ontology, so nothing was written. "
            "`kg2tax audit` shows where the ontology and the data disagree."
        ) from error
    except owlready2.OwlReadyJavaError as error:
        cause = " ".join(str(error).splitlines()[1:3])
        raise Kg2taxError(f"HermiT cannot reason over this ontology: {cause}") from error
    empty = {f"<{found.iri}>" for found in world.inconsistent_classes() if hasattr(found, "iri")}
    return sorted(empty - {OWL["Nothing"]})
