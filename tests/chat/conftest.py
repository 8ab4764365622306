import pytest

from tests.support.graphs import typed, written

HEADS = ("Lamp", "Chair", "Table", "Pump", "Valve", "Sensor")
OBVIOUS = {f"{kind}{head}": head for head in HEADS for kind in ("Garden", "Office", "Steel")}
# Neither counts nor words show these.
HIDDEN = {
    "Zorp": "Lamp",
    "Blick": "Chair",
    "Quux": "Pump",
    "Chair": "Furniture",
    "Table": "Furniture",
}


@pytest.fixture
def shop(tmp_path, chat):
    """A graph with one type for each subject, whose hierarchy the model knows."""
    chat.parents = OBVIOUS | HIDDEN
    return written(
        tmp_path / "shop.ttl", typed(dict.fromkeys([*chat.parents, *HEADS, "Furniture"], 5))
    )
