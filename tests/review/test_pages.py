from playwright.sync_api import expect

import kg2tax
from tests.support.graphs import (
    EXAMPLE,
    EXAMPLE_GOLD,
    EXAMPLE_ONTOLOGY,
    KITCHEN,
    edges,
    run,
    typed,
    written,
)

MUSIC = "http://example.org/music#"


def downloaded(page, path):
    with page.expect_download() as download:
        page.locator("#download").press("Enter")
    download.value.save_as(path)
    return path


def test_from_search_to_a_decision_by_keyboard_alone(tmp_path, open_page):
    earlier = written(tmp_path / "earlier.txt", f"reject {MUSIC}Viola {MUSIC}BowedInstrument")
    run("induce", EXAMPLE, "--decisions", earlier, "--report", tmp_path / "r.html")
    page = open_page(tmp_path / "r.html")
    page.keyboard.press("/")
    page.keyboard.type("song")
    page.keyboard.press("Enter")
    detail = page.locator("#detail")
    expect(detail).to_contain_text("Support 38 of 42")
    expect(detail).to_contain_text("item/song-")
    page.keyboard.press("Enter")
    for _ in range(5):  # past two steps of the path, the parent and Accept
        page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("rejected")
    decided = edges(kg2tax.induce(EXAMPLE, decisions=downloaded(page, tmp_path / "d.txt")))
    assert decided.isdisjoint({("Song", "VocalWork"), ("Viola", "BowedInstrument")})


def test_clearing_a_search_shows_the_chosen_class_in_the_tree(tmp_path, open_page):
    kg2tax.induce(EXAMPLE).report(tmp_path / "r.html")
    page = open_page(tmp_path / "r.html")
    page.locator("#search").fill("cello")
    page.keyboard.press("Enter")
    page.locator("#search").fill("")
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("Cello")


def test_the_tree_opens_and_closes_and_the_icicle_zooms(tmp_path, open_page):
    kg2tax.induce(EXAMPLE).report(tmp_path / "r.html")
    page = open_page(tmp_path / "r.html")
    musician = page.get_by_role("treeitem").filter(has_text="Musician")
    page.get_by_role("treeitem").first.press("ArrowLeft")
    expect(musician).to_have_count(0)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    expect(musician).to_be_focused()
    expect(page.locator("#detail h2")).to_have_text("Musician")
    boxes = page.locator("#icicle div")
    boxes.get_by_text("Place", exact=True).click()
    expect(boxes.first).to_have_text("Place")
    page.get_by_text("Zoom out").click()
    expect(boxes.first).to_have_text("All subjects")


def test_labels_stay_text_on_every_page(tmp_path, open_page):
    label = "</script><img src=x onerror=alert(1)><!--"
    axioms = f":Fruit rdfs:label '{label}' . :Apple rdfs:subClassOf :Fruit ."
    data = written(tmp_path / "<img src=y>.ttl", typed(KITCHEN) + axioms)
    for number, result in enumerate((kg2tax.induce(data), kg2tax.audit(data))):
        result.report(tmp_path / f"{number}.html")
        page = open_page(tmp_path / f"{number}.html")
        expect(page.locator("main")).to_contain_text(label)
        expect(page.locator("img")).to_have_count(0)


def test_a_huge_taxonomy_builds_only_what_is_shown(tmp_path, open_page, shared_data):
    kg2tax.induce(shared_data / "taxonomy" / "life.nt.gz").report(tmp_path / "r.html")
    page = open_page(tmp_path / "r.html")
    page.fill("#search", "a")
    expect(page.get_by_role("treeitem").last).to_contain_text("more")
    page.fill("#search", "Zyrphelis")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("Zyrphelis")
    assert page.locator("*").count() < 5000


def test_audit_page(tmp_path, open_page):
    run("audit", EXAMPLE, "--ontology", EXAMPLE_ONTOLOGY, "--report", tmp_path / "a.html", status=1)
    page = open_page(tmp_path / "a.html")
    expect(page.locator("#findings tr").first).to_contain_text("Flute is asserted under Brass")
    page.select_option("#kind", "missing")
    page.fill("#search", "harp")
    page.get_by_role("button", name="Accept").click()
    lines = downloaded(page, tmp_path / "d.txt").read_text().splitlines()
    assert lines[1:] == [f"accept <{MUSIC}Harp> <{MUSIC}PluckedInstrument>"]


def test_sweep_page(tmp_path, open_page):
    run("evaluate", EXAMPLE, "--gold", EXAMPLE_GOLD, "--sweep", "--report", tmp_path / "e.html")
    page = open_page(tmp_path / "e.html")
    expect(page.get_by_role("img", name="Hie-F1 against α").locator("circle")).to_have_count(19)
    expect(page.locator("tbody tr")).to_have_count(20)
