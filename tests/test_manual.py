"""Runs the manual, each page from top to bottom in a folder of its own.

- A `console` block holds commands after `$`, each followed by what it prints. `…` stands for
  anything.
- A `text NAME` block is a file that later commands read.
- A `python` block is run, and a `sparql` block must find something in the example's result.

The URLs in the manual are served by real stores. They hold the example graph, except the
tutorial's, which the tutorial fills itself.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import requests
from click.testing import CliRunner

import kg2tax
from kg2tax.cli import main
from tests.support.graphs import EXAMPLE
from tests.support.owl_checks import need_java

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
README = PAGES[0].read_text("utf-8")
BLOCK = re.compile(r"^```(console|text|python|sparql) ?(\S*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
TUTORIAL_STORE = "http://localhost:3030/music/"
STORES = {
    TUTORIAL_STORE: "fuseki-memory",
    "http://localhost:3030/films/": "fuseki-memory",
    "http://localhost:8890/": "virtuoso-debian",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "ontologies", tmp_path / "ontologies")
    monkeypatch.chdir(tmp_path)


def post(header_flag, header, data_flag, file, url):
    """Does what the manual's one form of `curl` does."""
    assert (header_flag, data_flag, file[0]) == ("-H", "--data-binary", "@")
    headers = dict([header.split(": ")])
    requests.post(url, Path(file[1:]).read_bytes(), headers=headers).raise_for_status()


def run_console(block):
    for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        line, _, shown = step.partition("\n")
        program, *arguments = shlex.split(line)
        if program == "curl":
            post(*arguments)
            continue
        assert program.endswith("kg2tax")
        if "--check" in arguments:
            need_java()
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        found_errors = re.search(r"^[1-9][\d,]* errors?, ", done.stdout, re.MULTILINE)
        assert done.exit_code == bool(found_errors), f"{line}\n{done.output}"
        pattern = ".*".join(re.escape(part.strip("\n")) for part in shown.split("…"))
        assert not shown or re.fullmatch(pattern + "\n?", done.stdout, re.DOTALL), done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_do_what_the_page_says(page, folder, monkeypatch, empty_store):
    blocks, names = BLOCK.findall(page.read_text("utf-8")), {}
    for url, kind in STORES.items():
        if any(url in text for *_, text in blocks):
            store = empty_store(kind)
            if url != TUTORIAL_STORE:
                store.load(EXAMPLE)
            base = store.query_url.removesuffix("sparql")
            blocks = [(*head, text.replace(url, base)) for *head, text in blocks]
            monkeypatch.setenv("KG2TAX_PASSWORD", store.password or "")
    for language, name, text in blocks:
        if language == "console":
            run_console(text)
        elif language == "python":
            exec(text, names)
        elif language == "sparql" and "kg2tax:" in text:
            assert len(kg2tax.induce(EXAMPLE).to_rdflib().query(text))
        elif name:
            Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert heading in {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}
    assert page == PAGES[0] or f"(docs/{page.name})" in README


def test_the_first_command_of_the_readme_prints_what_it_shows(folder):
    first = re.search(r"&& (\S*kg2tax .*?)\n```\s+```output\n(.*?)```", README, re.DOTALL)
    run_console("$ {}\n{}".format(*first.groups()))


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = (line for line in README.splitlines() if "/pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()
