from fractions import Fraction

import pytest

from kg2tax.core.arrays import scrambled
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.taxonomy.smict import induce_smict
from tests.taxonomy.graphs import messy_subjects, named_edges, tag_sets_of, typed


def by_the_equations(subjects, names, alpha):
    def share(of, inside):
        both = sum({of, inside} <= tags for tags in subjects)
        return Fraction(both, sum(of in tags for tags in subjects))

    generality = {a: sum(share(b, a) for b in names if b != a) for a in names}
    tie = dict(zip(names, scrambled(len(names)), strict=True))
    paths = {}
    for new in sorted(names, key=lambda tag: (-generality[tag], tie[tag])):
        similarity = {
            placed: sum(alpha**steps * share(new, above) for steps, above in enumerate(path))
            for placed, path in paths.items()
            if share(new, placed)
        }
        paths[new] = [new, *(paths[max(similarity, key=similarity.get)] if similarity else [])]
    return {(path[0], path[1]) for path in paths.values() if len(path) > 1}


@pytest.mark.parametrize("alpha", ["0.25", "0.7", "0.95"])
def test_matches_the_equations(alpha, any_block_size):
    for seed in range(20):
        subjects = messy_subjects(seed)
        tag_sets, names = tag_sets_of(subjects)
        together = Cooccurrence(tag_sets).whole
        taxonomy = induce_smict(tag_sets, together, float(alpha))
        assert named_edges(taxonomy, names) == by_the_equations(subjects, names, Fraction(alpha))
        assert (taxonomy.support == together.toarray()[taxonomy.child, taxonomy.parent]).all()


def test_a_tag_that_meets_nothing_placed_stays_at_the_top():
    tag_sets, names = tag_sets_of(typed(Dog_Animal=2, Cat_Animal=2, Stone=3))
    taxonomy = induce_smict(tag_sets, Cooccurrence(tag_sets).whole)
    assert named_edges(taxonomy, names) == {("Dog", "Animal"), ("Cat", "Animal")}
