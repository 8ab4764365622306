"""Hands triples to owlready2, and to the HermiT reasoner that comes with it."""

import importlib.util
import io
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, Kg2taxError, LimitError
from kg2tax.export.sections import stated
from kg2tax.export.serialising import as_ntriples, serialised
from kg2tax.rdf.vocabulary import OWL, SUBCLASS_OF, THING, TYPE

TIME_LIMIT = 300  # seconds

# HermiT answers even if it could not read its input. Finding this class empty proves that it did.
_CANARY = "<urn:kg2tax:check:canary>"
_LAST_TRIPLES = [(_CANARY, TYPE, OWL["Class"]), (_CANARY, SUBCLASS_OF, OWL["Nothing"])]


def load_in_owlready2(blocks: Iterable[pl.DataFrame], iri: str) -> Any:
    """An ontology in a world of its own."""
    import owlready2

    # owlready2's N-Triples reader mangles escapes; its RDF/XML reader does not.
    text = io.BytesIO(b"".join(serialised(blocks, ".owl")))
    return owlready2.World().get_ontology(iri).load(fileobj=text, format="rdfxml")


def unsatisfiable_classes(triples: pl.DataFrame) -> list[Term] | None:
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
    """owlready2 would first make a Python class of each class, which large ontologies defeat."""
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
