import numpy as np
import pytest

from kg2tax.auditing.support import weigh_axioms
from kg2tax.core.arrays import ends, incidence
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.datatypes import Tag, TagSets
from kg2tax.ontology.axioms import ClassAxioms
from kg2tax.ontology.indexed import index_axioms
from kg2tax.rdf.vocabulary import TYPE
from tests.auditing.test_audit import PANTRY, SOUND
from tests.support.graphs import EX, KITCHEN


def verdicts(sizes, axioms):
    """For the child of each contradicted axiom, how it is so, and whether conclusively."""
    names = sorted({name for types in sizes for name in types.split()})
    terms = [f"<{EX}{name}>" for name in names]
    entries = [
        (row, names.index(name)) for row, types in enumerate(sizes) for name in types.split()
    ]
    sets = incidence(*ends(entries), (len(sizes), len(names)))
    tag_sets = TagSets(tuple(Tag(TYPE, term) for term in terms), sets, np.array([*sizes.values()]))
    stated = {(f"<{EX}{a}>", f"<{EX}{b}>") for a, b in map(str.split, axioms.split(","))}
    support = weigh_axioms(Cooccurrence(tag_sets), index_axioms(ClassAxioms(stated=stated), terms))
    return {
        names[support.child[at]]: (kind, bool(support.conclusive[at]))
        for kind in ("unsupported", "inverted")
        for at in np.flatnonzero(getattr(support, kind))
    }


@pytest.mark.parametrize(
    ("axiom", "kind"), [("Apple Tool", "unsupported"), ("Fruit Apple", "inverted")]
)
def test_an_ontology_of_one_wrong_axiom(axiom, kind):
    assert verdicts(KITCHEN, axiom) == {axiom.split()[0]: (kind, True)}


def test_one_stated_parent_does_not_condemn_the_siblings():
    sizes = {**{f"C{number}": 9 for number in range(12)}, "P": 9, "Q": 9, "C0 P": 30}
    axioms = ",".join(f"C{number} {'P' if number < 2 else 'Q'}" for number in range(12))
    assert verdicts(sizes, axioms) == {}


@pytest.mark.parametrize(("subjects", "conclusive"), [(4, False), (5, True)])
def test_it_takes_five_subjects_to_refute_an_axiom(subjects, conclusive):
    found = verdicts({**PANTRY, "Fig Fruit Food": subjects}, f"{SOUND}, Fig Tool")
    assert found == {"Fig": ("unsupported", conclusive)}


def test_a_parent_that_is_stated_on_none_of_its_children_refutes_nothing():
    found = verdicts({**PANTRY, "Sweet": 6}, f"{SOUND}, Apple Sweet, Plum Sweet")
    assert found == {"Apple": ("unsupported", False), "Plum": ("unsupported", False)}
