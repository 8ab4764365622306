"""Installs kg2tax outside the checkout, as a user would."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kg2tax

ROOT = Path(__file__).parent.parent
SHIPPED = ["kg2tax", "queries", "ontologies", "pyproject.toml", "README.md", "LICENSE", "licenses"]


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_finds_its_queries_templates_and_weights(tmp_path, route, oxigraph):
    project, site = tmp_path / "project", tmp_path / "site"
    project.mkdir()
    for name in SHIPPED:
        copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
        copy(ROOT / name, project / name)
    if route == "wheel":
        call(sys.executable, "-m", "build", cwd=project)
        (package,) = (project / "dist").glob("*.whl")
    else:
        call("git", "init", cwd=project)
        call("git", "add", ".", cwd=project)
        author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        call("git", *author, "commit", "--no-gpg-sign", "-m", "Add the project", cwd=project)
        package = f"git+{project.as_uri()}"
    call(
        sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package, cwd=tmp_path
    )
    shutil.rmtree(project)
    (about,) = site.glob("kg2tax-*.dist-info")
    assert "MIT AND Apache-2.0 AND LicenseRef-WordNet" in (about / "METADATA").read_text()
    notices = "".join(path.read_text() for path in about.glob("licenses/licenses/*"))
    assert all(name in notices for name in ("Princeton", "MiniLM", "Apache License", "Wikidata"))

    # A module in the working folder comes before the checkout's.
    place = call(
        sys.executable, "-c", "import kg2tax.core.resources as r; print(r.ONTOLOGIES)", cwd=site
    )
    assert place.startswith(str(site))
    oxigraph.load(Path(place.strip()) / "example.ttl")
    outputs = ("-o", "out.owl", "--report", "out.html", "--json")
    printed = call(sys.executable, "-m", "kg2tax", "induce", oxigraph.query_url, *outputs, cwd=site)
    assert json.loads(printed)["summary"]["classes"] == 49
    # The page holds the templates and scripts, and the probabilities that the weights give.
    kg2tax.induce(oxigraph.query_url).report(tmp_path / "expected.html")
    assert (site / "out.html").read_bytes() == (tmp_path / "expected.html").read_bytes()
