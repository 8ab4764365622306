"""Spreads work over the cores. numpy, scipy and polars compute outside the interpreter's lock.

Results always come in order, so the number of cores changes no result. scipy sorts a sparse matrix
in place when it looks an entry up, so two threads may share only one that is sorted already.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each holds a piece of the work in memory, and more would mostly wait for the lock.
_MOST_THREADS = 4


def on_threads(
    work: Callable[[Item], Result], items: Iterable[Item], most: int = _MOST_THREADS
) -> Iterator[Result]:
    """As `map`, with a few items in work while the caller makes the next ones.

    >>> list(on_threads(abs, range(-2, 2)))
    [2, 1, 0, 1]
    """
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    threads = min(os.cpu_count() or 1, most, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        # An iterator lets go of the list at its end, and the first items are then freed.
        items, first = chain(iter(first), items), []
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def meanwhile(job: Callable[[], Result]) -> Callable[[], Result]:
    """Starts a job beside the caller's own work. Calling what is returned waits for the result."""
    pool = ThreadPoolExecutor(1)
    started = pool.submit(job)
    pool.shutdown(wait=False)
    return started.result
