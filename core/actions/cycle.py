"""Why one cycle scored as it did: its ranked channels."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from rigwatch.core.actions.logbook import Logged, logged
from rigwatch.core.actions.lookup import Test, find_cycle, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.jobs.evidence import describe
from rigwatch.core.jobs.limits import describe_excess, excess
from rigwatch.core.jobs.measured import read_measured
from rigwatch.core.jobs.standing import defect_spells, standing
from rigwatch.core.signals.calibration import known_mean
from rigwatch.core.words import Kind, listed
from rigwatch.db import datasets, logbook, results
from rigwatch.db.database import AnyRow, Session
from rigwatch.db.tables import Channel, Cycle, Judgement

# A cycle this much shorter or longer than the reference's gets a note.
NOTABLE_LENGTH_CHANGE = 0.1


@dataclass(frozen=True)
class RankedChannel:
    """`error` is the regression's mean absolute error in the channel's unit."""

    id: int
    name: str
    unit: str
    severity: float | None = None
    scores: tuple[float | None, ...] = ()
    error: float | None = None
    usual_error: float | None = None
    cause: str | None = None
    """If it is abnormal, the detector that says so; else "conditions" or "left out", if so."""


@dataclass(frozen=True)
class CycleReport:
    id: int
    number: int
    source: str
    started_at: datetime | None
    severity: float | None
    headline: str
    notes: list[str]
    detectors: dict[str, str]
    """Titles by key, in the order of each channel's `scores`."""
    channels: list[RankedChannel]
    sentences: dict[int, str]
    """What the worst channel and those asked for do, by id."""
    tags: list[Logged]


def cycle_report(
    actor: Actor, test: Test, cycle_id: int, explain: Sequence[int] = ()
) -> CycleReport:
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        cycle = find_cycle(session, dataset, cycle_id)
        judgement, scored = session.get(Judgement, dataset.id), results.score_of(session, cycle.id)
        now = standing(logbook.entries(session, [dataset.id]))
        by_id = {own.id: own for own in datasets.channels(session, dataset.id) if not own.is_text}
        channels = [RankedChannel(own.id, own.name, own.unit) for own in by_id.values()]
        tags = [
            own
            for own in now.tags
            if own.cycle_id in (cycle.id, None)
            or (own.span and _is_within(session, cycle, own.span["first"], own.span["last"]))
        ]
        sentences, notes = {}, list(cycle.notes)
        if judgement and judgement.models:
            notes = _problems(session, judgement, cycle) + _length(judgement, cycle) + notes
        if judgement and scored:
            spells = [own for own in defect_spells(now) if _is_within(session, cycle, *own[1:])]
            channels = _rank(
                session, judgement, cycle, scored.channels, by_id, {own[0] for own in spells}
            )
            ranked = {own.id: own for own in channels}
            for channel_id in {scored.leading_channel_id, *explain} & set(by_id):
                if words := _sentence(
                    session, judgement, cycle, by_id, channel_id, ranked.get(channel_id)
                ):
                    sentences[channel_id] = f"{by_id[channel_id].name} {words}"
    in_reference = cycle.id in (judgement.reference if judgement else dataset.reference)
    verdict = _verdict(scored, sentences, channels, in_reference)
    return CycleReport(
        id=cycle.id,
        number=cycle.number,
        source=cycle.source,
        started_at=cycle.started_at,
        severity=scored.severity if scored else None,
        headline=f"Cycle {cycle.number} {verdict}.",
        notes=notes,
        detectors={
            key: key.capitalize() for key in (judgement.models if judgement and scored else ())
        },
        channels=channels,
        sentences=sentences,
        tags=logged(tags),
    )


def _verdict(
    scored: AnyRow | None,
    sentences: dict[int, str],
    channels: list[RankedChannel],
    in_reference: bool,
) -> str:
    if scored and scored.severity >= 1:
        worst = sentences.get(scored.leading_channel_id, "many channels have shifted far together")
        return f"is part of the reference, but {worst}" if in_reference else f"is abnormal: {worst}"
    if in_reference:
        return "is part of the reference"
    if not scored:
        return "has no score"
    if any(own.cause == Kind.CONDITIONS for own in channels):
        return "is like the reference, allowing for changed conditions"
    return "is like the reference"


