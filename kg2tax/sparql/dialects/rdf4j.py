"""Eclipse RDF4J, and GraphDB, which is built on it."""

from kg2tax.sparql.dialects.dialect import Dialect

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
    update_addresses=lambda query, has_user: [query.below("statements")],
)
