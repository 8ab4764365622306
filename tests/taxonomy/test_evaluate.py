import pytest

import kg2tax
from tests.support.graphs import EXAMPLE, EXAMPLE_GOLD, KITCHEN, run_json, typed, written


def test_scores_against_a_gold_that_differs(tmp_path):
    gold = ":Apple rdfs:subClassOf :Fruit . :Fork rdfs:subClassOf :Fruit ."
    gold += ":Tool rdfs:subClassOf owl:Thing ."
    data = written(tmp_path / "a.nt", typed(KITCHEN))
    scores = run_json("evaluate", data, "--gold", written(tmp_path / "gold.ttl", gold))
    assert scores["hie_f1"] == pytest.approx(2 * 1 / (5 + 2))
    assert (scores["sub_f1"], scores["tag_f1"], scores["wrong_axioms"]) == (1, 1, 4)


def test_a_gold_inside_the_source_does_not_reach_the_method(tmp_path):
    axioms = ":Apple rdfs:subClassOf :Tool . :Fruit rdfs:subClassOf :Plum ."
    gold = written(tmp_path / "gold.ttl", axioms)
    assert kg2tax.evaluate([written(tmp_path / "a.nt", typed(KITCHEN)), gold], gold).hie_f1 == 0


def test_sweep():
    sweep = kg2tax.evaluate(EXAMPLE, EXAMPLE_GOLD, sweep=True).sweep
    assert [scores.alpha for scores in sweep] == pytest.approx([n * 0.05 for n in range(1, 20)])
    assert sweep[17].hie_f1 == kg2tax.evaluate(EXAMPLE, EXAMPLE_GOLD, alpha=0.9).hie_f1
    assert len({scores.hie_f1 for scores in sweep}) > 1


def test_a_gold_that_cannot_be_the_right_one(tmp_path):
    with pytest.raises(kg2tax.InputError, match="has no rdfs:subClassOf"):
        kg2tax.evaluate(EXAMPLE, EXAMPLE)
    with pytest.raises(kg2tax.InputError, match="names none of the tags"):
        kg2tax.evaluate(EXAMPLE, written(tmp_path / "gold.ttl", ":A rdfs:subClassOf :B ."))


def test_a_few_forgotten_types_do_not_lift_a_class_from_its_parent():
    scores = kg2tax.evaluate(EXAMPLE, EXAMPLE_GOLD)
    assert scores.wrong_axioms == 0
    assert scores.best_guess.hie_f1 > 0.95


def test_the_default_and_the_best_guess_are_what_induce_writes():
    scores = run_json("evaluate", EXAMPLE, "--gold", EXAMPLE_GOLD, "--min-probability", 0.995)
    assert scores["axioms"] == len(kg2tax.induce(EXAMPLE, min_probability=0.995).axioms)
    assert scores["best_guess"]["axioms"] == len(kg2tax.induce(EXAMPLE, min_probability=0).axioms)
    assert scores["hie_f1"] < scores["best_guess"]["hie_f1"]
    candidates = kg2tax.induce(EXAMPLE).candidates()
    assert sum(bin["candidates"] for bin in scores["calibration"]) == candidates["child"].n_unique()


@pytest.mark.parametrize(("alpha", "rows"), [(0.3, 21), (0.33, 22)])
def test_a_sweep_has_auto_and_no_row_twice(alpha, rows):
    scores = kg2tax.evaluate(EXAMPLE, EXAMPLE_GOLD, alpha=alpha, sweep=True)
    assert (scores.method, scores.alpha) == ("smict", alpha)
    assert [row.min_probability for row in scores.rows if row.method == "auto"] == [0.8, 0]
    assert len(set(scores.rows)) == len(scores.rows) == rows


def test_a_gold_in_skos_and_the_scores_in_a_notebook(tmp_path):
    gold = ":Fruit skos:narrower :Apple, :Plum, :Pêche . :Tool skos:narrower :Fork, :Knife ."
    data = written(tmp_path / "a.nt", typed(KITCHEN))
    scores = kg2tax.evaluate(data, written(tmp_path / "gold.ttl", gold))
    assert scores.hie_f1 == 1
    assert "<th>hie_f1</th>" in scores._repr_html_()
