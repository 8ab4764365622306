import random

import pyoxigraph
import pytest

from kg2tax.sources.files.lines import check_lines

PIECES = [
    *'ab9/#?%:@.-_ \t"\\<>[]{}|^`é\x7f\x01\u2028\ufffe\U0001f600',
    *["%41", "%4", "\\u0041", "\\n", '\\"', "\\'", "//", ":80", " .", " <http://g/>"],
]
SUFFIXES = [
    *["", "", "@en", "@EN", "@en-GB", "@en-gb", "@e", "@en--ltr", "^^<http://a/t>"],
    "^^<http://www.w3.org/2001/XMLSchema#string>",
    "^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#langString>",
]


def random_line(rng):
    def noise():
        return "".join(rng.choices(PIECES, k=rng.choice([0, 0, 0, 1, 2])))

    def iri():
        return f"<{rng.choice(['http://a.b/', 'http://a.b', 'urn:x'])}{noise()}>"

    def node():
        return rng.choice([iri(), iri(), f"_:b{noise()}"])

    value = rng.choice(
        [node(), f'"x{noise()}"{rng.choice(SUFFIXES)}', f"<<( {iri()} {iri()} _:b )>>"]
    )
    return " ".join([node(), iri(), value, *[node()] * rng.randrange(2), "."])


@pytest.mark.parametrize("seed", range(5))
def test_the_shortcut_agrees_with_the_parser_on_every_line(seed):
    rng = random.Random(seed)
    lines = [random_line(rng) for _ in range(4000)]
    quads, refused = [], []
    for number, line in enumerate(lines, start=1):
        try:
            parsed = list(
                pyoxigraph.parse(line.replace(SUFFIXES[-1], ""), pyoxigraph.RdfFormat.N_QUADS)
            )
        except SyntaxError:
            refused.append(number)
            continue
        for quad in parsed:
            value = quad.object
            value = f"<<( {value} )>>" if isinstance(value, pyoxigraph.Triple) else str(value)
            graph = str(quad.graph_name).replace("DEFAULT", "")
            quads.append((str(quad.subject), str(quad.predicate), value, graph))
    block = check_lines("\n".join(lines).encode())
    few = [check_lines("\n".join(lines[at : at + 50]).encode()) for at in range(0, 500, 50)]
    assert [row for part in few for row in part.quads.rows()] == quads[
        : sum(len(part.quads) for part in few)
    ]
    assert min(len(quads), len(refused)) > 500
    assert sorted(block.quads.rows()) == sorted(quads)
    assert [flaw.line for flaw in block.flaws] == refused
