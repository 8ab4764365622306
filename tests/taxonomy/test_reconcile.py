"""How induced axioms and those of the ontology come together."""

import kg2tax
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.ontology.axioms import ClassAxioms
from kg2tax.ontology.indexed import index_axioms
from kg2tax.taxonomy.reconcile import Constraints, admit
from tests.support.graphs import KITCHEN, edges, typed, written
from tests.taxonomy.graphs import tag_sets_of


def test_of_two_edges_that_conflict_only_together_the_better_attested_wins():
    tag_sets, names = tag_sets_of([{"Bat", "Mammal"}] * 7 + [{"Bat", "Mammal", "Bird"}] * 3)
    asserted = index_axioms(ClassAxioms(disjoint=(("Bird", "Mammal"),)), names)
    bat, bird, mammal = map(names.index, ("Bat", "Bird", "Mammal"))
    rules = Constraints(asserted, tag_sets.sets[:0])
    admitted, (lost,) = admit([(bat, bird), (bat, mammal)], [], Cooccurrence(tag_sets), rules)
    assert (admitted, lost.parent, lost.reason) == ({(bat, mammal)}, bird, "disjoint")


def test_an_asserted_axiom_stays_away_only_if_the_data_shows_another_parent(tmp_path):
    axioms = ":Apple rdfs:subClassOf :Tool . :Saw rdfs:subClassOf :Tool ."
    found = edges(kg2tax.induce(written(tmp_path / "a.ttl", typed(KITCHEN | {"Saw": 9}) + axioms)))
    assert {("Apple", "Fruit"), ("Saw", "Tool")} <= found
    assert ("Apple", "Tool") not in found
