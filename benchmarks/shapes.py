"""Makes the inputs of the speed benchmarks. Each function yields N-Triples in pieces."""

import gzip
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"


def write(path: Path, pieces: Iterable[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(pieces)
    return path


def copies(source: Path, count: int, first: int = 0) -> Iterator[bytes]:
    """The same graph several times, each with subjects of its own."""
    text = gzip.decompress(source.read_bytes())
    for number in range(first, first + count):
        yield text.replace(b"/item/", b"/item/%d/" % number)


def _typed(subject: int, tags: Iterable[object]) -> bytes:
    start = f"<http://example.org/item/{subject}> {_TYPE} <http://example.org/class/T"
    return "".join(f"{start}{tag}> .\n" for tag in tags).encode()


def random_tags(subjects: int, each: int, vocabulary: int) -> Iterator[bytes]:
    chooser = random.Random(0)
    return (_typed(number, chooser.sample(range(vocabulary), each)) for number in range(subjects))


def chain(depth: int) -> Iterator[bytes]:
    """One subject at each level, with all the types above it."""
    return (_typed(level, range(level + 1)) for level in range(depth))


def distinct_tags(count: int) -> Iterator[bytes]:
    """A tag for each subject, under a hundredth as many middle classes and one root."""
    return (_typed(number, (number, f"m{number // 100}", "root")) for number in range(count))


def mostly_irrelevant(source: Path, count: int) -> Iterator[bytes]:
    """Nineteen other triples, of the usual kinds, for each that gives a tag."""
    objects = [
        b"<http://example.org/place/%d>",
        b'"A sentence of ordinary length, number %d."@en',
        b'"%d"^^<http://www.w3.org/2001/XMLSchema#integer>',
    ]
    for text in copies(source, count):
        for number, line in enumerate(text.splitlines(keepends=True)):
            subject = line.partition(b" ")[0]
            yield line
            for p in range(19):
                yield b"%s <http://example.org/p%d> %s .\n" % (subject, p, objects[p % 3] % number)


def museum(source: Path, count: int) -> Iterator[bytes]:
    """Copies of cbm, each with objects and people of its own, but the same kinds of them."""
    text = gzip.decompress(source.read_bytes())
    for number in range(count):
        yield re.sub(rb"crystalbridges.org/(?!thesauri)", b"crystalbridges.org/%d/" % number, text)


def untyped(source: Path, count: int) -> Iterator[bytes]:
    """Copies of one of the graphs without types, each with subjects of its own."""
    text = gzip.decompress(source.read_bytes())
    for number in range(count):
        yield text.replace(b"<http://example.org/", b"<http://example.org/%d/" % number)