def _is_within(session: Session, cycle: Cycle, first_id: int, last_id: int | None) -> bool:
    if session.get_one(Cycle, first_id).number > cycle.number:
        return False
    return last_id is None or cycle.number <= session.get_one(Cycle, last_id).number


def _rank(
    session: Session,
    judgement: Judgement,
    cycle: Cycle,
    stored: bytes,
    by_id: dict[int, Channel],
    left_out: set[int],
) -> list[RankedChannel]:
    ids, keys = judgement.channel_ids, list(judgement.models)
    *scores, severity, shared = np.frombuffer(stored, np.float32).reshape(-1, len(ids))
    errors = np.full((2, len(ids)), np.nan)
    if "regression" in keys:
        healthy = judgement.reference if len(judgement.reference) > 1 else []
        for row, cycle_ids in zip(errors, ([cycle.id], healthy), strict=True):
            fields = read_measured(
                session, judgement.models["regression"], cycle_ids, len(ids)
            ).fields
            row[:] = known_mean(fields["error"], axis=0) if "error" in fields else np.nan
    # The severity is one of the detectors' scores, unless a limit or a shared shift gave it.
    deciding = (np.array(scores) == severity).argmax(axis=0).tolist()
    numbers = np.vstack([severity, errors, scores, shared]).T
    table = np.where(np.isnan(numbers), None, numbers).tolist()  # type: ignore[call-overload]
    ranked = []
    for at in np.argsort(-np.nan_to_num(severity, nan=-np.inf), kind="stable").tolist():
        own = by_id[ids[at]]
        worst, error, usual, *each, shift = table[at]
        cause = "left out" if own.id in left_out else "conditions" if (shift or 0) >= 1 else None
        if (worst or 0) >= 1:
            cause = keys[deciding[at]] if worst in each else cause or Kind.LIMIT.value
        ranked.append(
            RankedChannel(own.id, own.name, own.unit, worst, tuple(each), error, usual, cause)
        )
    return ranked


def _sentence(
    session: Session,
    judgement: Judgement,
    cycle: Cycle,
    by_id: dict[int, Channel],
    channel_id: int,
    ranked: RankedChannel | None,
) -> str | None:
    channel, cause = by_id[channel_id], ranked.cause if ranked else None
    if cause == "left out":
        return "is left out of the scores, as a defect sensor"
    if channel.has_limit and cause != "sensor":
        size = float(excess(session, [channel], [cycle.id])[0, 0])
        if abs(size) > 0:
            return describe_excess(size, channel)
    key = "level" if cause == "conditions" else cause
    if key not in DETECTORS or key not in judgement.models:
        return None
    at = judgement.channel_ids.index(channel.id)
    fields = read_measured(
        session, judgement.models[key], [cycle.id], len(judgement.channel_ids)
    ).fields
    if "size" not in fields:
        return None
    words = describe(
        key,
        {name: float(own[0, at]) for name, own in fields.items()},
        at,
        [by_id[own] for own in judgement.channel_ids],
        judgement.duration_s,
    )
    return f"{words}, together with other channels" if cause == Kind.CONDITIONS else words


def _problems(session: Session, judgement: Judgement, cycle: Cycle) -> list[str]:
    by_problem: dict[str, list[str]] = {}
    for key, problem in results.problems(session, judgement.models.values(), cycle.id):
        by_problem.setdefault(problem, []).append(key)
    return [f"Not scored for {listed(keys, 6)}: {problem}." for problem, keys in by_problem.items()]


def _length(judgement: Judgement, cycle: Cycle) -> list[str]:
    share = (
        cycle.duration_s / judgement.duration_s if cycle.duration_s and judgement.duration_s else 1
    )
    if abs(share - 1) < NOTABLE_LENGTH_CHANGE:
        return []
    return [f"It lasts {share:.0%} of the reference's time, and is compared where the two overlap."]
