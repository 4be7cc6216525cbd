"""An open home folder, and the person who is acting on it."""

import getpass
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rigwatch.core.home import Home
from rigwatch.core.jobs.kinds import queue_after_upgrade
from rigwatch.core.jobs.scheduler import Scheduler
from rigwatch.db.database import Database
from rigwatch.db.upgrade import upgrade

# An upload whose import was cancelled or crashed waits this long for a retry.
UPLOADS_KEPT_S = 30 * 86400


@dataclass(frozen=True)
class Site:
    home: Home
    database: Database
    scheduler: Scheduler

    def run_all_jobs(self) -> None:
        with self.database.write() as session:
            queue_after_upgrade(session)
        self.scheduler.start()


@dataclass(frozen=True)
class Actor:
    """The first argument of every action."""

    site: Site
    name: str


def local_actor(site: Site) -> Actor:
    try:
        return Actor(site, getpass.getuser())
    except (KeyError, OSError):  # a container may run under a user id that has no name
        return Actor(site, "local")


@contextmanager
def open_site(home: Home) -> Iterator[Site]:
    """Own the home, after waiting for any other process that does. Starts no job."""
    with home.owner_lock():
        upgrade(home)
        home.address.unlink(missing_ok=True)
        shutil.rmtree(home.staging, ignore_errors=True)
        for upload in home.uploads.glob("*"):
            if time.time() - upload.stat().st_mtime > UPLOADS_KEPT_S:
                shutil.rmtree(upload, ignore_errors=True)
        database = Database(home.database)
        scheduler = Scheduler(home, database)
        try:
            yield Site(home, database, scheduler)
        finally:
            scheduler.stop()
            database.close()
