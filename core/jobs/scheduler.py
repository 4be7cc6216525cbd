"""Starts queued jobs, and records how they end."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor

from pebble import ProcessExpired

from rigwatch.core.errors import RigwatchError
from rigwatch.core.home import Home
from rigwatch.core.jobs import kinds
from rigwatch.core.jobs.run import Interrupted, Run
from rigwatch.core.jobs.workers import Workers
from rigwatch.db import jobs
from rigwatch.db.database import Database
from rigwatch.db.jobs import State
from rigwatch.db.tables import Job, now

MAX_ATTEMPTS = 3
POLL_S = 1.0

logger = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, home: Home, database: Database) -> None:
        self._home = home
        self._database = database
        self._workers = Workers()
        self._accepts: Callable[[Job], bool] = lambda job: True
        self._running: dict[int, tuple[Run, threading.Thread]] = {}
        self._woken = threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._loop, name="scheduler", daemon=True)

    def start(self, accepts: Callable[[Job], bool] = lambda job: True) -> None:
        """Run the jobs that `accepts` picks, including those that a crash interrupted."""
        self._accepts = accepts
        if not self._thread.is_alive():
            with self._database.write() as session:
                for job in jobs.unfinished(session):
                    if job.state == State.RUNNING:
                        _try_again(job, "Rigwatch stopped unexpectedly while this was running.")
            self._thread.start()
        self.wake()

    def wake(self) -> None:
        self._woken.set()

    def interrupt(self, job_id: int) -> None:
        """Stop a job that has been marked cancelled, and wait until it has let go of its files."""
        if running := self._running.get(job_id):
            running[0].interrupt.set()
            running[1].join()

    def stop(self) -> None:
        """Unfinished jobs go back in the queue."""
        self._closing = True
        self.wake()
        if self._thread.is_alive():
            self._thread.join()
        for job_id in list(self._running):
            self.interrupt(job_id)
        self._workers.stop()

    def _loop(self) -> None:
        while not self._closing:
            self._woken.clear()
            try:
                while not self._closing and (job := self._claim()):
                    run = Run(job, self._home, self._database, self._workers)
                    thread = threading.Thread(target=self._perform, args=[run], daemon=True)
                    self._running[job.id] = run, thread
                    thread.start()
            except Exception:
                logger.exception("The scheduler could not start a job")
            self._woken.wait(POLL_S)

    def _claim(self) -> Job | None:
        with self._database.write() as session:
            unfinished = jobs.unfinished(session)
            for job in unfinished:
                waiting = job.state == State.QUEUED and job.id not in self._running
                if waiting and self._accepts(job) and kinds.may_start(session, job, unfinished):
                    job.state, job.started_at = State.RUNNING, now()
                    job.attempts += 1
                    session.refresh(job, ["arguments"])
                    return job
        return None

    def _perform(self, run: Run) -> None:
        failure = None
        try:
            kinds.perform(run)
        except Exception as error:
            failure = error
            if not isinstance(error, RigwatchError | Interrupted):
                logger.exception("Job %d failed", run.job.id)
        try:
            with self._database.write() as session:
                job = session.get_one(Job, run.job.id)
                if job.state == State.RUNNING:
                    _record_end(job, failure)
        finally:
            del self._running[run.job.id]
            self.wake()


def _record_end(job: Job, failure: Exception | None) -> None:
    match failure:
        case None:
            jobs.finish(job, State.DONE)
        case Interrupted():
            job.state = State.QUEUED
            job.attempts -= 1
        case RigwatchError():
            jobs.finish(job, State.FAILED, str(failure))
        case ProcessExpired() | BrokenExecutor():
            _try_again(job, "A worker process died, perhaps for want of memory.")
        case _:
            _try_again(job, f"{type(failure).__name__}: {failure}".splitlines()[0])


def _try_again(job: Job, error: str) -> None:
    if job.attempts < MAX_ATTEMPTS:
        job.state, job.error = State.QUEUED, error
    else:
        jobs.finish(job, State.FAILED, error)
