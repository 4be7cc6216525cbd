"""The kinds of job, and when an analysis is due."""

from enum import StrEnum
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from rigwatch.db import datasets, jobs, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Dataset, Job

if TYPE_CHECKING:
    from rigwatch.core.jobs.run import Run

SCHEDULER_USER = "rigwatch"


class Kind(StrEnum):
    IMPORT = "import"
    SIMULATE = "simulate"
    ANALYSE = "analyse"


# By name, so that a command that runs no job does not load what jobs need.
_WORK = {
    Kind.IMPORT: "rigwatch.core.jobs.importing:import_files",
    Kind.SIMULATE: "rigwatch.core.jobs.simulating:simulate",
    Kind.ANALYSE: "rigwatch.core.jobs.analysing:analyse",
}


def perform(run: "Run") -> None:
    resolve_name(_WORK[Kind(run.job.kind)])(run)


def may_start(session: Session, job: Job, unfinished: list[Job]) -> bool:
    """A dataset takes in data one job at a time, and is analysed one job at a time."""
    is_analysis = job.kind == Kind.ANALYSE
    others = [o for o in unfinished if o.dataset_id == job.dataset_id and o.id != job.id]
    alike = [other for other in others if (other.kind == Kind.ANALYSE) == is_analysis]
    if any(other.state == jobs.State.RUNNING for other in alike):
        return False
    # Which ten cycles come first is known only when the import has ended.
    importing = is_analysis and len(alike) < len(others)
    return not importing or bool(session.get_one(Dataset, job.dataset_id).reference)


def mark_changed(session: Session, dataset: Dataset, user: str) -> Job:
    """Outdate the dataset's results and queue their renewal, in the change's own transaction."""
    dataset.version += 1
    return jobs.enqueue(session, Kind.ANALYSE, dataset, user, {})


def queue_after_upgrade(session: Session) -> None:
    """Redo the results that a release with other detectors made."""
    from rigwatch.core.jobs.judging import method

    judgements = results.judgements(session)
    for dataset in datasets.all_datasets(session):
        if dataset.id in judgements and judgements[dataset.id].method != method():
            mark_changed(session, dataset, SCHEDULER_USER)
