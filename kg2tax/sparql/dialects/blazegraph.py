"""Blazegraph, with named graphs or, as at Wikidata, without."""

from kg2tax.sparql.dialects.dialect import Dialect

_HINT = "http://www.bigdata.com/queryHints#"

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
    values_query="sampling/blazegraph_values",
    spread_query="sampling/blazegraph_spread",
    update_addresses=lambda query, has_user: [query],
    upload_address=lambda update: update,
    upload_parameter="context-uri",
    one_update_at_a_time=True,
)
