"""Turns an English graph into one whose names keep their structure and lose their meaning."""

import string
import zlib
from dataclasses import replace

from kg2tax.taxonomy.scoring.language.words import PREPOSITIONS, REMARK, plain_words, singular
from kg2tax.taxonomy.scoring.observations import ClassTable
from training.graphs import GoldGraph, Rng

_SHIFTED = str.maketrans(
    string.ascii_lowercase, string.ascii_lowercase[7:] + string.ascii_lowercase[:7]
)


def foreign(graph: GoldGraph, rng: Rng) -> GoldGraph:
    """The language has compounds, or its head noun first, or ideographs."""
    language = str(rng.choice(["de", "es", "zh"]))

    def translated(text: str, is_name: bool = True) -> str:
        words = [
            singular(word)
            for word in plain_words(REMARK.sub("", text))
            if word not in ("a", "an", "the")
        ]
        # A translation seldom keeps every word that two names share.
        words = [word[::-1] if rng.random() < 0.12 else word for word in words]
        end = next((at for at, word in enumerate(words) if at and word in PREPOSITIONS), len(words))
        core, rest = words[:end], words[end:]
        if language == "zh":
            return "".join(_ideographs(word) for word in [*rest, *core] if word not in PREPOSITIONS)
        core, rest = (
            [word if word in PREPOSITIONS else word.translate(_SHIFTED) for word in part]
            for part in (core, rest)
        )
        if language == "es":
            core = core[::-1]
            if len(core) > 1 and rng.random() < 0.4:
                core.insert(1, "de")
        elif rng.random() < (0.7 if is_name else 0.3):
            core[-2:] = ["".join(core[-2:])]
        return " ".join(core + rest)

    table = graph.classes
    return replace(
        graph,
        classes=ClassTable(
            list(map(translated, table.names)),
            language,
            [
                translated(text.partition(". ")[0], False) * (rng.random() < 0.8)
                for text in table.definitions
            ],
            [[("", translated(name)) for _, name in names] for names in table.other_names],
        ),
    )


def _ideographs(word: str) -> str:
    """One or two, from so few that unrelated words share some."""
    code = zlib.crc32(word.encode())
    return "".join(chr(0x4E00 + part % 1500) for part in (code, code >> 12)[: 1 + (len(word) > 4)])
