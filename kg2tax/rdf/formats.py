"""The one table of file formats. A file's extension names its format."""

from enum import Enum
from pathlib import PurePath

# What relative IRIs resolve against, in place of the user's folder. No one can own this domain.
RELATIVE_BASE = "https://relative.invalid/"


class Syntax(Enum):
    LINES = "N-Triples or N-Quads"
    TURTLE = "Turtle or TriG"
    N3 = "N3"
    JSON_LD = "JSON-LD"
    JSON_LD_LINES = "JSON-LD by lines"
    XML = "RDF/XML or OWL/XML"
    FUNCTIONAL = "OWL functional syntax"
    OBO = "OBO"


WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SHEETS = (".csv", ".tsv", *WORKBOOKS)
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
ARCHIVES = (".zip", ".tar", ".tgz", ".tbz2", ".txz")
# Under the extensions with None, only a look inside can tell: Protégé saves every syntax as .owl.
SYNTAXES: dict[str, Syntax | None] = {
    **dict.fromkeys((".nt", ".nq", ".ntriples", ".nquads", ".ntx", ".nqx", ".tql"), Syntax.LINES),
    **dict.fromkeys((".ttl", ".turtle", ".trig", ".ttls", ".trigs"), Syntax.TURTLE),
    ".n3": Syntax.N3,
    **dict.fromkeys((".jsonld", ".json"), Syntax.JSON_LD),
    **dict.fromkeys((".ndjsonld", ".jsonl", ".ndjson"), Syntax.JSON_LD_LINES),
    **dict.fromkeys((".owx", ".rdfxml"), Syntax.XML),
    ".ofn": Syntax.FUNCTIONAL,
    ".obo": Syntax.OBO,
    **dict.fromkeys((".owl", ".rdf", ".rdfs", ".xml"), None),
}

_ROBOT = "Convert it with ROBOT: robot convert --input FILE --output FILE.owl"
# Formats that users bring and kg2tax does not read: what each is, and what to do.
OBO_GRAPH = ("an OBO Graph in JSON", _ROBOT)
MANCHESTER = ("in Manchester syntax", _ROBOT)
TABLE = (
    "a table, not RDF",
    "A table of subjects and tags can be the source, on its own and as a .csv, .tsv or .xlsx file.",
)
RECORDS = (
    "a bibliographic export in tagged lines, as from Web of Science, PubMed or in RIS",
    "Export the records as CSV or tab-delimited text instead.",
)
WEB_PAGE = ("a web page", "Download the raw RDF file instead.")
FOREIGN = {
    ".omn": MANCHESTER,
    **dict.fromkeys((".html", ".htm"), WEB_PAGE),
    **dict.fromkeys((*SHEETS, ".parquet"), TABLE),
    ".hdt": ("in HDT format", "Convert it with: hdt2rdf FILE FILE.nt"),
    **dict.fromkeys((".7z", ".rar"), ("an archive other than zip or tar", "Unpack it first.")),
}


def extension_of(name: str) -> str:
    """The extension that names the format, under any that names a compression.

    >>> extension_of("dumps/Films.NT.gz")
    '.nt'
    """
    return PurePath(without_compression(name)).suffix.lower()


def without_compression(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(COMPRESSIONS) else name


def is_read(path: str) -> bool:
    """Whether this file of a folder or an archive is opened."""
    return extension_of(path) in (*SYNTAXES, *ARCHIVES) and not is_hidden(path)


def is_hidden(path: str) -> bool:
    """Such files are old copies, or the ._ files of macOS, which bear another file's extension.

    >>> is_hidden("dump/.git/a.nt"), is_hidden("../dump/a.nt")
    (True, False)
    """
    return any(part.startswith(".") and part.strip(".") for part in path.split("/"))
