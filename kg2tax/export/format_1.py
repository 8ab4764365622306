"""Tells whether an export of format 1, which has no checksum, still looks as it was written."""

from pathlib import Path

import polars as pl
import pyoxigraph

from kg2tax.export.sections import stated
from kg2tax.export.serialising import DECLARED_PREFIXES, SYNTAXES
from kg2tax.rdf.terms import integer
from kg2tax.rdf.vocabulary import FORMAT_VERSION, KG2TAX, OWL, SKOS, SUBCLASS_OF, THING


def is_whole_export(path: Path) -> bool:
    """Its layout is kg2tax's, it has the size that it states, and its axioms have evidence."""
    syntax = SYNTAXES[path.suffix.lower()]
    try:
        with path.open("rb") as start:
            # Spares other files, which may be huge, from being read whole.
            quads = pyoxigraph.parse(start, syntax)
            version = [next(quads) for _ in range(3)][-1]
        if (str(version.predicate), str(version.object)) != (FORMAT_VERSION, integer(1)):
            return False
        content = path.read_bytes()
        triples = [quad.triple for quad in pyoxigraph.parse(content, syntax)]
    except (SyntaxError, StopIteration):
        return False
    prefixes = None if syntax == pyoxigraph.RdfFormat.JSON_LD else DECLARED_PREFIXES
    if pyoxigraph.serialize(triples, format=syntax, prefixes=prefixes) != content:
        return False
    table = stated([(str(t.subject), str(t.predicate), str(t.object)) for t in triples])
    axioms = table.filter(pl.col("p").is_in([SUBCLASS_OF, SKOS["broader"]]), pl.col("o") != THING)
    children, parents = (table.filter(p=OWL[f"annotated{end}"]) for end in ("Source", "Target"))
    return (
        table.filter(p=KG2TAX["tripleCount"])["o"].to_list() == [integer(len(table))]
        and axioms["s"].equals(children["o"])
        and axioms["o"].equals(parents["o"])
    )
