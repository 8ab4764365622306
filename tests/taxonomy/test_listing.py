import kg2tax
from tests.support.graphs import typed, written


def test_a_branch_ranks_by_the_subjects_below_it(tmp_path):
    axioms = ":Owl rdfs:subClassOf :Bird . :Wren rdfs:subClassOf :Bird ."
    text = typed({"Bird": 1, "Owl": 6, "Wren": 5, "Spoon": 9}) + axioms
    tree = kg2tax.induce(written(tmp_path / "g.ttl", text), min_probability=1).tree()
    assert [line.split()[-2] for line in tree.splitlines()[1:]] == ["Bird", "Owl", "Wren", "Spoon"]


def test_a_class_with_two_parents_stands_once_and_a_sheet_is_alphabetical(tmp_path):
    axioms = (
        ":owl rdfs:subClassOf :Bird, :Hunter . :Wren rdfs:subClassOf :Bird ."
        ":Auk rdfs:subClassOf :Bird . :Fox rdfs:subClassOf :Hunter ."
    )
    text = typed({"owl Bird": 6, "Wren Bird": 9, "Auk Bird": 2, "Fox Hunter": 4}) + axioms
    result = kg2tax.induce(written(tmp_path / "g.ttl", text), min_probability=1)
    assert result.tree().count("owl") == 1
    assert "owl (6), also under Hunter" in result.tree()
    assert result.to_sheet().select("path", "level", "other_parents").rows() == [
        ("Bird", 1, None),
        ("Bird > Auk", 2, ""),
        ("Bird > owl", 2, "Hunter"),
        ("Bird > Wren", 2, ""),
        ("Hunter", 1, None),
        ("Hunter > Fox", 2, ""),
    ]
