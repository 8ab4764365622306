"""Made-up inputs for the timings of sheets, descriptions, answers and `types`."""

import random
from pathlib import Path

import numpy as np
import polars as pl

from kg2tax.rdf.vocabulary import DCAT, LABEL, SKOS, TYPE
from kg2tax.taxonomy.scoring import Scorer

_EX = "<http://example.org/"


def _saved(path: Path, *lines: pl.Expr) -> Path:
    with path.open("wb") as file:
        for each in lines:
            pl.select(each).write_csv(file, include_header=False, quote_style="never")
    return path


def _text(numbers: np.ndarray) -> pl.Expr:
    return pl.lit(pl.Series(numbers)).cast(pl.String)


def keywords(path: Path, rows: int) -> Path:
    """A sheet with a keyword on each row, or the same as triples. An item has four."""
    rng, item = np.random.default_rng(0), _text(np.arange(rows) // 4)
    leaf = np.repeat(rng.integers(500, size=rows // 4), 4)
    tag = "word " + _text(leaf // 5 ** (np.arange(rows) % 4) + 1000 * (np.arange(rows) % 4))
    if path.suffix == ".csv":
        return _saved(path, pl.lit("item,keyword"), item + "," + tag)
    return _saved(path, f"{_EX}item/" + item + f'> {DCAT["keyword"]} "' + tag + '" .')


def linked(path: Path, subjects: int) -> Path:
    """Each subject has a label and five links, which fit its class. A fifth have no type."""
    rng, each = np.random.default_rng(0), np.arange(subjects)
    kind = (rng.zipf(1.3, subjects) - 1) % 200
    sizes, start = np.bincount(kind, minlength=200), np.repeat(each, 5)
    link = (3 * kind[start] + rng.integers(8, size=len(start))) % 150
    target = (7 * link + rng.integers(2, size=len(start))) % 200
    place = (np.cumsum(sizes) - sizes)[target] + rng.random(len(start)) ** 2 * sizes[target]
    end, typed = (
        np.argsort(kind, kind="stable")[place.astype(int)],
        each[rng.random(subjects) < 0.8],
    )
    words = (
        _text(rng.zipf(1.2, subjects) % 99999) + " x" + _text(rng.integers(50000, size=subjects))
    )
    return _saved(
        path,
        _EX + _text(start) + f"> {_EX}p" + _text(link) + f"> {_EX}" + _text(end) + "> .",
        _EX + _text(typed) + f"> {TYPE} {_EX}C" + _text(kind[typed]) + "> .",
        _EX + _text(each) + f'> {LABEL} "Name w' + words + '"@en .',
    )


def classes(path: Path, count: int, *, described: bool) -> Path:
    """Classes with English names and five subjects each. Their answers go beside the file."""
    rng, entries = random.Random(0), Scorer().model.english.lexicon.entries
    nouns = list(filter(str.isalpha, entries))
    names, lines, answers = [], [], ["child\tparent\tsureness\n"]
    for number in range(count):
        term, above = f"{_EX}C{number:07}x>", rng.randrange(number // 3 + 1)
        genus = names[above].split()[-1] if number else "thing"
        names.append(f"{rng.choice(nouns)} {genus}" if rng.random() < 0.4 else rng.choice(nouns))
        answers.append(f"{term[1:-1]}\t{_EX[1:]}C{above:07}x\tsure\n")
        lines += [f"{_EX}s{number}-{at}> {TYPE} {term} .\n" for at in range(5)]
        lines.append(f'{term} {LABEL} "{names[-1]}"@en .\n')
        if described:
            words = " ".join(rng.choices(nouns, k=14))
            lines.append(f'{term} {SKOS["definition"]} "A {genus} that has {words}."@en .\n')
            for shift, language in enumerate(("de", "fr", "es", "nl"), 1):
                name = " ".join(word[shift:] + word[:shift] for word in names[-1].split())
                lines.append(f'{term} {LABEL} "{name}"@{language} .\n')
    path.write_text("".join(lines), "utf-8")
    path.with_suffix(".tsv").write_text("".join(answers), "utf-8")
    return path
