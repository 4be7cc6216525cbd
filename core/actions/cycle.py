"""Why one cycle scored as it did: its ranked channels and its correlation differences."""

import math
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from rigwatch.core.actions.lookup import Test, find_cycle, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.actions.tags import GivenTag, standing_tags
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.detectors.correlation import square
from rigwatch.core.cycles.ordering import worst_in_order
from rigwatch.core.jobs.measured import read_measured
from rigwatch.core.jobs.verdict import describe, silent_channels
from rigwatch.core.samples.arrays import StoredArrays, load_arrays
from rigwatch.core.signals.calibration import known_mean
from rigwatch.db import datasets, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Cycle, Judgement, Model


@dataclass(frozen=True)
class RankedChannel:
    """`error` is the mean absolute error in the channel's unit; `usual_error`, a healthy one."""

    id: int
    name: str
    unit: str
    severity: float | None
    scores: dict[str, float | None]
    error: float | None
    usual_error: float | None
    bias: float | None
    state: str | None
    """Set if the channel is flat or missing."""


@dataclass(frozen=True)
class CycleReport:
    id: int
    number: int
    source: str
    started_at: datetime | None
    in_reference: bool
    severity: float | None
    headline: str
    notes: list[str]
    channels: list[RankedChannel]
    tags: list[GivenTag]


@dataclass(frozen=True)
class CorrelationMatrix:
    channel_ids: list[int]
    reference: np.ndarray
    cycle: np.ndarray
    total: int


def cycle_report(actor: Actor, test: Test, cycle_id: int) -> CycleReport:
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        cycle = find_cycle(session, dataset, cycle_id)
        judgement = session.get(Judgement, dataset.id)
        scored = results.score_of(session, cycle.id)
        channels, problems = _rank(session, cycle, judgement, scored.channels if scored else None)
        tags = [
            own for own in standing_tags(session, dataset.id) if own.cycle_id in (cycle.id, None)
        ]
    in_reference = cycle.id in (judgement.reference if judgement else dataset.reference)
    severity = scored.severity if scored else None
    return CycleReport(
        id=cycle.id,
        number=cycle.number,
        source=cycle.source,
        started_at=cycle.started_at,
        in_reference=in_reference,
        severity=severity,
        headline=f"Cycle {cycle.number} {_headline(in_reference, severity, channels)}.",
        notes=problems + cycle.notes,
        channels=channels,
        tags=tags,
    )


def _headline(in_reference: bool, severity: float | None, channels: list[RankedChannel]) -> str:
    if in_reference:
        return "is part of the reference"
    if severity is None:
        return "has no score"
    worst = channels[0]
    what = describe(worst.error, worst.bias, worst.unit, worst.state)
    if severity >= 1:
        return f"is abnormal: {worst.name} {what}"
    if (worst.severity or 0) >= 1:
        return f"is within the threshold overall, but {worst.name} {what}"
    return "is like the reference"


def _rank(
    session: Session, cycle: Cycle, judgement: Judgement | None, stored: bytes | None
) -> tuple[list[RankedChannel], list[str]]:
    """The channels, worst first, and the reasons why any detector has no result."""
    channels = {
        own.id: own for own in datasets.channels(session, cycle.dataset_id) if not own.is_text
    }
    if judgement is None or not judgement.models:
        return [
            RankedChannel(own.id, own.name, own.unit, None, {}, None, None, None, None)
            for own in channels.values()
        ], []
    ids, keys = judgement.channel_ids, list(judgement.models)
    scores = np.full((len(keys), len(ids)), np.nan)
    if stored:
        scores = np.frombuffer(stored, np.float32).reshape(scores.shape)
    details = np.full((3, len(ids)), np.nan)
    if "regression" in keys:
        healthy = judgement.reference if len(judgement.reference) > 1 else []
        cycle_ids = list(dict.fromkeys([cycle.id, *healthy]))
        fields = read_measured(session, judgement.models["regression"], cycle_ids, len(ids)).fields
        if "error" in fields:
            usual = known_mean(fields["error"][[own in healthy for own in cycle_ids]], axis=0)
            details = np.array([fields["error"][0], usual, fields["bias"][0]])
    severity = np.fmax.reduce(scores, axis=0)
    states = silent_channels(session, judgement, cycle.id)
    numbers = [
        [None if math.isnan(value) else value for value in row]
        for row in np.vstack([severity, details, scores]).T.tolist()
    ]
    ranked = []
    for at in np.argsort(-np.nan_to_num(severity, nan=-np.inf), kind="stable").tolist():
        own, (worst, error, usual_error, bias, *each) = channels[ids[at]], numbers[at]
        by_detector = dict(zip(keys, each, strict=True))
        ranked.append(
            RankedChannel(
                own.id,
                own.name,
                own.unit,
                worst,
                by_detector,
                error,
                usual_error,
                bias,
                states.get(own.id),
            )
        )
    problems = [
        f"{DETECTORS[key].title} has no result: {problem}."
        for key, problem in results.problems(session, judgement.models.values(), cycle.id)
        if key in DETECTORS
    ]
    return ranked, problems


def correlation_matrix(
    actor: Actor, test: Test, cycle_id: int, most: int
) -> CorrelationMatrix | None:
    """The correlations of the `most` channels that changed most, or None if there are none."""
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        judgement = session.get(Judgement, dataset.id)
        if judgement is None or "correlation" not in judgement.models:
            return None
        model = session.get_one(Model, judgement.models["correlation"])
        evidence = results.evidence(session, model.id, find_cycle(session, dataset, cycle_id).id)
    if evidence is None or evidence.problem:
        return None
    folder = actor.site.home.arrays(dataset.id)
    reference, cycle = (
        square(load_arrays(folder, StoredArrays(*stored))["pairs"])
        for stored in ((model.inline, model.file), evidence[:2])
    )
    order = worst_in_order(np.abs(cycle - reference), most)
    cells = np.ix_(order, order)
    ids = judgement.channel_ids
    return CorrelationMatrix([ids[at] for at in order], reference[cells], cycle[cells], len(ids))
