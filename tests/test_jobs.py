"""The scheduler with real workers, on work that the tests supply."""

import operator
import os
import threading
import time

import psutil
import pytest

from rigwatch.core.actions.jobs import cancel_job, get_job, retry_job
from rigwatch.core.actions.site import Actor, open_site
from rigwatch.core.errors import InputError
from rigwatch.core.home import Home
from rigwatch.core.jobs import kinds
from rigwatch.db import jobs
from rigwatch.db.tables import Dataset

from support import eventually, finished


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def actor(home):
    with open_site(home) as site:
        site.run_all_jobs()
        yield Actor(site, "tester")


def queue(actor, name="rig"):
    with actor.site.database.write() as session:
        session.add(dataset := Dataset(name=name))
        session.flush()
        job_id = jobs.enqueue(session, "import", dataset, actor.name, {}).id
    actor.site.scheduler.wake()
    return job_id


def test_a_worker_that_keeps_dying_fails_the_job_after_three_and_a_retry_works(actor, monkeypatch):
    monkeypatch.setattr(kinds, "perform", lambda run: list(run.map(os._exit, [3], False)))
    job = finished(actor, queue(actor))
    assert (job.state, job.attempts) == ("failed", 3)
    assert "worker process died" in job.error

    monkeypatch.setattr(kinds, "perform", lambda run: list(run.map(abs, [3], False)))
    assert finished(actor, retry_job(actor, job.id)).state == "done"


def test_bad_input_fails_at_once(actor, monkeypatch):
    def refuse(run):
        raise InputError("No good.")

    monkeypatch.setattr(kinds, "perform", refuse)
    job = finished(actor, queue(actor))
    assert (job.state, job.attempts, job.error) == ("failed", 1, "No good.")


def test_a_short_job_passes_a_long_one_which_can_be_cancelled(actor, monkeypatch):
    pids = []

    def work(run):
        is_long = run.job.dataset_name == "long"
        if is_long:
            pids.extend(run.map(operator.call, [os.getpid] * 4, True))
        list(run.map(time.sleep, [600] * 20 if is_long else [0], is_long))

    monkeypatch.setattr(kinds, "perform", work)
    long = queue(actor, "long")
    eventually(lambda: len(pids) == 4)
    assert finished(actor, queue(actor, "short")).state == "done"
    assert get_job(actor, long).state == "running"
    cancel_job(actor, long)
    assert get_job(actor, long).state == "cancelled"
    eventually(lambda: not any(map(psutil.pid_exists, pids)))


def test_closing_the_site_puts_a_job_back_for_the_next_start(home, monkeypatch):
    started = threading.Event()
    monkeypatch.setattr(
        kinds, "perform", lambda run: started.set() or list(run.map(time.sleep, [600], False))
    )
    with open_site(home) as site:
        site.run_all_jobs()
        job_id = queue(Actor(site, "tester"))
        assert started.wait(60)
    monkeypatch.setattr(kinds, "perform", lambda run: None)
    with open_site(home) as site:
        site.run_all_jobs()
        job = finished(Actor(site, "tester"), job_id)
    assert (job.state, job.attempts) == ("done", 1)
