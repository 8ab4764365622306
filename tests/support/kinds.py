"""Graphs whose taxonomy is in their values, and views of the classes that are found in them."""

from collections import defaultdict

from rdflib import RDF

from kg2tax.core.resources import ONTOLOGIES

MUSEUM = ONTOLOGIES / "example-museum.ttl"
M = "http://example.org/museum#"
WORKS = {":print": 14, ":painting": 10, ":bust": 6}


def valued(sizes=WORKS, link=":type {}", of="Work"):
    """Turtle for members of a class. `link` has {} for the value, and {n} for a member's number."""
    values = [value for value, size in sizes.items() for _ in range(size)]
    return "".join(
        f":{of.split(',')[0]}{n} a :{of} ; {link.format(value, n=n)} .\n"
        for n, value in enumerate(values)
    )


def campus(person="", course=""):
    """People who study or teach, and their courses. The arguments go before their properties."""
    students = (f":s{n} {person} :memberOf :school ; :takesCourse :c{n % 24} ." for n in range(40))
    teachers = (f":t{n} {person} :memberOf :school ; :teacherOf :c{n} ." for n in range(12))
    courses = (f":c{n} {course} :credits {n} ." for n in range(24))
    return "\n".join([*students, *teachers, *courses, ""])


CAMPUS = campus()


def defined(result):
    return {each.label: each.subjects for each in result.classes.values() if each.definition}


def iri_of(result, label):
    (iri,) = {c.iri for split in result.splits for c in split.classes if c.label == label}
    return iri


def tree(result):
    return set(result.to_frame().select("child_label", "parent_label").rows())


def members(result):
    """Of each defined class, as `add_types` has written them."""
    found = defaultdict(set)
    for subject, kind in result.to_rdflib().subject_objects(RDF.type):
        if str(kind) in result.classes and result.classes[str(kind)].definition:
            found[str(kind)].add(str(subject))
    return dict(found)
