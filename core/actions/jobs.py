"""Watching, cancelling and retrying jobs."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from rigwatch.core.actions.lookup import find_or_create_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError, NotFoundError
from rigwatch.core.jobs.kinds import Kind
from rigwatch.db import jobs
from rigwatch.db.database import Session
from rigwatch.db.jobs import State
from rigwatch.db.tables import Dataset, Job, now

_POLL_S = 0.05


@dataclass(frozen=True)
class JobReport:
    id: int
    kind: Kind
    test_id: int
    test: str
    user: str
    state: State
    progress: float
    message: str
    error: str | None
    refused: list[str]
    notes: list[str]
    attempts: int
    created_at: datetime
    seconds: float | None
    finished: bool
    can_retry: bool
    cycles: int
    """How many an import has taken in, or found there already."""


def list_jobs(actor: Actor, most: int = 40) -> list[JobReport]:
    """Unfinished ones first, then the newest."""
    with actor.site.database.read() as session:
        return [_report(job) for job in jobs.newest(session, most)]


def get_job(actor: Actor, job_id: int, wait_s: float = 0) -> JobReport:
    """Waits up to `wait_s` for the job to finish."""
    deadline = time.monotonic() + wait_s
    while True:
        with actor.site.database.read() as session:
            ended = jobs.state_of(session, job_id) not in jobs.UNFINISHED
            if ended or time.monotonic() >= deadline:
                return _report(_find(session, job_id))
        time.sleep(_POLL_S)


def cancel_job(actor: Actor, job_id: int) -> None:
    """What the job has committed so far stays."""
    with actor.site.database.write() as session:
        job = _find(session, job_id)
        if job.state in jobs.UNFINISHED:
            jobs.finish(job, State.CANCELLED)
    actor.site.scheduler.interrupt(job_id)


def retry_job(actor: Actor, job_id: int) -> int:
    """Queue the same work again, and return the new job's id."""
    with actor.site.database.write() as session:
        job = _find(session, job_id)
        upload = job.arguments.get("upload_folder")
        if upload and not (actor.site.home.uploads / upload).exists():
            raise InputError("Correct the refused files, then upload them again on the Data page.")
        dataset = session.get(Dataset, job.dataset_id)
        if dataset is None and job.kind != Kind.IMPORT:
            raise NotFoundError(f"{job.dataset_name} has been deleted.")
        dataset = dataset or find_or_create_dataset(session, actor, job.dataset_name)
        retried = jobs.enqueue(session, job.kind, dataset, actor.name, job.arguments)
    actor.site.scheduler.wake()
    return retried.id


def _find(session: Session, job_id: int) -> Job:
    job = session.get(Job, job_id)
    if job is None:
        raise NotFoundError(f"There is no job {job_id}.")
    return job


def _report(job: Job) -> JobReport:
    return JobReport(
        id=job.id,
        kind=Kind(job.kind),
        test_id=job.dataset_id,
        test=job.dataset_name,
        user=job.user,
        state=State(job.state),
        progress=job.progress,
        message=job.message,
        error=job.error,
        refused=job.result.get("refused", []),
        notes=job.result.get("notes", []),
        attempts=job.attempts,
        created_at=job.created_at.replace(tzinfo=UTC),
        seconds=((job.finished_at or now()) - job.started_at).total_seconds()
        if job.started_at
        else None,
        finished=job.state not in jobs.UNFINISHED,
        # A refused upload would be refused again; it has to be corrected and sent anew.
        can_retry=job.state in (State.FAILED, State.CANCELLED)
        and not (job.result.get("is_upload") and job.result["refused"]),
        cycles=job.result.get("cycles", 0),
    )
