"""Starts or joins a Dask cluster, runs tasks on it, and gives its workers a place to write."""

import logging
import os
import re
import secrets
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import fsspec
from distributed import Client, KilledWorker, LocalCluster, as_completed

from kg2tax.core.errors import EndpointError, LimitError, OutputError, UsageError
from kg2tax.options import Progress
from kg2tax.rdf.addresses import safe_address

_PATIENCE_SECONDS = 30
_PART_NAME = re.compile(r"memberships-\d{5,}\.nt")


class Workers:
    """A local cluster lives as long as this object does."""

    def __init__(self, address: str, progress: Progress) -> None:
        self._progress = progress
        cluster = _local_cluster() if address == "local" else None
        try:
            self._client: Any = Client(cluster or address, set_as_default=False, timeout=10)
            self._client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except ValueError as error:
            cause = "`scheduler` takes 'local' or an address like tcp://host:8786."
            raise UsageError(cause) from error
        except OSError as error:
            shown = safe_address(address)
            cause = f"Found no Dask scheduler with workers at {shown}."
            raise EndpointError(cause, url=shown) from error
        weakref.finalize(self, _close, self._client, cluster)

    def start(self, tasks: Sequence[Any]) -> list[Any]:
        """A future for each task of one graph."""
        with warnings.catch_warnings():
            # Dask takes a large graph for a sign of data in it. This one holds only tasks.
            warnings.filterwarnings("ignore", "Sending large graph")
            return list(self._client.compute(tasks))

    def map(self, step: str, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        return self.gather(step, self._client.map(work, *arguments, pure=False))

    def gather(self, step: str, futures: Sequence[Any]) -> list[Any]:
        """Results in the order given. The first failure ends the wait."""
        try:
            finished = as_completed(futures, loop=self._client.loop)
            for done, future in enumerate(finished, start=1):
                if future.status != "finished":
                    future.result()
                self._progress(step, done, len(futures))
            return list(self._client.gather(futures))
        except KilledWorker as error:
            raise LimitError(
                "Workers keep dying on one task, most likely for lack of memory.",
                "Give each 1 GB for every thread, and split large compressed files.",
            ) from error
        finally:
            # A failed future keeps its error, whose traceback would keep this object alive.
            self._client.cancel([future for future in futures if future.status != "finished"])


def _local_cluster() -> Any:
    return LocalCluster(
        n_workers=os.cpu_count(),
        threads_per_worker=1,
        host="127.0.0.1",
        # With None, Dask would still take its usual port, and complain if that is in use.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        # There is a process for each core already.
        env={"POLARS_MAX_THREADS": "1"},
        silence_logs=logging.CRITICAL,
    )


def _close(client: Any, cluster: Any) -> None:
    client.close()
    if cluster:
        cluster.close()


@contextmanager
def replacing_parts(url: str) -> Iterator[Callable[[int, bytes], None]]:
    """A function with which workers write a numbered part file.

    The files go to a fresh folder, which takes the place of `url` once all went well.
    """
    shown = safe_address(url)
    try:
        filesystem, folder = fsspec.url_to_fs(url)
        folder = folder.rstrip("/")
        earlier = filesystem.ls(folder, detail=False) if filesystem.exists(folder) else None
        if not all(_PART_NAME.fullmatch(name.rpartition("/")[2]) for name in earlier or ()):
            raise OutputError(f"{shown} holds more than kg2tax's part files.", target=shown)
        draft = f"{folder}.kg2tax-{secrets.token_hex(6)}"
        filesystem.mkdir(draft)
        try:
            yield lambda at, lines: filesystem.pipe_file(f"{draft}/memberships-{at:05}.nt", lines)
        except BaseException:
            filesystem.rm(draft, recursive=True)
            raise
        # The old folder is set aside first, so that one whole set of parts exists at all times.
        if earlier is not None:
            filesystem.mv(folder, f"{draft}.old", recursive=True)
        filesystem.mv(draft, folder, recursive=True)
        if earlier is not None:
            filesystem.rm(f"{draft}.old", recursive=True)
    except (OSError, ImportError) as error:
        raise OutputError(f"Cannot write to {shown}: {error}.", target=shown) from error
