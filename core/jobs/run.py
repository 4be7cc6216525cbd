"""What a job sees while it runs."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from rigwatch.core.home import Home
from rigwatch.core.jobs.workers import Workers
from rigwatch.db import jobs
from rigwatch.db.database import Database, Session
from rigwatch.db.tables import Dataset, Job

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work is counted in values read. A task of this size takes a second or so.
TASK_SIZE = 20_000_000
# Opening and committing a file costs about as much as this many values.
FILE_OVERHEAD = 100_000


class Interrupted(Exception):
    """The job was cancelled, or the site is closing."""


@dataclass
class Run:
    """A job runs in a thread of the owner: it plans, hands tasks to workers, and commits."""

    job: Job
    home: Home
    database: Database
    workers: Workers
    interrupt: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def write(self) -> Iterator[tuple[Session, Dataset]]:
        """A transaction that a cancelled job never gets."""
        with self.database.write() as session:
            if self.interrupt.is_set() or jobs.state_of(session, self.job.id) != jobs.State.RUNNING:
                raise Interrupted
            yield session, session.get_one(Dataset, self.job.dataset_id)

    def report(self, session: Session, progress: float, message: str, **result: Any) -> None:
        job = session.get_one(Job, self.job.id)
        job.progress, job.message = progress, message
        if result:
            job.result = result

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], is_long: bool
    ) -> Iterator[Result]:
        """Results in order. Few tasks are handed out at a time, so that jobs take turns."""
        waiting = iter(items)
        futures: deque[Future[Result]] = deque()
        try:
            while True:
                for item in islice(waiting, self.workers.count + 1 - len(futures)):
                    futures.append(self.workers.submit(task, item, is_long))
                if not futures:
                    return
                while not wait([futures[0]], timeout=0.1).done:
                    if self.interrupt.is_set():
                        raise Interrupted
                yield futures.popleft().result()
        finally:
            for future in futures:
                future.cancel()


def batched(items: Iterable[Item], size_of: Callable[[Item], int]) -> list[list[Item]]:
    """Small items together, and each large one alone."""
    batches: list[list[Item]] = []
    filled = TASK_SIZE
    for item in items:
        size = size_of(item) + FILE_OVERHEAD
        if filled + size > TASK_SIZE:
            batches.append([])
            filled = 0
        batches[-1].append(item)
        filled += size
    return batches
