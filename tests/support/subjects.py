"""A graph in which some subjects lack their types."""

from tests.support.graphs import short

ONTOLOGY = ":poster rdfs:range :Image . :Image a owl:Class . :Musician rdfs:subClassOf :Person ."


def people_and_films():
    """Every fifth subject has no type, musician1 is only a person, and film1 is called a city."""
    lines = []
    for n in range(60):
        lines += [
            f":film{n} :director :writer{n} ; :minutes {n} ; :poster :image{n} .",
            f":musician{n} :plays :instrument{n % 3} ; :bornIn :city{n} .",
            f":writer{n} :bornIn :city{n} .",
        ]
        if n % 5:
            lines += [
                f":film{n} a :{'City' if n == 1 else 'Film'} .",
                f":musician{n} a :Person{', :Musician' * (n > 1)} .",
                f":writer{n} a :Person, :Writer .",
                f":city{n} a :City .",
            ]
    return "\n".join([*lines, *(f":instrument{n} a :Instrument ." for n in range(3))])


def written_types(result):
    return {tuple(map(short, row)) for row in result.to_frame().select("subject", "type").rows()}
