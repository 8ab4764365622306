"""Small graphs for the taxonomy tests, as lists of sets of tag names."""

import numpy as np

from kg2tax.core.arrays import incidence
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.datatypes import Tag, Taxonomy
from kg2tax.sources.tag_sets import collect_tag_sets
from kg2tax.taxonomy import scoring
from kg2tax.taxonomy.scoring.observations import ClassTable, Observations


def tag_sets_of(subjects):
    """The tag sets, and the names of their columns. An empty set is a subject of owl:Thing."""
    thing = "<http://www.w3.org/2002/07/owl#Thing>"
    column = {}
    places = [
        (row, column.setdefault(term, len(column)))
        for row, tags in enumerate(subjects)
        for term in [f"<{tag}>" for tag in tags] or [thing]
    ]
    rows = incidence(*np.array(places).T, (len(subjects), len(column)))
    tags = [Tag("<type>", term) for term in column]
    tag_sets, _ = collect_tag_sets(tags, rows, np.ones(len(subjects), dtype=np.int64))
    return tag_sets, [tag.value[1:-1] for tag in tag_sets.tags]


def observations_of(subjects, classes=(), **axioms):
    """`classes` have no subjects. The `known` or other axioms are pairs of names."""
    tag_sets, names = tag_sets_of(subjects)
    names += classes
    numbered = {
        kind: np.array([[names.index(end) for end in edge] for edge in edges])
        for kind, edges in axioms.items()
    }
    return Observations(tag_sets, Cooccurrence(tag_sets), ClassTable(names), **numbered)


def score(observed):
    return scoring.score(observed, scoring.Scorer())


def one_type_each(*names, each=8):
    return [{name} for name in names for _ in range(each)]


def typed(**counts):
    """`typed(Dog_Animal=2)` is two subjects that are each a Dog and an Animal."""
    return [set(tags.split("_")) for tags, count in counts.items() for _ in range(count)]


def named_edges(taxonomy, names):
    return {(names[c], names[p]) for c, p in zip(taxonomy.child, taxonomy.parent, strict=True)}


def taxonomy_with(size, edges):
    child, parent = arrays_of(edges)
    return Taxonomy(size, child, parent, np.ones_like(child), np.zeros_like(child)).sorted()


def arrays_of(edges):
    child, parent = np.array(sorted(edges), dtype=np.int64).reshape(-1, 2).T
    return child, parent


def reachable(edges, start):
    """Everything above `start`, which includes itself only if it is on a cycle."""
    found, todo = set(), [start]
    while todo:
        node = todo.pop()
        above = {parent for child, parent in edges if child == node} - found
        found |= above
        todo += above
    return found


def random_edges(rng, size, count, *, cycles=False):
    pairs = rng.integers(size, size=(count, 2)).tolist()
    return {(a, b) for a, b in pairs if cycles or a > b}


def random_tree(rng, size):
    return {(child, int(rng.integers(child))) for child in range(1, size) if rng.random() < 0.9}


def random_subjects(rng, edges, size, count, *, topics=1, missing=0.0):
    """Subjects with up to `topics` classes each, and those ancestors that do not go missing."""
    above = [sorted(reachable(edges, tag)) for tag in range(size)]
    subjects = []
    for _ in range(count):
        own = rng.integers(size, size=rng.integers(1, topics + 1)).tolist()
        inherited = [tag for start in own for tag in above[start] if rng.random() >= missing]
        subjects.append({f"t{tag}" for tag in own + inherited})
    return subjects


def messy_subjects(seed):
    """A small graph with twins, overlaps, several parents and missing ancestors."""
    rng = np.random.default_rng(seed)
    size = int(rng.integers(2, 30))
    edges = random_tree(rng, size) | random_edges(rng, size, size // 2)
    count, topics = int(rng.integers(1, 80)), int(rng.integers(1, 4))
    return random_subjects(rng, edges, size, count, topics=topics, missing=rng.choice([0, 0, 0.3]))
