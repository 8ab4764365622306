"""A pytest plugin: servers that start once, and are empty at the start of each test."""

import contextlib

import pytest

from tests.stores import STORES, NotInstalledError, Oxigraph


@pytest.fixture(scope="session")
def start_store(tmp_path_factory):
    """Takes a store's class and options. Gives a context in which that server runs."""

    @contextlib.contextmanager
    def start(kind, **options):
        server = kind(tmp_path_factory.mktemp("store"), **options)
        try:
            server.start()
        except NotInstalledError as error:
            pytest.skip(str(error))
        try:
            yield server
        finally:
            server.kill()

    return start


@pytest.fixture(scope="session")
def empty_store(start_store):
    """Takes a key of `STORES`. Gives that server, running and without data."""
    running = {}
    with contextlib.ExitStack() as servers:

        def empty(name):
            if name not in running:
                running[name] = servers.enter_context(start_store(STORES[name]))
            running[name].clear()
            return running[name]

        yield empty


@pytest.fixture(params=STORES)
def store(request, empty_store):
    """Each store in turn."""
    return empty_store(request.param)


@pytest.fixture(
    params=[
        name if name == "oxigraph" else pytest.param(name, marks=pytest.mark.slow)
        for name in STORES
    ]
)
def any_store(request):
    """Each store in turn, of which Oxigraph is also in the quick tier."""
    if request.param == "oxigraph":
        return request.getfixturevalue("quick_store")
    return request.getfixturevalue("empty_store")(request.param)


@pytest.fixture(params=["oxigraph", "fuseki-memory", "virtuoso-debian", "virtuoso-7.2.16"])
def usual_store(request, empty_store):
    """Fewer stores, for tests that are costly or that vary what no store decides."""
    return empty_store(request.param)


@pytest.fixture
def oxigraph(empty_store):
    return empty_store("oxigraph")


@pytest.fixture(scope="session")
def _in_memory(tmp_path_factory):
    with Oxigraph(tmp_path_factory.mktemp("store"), on_disk=False) as server:
        yield server


@pytest.fixture
def quick_store(_in_memory):
    """An empty Oxigraph for the quick tier. It comes with the `test` extra, and starts at once."""
    _in_memory.clear()
    return _in_memory
