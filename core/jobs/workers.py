"""The worker processes. They read and write files, and never open the database."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from pebble import ProcessPool

# Each worker may hold a gigabyte or more.
MAX_WORKERS = 8


class Workers:
    """Two pools, started on first use, so that short work never waits behind long work."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.count = min(cores or 1, MAX_WORKERS)
        self._pools: dict[bool, ProcessPool] = {}
        self._lock = threading.Lock()

    def submit(self, task: Callable[[Any], Any], argument: Any, is_long: bool) -> Future[Any]:
        """Cancelling the future ends the task's process, and a new one takes its place."""
        with self._lock:
            pool = self._pools.get(is_long)
            if pool is None or not pool.active:
                if pool is not None:
                    _stop(pool)
                pool = self._pools[is_long] = ProcessPool(
                    max_workers=self.count if is_long else 1,
                    initializer=_prepare_worker,
                    context=multiprocessing.get_context("spawn"),
                )
            return pool.schedule(task, [argument])

    def stop(self) -> None:
        with self._lock:
            while self._pools:
                _stop(self._pools.popitem()[1])


def _stop(pool: ProcessPool) -> None:
    pool.stop()
    pool.join()


def _prepare_worker() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # One thread each, at a lower priority, keeps the pages quick while workers are busy. The
    # variables reach libraries that load later; the calls, those that are loaded already.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    import threadpoolctl

    threadpoolctl.threadpool_limits(1)
    if hasattr(os, "nice"):
        os.nice(5)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
