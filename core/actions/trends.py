"""Channels over the whole test, one point a cycle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigwatch.core.actions.lookup import Test, find_channel, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError
from rigwatch.core.signals.calibration import known_mean
from rigwatch.db import datasets, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Judgement

MAX_TREND_CHANNELS = 10


@dataclass(frozen=True)
class Trend:
    channel_id: int
    name: str
    unit: str
    mean: np.ndarray
    minimum: np.ndarray
    maximum: np.ndarray
    reference_mean: float
    reference_range: tuple[float, float]
    """Of the reference cycles' means."""
    limits: tuple[float | None, float | None]


@dataclass(frozen=True)
class Trends:
    """`hours` is the running time at each cycle's end, if the files have a time."""

    cycle_ids: np.ndarray
    numbers: np.ndarray
    hours: np.ndarray | None
    in_reference: np.ndarray
    channels: list[Trend]
    severity: np.ndarray | None
    """Of the first channel, if it was asked for."""


def trends(
    actor: Actor, test: Test, channel_ids: Sequence[int], with_severity: bool = False
) -> Trends:
    if len(channel_ids) > MAX_TREND_CHANNELS:
        raise InputError(f"Choose up to {MAX_TREND_CHANNELS} channels.")
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        channels = [find_channel(session, dataset, channel_id) for channel_id in channel_ids]
        timeline = datasets.timeline(session, dataset.id)
        rows = datasets.summaries_of(session, dataset.id, channel_ids=channel_ids)
        severity = (
            _severity(session, dataset.id, channel_ids[0], timeline["id"].to_pylist())
            if with_severity
            else None
        )
    cycle_ids = timeline["id"].to_numpy()
    by_id = np.argsort(cycle_ids)
    positions = by_id[np.searchsorted(cycle_ids, rows["cycle_id"].to_numpy(), sorter=by_id)]
    values = np.array([rows[name].to_numpy() for name in ("mean", "minimum", "maximum")])
    in_reference = np.isin(cycle_ids, dataset.reference)
    found = []
    for channel in channels:
        own = rows["channel_id"].to_numpy() == channel.id
        lines = np.full((3, len(cycle_ids)), np.nan)
        lines[:, positions[own]] = values[:, own]
        healthy = float(known_mean(lines[0, in_reference], axis=0))
        low, high = (
            float(end.reduce(lines[0, in_reference], initial=np.nan)) for end in (np.fmin, np.fmax)
        )
        found.append(
            Trend(
                channel.id,
                channel.name,
                channel.unit,
                lines[0],
                lines[1],
                lines[2],
                healthy,
                (low, high),
                (channel.low_limit, channel.high_limit),
            )
        )
    hours = np.nancumsum(timeline["duration_s"].to_numpy()) / 3600
    return Trends(
        cycle_ids,
        timeline["number"].to_numpy(),
        hours if hours.any() else None,
        in_reference,
        found,
        severity,
    )


def _severity(
    session: Session, dataset_id: int, channel_id: int, cycle_ids: list[int]
) -> np.ndarray | None:
    judgement = session.get(Judgement, dataset_id)
    if judgement is None or channel_id not in judgement.channel_ids:
        return None
    position = len(judgement.models) * len(judgement.channel_ids) + judgement.channel_ids.index(
        channel_id
    )
    stored = results.stored_values(session, dataset_id, position).to_pydict()
    by_id = dict(
        zip(stored["cycle_id"], np.frombuffer(b"".join(stored["value"]), np.float32), strict=True)
    )
    return np.array([by_id.get(cycle_id, np.nan) for cycle_id in cycle_ids])
