import pytest


def slow(*values):
    """Further values of one parameter, which only the slow tier tries."""
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]
