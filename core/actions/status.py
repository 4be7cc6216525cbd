"""How each test is doing."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from rigwatch.core.actions.lookup import visible_datasets
from rigwatch.core.actions.site import Actor
from rigwatch.core.jobs.kinds import Kind
from rigwatch.core.words import Light, counted
from rigwatch.db import datasets, jobs, results
from rigwatch.db.database import AnyRow
from rigwatch.db.jobs import State
from rigwatch.db.tables import Dataset, Job, Judgement

TREND_POINTS = 60


@dataclass(frozen=True)
class Status:
    """`cycle_id` and `channel_id` are what the reason speaks of."""

    id: int
    name: str
    light: Light
    reason: str
    cycles: int
    hours: float | None
    target_hours: float | None
    newest_data: datetime | None
    simulated: bool
    activity: str | None
    cycle_id: int | None
    channel_id: int | None
    trend: list[float | None]
    judged_at: datetime | None


def status(actor: Actor, only: int | None = None) -> list[Status]:
    """Every test, worst first, or `only` the one of that id."""
    with actor.site.database.read() as session:
        visible = [own for own in visible_datasets(session, actor) if only in (None, own.id)]
        judgements, totals = results.judgements(session), datasets.totals(session)
        trends = results.severity_trends(session, TREND_POINTS)
        unfinished, finished = jobs.unfinished(session), jobs.last_finished(session)
    found = []
    for dataset in visible:
        judgement, total = judgements.get(dataset.id), totals.get(dataset.id)
        active = [job for job in unfinished if job.dataset_id == dataset.id]
        light, reason = _light(dataset, judgement, active, finished.get((dataset.id, Kind.ANALYSE)))
        found.append(
            Status(
                id=dataset.id,
                name=dataset.name,
                light=light,
                reason=reason if total else "No data yet.",
                cycles=total.cycles if total else 0,
                hours=total.duration_s / 3600 if total and total.duration_s else None,
                target_hours=dataset.target_hours,
                newest_data=_newest(total) if total else None,
                simulated=dataset.simulated,
                activity=_activity(active, finished.get((dataset.id, Kind.IMPORT))),
                cycle_id=judgement.cycle_id if judgement else None,
                channel_id=judgement.channel_id if judgement else None,
                trend=trends.get(dataset.id, []),
                judged_at=judgement.judged_at.replace(tzinfo=UTC) if judgement else None,
            )
        )
    return sorted(found, key=lambda own: list(Light).index(own.light))


def _light(
    dataset: Dataset, judgement: Judgement | None, active: list[Job], analysis: Job | None
) -> tuple[Light, str]:
    """Green needs results that are whole and current. A warning stands until it is replaced."""
    doubt = None
    if analysis and analysis.state == State.FAILED:
        doubt = f"The analysis failed: {analysis.error}"
    elif judgement is None or judgement.version != dataset.version:
        doubt = "The latest changes have not been analysed yet."
        if not active:
            doubt = "The analysis was cancelled; retry it under Jobs."
    if judgement is None or (doubt and judgement.light not in (Light.RED, Light.AMBER)):
        return Light.GREY, doubt or ""
    failed = doubt if analysis and analysis.state == State.FAILED else None
    return Light(judgement.light), " ".join(filter(None, [judgement.reason, failed]))


def _activity(active: list[Job], last_import: Job | None) -> str | None:
    doing = {Kind.IMPORT: "Importing", Kind.SIMULATE: "Simulating", Kind.ANALYSE: "Analysing"}
    if active:
        job = next((job for job in active if job.state == State.RUNNING), active[0])
        return f"{doing[Kind(job.kind)]}, {job.progress:.0%}"
    if last_import and last_import.state == State.FAILED:
        refused = len(last_import.result.get("refused", []))
        return (
            f"The last import refused {counted(refused, 'file')}"
            if refused
            else "The last import failed"
        )
    return None


def _newest(total: AnyRow) -> datetime:
    """When the newest data arrived or, if it was old by then, when it was recorded.

    Files seldom state their time zone, so a difference of under a day says nothing.
    """
    newest = total.imported_at
    if total.started_at:
        ended = total.started_at + timedelta(seconds=total.last_duration_s or 0)
        newest = ended if newest - ended > timedelta(days=1) else newest
    return newest.replace(tzinfo=UTC)
