"""Starts or joins a Dask cluster, and runs tasks on it."""

import logging
import os
import warnings
import weakref
from collections.abc import Sequence
from typing import Any

from distributed import Client, KilledWorker, LocalCluster, as_completed

from kg2tax.core.errors import EndpointError, LimitError, UsageError
from kg2tax.options import Progress
from kg2tax.rdf.addresses import safe_address

_PATIENCE_SECONDS = 30


class Scheduler:
    """A local cluster lives as long as this object does."""

    def __init__(self, address: str, progress: Progress) -> None:
        self._progress = progress
        cluster = _local_cluster() if address == "local" else None
        try:
            self.client: Any = Client(cluster or address, set_as_default=False, timeout=10)
            self.client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except ValueError as error:
            raise UsageError(
                "`scheduler` takes 'local' or an address like tcp://host:8786."
            ) from error
        except OSError as error:
            shown = safe_address(address)
            cause = f"Found no Dask scheduler with workers at {shown}."
            raise EndpointError(cause, url=shown) from error
        weakref.finalize(self, _close, self.client, cluster)

    def start(self, tasks: Sequence[Any]) -> list[Any]:
        """A future for each task of one graph."""
        with warnings.catch_warnings():
            # Dask takes a large graph for a sign of data in it. This one holds only tasks.
            warnings.filterwarnings("ignore", "Sending large graph")
            return list(self.client.compute(tasks))

    def gather(self, futures: Sequence[Any], step: str) -> list[Any]:
        """Results in the order given. The first failure ends the wait."""
        try:
            finished = as_completed(futures, loop=self.client.loop)
            for done, future in enumerate(finished, start=1):
                if future.status != "finished":
                    future.result()
                self._progress(step, done, len(futures))
            return list(self.client.gather(futures))
        except KilledWorker as error:
            raise LimitError(
                "Workers keep dying on one task, most likely for lack of memory.",
                "Give each 1 GB for every thread, and split large compressed files.",
            ) from error
        finally:
            # A failed future keeps its error, whose traceback would keep this object alive.
            self.client.cancel([future for future in futures if future.status != "finished"])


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
