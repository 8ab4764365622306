import pytest

import kg2tax
from tests.support.graphs import written
from tests.support.relations import json_lines, sentences, vague_graph

HEADER = "subject\tobject\trelation\n"


@pytest.fixture
def graph(tmp_path):
    return vague_graph(tmp_path / "g.ttl")


@pytest.fixture
def rows(graph):
    return kg2tax.relations(graph, predicate="dct:relation").pairs().rows()


def against(graph, name, text):
    return kg2tax.relations(
        graph, predicate="dct:relation", gold=written(graph.with_name(name), text)
    )


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("gold.tsv", HEADER, "{0}\t{1}\t{2}\n"),
        ("gold.tsv", "\ufeffRelation\tNote\t Subject\tObject\r\n", '"{2}"\t\t<{0}>\t{1} \r\n\r\n'),
        ("gold.csv", "subject,object,relation\n", "{0},{1},{2},\n"),
    ],
)
def test_tables_as_people_save_them(graph, rows, name, header, row):
    result = against(graph, name, header + "".join(row.format(*cells) for cells in rows))
    assert (result.scores.f1, result.scores.pairs, result.warnings) == (1, len(rows), ())


def test_only_pairs_on_both_sides_are_scored(graph, rows):
    lines = [f"{s}\t{o}\t{s.partition('-')[0]}\n" for s, o, _ in rows[5:]]
    result = against(graph, "gold.tsv", HEADER + "".join(lines) + "urn:a\turn:b\tother\n")
    assert (result.scores.pairs, result.scores.relations) == (len(rows) - 5, 3)
    assert result.scores.precision == 1 > result.scores.recall
    assert [warning[-3:] for warning in result.warnings] == [" 1.", " 5."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("subject;object;relation\n", "line 1: the header must name .* tabs"),
        (HEADER + "urn:a\turn:b\n", "line 2: 2 cells"),
        (
            HEADER + "urn:a\turn:b\tx\n\nurn:a\turn:b\ty\n",
            "line 4: .* already has the relation 'x'",
        ),
        (HEADER + 'urn:a\turn:b\t"x\n', "line 2: unexpected end"),
        (HEADER + "urn:a\turn:b\tx\n", "names none of the pairs"),
        (HEADER, "gives no pair a relation"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(graph, text, cause):
    with pytest.raises(kg2tax.InputError, match=rf"gold\.tsv.*{cause}"):
        against(graph, "gold.tsv", text)


def test_text_takes_a_table_of_lines(tmp_path):
    records = sentences(60)
    lines = "".join(f"{at}\t{record['relation']}\n" for at, record in enumerate(records, 1))
    gold = written(tmp_path / "gold.tsv", "line\trelation\n" + lines)
    assert kg2tax.relations(json_lines(tmp_path / "s.jsonl", records), gold=gold).scores.ari == 1


def test_case_and_composition_do_not_make_new_relations(graph, rows):
    names = ["né à", "Né  à", "ne\u0301 a\u0300"]
    lines = [f"{s}\t{o}\t{names[at % 3]}\n" for at, (s, o, _) in enumerate(rows)]
    assert against(graph, "gold.tsv", HEADER + "".join(lines)).scores.relations == 1
