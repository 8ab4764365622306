"""What kg2tax must know about each store. No other module asks which store it talks to."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from kg2tax.core.datatypes import Term
from kg2tax.sparql.address import Address, Parameters


def _usual_update_addresses(query: Address) -> Sequence[Address]:
    update = query.beside("update", instead_of="query|sparql")
    return [update, query] if update else [query, query.below("update")]


@dataclass(frozen=True)
class Dialect:
    """The defaults are those of a store that follows SPARQL 1.1."""

    name: str
    # A pattern for one of the lines "NAME: VALUE" that `recognised` is given. They come from the
    # URL, from the answer to `graphs/product.rq` and its headers, or from the status page.
    signature: str = ""

    # Patterns in the text of an error.
    time_limit: str = ""
    no_rights: str = ""
    deadlock: str = ""
    no_named_graphs: str = ""
    noise: str = ""  # such as the query, which some stores repeat

    row_cap: int | None = None  # the most rows in an answer, as the store is shipped
    # Whether a query fails where other stores would aggregate over part of the data.
    aggregates_are_whole: bool = False
    # What to put before a subquery so that it runs before the patterns that follow it.
    subquery_first: str = ""
    # Whether it fails on a branch of a union that holds a filter and a further union.
    unions_need_subqueries: bool = False
    # The query for a slice of the subjects, and an ORDER BY if its order changes between requests.
    slice_query: str = "tags/tagged_subjects"
    slice_order: str = ""
    # SPARQL for the IRI of ?s, or "_:" for a blank node.
    subject_text: str = 'IF(isBlank(?s), "_:", STR(?s))'
    # SPARQL that percent-encodes a text, or at least its white space and percent signs.
    percent_encoding: str = "ENCODE_FOR_URI({})"
    # What to put before a query or update that goes through a whole graph.
    scan_prologue: str = ""
    # Whether its answers hold no inferred triples, given the two settings that follow.
    gives_asserted: bool = False
    # Parameters that leave inferred triples out. The first go with every request, and the second
    # only once the store is found to have a reasoner.
    asserted_only: Parameters = ()
    asserted_on_demand: Parameters = ()

    # Whether triples can be outside all named graphs, where there are any.
    has_default_graph: bool = True
    # What to call those triples, if a query's default graph shows the named graphs as well.
    default_graph_name: Term | None = None
    graph_names: str = "graphs/names"  # the query that lists the graphs; none if that needs a count
    lists_graphs_quickly: bool = False  # whatever their size
    system_graphs: str = ""  # a pattern for their IRIs

    # Whether an index lists the objects of a predicate, counts a triple pattern and finds its nth
    # match, all without a scan. The queries for that are `sampling/blazegraph_*.rq`.
    has_tag_index: bool = False

    # Where queries and updates go that need a login, if the usual address never asks for one.
    login_address: Callable[[Address], Address | None] = lambda query: None
    # Where updates may go, the likeliest first, given the query address.
    update_addresses: Callable[[Address], Sequence[Address]] = _usual_update_addresses
    # The Graph Store Protocol service that goes with an update address, and the parameter with
    # which it names a graph.
    upload_address: Callable[[Address], Address | None] = lambda update: None
    upload_parameter: str = "graph"
    # Whether the query address may show as empty a graph that the account can overwrite.
    hides_private_graphs: bool = False
    one_update_at_a_time: bool = False
    # The updates that publish a staged result, in order. Only the last changes the target.
    replace_updates: tuple[str, ...] = ("publish/replace.ru",)
    # Whether it keeps the part of an update that was done when the time ran out.
    commits_at_time_limit: bool = False
    # What to put before a DROP that has met the time limit.
    slow_drop_prologue: str = ""


_HINT = "http://www.bigdata.com/queryHints#"

# It runs with named graphs or, as at Wikidata, without.
BLAZEGRAPH = Dialect(
    "Blazegraph",
    signature="^product: Blazegraph",
    time_limit="QueryInterruptedException|QueryTimeoutException|TimeoutException",
    no_named_graphs="QuadsOperationInTriplesMode",
    noise=(
        r"^SPARQL-(QUERY|UPDATE): .*?\n(?=[\w.]+(Exception|Error)\b)|\n\tat .*"
        r"|java\.[\w.]+\.(Execution|Runtime)Exception: "
    ),
    gives_asserted=True,
    # With this it fails on each query that it would answer from an index alone.
    asserted_on_demand=(("includeInferred", "false"),),
    subquery_first=f'<{_HINT}Group> <{_HINT}optimizer> "None" .',
    unions_need_subqueries=True,
    slice_order="ORDER BY ?s",
    has_default_graph=False,  # what is loaded without a graph goes into a named one
    graph_names="graphs/distinct",
    lists_graphs_quickly=True,
    has_tag_index=True,
    update_addresses=lambda query: [query],
    upload_address=lambda update: update,
    upload_parameter="context-uri",
    one_update_at_a_time=True,
)

FUSEKI = Dialect(
    "Fuseki",
    signature="^Fuseki-Request-Id:",
    aggregates_are_whole=True,
    # /films/update goes with /films/data, and the dataset's own URL /films takes uploads itself.
    upload_address=lambda url: url.beside("data", instead_of="update") or url,
    one_update_at_a_time=True,
)

# Its answers do not name it, so behind a proxy only its status page does.
NEPTUNE = Dialect(
    "Neptune",
    signature=(
        r"^origin: .*\.neptune\.([\w-]+\.)?amazonaws\.com(\.cn)?(:\d+)?$"
        r'|^(Trailer: .*)?X-Neptune-|^status page: .*"dbEngineVersion"'
    ),
    time_limit="TimeLimitExceededException",
    gives_asserted=True,
)

OXIGRAPH = Dialect(
    "Oxigraph",
    signature="^Server: .*Oxigraph",
    gives_asserted=True,
    aggregates_are_whole=True,
    # Its STR fails on a blank node, and each mention of ?s would look the IRI up again.
    subject_text='COALESCE(STR(?s), "_:")',
    lists_graphs_quickly=True,
    upload_address=lambda url: url.beside("store", instead_of="update"),
)

QLEVER = Dialect("QLever", signature="^meta: .*query-time-ms", gives_asserted=True)

# This also serves GraphDB, which is built on RDF4J.
RDF4J = Dialect(
    "RDF4J",
    signature="^path: .*/repositories/[^/]+/?$",
    time_limit="QueryInterruptedException|took too long",
    # Its ENCODE_FOR_URI turns an emoji into two question marks.
    percent_encoding=(
        r'REPLACE(REPLACE(REPLACE(REPLACE({}, "%", "%25"), " ", "%20"), "\t", "%09"), "\n", "%0A")'
    ),
    gives_asserted=True,
    asserted_only=(("infer", "false"),),
    default_graph_name="<http://www.openrdf.org/schema/sesame#nil>",
    graph_names="",
    update_addresses=lambda query: [query.below("statements")],
)

VIRTUOSO = Dialect(
    "Virtuoso",
    signature=r"^(Server|product): .*Virtuoso",
    time_limit="S1TAT|SR171|execution time",
    no_rights=r"Virtuoso \w+ Error (SR186|SR619)",
    deadlock="^Virtuoso 40001 ",
    noise="SPARQL query:.*",
    row_cap=10_000,
    slice_query="tags/sorted_subjects",
    # Its statistics take a new graph's predicates to be rare. It may then look up each subject in
    # the index that is sorted by object, which takes time in the square of the graph's size.
    scan_prologue='DEFINE sql:table-option "index RDF_QUAD" ',
    gives_asserted=True,  # unless a query asks for a rule set
    has_default_graph=False,
    graph_names="",
    system_graphs=(
        "http://www[.]openlinksw[.]com/schemas/.*"
        "|http://www[.]w3[.]org/(ns/ldp|2002/07/owl)#"
        "|http://(localhost|localuriqaserver)(:[0-9]+)?/(sparql|DAV/?)"
        "|urn:(activitystreams-owl:map|core:services:sparql|rules[.]skos)"
    ),
    login_address=lambda query: query.beside("sparql-auth", instead_of="sparql"),
    update_addresses=lambda query: [query],
    upload_address=lambda update: (
        update.beside("sparql-graph-crud-auth", instead_of="sparql-auth")
        or update.beside("sparql-graph-crud", instead_of="sparql")
    ),
    hides_private_graphs=True,
    one_update_at_a_time=True,
    replace_updates=("publish/virtuoso_find_stale.ru", "publish/virtuoso_replace.ru"),
    commits_at_time_limit=True,
    slow_drop_prologue="DEFINE sql:log-enable 3 ",  # commits row by row
)


STANDARD = Dialect(
    "SPARQL 1.1", time_limit="timed out|cancelled", no_named_graphs="on a single graph"
)
_DIALECTS = (FUSEKI, OXIGRAPH, VIRTUOSO, QLEVER, NEPTUNE, BLAZEGRAPH, RDF4J, STANDARD)


def recognised(signs: Iterable[tuple[str, str]]) -> Dialect:
    """The dialect that shows in these names and values."""
    lines = "\n".join(f"{name}: {value}" for name, value in signs)
    return next(each for each in _DIALECTS if re.search(each.signature, lines, re.M | re.I))


def query_address(address: Address) -> Address:
    """Where queries go, even if the address given is a store's usual place for updates."""
    if re.search("/repositories/[^/]+/statements/?$", address.path):
        return replace(address, path=address.path.rpartition("/statements")[0])
    return address.beside("query", instead_of="update") or address


def in_any_dialect(pattern: Callable[[Dialect], str]) -> re.Pattern[str]:
    """One pattern for all stores, since an error may come before the store is known."""
    return re.compile("|".join(filter(None, map(pattern, _DIALECTS))), re.IGNORECASE | re.DOTALL)
