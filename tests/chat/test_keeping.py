"""The answers file loses no row, survives a full disk, and keeps its hierarchies apart."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import kg2tax
from kg2tax.chat.answers_file import NAME, PARENT, AnswersFile
from tests.chat.conftest import HIDDEN
from tests.support.graphs import EX, edges
from tests.support.tiers import slow

SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
BROADER = "http://www.w3.org/2004/02/skos/core#broader"


def answer(child, parent, **others):
    row = {"child": f"urn:{child}", "parent": f"urn:{parent}", "sureness": "sure"}
    return {**row, "question": PARENT, "model": "wise", "hierarchy": SUBCLASS, **others}


def writer(path):
    file = AnswersFile(path, may_be_new=True)
    file.start_round()
    return file


def believed(path, hierarchy=SUBCLASS):
    rows = AnswersFile(path, may_be_new=False).rows(PARENT, hierarchy=hierarchy)
    return {(child[4:], parent[4:]) for child, parent in rows.select("child", "parent").rows()}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_row_of_the_user_stays_as_it_was_written(shop, chat, tmp_path, newline):
    answers = tmp_path / "a.tsv"
    own = [
        "\t\t\tAsk the buyers about stools",
        "# Checked in spring",
        f"{EX}Quux\t\t\tno idea yet",
        f"{EX}Zorp\t{EX}Lmap\tsure\t=1+1",
        f'<{EX}Blick>\t{EX}Chair\tSure\t"two{newline}lines"',
    ]
    rows, meanwhile = newline.join(own).encode(), f"{EX}Valve\t{EX}Pump\tguess\tlate\n"
    answers.write_bytes(f"Child\tparent\tsureness\tnote{newline}".encode() + rows)

    def add_a_row(request):
        with answers.open("a") as output:
            output.write(meanwhile)

    chat.fault = add_a_row
    result = kg2tax.induce(shop, answers=answers, **chat.options)
    assert rows in answers.read_bytes()
    assert answers.read_text().count(meanwhile) == len(chat.requests)
    assert "Blick" not in [each["name"] for each in chat.questions]
    again = kg2tax.induce(shop, answers=answers)
    assert set(HIDDEN.items()) <= edges(result) & edges(again)
    assert not again.warnings


def test_runs_share_a_file_and_the_later_answer_counts(tmp_path):
    path = tmp_path / "a.tsv"
    files = [writer(path) for _ in range(4)]

    def add_many(number):
        for at in range(15):
            files[number].add([answer(f"{number}-{at}", "top")])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_many, range(4)))
    files[0].add([answer("oak", "shrub"), answer("uses", "", question=NAME, hierarchy="")])
    files[1].add([answer("oak", "tree"), answer("oak", "timber")])
    many = {(f"{number}-{at}", "top") for number in range(4) for at in range(15)}
    assert believed(path) == many | {("oak", "tree"), ("oak", "timber")}
    assert "shrub" in path.read_text()
    assert len(AnswersFile(path, may_be_new=False).rows(NAME)) == 1


def test_the_user_may_rearrange_the_file_during_a_run(tmp_path):
    file = writer(path := tmp_path / "a.tsv")
    path.write_text("mine\tsureness\tchild\tparent\nseen\tsure\turn:elm\turn:tree")
    file.add([answer("oak", "tree")])
    assert believed(path) == {("elm", "tree"), ("oak", "tree")}


@pytest.mark.parametrize("spoilt", [b"\xff\xfec\x00h\x00", b'child\tparent\tsureness\t"note\n'])
def test_a_file_that_is_spoilt_during_a_run_still_gets_the_answers(tmp_path, spoilt):
    file = writer(path := tmp_path / "a.tsv")
    path.write_bytes(spoilt)
    file.add([answer("oak", "tree")])
    assert path.read_bytes().startswith(spoilt + b"\nurn:oak\turn:tree\tsure")


def test_a_full_disk_leaves_only_whole_replies(tmp_path):
    writer(path := tmp_path / "a.tsv").add([answer("elm", "tree")])
    before = path.read_bytes()
    script = f"""
