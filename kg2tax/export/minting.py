"""IRIs for the things that kg2tax makes up. Each depends only on what it stands for."""

import re

import polars as pl

from kg2tax.core.datatypes import Tag, Term
from kg2tax.export.assembly import digest
from kg2tax.rdf.terms import local_name

MINTED_CLASS = "<urn:kg2tax:class#"
_NOT_PLAIN = re.compile(r"[^A-Za-z0-9]+")


def class_for(tag: Tag) -> Term:
    """A class for a tag that is not one itself: a literal, an individual or a property."""
    hint = _NOT_PLAIN.sub("_", local_name(tag.value or tag.predicate)[:40]).strip("_")
    return f"{MINTED_CLASS}{hint}_{digest(*tag)}>"


def cluster_for(class_term: pl.Expr) -> pl.Expr:
    # An IRI may have square brackets only around an IPv6 host, and a URN has no host.
    inner = class_term.str.strip_prefix("<").str.replace_many({"[": "%5B", "]": "%5D"})
    return pl.lit("<urn:kg2tax:cluster:") + inner
