"""Made-up graphs and sentences whose relations are known."""

import json
import random
from collections import defaultdict

from tests.support.graphs import written

# Pairs by the kinds of their ends. Two relations share their subjects, and two their objects.
FILMS = {("Person", "Country"): 60, ("Person", "Studio"): 45, ("Film", "Person"): 50}
FILMS |= {("Studio", "Country"): 30}

WORDINGS = {
    "birth": (
        ["was born in", "was born and raised in", ", born in", "was born near"],
        ["Lyon", "Osaka", "Lima", "Accra", "Graz", "Perth"],
        "PLACE",
    ),
    "work": (
        ["works for", "has worked for", "now works at", ", who works for"],
        ["Acme Ltd", "Borealis Ltd", "Cobalt Inc", "Delta Inc", "Ember Ltd"],
        "COMPANY",
    ),
    "music": (
        ["plays the", "learned to play the", "played the", "also plays"],
        ["oboe", "cello", "harp", "tuba", "sitar"],
        "INSTRUMENT",
    ),
}
NAMES = ["Ana", "Bo", "Chidi", "Dana", "Emil", "Farah", "Goran", "Hana", "Ivo", "Jun"]


def vague_graph(path, sizes=FILMS, seed=0, extra="", predicate="dct:relation"):
    """Turtle in random order. A node is called after its kind, such as :Person-3."""
    rng = random.Random(seed)
    lines = set()
    for (subject, object_), size in sizes.items():
        for number in rng.sample(range(400), size):
            ends = {f":{subject}-{number // 20}": subject, f":{object_}-{number % 20}": object_}
            lines.add(f":{subject}-{number // 20} {predicate} :{object_}-{number % 20} .\n")
            lines |= {f'{node} a :{kind} ; foaf:status "x" .\n' for node, kind in ends.items()}
    return written(path, "".join(rng.sample(sorted(lines), len(lines))) + extra)


def kinds_by_cluster(result):
    found = defaultdict(set)
    for *ends, cluster in result.pairs().iter_rows():
        found[cluster].add(tuple(end.partition("#")[2].partition("-")[0] for end in ends))
    return dict(found)


def sentences(size, seed=0, relations=tuple(WORDINGS)):
    rng = random.Random(seed)
    records = []
    for number in range(size):
        relation = relations[number % len(relations)]
        phrases, things, kind = WORDINGS[relation]
        opening = rng.choice(["", "Today ", "We hear that ", "It seems "])
        name, thing = rng.choice(NAMES), rng.choice(things)
        text = f"{opening}{name} {rng.choice(phrases)} {thing}"
        records.append(
            {
                "text": text + rng.choice([".", ", they say.", " too."]),
                "e1": [len(opening), len(opening) + len(name)],
                "e2": [len(text) - len(thing), len(text)],
                "type1": "PERSON",
                "type2": kind,
                "relation": relation,
            }
        )
    return records


def json_lines(path, records):
    return written(path, "".join(f"{json.dumps(record)}\n" for record in records))