import pathlib, resource
from kg2tax.chat.answers_file import AnswersFile
file = AnswersFile(pathlib.Path({str(path)!r}), may_be_new=True)
resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) + 150},) * 2)
file.add({[answer("oak", "tree"), answer("ash", "tree")]})"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert b"OutputError: Cannot write" in done.stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("header", ["", "child\tparent\tsureness\tround\tnote\n"])
def test_a_line_that_is_cut_anywhere_is_kept_and_never_believed(tmp_path, header):
    (path := tmp_path / "a.tsv").write_text(header)
    file = writer(path)
    file.add([answer("elm", "tree")])
    start = path.stat().st_size
    file.add([answer("wheel", "car", child_label='roue "à" rayons', hierarchy=BROADER)])
    whole = path.read_bytes()
    # Beside each tab and quote and within a character, where a cut could pass for an end.
    marks = [at for at in range(start, len(whole)) if whole[at] in b'\t"\xc3']
    ends = {start + 1, len(whole) - 2, *marks, *(at + 1 for at in marks)}
    for end in sorted(ends & set(range(start + 1, len(whole) - 1))):
        path.write_bytes(whole[:end])
        assert believed(path) == {("elm", "tree")}
        writer(path).add([answer("oak", "tree")])
        assert path.read_bytes().startswith(whole[:end])
        assert believed(path) == {("elm", "tree"), ("oak", "tree")}


@pytest.mark.parametrize("cut", [f"{EX}Zorp\t{EX}La", f"{EX}Zorp\t{EX}Lamp\tsu\n"])
def test_a_cut_line_is_named(shop, tmp_path, cut):
    answers = tmp_path / "a.tsv"
    answers.write_text(f"child\tparent\tsureness\n{EX}Quux\t{EX}Pump\tsure\n{cut}")
    result = kg2tax.induce(shop, answers=answers)
    assert result.model.answered == 1
    assert "not used: 3." in result.warnings[0]


@pytest.mark.parametrize("other", [{"skos": True}, *slow({"hierarchy_predicate": f"{EX}partOf"})])
def test_answers_for_another_hierarchy_are_no_subclass_axioms(shop, chat, tmp_path, other):
    answers, chat.parents["Zorp"] = tmp_path / "a.tsv", "Valve"
    first = edges(kg2tax.induce(shop, answers=answers, **other, **chat.options))
    assert ("Zorp", "Valve") in first
    offline = kg2tax.induce(shop, answers=answers)
    assert edges(offline) == edges(kg2tax.induce(shop))
    assert f"not used for {SUBCLASS}" in offline.warnings[0]

    chat.parents["Zorp"] = "Lamp"
    asked = edges(kg2tax.induce(shop, answers=answers, **chat.options))
    assert {edge for edge in asked if "Zorp" in edge} == {("Zorp", "Lamp")}
    assert edges(kg2tax.induce(shop, answers=answers, **other)) == first


def test_subclasses_serve_a_thesaurus_until_the_model_is_asked(shop, chat, tmp_path):
    answers = tmp_path / "a.tsv"
    kg2tax.induce(shop, answers=answers, **chat.options)
    assert ("Zorp", "Lamp") in edges(kg2tax.induce(shop, answers=answers, skos=True))
    chat.parents["Zorp"] = "Valve"
    result = kg2tax.induce(shop, answers=answers, skos=True, **chat.options)
    assert {edge for edge in edges(result) if "Zorp" in edge} == {("Zorp", "Valve")}


def test_an_audit_of_classes_ignores_a_thesaurus_beside_them(shop, chat, tmp_path):
    answers = tmp_path / "a.tsv"
    shop.write_text(
        shop.read_text() + ":OfficeLamp rdfs:subClassOf :Lamp . :red skos:broader :colour ."
    )
    kg2tax.audit(shop, answers=answers, **chat.options)
    assert SUBCLASS in answers.read_text()
    assert BROADER not in answers.read_text()
