"""Queries on the job table."""

import hashlib
import json
from enum import StrEnum
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session, defer

from rigwatch.db.tables import Dataset, Job, now


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)
# An import's arguments list every file, which no listing needs.
_LIGHT = select(Job).options(defer(Job.arguments))


def enqueue(
    session: Session, kind: str, dataset: Dataset, user: str, arguments: dict[str, Any]
) -> Job:
    """The same work, if it is already waiting, is not queued twice."""
    work = json.dumps([kind, dataset.id, arguments], sort_keys=True)
    key = hashlib.sha256(work.encode()).hexdigest()[:32]
    job = session.scalar(select(Job).where(Job.key == key, Job.state == State.QUEUED))
    if job is None:
        job = Job(
            kind=kind,
            dataset_id=dataset.id,
            dataset_name=dataset.name,
            user=user,
            key=key,
            arguments=arguments,
            state=State.QUEUED,
        )
        session.add(job)
        session.flush()
    return job


def finish(job: Job, state: State, error: str | None = None) -> None:
    job.state, job.error, job.finished_at = state, error, now()
    if state is State.DONE:
        job.progress = 1.0


def state_of(session: Session, job_id: int) -> str | None:
    return session.scalar(select(Job.state).where(Job.id == job_id))


def unfinished(session: Session) -> list[Job]:
    return list(session.scalars(_LIGHT.where(Job.state.in_(UNFINISHED)).order_by(Job.id)))


def newest(session: Session, most: int) -> list[Job]:
    query = _LIGHT.order_by(Job.state.in_(UNFINISHED).desc(), Job.id.desc()).limit(most)
    return list(session.scalars(query))


def last_finished(session: Session) -> dict[tuple[int, str], Job]:
    """By dataset and kind."""
    last = select(func.max(Job.id)).where(Job.state.not_in(UNFINISHED))
    query = _LIGHT.where(Job.id.in_(last.group_by(Job.dataset_id, Job.kind)))
    return {(job.dataset_id, job.kind): job for job in session.scalars(query)}
