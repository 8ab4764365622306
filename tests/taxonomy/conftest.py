import pytest

from kg2tax import segments


@pytest.fixture(params=[7, segments.BLOCK], ids=["many blocks", "one block"])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(segments, "BLOCK", request.param)
