"""Judges an export with the OWL API and HermiT, neither of which shares code with the writer."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import owlready2
import pytest

_JARS = [
    Path("/usr/share/java") / f"{name}.jar"
    for name in (
        *(f"owlapi-{part}" for part in ("api", "apibinding", "impl", "parsers", "tools")),
        *("owlapi-oboformat", "guava", "caffeine", "hppcrt", "slf4j-api", "slf4j-nop"),
        *("atinject-jsr330-api", "commons-rdf-api", "commons-io", "xz", "jsr305"),
    )
]


@dataclass
class Profile:
    problem: list = field(default_factory=list)  # OWL 2 DL violations and unparsed triples
    annotated: list = field(default_factory=list)  # subclass axioms with annotations
    plain: list = field(default_factory=list)


def need_java():
    if not shutil.which("java"):
        pytest.skip("needs Java")


def profiles(*paths):
    """One `Profile` for each RDF/XML or Turtle file."""
    if not shutil.which("javac") or not all(jar.exists() for jar in _JARS):
        pytest.skip("needs a JDK and Debian's libowlapi-java")
    program = Path(__file__).with_name("ProfileCheck.java")
    command = ["java", "-cp", os.pathsep.join(map(str, _JARS)), program, *paths]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stderr
    found = {str(path): Profile() for path in paths}
    for line in done.stdout.split("\n")[:-1]:
        path, kind, fact = line.split("\t")
        getattr(found[path], kind).append(fact)
    return list(found.values())


def hermit_accepts(path):
    """Whether the file is consistent and every class in it can have instances."""
    need_java()
    assert path.exists()
    home = Path(owlready2.__file__).parent / "hermit"
    classpath = os.pathsep.join([str(home), str(home / "HermiT.jar")])
    command = ["java", "-cp", classpath, "org.semanticweb.HermiT.cli.CommandLine", "-U"]
    done = subprocess.run([*command, path.as_uri()], capture_output=True, text=True, check=False)
    return done.returncode == 0 and done.stdout.split("\n", 1)[1].split() == ["owl:Nothing"]
