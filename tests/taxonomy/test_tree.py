import kg2tax
from tests.support.graphs import typed, written


def test_a_branch_ranks_by_the_subjects_below_it(tmp_path):
    axioms = ":Owl rdfs:subClassOf :Bird . :Wren rdfs:subClassOf :Bird ."
    text = typed({"Bird": 1, "Owl": 6, "Wren": 5, "Spoon": 9}) + axioms
    tree = kg2tax.induce(written(tmp_path / "g.ttl", text), min_probability=1).tree()
    assert [line.split()[-2] for line in tree.splitlines()[1:]] == ["Bird", "Owl", "Wren", "Spoon"]
