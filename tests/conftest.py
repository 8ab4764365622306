import os
from pathlib import Path

import pytest

from kg2tax.core import arrays

pytest_plugins = ["tests.stores.fixtures", "tests.support.browser", "tests.support.chat"]

ROOT = Path(__file__).parent.parent
SLOW_FIXTURES = {"start_store", "browser", "shared_data"}


def _shared(name):
    folder = ROOT.parent / "shared" / name
    if not folder.is_dir():
        pytest.skip(f"the public data is not in ../shared/{name}")
    return folder


@pytest.fixture(scope="session")
def shared_data():
    return _shared("data")


@pytest.fixture(scope="session")
def shared_inputs():
    return _shared("inputs")


def pytest_configure(config):
    """The quick tier's workers have a core each, and tiny graphs, so more threads only wait."""
    if config.getoption("numprocesses", None) and config.option.markexpr == "not slow":
        os.environ.update(OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(params=[7, arrays.BLOCK], ids=["many blocks", "one block"])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", request.param)
