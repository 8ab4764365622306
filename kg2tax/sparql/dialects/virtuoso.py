"""OpenLink Virtuoso 7."""

from kg2tax.sparql.address import Address
from kg2tax.sparql.dialects.dialect import Dialect

_UPLOADS = {"sparql-auth": "sparql-graph-crud-auth", "sparql": "sparql-graph-crud"}


def _login_address(query: Address) -> Address | None:
    return query.beside("sparql-auth") if query.last_segment == "sparql" else None


def _update_addresses(query: Address, has_user: bool) -> list[Address]:
    login = _login_address(query) if has_user else None
    return [login, query] if login else [query]


def _upload_address(update: Address) -> Address | None:
    service = _UPLOADS.get(update.last_segment)
    return update.beside(service) if service else None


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
    login_address=_login_address,
    update_addresses=_update_addresses,
    upload_address=_upload_address,
    hides_private_graphs=True,
    one_update_at_a_time=True,
    replace_updates=("publish/virtuoso_find_stale.ru", "publish/virtuoso_replace.ru"),
    commits_at_time_limit=True,
    slow_drop_prologue="DEFINE sql:log-enable 3 ",  # commits row by row
)
