"""How alike all that is written about two classes is, letter by letter and in any language."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import behind, dots, edges_of, strongest, unit_rows, weighted
from kg2tax.core.datatypes import Basis, Edges, Features, Floats, Ints, Sparse
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool
from kg2tax.taxonomy.scoring.language.english import unit
from kg2tax.taxonomy.scoring.language.matches import ngram_counts
from kg2tax.taxonomy.scoring.neighbours import best_matches, neighbourhoods

_DIMENSIONS = 256
# Only so many characters of a definition are read.
_DEFINITION = 160


class Spelling(Evidence):
    """A class's *text* is its name, its other names and the start of its definition.

    Texts are compared by the cosine of their TF-IDF vectors of character n-grams.
    """

    basis = Basis.NAMES

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        table, size = pool.table, len(pool.classes)
        named = zip(table.names, table.phrases, strict=True)
        names = _tf_idf([name if phrase.words else "" for name, phrase in named])
        further = [[text[:_DEFINITION]] for text in table.definitions] or [[] for _ in range(size)]
        for own, others in zip(further, table.other_names, strict=False):
            own += [name for language, name in others if language in ("", table.language)]
        self._texts = unit_rows(names + _tf_idf(list(map(" ".join, further))))
        # The n-grams are hashed into 256 columns with random signs. That keeps cosines roughly,
        # which is enough to find the nearest texts quickly. Those are then compared exactly.
        texts, columns = self._texts, self._texts.indices
        signed: Floats = texts.data * (columns // _DIMENSIONS % 2 * 2 - 1)
        hashed = csr_array((signed, columns % _DIMENSIONS, texts.indptr), (size, _DIMENSIONS))
        self.vectors = vectors = unit(hashed.toarray())
        near = edges_of(best_matches(vectors, vectors, pool.children, neighbourhoods(vectors), 12))
        self.alike = strongest(weighted(*near, dots(texts, texts, *near), size), 8)
        self._around = unit(self.alike.power(2) @ self.vectors)

    def propose(self) -> Iterator[Edges]:
        yield edges_of(strongest(self.alike, 4))

    def measure(self, child: Ints, parent: Ints) -> Features:
        likeness = np.sqrt(dots(self._texts, self._texts, child, parent))
        return {
            "likeness of texts": likeness,
            "texts behind the best": behind(child, likeness),
            "neighbours' texts": dots(self._around, self.vectors, child, parent),
        }


def _tf_idf(texts: list[str]) -> Sparse:
    counts = ngram_counts(texts)
    counts.data = np.log((len(texts) + 5) / np.bincount(counts.indices)[counts.indices])
    return unit_rows(counts)
