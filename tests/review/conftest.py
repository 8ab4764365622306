import pytest

from tests.support.graphs import typed, written

# Evident enough for any method. One viola is not stated to be bowed.
INSTRUMENTS = {
    "Violin Bowed Instrument": 60,
    "Viola Bowed Instrument": 39,
    "Viola Instrument": 1,
    "Cello Bowed Instrument": 30,
    "Flute Wind Instrument": 45,
    "Oboe Wind Instrument": 25,
    "Poet Person": 50,
    "Gomringer Person": 20,
    "Painter Person": 35,
}
LABELS = """
:Gomringer rdfs:label "Gomringer, Eugen" .
:Viola-Instrument-0 rdfs:label "The odd viola" .
"""


@pytest.fixture
def music(tmp_path):
    return written(tmp_path / "music.ttl", typed(INSTRUMENTS) + LABELS)
