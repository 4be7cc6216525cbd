"""How each test is doing."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from rigwatch.core.actions.lookup import visible_datasets
from rigwatch.core.actions.site import Actor
from rigwatch.core.findings.light import patience
from rigwatch.core.jobs.kinds import Kind
from rigwatch.core.jobs.standing import standing
from rigwatch.core.words import Light, ago, counted
from rigwatch.db import datasets, findings, jobs, logbook, results
from rigwatch.db.database import AnyRow
from rigwatch.db.jobs import State
from rigwatch.db.tables import Channel, Dataset, Job, Judgement, now

TREND_POINTS = 60
RECENT_ARRIVALS = 200


@dataclass(frozen=True)
class Status:
    """The ids are of what the reason speaks of, and `owner` is that finding's.

    `left_out` names the defect sensors, and `unseen` counts past findings that nobody has seen.
    """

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
    finding_id: int | None
    owner: str | None
    left_out: dict[int, str]
    unseen: int
    is_closed: bool
    trend: list[float | None]
    judged_at: datetime | None


def status(actor: Actor, only: int | None = None) -> list[Status]:
    """Every test, worst first, or `only` the one of that id."""
    with actor.site.database.read() as session:
        visible = [own for own in visible_datasets(session, actor) if only in (None, own.id)]
        judgements, totals = results.judgements(session), datasets.totals(session)
        trends = results.severity_trends(session, TREND_POINTS)
        unfinished, finished = jobs.unfinished(session), jobs.last_finished(session)
        arrivals = datasets.arrivals(session, RECENT_ARRIVALS)
        handled = standing(logbook.entries(session, [own.id for own in visible]))
        unseen = Counter(
            own for own, finding in findings.past(session) if not handled.of(finding).seen
        )
        left_out = {
            own.dataset_id: {
                channel_id: session.get_one(Channel, channel_id).name for channel_id in own.left_out
            }
            for own in judgements.values()
        }
    found = []
    for dataset in visible:
        judgement, total = judgements.get(dataset.id), totals.get(dataset.id)
        active = [job for job in unfinished if job.dataset_id == dataset.id]
        light, reason = _light(dataset, judgement, active, finished.get((dataset.id, Kind.ANALYSE)))
        if dataset.closed_at:
            light, reason = Light.GREY, f"Closed on {dataset.closed_at:%Y-%m-%d}. {reason}"
        elif overdue := _overdue(arrivals.get(dataset.id, [])):
            reason = f"{reason} {overdue}" if light in (Light.RED, Light.AMBER) else overdue
            light = Light.RED if light == Light.RED else Light.GREY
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
                finding_id=judgement.finding_id if judgement else None,
                owner=handled.of(judgement.finding_id or 0).owner if judgement else None,
                left_out=left_out.get(dataset.id, {}),
                unseen=0 if dataset.closed_at else unseen[dataset.id],
                is_closed=dataset.closed_at is not None,
                trend=trends.get(dataset.id, []),
                judged_at=judgement.judged_at.replace(tzinfo=UTC) if judgement else None,
            )
        )
    return sorted(found, key=lambda own: (own.is_closed, list(Light).index(own.light)))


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
    elif not judgement.is_whole:
        doubt = "No finding so far; the slower detectors are still catching up."
    if judgement is None or (doubt and judgement.light not in (Light.RED, Light.AMBER)):
        return Light.GREY, doubt or ""
    failed = doubt if analysis and analysis.state == State.FAILED else None
    return Light(judgement.light), " ".join(filter(None, [judgement.reason, failed]))


def _overdue(arrivals: list[datetime]) -> str | None:
    allowed = patience(arrivals)
    if allowed is None or now() - max(arrivals) <= allowed:
        return None
    return (
        f"Data is overdue: it came regularly until {ago((now() - max(arrivals)).total_seconds())}."
    )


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
