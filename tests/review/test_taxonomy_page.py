import pytest
from selenium.webdriver.support.ui import Select

import kg2tax
from tests.support.graphs import EX, KITCHEN, edges, typed, written
from tests.support.kinds import MUSEUM, M, tree


def line(verb, child, parent):
    return f"{verb} <{EX}{child}> <{EX}{parent}>"


@pytest.fixture
def show(music, page, tmp_path):
    def show(source=music, method="smict", **options):
        result = kg2tax.induce(source, method=method, **options)
        result.report(tmp_path / "r.html")
        page.open(tmp_path / "r.html")
        return result

    return show


def test_deciding_reloading_downloading_and_rerunning(show, page, tmp_path):
    file = written(tmp_path / "d.txt", "# Ours.\nreject relation urn:r  # for another command\n")
    show(decisions=file)
    page.search("violin")
    page.search("Viola")
    assert page.text("#detail h2") == "Viola"
    assert "39 of its 40 subjects" in page.text("#detail [aria-current]")
    assert "(all 1): The odd viola" in page.text("#detail [aria-current]")
    assert "a sample of 3 of 40" in page.text("#detail")
    page.press("r")
    page.search("eugen gomringer")
    page.press("p", "poet", "ENTER")
    page.search("flute")
    page.press("a", "u")
    assert page.text("#said") == "Undone: Accepted Flute under Wind."
    page.search("oboe")
    page.press("p", "bowed", "ENTER")

    page.reload()
    assert page.text("#unsaved") == "3 changes not downloaded"
    assert page.download(file) == [
        "reject relation urn:r  # for another command",
        f"{line('accept', 'Gomringer', 'Poet')}  # Gomringer, Eugen → Poet",
        line("accept", "Oboe", "Bowed"),
        line("reject", "Viola", "Bowed"),
    ]
    assert (file.read_text("utf-8")[:7], page.text("#unsaved")) == ("# Ours.", "")

    rerun = show(decisions=file)
    assert edges(rerun) >= {("Gomringer", "Poet"), ("Oboe", "Bowed")}
    assert edges(rerun).isdisjoint({("Viola", "Bowed"), ("Oboe", "Wind")})
    page.select("state", "reject")
    page.search("viola")
    assert "The decisions file rejects it." in page.text("#detail [aria-current]")
    page.click("Take back the decision on Viola under Bowed")
    page.download(file)
    assert ("Viola", "Bowed") in edges(show(decisions=file))


def test_the_queue_is_worked_by_keys_and_in_bulk(show, page, tmp_path):
    axioms = len(show().axioms)
    page.select("kind", "written")
    page.select("order", "large")
    assert [row.split()[0] for row in page.rows[:3]] == ["Bowed", "Wind", "Violin"]
    page.press("a", "r")
    assert page.chosen.startswith("Violin under Bowed")
    page.press("u")
    assert page.chosen.startswith("Wind under Instrument")
    page.click("Redo")
    page.find("#list > div").click()
    page.click("Accept its 3 undecided axioms")
    page.click("Go ahead")
    assert page.text("#progress-text").startswith("5 of ")
    page.click("Review this subtree")
    assert {row.split()[0] for row in page.rows} == {"Bowed", "Violin", "Viola", "Cello"}
    page.click("Only under Bowed")
    page.select("kind", "written")
    page.click(f"Reject all {axioms - 5}")
    page.click("Go ahead")
    verbs = [each.split()[0] for each in page.download(tmp_path / "d.txt")]
    assert (verbs.count("accept"), verbs.count("reject")) == (4, axioms - 4)


def test_a_runner_up_is_one_key_and_a_cycle_is_refused(show, page, tmp_path):
    show(method="auto", min_probability=0)
    page.select("kind", "written")
    page.search("viola")
    (card,) = (text for text in page.texts("#detail .candidate") if text[2:].startswith("Instr"))
    page.press(card[0])
    assert page.text("#said").startswith("Moved Viola under Instrument.")
    page.select("kind", "")
    page.find("[value=tree]").click()
    page.search("instrument")
    page.press("p", "viola", "ENTER")
    assert "would close a cycle" in page.text("#said")
    assert len(page.download(tmp_path / "d.txt")) == 2


def test_projects_keep_apart_and_files_are_loaded(show, page, tmp_path):
    show()
    page.search("viola")
    page.press("r")
    show(written(tmp_path / "kitchen.ttl", typed(KITCHEN)))
    assert page.text("#download") == "Download decisions (0)"
    show()
    assert page.text("#download") == "Download decisions (1)"
    page.load(written(tmp_path / "bad.txt", f"{line('reject', 'Oboe', 'Wind')}\nperhaps"))
    assert "line 2" in page.text("#said")
    colleague = f"\ufeff{line('accept', 'Viola', 'Bowed')}\r\naccept {EX}Oboe foaf:Agent\r\n"
    page.load(written(tmp_path / "theirs.txt", colleague))
    page.search("oboe")
    assert any(row.startswith("Oboe no longer under Wind → Agent") for row in page.rows)
    assert page.download(tmp_path / "d.txt") == [
        line("accept", "Viola", "Bowed"),
        f"accept {EX}Oboe foaf:Agent",
    ]


