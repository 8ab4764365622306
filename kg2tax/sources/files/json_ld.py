"""JSON-LD, with remote contexts put in place from local files. Nothing is ever fetched."""

import graphlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pyoxigraph

from kg2tax.core.errors import InputError
from kg2tax.rdf.addresses import safe_address
from kg2tax.rdf.formats import Syntax
from kg2tax.rdf.vocabulary import PREFIXES, SCHEMA_ORG
from kg2tax.sources.files.documents import RdfFile
from kg2tax.sources.files.inputs import text_in
from kg2tax.sources.files.limits import MOST_LEVELS, nesting, too_deep, whole
from kg2tax.sources.files.lines import numbered_lines

# The content of each remote context, by its URL.
Contexts: TypeAlias = Mapping[str, Any]

_CONTEXT_KEY = re.compile(r'"(?:@|\\u0040)context"\s*:\s*')
_SCHEMA_ORG_URL = re.compile(r"https?://(www\.)?schema\.org/?(docs/jsonldcontext\.json(ld)?)?")
# What of schema.org's own context bears on types, keywords and names.
_SCHEMA_ORG_CONTEXT = {
    "@vocab": SCHEMA_ORG[0].iri,
    "id": "@id",
    "type": "@type",
    **{name: {"@type": "@id"} for name in ("additionalType", "sameAs", "url")},
    **{name: PREFIXES[name] for name in "schema rdf rdfs owl xsd skos dc dct dcat foaf".split()},
}
_MOST_INCLUSIONS = 10


def read_contexts(files: Mapping[str, str | os.PathLike[str]]) -> Contexts:
    contexts = {}
    for url, file in files.items():
        text = text_in(Path(file))
        _check_nesting(text.encode(), str(file))
        try:
            contexts[url] = json.loads(text)["@context"]
        except (ValueError, TypeError, KeyError) as error:
            cause = f"{file} is not a JSON object with a @context."
            raise InputError(cause, source=str(file)) from error
    return contexts


def json_ld_quads(file: RdfFile, contexts: Contexts) -> Iterator[pyoxigraph.Quad]:
    """The quads of a file with one JSON value, or one on each line. No IRI is validated yet."""
    if file.syntax is Syntax.JSON_LD:
        yield from _quads(whole(file.stream, file.name), file, contexts)
        return
    for number, line in numbered_lines(file.stream, file.name):
        try:
            yield from _quads(line, file, contexts)
        except SyntaxError as error:
            cause = re.sub("^.*?line 1 [^:]*: ", "", error.msg)
            raise SyntaxError(f"line {number}: {cause}", (None, number, 1, None)) from error


def _quads(text: bytes, file: RdfFile, contexts: Contexts) -> Iterator[pyoxigraph.Quad]:
    _check_nesting(text, file.name)
    try:
        local = _with_local_contexts(text.decode(), file, contexts)
    except ValueError as error:
        raise SyntaxError(str(error)) from error
    # A strict parser would drop each statement with a bad IRI, in silence.
    quads = pyoxigraph.parse(
        local,
        pyoxigraph.RdfFormat.JSON_LD,
        base_iri=file.base,
        lenient=True,
        rename_blank_nodes=file.syntax is Syntax.JSON_LD_LINES,
    )
    # A key that the context does not define is a comment, not a bad IRI.
    return (quad for quad in quads if ":" in quad.predicate.value)


def _check_nesting(text: bytes, name: str) -> None:
    could_be = text.count(b"{") + text.count(b"[") > MOST_LEVELS
    if could_be and nesting(text, b"[{", b"]}") > MOST_LEVELS:
        raise too_deep(name, "JSON")


def _with_local_contexts(text: str, file: RdfFile, contexts: Contexts) -> str:
    """The text with each @context rewritten by `_local`, and all else as it is."""
    pieces, done = [], 0
    while key := _CONTEXT_KEY.search(text, done):
        context, end = json.JSONDecoder().raw_decode(text, key.end())
        local = _local(context, file, contexts, 0)
        # The same number of lines, so that the parser's errors name the right one.
        lines = "\n" * text.count("\n", key.end(), end)
        pieces += [text[done : key.end()], json.dumps(local), lines]
        done = end
    return "".join([*pieces, text[done:]])


def _local(context: Any, file: RdfFile, contexts: Contexts, inclusions: int) -> list[Any]:
    """A context as a list of definitions, with no reference left.

    `inclusions` counts the remote contexts through which it was reached.
    """
    if isinstance(context, list):
        return [part for each in context for part in _local(each, file, contexts, inclusions)]
    if isinstance(context, str):
        if inclusions > _MOST_INCLUSIONS:
            raise too_deep(file.name, "remote contexts", _MOST_INCLUSIONS)
        return _local(_remote(context, file, contexts), file, contexts, inclusions + 1)
    if not isinstance(context, dict):
        return [context]
    terms: dict[str, Any] = {}
    if isinstance(imported := context.get("@import"), str):
        for part in _local(imported, file, contexts, inclusions):
            terms.update(part or {})
    for term, meaning in context.items():
        if isinstance(meaning, dict) and "@context" in meaning:
            scoped = _local(meaning["@context"], file, contexts, inclusions)
            meaning = {**meaning, "@context": scoped}
        elif isinstance(meaning, str) and meaning.endswith(("/", "#")) and "@" not in term:
            file.prefixes.setdefault(term, meaning)
        terms[term] = meaning
    terms.pop("@import", None)
    if len(terms) > MOST_LEVELS:
        _check_chains(terms, file.name)
    return [terms]


def _remote(url: str, file: RdfFile, contexts: Contexts) -> Any:
    if url in contexts:
        return contexts[url]
    if _SCHEMA_ORG_URL.fullmatch(url):
        return _SCHEMA_ORG_CONTEXT
    raise InputError(
        f"{file.name} names the remote @context {safe_address(url)}, which kg2tax never fetches.",
        "Download it, and give its URL with that file as `contexts`.",
        source=file.name,
    )


def _check_chains(terms: Mapping[str, Any], name: str) -> None:
    """Refuses a long chain such as {"a": "b:x", "b": "c:y", ...}, as the parser recurses on it."""

    def used_by(term: str) -> set[str]:
        meaning = terms[term]
        values = meaning.values() if isinstance(meaning, dict) else [meaning]
        texts = [text for text in (term, *values) if isinstance(text, str) and "://" not in text]
        names = {*texts, *(text.partition(":")[0] for text in texts)}
        return {each for each in names if each in terms and each != term}

    uses = {term: used_by(term) for term in terms}
    depth: dict[str, int] = {}
    try:
        for term in graphlib.TopologicalSorter(uses).static_order():
            depth[term] = 1 + max(map(depth.__getitem__, uses[term]), default=0)
    except graphlib.CycleError as error:
        raise SyntaxError(f"its @context defines {error.args[1][0]!r} by itself") from error
    if max(depth.values()) > MOST_LEVELS:
        raise too_deep(name, "the definitions of its @context")
