"""Makes and takes apart terms: strings in canonical N-Triples form."""

import json
import re
from collections.abc import Mapping
from urllib.parse import unquote

import polars as pl
import pyoxigraph

from kg2tax.core.datatypes import Link, Term
from kg2tax.core.errors import UsageError
from kg2tax.rdf.vocabulary import PATH, PREFIXES, SCHEMA_ORG, TYPE, XSD, path_term

_IRI_PART = r"(?:[A-Za-z0-9\-._~!$&'()*+,;=:@/?\u00A0-\uD7FF]|%[0-9A-Fa-f]{2})*"
# Whatever matches this is a valid IRI. Most IRIs do, and so need not go through a parser.
PLAIN_IRI = (
    rf"<(?:[a-z]+://[A-Za-z0-9.\-]+(?::[0-9]+)?(?:/{_IRI_PART})?|urn:[a-z]{_IRI_PART})"
    rf"(?:#{_IRI_PART})?>"
)
_SCHEMES_WITHOUT_SLASHES = {"urn", "tag", "mailto", "doi", "info", "did", "uuid", "file"}
_STEP = r"(\^?)\s*(<[^<>]*>|[\w.-]*:[^\s/<>^|*]+|a\b)"
_PATH = re.compile(rf"{_STEP}(?:\s*/\s*{_STEP})*")


def iri(text: str) -> Term:
    """The term for an absolute IRI. Raises `ValueError` for anything else."""
    return str(pyoxigraph.NamedNode(text))


def literal(text: str, *, language: str | None = None, datatype: Term | None = None) -> Term:
    """The term for a literal. A plain string and an `xsd:string` come out the same."""
    kind = pyoxigraph.NamedNode(datatype[1:-1]) if datatype and not language else None
    return str(pyoxigraph.Literal(text, language=language or None, datatype=kind))


def integer(number: int) -> Term:
    return f'"{number}"^^{XSD["integer"]}'


def parse_iri(text: str, declared: Mapping[str, str] | None = None) -> Term:
    """The term for an IRI as a user types it: bare, in angle brackets or with a prefix.

    The prefixes that a source has `declared` go before those that kg2tax knows.

    >>> parse_iri("dct:subject")
    '<http://purl.org/dc/terms/subject>'
    """
    text, prefixes = text.strip(), {**PREFIXES, **(declared or {})}
    prefix, colon, rest = text.partition(":")
    if text.startswith("<") and text.endswith(">"):
        text = text[1:-1]
    elif colon and prefix in prefixes and not rest.startswith("//"):
        text = prefixes[prefix] + rest
    elif colon and not rest.startswith("/") and prefix.lower() not in _SCHEMES_WITHOUT_SLASHES:
        raise UsageError(
            f"The prefix of {text!r} is unknown.",
            "Give the full IRI, in angle brackets if it has no '://', or use one of: "
            f"{', '.join(f'{name}:' for name in sorted(prefixes))}",
        )
    try:
        return iri(text)
    except ValueError as error:
        advice = "In a path, put each IRI in angle brackets." if text.count("://") > 1 else ""
        raise UsageError(f"{text!r} is not an absolute IRI: {error}.", advice) from error


def prefixes_in(text: str) -> set[str]:
    """The prefixes that an IRI or a path needs, as a user types it."""
    found = re.findall(r"(?:^|[/^])\s*([\w.-]*):(?!/)", re.sub("<[^<>]*>|://.*", "", text))
    return set(found) - _SCHEMES_WITHOUT_SLASHES


def parse_predicate(text: str, declared: Mapping[str, str] | None = None) -> tuple[Term, ...]:
    """The `spellings` of a predicate, or of a SPARQL path made with `/` and `^`.

    >>> [abbreviated(term) for term in parse_predicate("^dct:creator / a")]
    ['^dct:creator/rdf:type']
    """
    if not _PATH.fullmatch(text.strip()):
        if re.search(r"[|*+]", re.sub("<[^<>]*>|://.*", "", text)):
            raise UsageError(
                f"The path {text!r} uses more than / and ^.",
                "For alternatives, give several `predicates`.",
            )
        return spellings(parse_iri(text, declared))
    steps = [
        (spellings(TYPE if name == "a" else parse_iri(name, declared)), bool(back))
        for back, name in re.findall(_STEP, text)
    ]
    if len(steps) == 1 and not steps[0][1]:
        return steps[0][0]
    paths = (path_term((terms[scheme], back) for terms, back in steps) for scheme in (0, -1))
    return tuple(dict.fromkeys(paths))