def test_a_browser_that_keeps_nothing_says_so(show, page, tmp_path):
    show()
    page.run("Storage.prototype.setItem = () => { throw new Error('full') }")
    page.press("a")
    assert page.find("#not-stored").is_displayed()
    assert len(page.download(tmp_path / "d.txt")) == 1


def test_an_invented_class_is_named_and_given_an_iri(show, page, tmp_path):
    kinds = dict.fromkeys(["BarnOwl", "SnowyOwl", "TawnyOwl", "Cod", "Eel"], 12)
    zoo, file = written(tmp_path / "zoo.ttl", typed(kinds)), tmp_path / "d.txt"
    show(zoo, "auto", new_classes=True)
    page.select("kind", "invented")
    page.search("barn")
    page.find("#detail [aria-current] .link").click()
    page.press("e", 'A "bird"', "TAB", "ex:Bird", "ENTER")
    assert "whole IRI" in page.find("#own-iri").get_property("validationMessage")
    page.press(*["BACKSPACE"] * 7, f"{EX}Bird", "ENTER")
    assert page.text("#detail h2") == 'A "bird" invented accepted'
    page.download(file)
    result = show(zoo, "auto", decisions=file)
    assert result.classes[EX + "BarnOwl"].parents == (EX + "Bird",)
    assert result.classes[EX + "Bird"].label == 'A "bird"'
    page.select("state", "decided")
    assert page.chosen.startswith('A "bird"')


def test_a_class_that_is_no_longer_invented_can_be_picked_as_a_parent(show, page, tmp_path):
    gone = "urn:kg2tax:class#Poet_or_Painter_0123456789abcdef"
    file = written(tmp_path / "d.txt", f'rename class {gone} "Artist"\n')
    assert "To bring it back" in show(decisions=file).warnings[0]
    page.search("painter")
    page.press("p", "artist", "ENTER")
    page.download(file)
    result = show(decisions=file)
    assert (result.classes[EX + "Painter"].parents, result.warnings) == ((gone,), ())


def test_the_address_follows_the_choice_and_back_restores_the_filters(show, page):
    show()
    everything = page.rows
    page.select("kind", "exceptions")
    assert page.chosen.startswith("Viola under Bowed")
    page.driver.back()
    page.until(lambda: page.rows == everything)
    assert page.find("#kind").get_property("value") == ""
    page.search("cello")
    page.press("ENTER")
    page.open(page.driver.current_url)
    assert (page.text("#detail h2"), page.chosen.split()[0]) == ("Cello", "Cello")
    assert page.find("#list").aria_role == "tree"
    page.press("LEFT", "LEFT")
    assert page.chosen.startswith("Bowed")
    assert not any("Cello" in row for row in page.rows)
    page.search("oboe")
    page.search("")
    assert page.chosen.startswith("Oboe")
    assert len(page.rows) > 1


def test_the_size_picture_shows_every_class_and_opens_its_rest(show, page, tmp_path):
    sizes = {"Violin Bowed Instrument": 300, "Viola Bowed Instrument": 200}
    sizes |= {f"Wind Instrument Pipe{n}": 4 for n in range(70)} | {"Person Poet": 300}
    show(written(tmp_path / "wide.ttl", typed(sizes)))
    page.run("document.getElementById('sizes').open = true")
    page.until(lambda: page.texts("#icicle button"))
    page.click("Instrument: 780 subjects")  # which has no subject in a cluster of its own
    page.press("DOWN", "RIGHT", "DOWN")
    assert page.driver.switch_to.active_element.accessible_name.startswith("70 smaller")
    page.press("ENTER")
    assert page.text("#icicle button").startswith("Wind, children 1 to ")
    page.press("ESCAPE")
    page.click("Zoom out")
    assert (page.text("#icicle button"), page.text("#detail h2")) == ("All subjects", "Instrument")


def test_a_long_list_builds_only_what_is_near(show, page, tmp_path):
    sizes = {f"Top{n % 7} Kind{n}": 2 for n in range(3000)}
    count = len(show(written(tmp_path / "long.ttl", typed(sizes))).axioms)
    assert count >= 3000
    page.press("END")
    assert page.find("#list > [aria-selected=true]").get_attribute("aria-posinset") == str(count)
    assert page.is_wholly_in_view("#list > [aria-selected=true]")
    assert len(page.rows) < 100
    page.click(f"Accept all {count:,}")
    assert page.text("#plan") == f"This accepts {count:,} proposals."
    page.click("Go ahead")
    page.reload()
    assert page.text("#progress-text") == f"{count:,} of {count:,} decided"
    page.press("u")
    assert page.text("#progress-text") == f"0 of {count:,} decided"


