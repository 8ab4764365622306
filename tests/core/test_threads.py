import threading
from itertools import count, islice

import pytest

from kg2tax.core.threads import meanwhile, on_threads


def test_results_come_in_order_although_the_first_ends_last(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    second_is_done = threading.Event()

    def work(item):
        if item == 0:
            assert second_is_done.wait(30)
        if item == 1:
            second_is_done.set()
        return item

    assert list(on_threads(work, range(9))) == list(range(9))


def test_only_a_few_items_are_made_ahead():
    made = count()
    assert list(islice(on_threads(str, made, most=2), 3)) == ["0", "1", "2"]
    assert next(made) <= 5


def test_a_fault_reaches_the_caller_after_the_results_before_it():
    results = on_threads(lambda item: 6 // item, [3, 2, 0, 1])
    assert (next(results), next(results)) == (2, 3)
    with pytest.raises(ZeroDivisionError):
        next(results)
    with pytest.raises(ZeroDivisionError):
        meanwhile(lambda: 1 // 0)()
