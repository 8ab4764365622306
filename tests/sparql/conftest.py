import types
from pathlib import Path

import pytest

from kg2tax.sparql import connection
from tests.sparql.relay import Relay

pytest.register_assert_rewrite("tests.sparql.samples")


@pytest.fixture(autouse=True)
def journals(tmp_path_factory, monkeypatch):
    """Where a sample keeps its answers, in place of the user's cache."""
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    return cache / "kg2tax" / "samples"


@pytest.fixture
def relay():
    """Takes what `Relay` takes, and gives one that runs until the test ends."""
    started = []

    def start(*arguments, **options):
        started.append(Relay(*arguments, **options))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture
def zoo(oxigraph):
    oxigraph.load(Path(__file__).with_name("awkward.ttl"))
    return oxigraph


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the client would have waited between attempts."""
    waited = []
    clock = types.SimpleNamespace(sleep=waited.append)
    monkeypatch.setattr(connection, "time", clock)
    return waited
