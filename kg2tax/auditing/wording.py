"""Turns flags between numbered classes into findings that a reader can act on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kg2tax.auditing.against_data import Flag, proposed_parents
from kg2tax.auditing.findings import KINDS, MISSING_WITHOUT_SUBJECTS, Finding, Fix, listed
from kg2tax.core.datatypes import TOP, ScoredEdges, Term
from kg2tax.core.regime import BORNE_OUT
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.terms import text_of
from kg2tax.taxonomy.scoring.language.words import extends, phrase_of


@dataclass(frozen=True)
class Shown:
    """The subjects and types that one finding shows."""

    offenders: int
    examples: tuple[str, ...]
    example_labels: tuple[str, ...]
    causes: tuple[Sequence[int], Sequence[int]]  # for each of two disjoint classes


@dataclass(frozen=True)
class Reporter:
    asserted: IndexedAxioms
    scored: ScoredEdges
    names: Sequence[str]  # of the named classes, which are numbered first
    sizes: Sequence[int]  # of all classes
    replacements: Mapping[Term, Term | None]

    def finding(self, flag: Flag, shown: Shown) -> Finding:
        # A class expression has no name, so the type that falls under it stands in.
        child, parent = (
            causes[0] if end >= len(self.names) else end
            for end, causes in zip((flag.child, flag.parent), shown.causes, strict=True)
        )
        paired, size = parent != TOP, self.sizes[child]
        words = {
            "child": self.names[child],
            "parent": self.names[parent],
            "size": size,
            "parent_size": self.sizes[parent],
            "shared": flag.shared,
            "lacking": size - flag.shared,
            "label": flag.label,
        }
        wording = KINDS[flag.kind]
        unshown = flag.kind == "missing" and flag.shared < BORNE_OUT * size
        sentences = [(MISSING_WITHOUT_SUBJECTS if unshown else wording.message).format(**words)]
        misplaced = flag.kind in ("unsupported", "inverted", "undeclared")
        proposed = self._proposed[child] if misplaced else flag.proposed
        if proposed != TOP:
            sentences.append(f"Its likeliest parent is {self.names[proposed]}.")
        if flag.kind == "disjoint":
            sentences += self._blame((child, parent), shown.causes)
        if flag.kind == "deprecated" and (new := self.replacements[self.asserted.terms[child]]):
            sentences.append(f"It is replaced by {text_of(new)}.")
        fixes = tuple(self._fixes(flag, proposed))
        if flag.kind in ("unsupported", "inverted") and not fixes:
            sentences.append(
                "That follows from a class definition, which only an editor can change."
            )
        causes = list(dict.fromkeys([*shown.causes[0], *shown.causes[1]]))
        suggested = parent if flag.kind == "missing" else proposed if misplaced else TOP
        return Finding(
            flag.kind,
            flag.severity,
            self._iri(child),
            self._iri(parent) if paired else None,
            " ".join(sentences),
            wording.fix.format(**words),
            self.names[child],
            self.names[parent] if paired else None,
            size,
            self.sizes[parent] if paired else 0,
            flag.shared,
            None if proposed == TOP else self._iri(proposed),
            None if suggested == TOP else self._probability(child, suggested),
            fixes,
            tuple(map(self._iri, causes)),
            tuple(self.names[cause] for cause in causes),
            shown.offenders,
            shown.examples,
            shown.example_labels,
        )

    def _blame(self, ends: tuple[int, int], causes: Sequence[Sequence[int]]) -> list[str]:
        return [
            f"They are in {self.names[end]} by their type "
            f"{listed([self.names[at] for at in types])}."
            for end, types in zip(ends, causes, strict=True)
            if list(types) != [end]
        ]

    def _fixes(self, flag: Flag, proposed: int) -> list[Fix]:
        child, parent = flag.child, flag.parent
        if flag.kind in ("missing", "undeclared"):
            return self._placing("Put", child, proposed if parent == TOP else parent, ())
        if flag.kind == "same_instances" and not self._is_under(child, parent):
            # The name that extends the other is the narrower.
            if extends(*(phrase_of(self.names[at]).words for at in (parent, child))):
                child, parent = parent, child
            return self._placing("Put", child, parent, ()) + self._placing("Put", parent, child, ())
        if flag.kind in ("redundant", "top_concept"):
            return [Fix("Remove the axiom", (), ((self._iri(child), self._iri(parent)),))]
        if flag.kind not in ("unsupported", "inverted", "cycle", "doubted"):
            return []
        links = self._stated_parents[child]
        wrong = [at for at in links if at == parent or self._is_under(at, parent)]
        reject = tuple((self._iri(child), self._iri(at)) for at in wrong)
        if flag.kind == "cycle":
            reject = ((self._iri(child), self._iri(parent)),)
            if child in self._stated_parents[parent]:
                return [Fix("Keep only the reverse", (reject[0][::-1],), reject)]
        if not reject:
            return []
        reverse = Fix("Reverse the axiom", ((self._iri(parent), self._iri(child)),), reject)
        return [
            *([reverse] if flag.kind == "inverted" else []),
            *self._placing("Move", child, proposed, reject),
            Fix("Remove the axiom", (), reject),
        ]

    def _placing(
        self, verb: str, child: int, parent: int, reject: tuple[tuple[str, str], ...]
    ) -> list[Fix]:
        title = f"{verb} {self.names[child]} under {self.names[parent]}"
        accept = ((self._iri(child), self._iri(parent)),)
        return (
            []
            if parent == TOP or parent in self._stated_parents[child]
            else [Fix(title, accept, reject)]
        )

    def _iri(self, index: int) -> str:
        return text_of(self.asserted.terms[index])

    def _is_under(self, child: int, parent: int) -> bool:
        above = self.asserted.above
        return parent in above.indices[above.indptr[child] : above.indptr[child + 1]]

    def _probability(self, child: int, parent: int) -> float:
        first, last = np.searchsorted(self.scored.child, [child, child + 1])
        row = first + self.scored.parent[first:last].tolist().index(parent)
        return round(float(self.scored.probability[row]), 3)

    @cached_property
    def _proposed(self) -> list[int]:
        return list(proposed_parents(self.scored, self.asserted).tolist())

    @cached_property
    def _stated_parents(self) -> Mapping[int, list[int]]:
        asserted, parents = self.asserted, defaultdict(list)
        stated = asserted.stated & asserted.named[asserted.parent]
        edges = asserted.child[stated].tolist(), asserted.parent[stated].tolist()
        for child, parent in zip(*edges, strict=True):
            parents[child].append(parent)
        return parents
