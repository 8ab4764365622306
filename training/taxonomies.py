"""Reads bare taxonomies: WordNet's nouns, and tables of child and parent names."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import weighted
from kg2tax.core.datatypes import Floats, Ints
from kg2tax.taxonomy.scoring.language.english import Lexicon
from kg2tax.taxonomy.scoring.language.words import phrase_of, singular


@dataclass(frozen=True)
class BareTaxonomy:
    """Concepts go by number. A concept has several names, and a name several senses."""

    titles: list[str]  # per concept: its usual name
    edges: Ints  # rows of a child and a parent
    names: list[str]
    concept: Ints  # per name
    share: Floats  # per name: how often it is used in this sense
    definitions: Sequence[str] = ()  # per concept

    @property
    def size(self) -> int:
        return len(self.titles)


def read_table(path: Path) -> BareTaxonomy:
    number: dict[str, int] = {}
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines]
    edges = [
        [number.setdefault(name, len(number)) for name in row]
        for row in rows
        if row[0] != row[1] and "obsolete" not in "".join(row).lower()
    ]
    size = len(number)
    return BareTaxonomy(list(number), np.array(edges), list(number), np.arange(size), np.ones(size))


def read_wordnet(folder: Path) -> BareTaxonomy:
    """Without the named individuals, which would make a class of every surname."""
    number: dict[str, int] = {}
    titles, links, glosses = [], [], []
    for *fields, gloss in _records(folder / "data.noun", with_gloss=True):
        pointers = fields[5 + 2 * int(fields[3], 16) :]
        if "@i" not in pointers[::4]:
            number[fields[0]] = len(number)
            glosses.append(gloss.partition(";")[0].strip())
            titles.append(fields[4].replace("_", " "))
            links += [
                (fields[0], pointers[at + 1]) for at, kind in enumerate(pointers) if kind == "@"
            ]
    edges = [(number[child], number[parent]) for child, parent in links if parent in number]

    uses: defaultdict[tuple[str, int], int] = defaultdict(int)
    for key, sense, count in _records(folder / "cntlist.rev"):
        if "%1" in key:
            uses[key.partition("%")[0], int(sense)] = int(count)
    names, concepts, shares = [], [], []
    for lemma, _, count, *rest in _records(folder / "index.noun"):
        senses = [
            (number[offset], uses[lemma, rank] ** 0.5 + 1 / rank)
            for rank, offset in enumerate(rest[-int(count) :], start=1)
            if offset in number
        ]
        for concept, weight in senses:
            names.append(lemma.replace("_", " "))
            concepts.append(concept)
            shares.append(weight / sum(weight for _, weight in senses))
    # In an ontology, a thing is what WordNet calls an entity: the top of everything.
    for at, name in enumerate(names):
        if name == "thing":
            concepts[at] = concepts[names.index("entity")]
    return BareTaxonomy(
        titles, np.array(edges), names, np.array(concepts), np.array(shares), glosses
    )


def lexicon_of(taxonomies: Sequence[BareTaxonomy]) -> Lexicon:
    entries = [" ".join(phrase_of(name).words) for each in taxonomies for name in each.names]
    distinct, row = np.unique(entries, return_inverse=True)
    offsets = np.cumsum([0, *(each.size for each in taxonomies)])
    numbered = list(zip(taxonomies, offsets, strict=False))
    concept = np.concatenate([each.concept + offset for each, offset in numbered])
    edges = np.vstack([each.edges + offset for each, offset in numbered])
    share = np.concatenate([each.share for each in taxonomies]) * (distinct != "")[row]
    share /= np.maximum(np.bincount(row, share), 1)[row]
    senses = csr_array((share, (row, concept)), shape=(len(distinct), offsets[-1]))
    senses.eliminate_zeros()
    return Lexicon(distinct.tolist(), senses, weighted(edges[:, 0], edges[:, 1], 1, offsets[-1]))


def wordnet_modifiers(folder: Path) -> list[str]:
    """Adjectives and verbs, which names hold beside their nouns."""
    return [fields[0] for kind in ("adj", "verb") for fields in _records(folder / f"index.{kind}")]


def verb_shares(folder: Path) -> dict[str, float]:
    """For each verb, the share of the word's uses in which it is one, and no noun or adjective.

    The uses are those in WordNet's tagged corpus, plus one for each sense.
    """
    uses: defaultdict[str, Counter[bool]] = defaultdict(Counter)
    for kind in ("noun", "verb", "adj", "adv"):
        for lemma, _, senses, *_ in _records(folder / f"index.{kind}"):
            uses[singular(lemma)][kind == "verb"] += int(senses)
    # A sense key such as clean%2:35:00:: has the part of speech after its percent sign.
    for key, _, count in _records(folder / "cntlist.rev"):
        uses[singular(key.partition("%")[0])]["%2" in key] += int(count)
    return {
        word: counts[True] / counts.total()
        for word, counts in sorted(uses.items())
        if counts[True] and word.isalpha()
    }


def _records(path: Path, with_gloss: bool = False) -> list[list[str]]:
    lines = path.read_text("utf-8").splitlines()
    # The licence at the top of each file is indented, and a gloss follows a bar.
    halves = (line.partition("|") for line in lines if not line.startswith(" "))
    return [fields.split() + [gloss] * with_gloss for fields, _, gloss in halves]
