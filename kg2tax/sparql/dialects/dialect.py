"""What kg2tax must know about a store. The defaults are plain SPARQL 1.1."""

from collections.abc import Callable
from dataclasses import dataclass

from kg2tax.model import Term
from kg2tax.sparql.address import Address, Parameters


def usual_update_addresses(query: Address, has_user: bool) -> list[Address]:
    if query.last_segment in ("query", "sparql"):
        return [query.beside("update"), query]
    return [query, query.below("update")]


@dataclass(frozen=True)
class Dialect:
    name: str
    # Found in the URL, the answer to `graphs/product.rq` or its headers, or the status page.
    signature: str = ""

    # Patterns in the text of an error.
    time_limit: str = ""
    no_rights: str = ""
    deadlock: str = ""
    no_named_graphs: str = ""
    noise: str = ""  # such as the query, which some stores repeat

    row_cap: int | None = None  # as the store is shipped
    # Whether a query fails where other stores would aggregate over part of the data.
    aggregates_are_whole: bool = False
    # What to put before a subquery so that it runs before the patterns that follow it.
    subquery_first: str = ""
    # Whether it fails on a branch of a union that holds a filter and a further union.
    unions_need_subqueries: bool = False
    slice_query: str = "tags/tagged_subjects"
    slice_order: str = ""  # where groups come in another order each time
    subject_text: str = 'IF(isBlank(?s), "_:", STR(?s))'
    percent_encoding: str = "ENCODE_FOR_URI({})"  # at least of white space and the percent sign
    # What to put before a query or update that goes through a whole graph.
    scan_prologue: str = ""
    # Whether its answers hold no inferred triples, given the two settings that follow.
    gives_asserted: bool = False
    # Parameters that leave inferred triples out: for every request, or once a reasoner has shown.
    asserted_only: Parameters = ()
    asserted_on_demand: Parameters = ()

    # Whether triples can be outside all named graphs, where there are any.
    has_default_graph: bool = True
    # What to call those triples, if a query's default graph shows the named graphs as well.
    default_graph_name: Term | None = None
    graph_names: str = "graphs/names"  # the query that lists the graphs; none if that needs a count
    lists_graphs_quickly: bool = False  # whatever their size
    system_graphs: str = ""  # a pattern for their IRIs

    # Queries that an index answers without a scan, as it does a count: the objects of a predicate,
    # and subjects that are evenly spread over a triple pattern.
    values_query: str = ""
    spread_query: str = ""

    # Where queries go that need a login, if the usual address never asks for one.
    login_address: Callable[[Address], Address | None] = lambda query: None
    # Where updates may go, the likeliest first, given the query address and if there is a user.
    update_addresses: Callable[[Address, bool], list[Address]] = usual_update_addresses
    # The Graph Store Protocol service that goes with an update address.
    upload_address: Callable[[Address], Address | None] = lambda update: None
    upload_parameter: str = "graph"
    # Whether the query address may show as empty a graph that the account can overwrite.
    hides_private_graphs: bool = False
    one_update_at_a_time: bool = False
    # Sent in turn. Only the last changes the target.
    replace_updates: tuple[str, ...] = ("publish/replace.ru",)
    commits_at_time_limit: bool = False
    # What to put before a DROP that has met the time limit.
    slow_drop_prologue: str = ""
