"""Tells the stores apart, and knows where each takes updates and uploads."""

from dataclasses import replace
from enum import Enum

from kg2tax.sparql.address import Address
from kg2tax.sparql.binding import bind
from kg2tax.sparql.client import Client


class Product(Enum):
    VIRTUOSO = "Virtuoso"
    FUSEKI = "Fuseki"
    OXIGRAPH = "Oxigraph"
    OTHER = "other"


ONE_UPDATE_AT_A_TIME = (Product.FUSEKI, Product.VIRTUOSO)


def identify(client: Client) -> Product:
    """The first request to a server, and so the one that meets a wrong URL or password."""
    has_virtuoso_settings = client.finds(bind("greeting"))
    server = client.last_headers.get("Server", "")
    if "Fuseki-Request-Id" in client.last_headers:
        return Product.FUSEKI
    if "Oxigraph" in server:
        return Product.OXIGRAPH
    # A reverse proxy may hide the header.
    return Product.VIRTUOSO if "Virtuoso" in server or has_virtuoso_settings else Product.OTHER


def update_addresses(query: Address, product: Product, *, has_user: bool) -> list[Address]:
    """Where updates may go, the likeliest first."""
    *parents, last = query.path.rstrip("/").split("/")
    if product is Product.VIRTUOSO:
        return [query.beside("sparql-auth"), query] if has_user and last == "sparql" else [query]
    if last in ("query", "sparql"):
        return [query.beside("update"), query]
    if parents[-1:] == ["repositories"]:  # RDF4J and GraphDB
        return [query.below("statements")]
    return [query, query.below("update")]


def upload_address(update: Address, product: Product, graph: str) -> Address | None:
    """The Graph Store Protocol URL of a graph, if a convention gives one."""
    match product, update.path.rstrip("/").rpartition("/")[2]:
        case Product.VIRTUOSO, "sparql-auth":
            service = update.beside("sparql-graph-crud-auth")
        case Product.VIRTUOSO, "sparql":
            service = update.beside("sparql-graph-crud")
        case Product.OXIGRAPH, "update":
            service = update.beside("store")
        case Product.FUSEKI, "update":
            service = update.beside("data")
        case Product.FUSEKI, _:  # the dataset's own URL takes everything
            service = update
        case _:
            return None
    return replace(service, parameters=(*service.parameters, ("graph", graph)))