def test_two_tabs_lose_none_of_each_others_decisions(show, page, tmp_path):
    show()
    first, address = page.driver.current_window_handle, page.driver.current_url
    page.driver.switch_to.new_window("tab")
    page.open(address)
    page.search("oboe")
    page.press("r")
    page.driver.close()
    page.driver.switch_to.window(first)
    page.until(lambda: page.text("#count") == "(1)")
    page.search("cello")
    page.press("a")
    assert page.download(tmp_path / "d.txt") == [
        line("accept", "Cello", "Bowed"),
        line("reject", "Oboe", "Wind"),
    ]


def test_the_queue_starts_with_doubt_and_skips_what_decisions_settle(music, page, tmp_path):
    # No axiom is certain, so all are suggestions.
    kg2tax.induce(music, min_probability=1).report(tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    page.select("kind", "suggested")
    page.search("viola")
    assert page.chosen.startswith("Viola perhaps under")
    asked = len(page.rows)
    page.press("p", "painter", "ENTER")
    assert page.text("#progress-text").startswith(f"{asked} of ")
    assert all("→ Painter" in row for row in page.rows)

    # The published method's doubt is in the counts: few subjects, or exceptions.
    kg2tax.induce(music, method="smict").report(tmp_path / "smict.html")
    page.open(tmp_path / "smict.html")
    assert page.rows[0].startswith("Viola under Bowed")


def paths(page):
    """The rows of the tree that are open, each with its level."""
    return page.run(
        """return [...document.querySelectorAll("#list > div")].map(
            (row) => row.ariaLevel + " " + row.querySelector(".grow").innerText)"""
    )


def test_the_tree_follows_marks_drags_merges_and_new_classes(show, page, tmp_path):
    show()
    page.find("[value=tree]").click()
    page.drag("Oboe", "Bowed")
    assert page.text("#said") == "Moved Oboe under Bowed."
    page.drag("Instrument", "Violin")
    assert "would close a cycle" in page.text("#said")
    page.row("Poet").click()
    page.press("x")
    page.row("Painter").click()
    page.press("x", "p", "Artist", "ENTER")
    assert "1 Artist" in paths(page)
    page.row("Gomringer").click()
    page.press("t")
    assert page.text("#unplaced") == "2"
    page.press("d")
    page.row("Viola").click()
    page.press("m", "violin", "ENTER")
    assert not any(row.endswith(("Viola", "Eugen")) for row in paths(page))
    page.download(file := tmp_path / "d.txt")
    rerun = show(decisions=file)
    above = set(rerun.to_frame().select("child_label", "parent_label").rows())
    assert above >= {("Oboe", "Bowed"), ("Poet", "Artist"), ("Painter", "Artist")}
    assert len(above) == 8 and rerun.classes[EX + "Violin"].subjects == 100
    assert rerun.warnings == ()


def test_no_action_undoes_itself_or_hits_another_row(show, page, tmp_path):
    show()
    page.search("viola")
    for _ in range(2):
        page.click("Accept Viola under Bowed")
    page.search("")
    Select(page.find("#order")).select_by_value("large")
    page.find("#order").send_keys("a")
    assert page.find("#order").get_property("value") == "large"
    wanted = [line("accept", "Bowed", "Instrument"), line("accept", "Viola", "Bowed")]
    assert page.download(tmp_path / "d.txt") == wanted


def test_the_page_shows_definitions_answers_and_synonyms(page, tmp_path):
    text = typed({"Lute": 9, "Lutes": 3, "Harp": 5}) + ':Lutes skos:definition "Plucked things." .'
    data = written(tmp_path / "a.ttl", text)
    answers = written(tmp_path / "a.tsv", f"child\tparent\tsureness\n{EX}Lutes\t\tguess\n")
    kg2tax.induce(data, answers=answers).report(tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    assert page.chosen.startswith("Lutes perhaps the same as Lute")
    assert all(
        each in page.text("#detail") for each in ("Plucked things.", "none of the", "a plural")
    )
    page.press("a")
    assert page.download(tmp_path / "d.txt") == [f"merge tag <{EX}Lutes> <{EX}Lute>"]


def test_a_split_is_decided_with_one_key_beside_its_definition_and_examples(page, tmp_path):
    kg2tax.induce(MUSEUM).report(tmp_path / "m.html")
    page.open(tmp_path / "m.html")
    assert [row.split(":")[0] for row in page.rows[:3]] == [
        "Artwork by object type",
        "Person by appointment / role",
        "Artwork by style",
    ]
    page.press("j", "r")
    assert 'Artwork and (style value "Baroque")' in page.text("#detail")
    assert "Baroque object" in page.text("#detail")
    page.press("a")
    assert page.download(tmp_path / "d.txt") == [
        f"accept split <{M}Artwork> <{M}style>",
        f"reject split <{M}Person> <{M}appointment>/<{M}role>",
    ]
    shown = set(map(tuple, page.run("return writtenAxioms()")))
    assert ("Baroque", "Artwork") in shown
    assert shown == tree(kg2tax.induce(MUSEUM, decisions=tmp_path / "d.txt"))