def path_steps(term: Term) -> tuple[Link, ...]:
    """The steps of a property path. A plain predicate has none."""
    if not term.startswith(f"<{PATH.iri}"):
        return ()
    steps = map(unquote, term[1:-1].removeprefix(PATH.iri).split(","))
    return tuple(Link(f"<{step.lstrip('^')}>", step.startswith("^")) for step in steps)


def steps_of(path: Term) -> tuple[Link, ...]:
    """As `path_steps`, but a plain predicate is a path of one step."""
    return path_steps(path) or (Link(path, False),)


def path_text(path: Term) -> str:
    """A predicate or a path as SPARQL has it, with whole IRIs."""
    return "/".join("^" * incoming + predicate for predicate, incoming in steps_of(path))


def spellings(term: Term) -> tuple[Term, ...]:
    """A term of schema.org under both of its schemes, and any other term alone."""
    for scheme in SCHEMA_ORG:
        if term.startswith(f"<{scheme.iri}"):
            return tuple(each[term[len(scheme.iri) + 1 : -1]] for each in SCHEMA_ORG)
    return (term,)


def is_iri(term: Term) -> bool:
    # A triple term starts with two brackets.
    return term.startswith("<") and not term.startswith("<<")


def is_literal(term: Term) -> bool:
    return term.startswith('"')


def text_of(term: Term) -> str:
    r"""An IRI without its brackets, or a literal's own text.

    >>> text_of('"a \\"b\\""@en')
    'a "b"'
    """
    if not is_literal(term):
        return term[1:-1] if is_iri(term) else term
    quoted = term[: term.rindex('"') + 1]
    # Canonical N-Triples uses no escape that JSON lacks.
    return str(json.loads(quoted, strict=False)) if "\\" in quoted else quoted[1:-1]


def language_of(term: Term) -> str:
    """A literal's language tag, or "" if it has none."""
    suffix = term.rpartition('"')[2]
    return suffix[1:].partition("--")[0] if suffix.startswith("@") else ""


def main_language(tag: str) -> str:
    """A language tag without its region. A script stays, as it makes a translation.

    >>> main_language("en-gb"), main_language("zh-hant-tw")
    ('en', 'zh-hant')
    """
    return re.sub(r"^([a-z]+(?:-[a-z]{4}\b)?).*", r"\1", tag)


def checked_language(tag: str | None) -> str | None:
    """A language tag as a user types it, in the lower case that terms have."""
    if tag is None:
        return None
    tag = tag.strip().removeprefix("@").replace("_", "-").lower()
    if not re.fullmatch("[a-z]{2,3}(-[a-z0-9]{1,8})*", tag):
        raise UsageError("`language` takes a language tag, such as en or pt-BR.")
    return tag


def local_name(term: Term) -> str:
    """The last part of an IRI, or a literal's text.

    >>> local_name("<http://example.org/zoo#%C3%89cureuil>")
    'Écureuil'
    """
    if not term.startswith("<"):
        return text_of(term)
    if term.startswith(f"<{PATH.iri}"):
        return "/".join(local_name(step.predicate) for step in path_steps(term))
    text = term[1:-1].rstrip("/#")
    name = text.rpartition("/")[2].rpartition("#")[2]
    if name == text:
        name = text.rpartition(":")[2] or text
    return unquote(name) if "%" in name else name


def namespace_of(term: Term) -> str:
    """What the IRIs of one vocabulary have in common."""
    return term[: max(map(term.rfind, "/#:"))]


def local_names(terms: pl.Series) -> pl.Series:
    return terms.map_elements(local_name, pl.String)


def literals(texts: pl.Series) -> pl.Series:
    return texts.map_elements(literal, pl.String)


def abbreviated(term: Term, declared: Mapping[str, str] | None = None) -> str:
    """A term as a user could type it back: with a prefix where one fits."""
    if steps := path_steps(term):
        names = (_prefixed(step.predicate, declared) or step.predicate for step in steps)
        return "/".join("^" * step.incoming + name for step, name in zip(steps, names, strict=True))
    return _prefixed(term, declared) or (term[1:-1] if is_iri(term) else term)


def _prefixed(term: Term, declared: Mapping[str, str] | None) -> str | None:
    if parts := re.fullmatch(r"<(.*[/#])(\w[\w-]*)>", term):
        for prefix, namespace in {**PREFIXES, **(declared or {})}.items():
            if namespace == parts[1]:
                return f"{prefix}:{parts[2]}"
    return None
