"""Small graphs, and plain views of results to compare them by."""

import json
import random

from click.testing import CliRunner

from kg2tax.cli import main
from kg2tax.core.resources import ONTOLOGIES
from kg2tax.rdf.terms import local_name
from kg2tax.rdf.vocabulary import PREFIXES, TYPE

EX = "http://example.org/kitchen#"
EXAMPLE = ONTOLOGIES / "example.ttl"
EXAMPLE_GOLD = ONTOLOGIES / "example-gold.ttl"
EXAMPLE_ONTOLOGY = ONTOLOGIES / "example-ontology.ttl"
HEADER = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in {"": EX, **PREFIXES}.items())

# How many subjects have each set of types.
KITCHEN = {"Apple Fruit": 9, "Pêche Fruit": 7, "Plum Fruit": 6, "Fork Tool": 8, "Knife Tool": 5}
KITCHEN_EDGES = {tuple(types.split()) for types in KITCHEN}


def typed(sizes, predicate=TYPE):
    """N-Triples, which are Turtle too."""
    return "".join(
        f"<{EX}{types.replace(' ', '-')}-{number}> {predicate} <{EX}{name}> .\n"
        for types, size in sizes.items()
        for number in range(size)
        for name in types.split()
    )


def written(path, text):
    """Saves text, with the prefixes in front if the file is Turtle."""
    path.write_text((HEADER if path.suffix == ".ttl" else "") + text, encoding="utf-8")
    return path


def random_sizes(seed, classes=14):
    """A random tree whose subjects sometimes lack an ancestor or have a stray type."""
    rng = random.Random(seed)
    lines = [[]]
    for number in range(classes):
        lines.append([f"C{number}", *rng.choice(lines)])
    sizes = {}
    for _ in range(classes * 20):
        own, *above = rng.choice(lines[1:])
        types = {own, *(name for name in above if rng.random() > 0.05)}
        if rng.random() < 0.03:
            types.add(f"C{rng.randrange(classes)}")
        key = " ".join(sorted(types))
        sizes[key] = sizes.get(key, 0) + 1
    return sizes


def short(iri):
    return local_name(f"<{iri}>")


def edges(result):
    return {(short(axiom.child), short(axiom.parent)) for axiom in result.axioms}


def outcome(result):
    return result.axioms, result.clusters, result.memberships()


def run(*arguments, status=0, **options):
    """Runs the command line in this process. An exception that escapes it fails the test."""
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert done.exit_code == status, done.output
    return done


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)
