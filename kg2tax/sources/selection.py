"""Turns the options on tags into a `Selection`, and reads the IRIs and headers that users type."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import UsageError
from kg2tax.options import ConnectionOptions, TagOptions
from kg2tax.rdf.terms import parse_iri, parse_predicate, prefixes_in
from kg2tax.rdf.vocabulary import PREFIXES, TYPE
from kg2tax.sources.files.inputs import text_in
from kg2tax.sources.protocol import Selection, Source, prefixes_of


def listed(given: str | Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def parse_iris(
    given: str | Iterable[str], declared: Mapping[str, str] | None = None
) -> tuple[Term, ...]:
    return tuple(sorted({parse_iri(text, declared) for text in listed(given)}))


def prefixes_for(texts: Iterable[str | None], source: Source | None) -> Mapping[str, str]:
    """The source's own prefixes, if any of these IRIs, as a user typed them, could need them."""
    needed = {prefix for text in texts if text for prefix in prefixes_in(text)}
    return prefixes_of(source, needed - set(PREFIXES)) if source and needed else {}


def tls_files(options: ConnectionOptions) -> list[Path]:
    names = options.get("ca_file"), options.get("client_cert"), options.get("client_key")
    return [Path(name) for name in names if name]


def option_files(options: TagOptions) -> frozenset[Path]:
    """The files that options name for reading."""
    names = [options.get("subject_query"), *(options.get("contexts") or {}).values()]
    return frozenset(Path(name) for name in names if name)


def selection_of(options: TagOptions, source: Source | None = None) -> Selection:
    kind = options.get("tags", "values")
    min_support, sample = options.get("min_support"), options.get("sample")
    if min_support is None:
        # Most pairs are a name or a number that one subject has, and would each become a class.
        min_support = 2 if kind == "pairs" else 1
    subject_class, query = options.get("subject_class"), options.get("subject_query")
    given, tags_under = listed(options.get("predicates")), options.get("tags_under")
    if tags_under and not sample:
        raise UsageError("`tags_under` needs `sample`.")
    declared = prefixes_for([*given, subject_class, tags_under], source)
    predicates = sorted({term for text in given for term in parse_predicate(text, declared)})
    return Selection(
        predicates=tuple(predicates) or ((TYPE,) if kind == "values" else ()),
        bare=kind == "predicates",
        min_support=min_support,
        subject_class=parse_iri(subject_class, declared) if subject_class else None,
        subject_query=text_in(Path(query)) if query else None,
        sample=sample,
        tags_under=parse_iri(tags_under, declared) if tags_under else None,
        asserted=options.get("asserted", False),
    )
