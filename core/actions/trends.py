"""Channels over the whole test, one point a cycle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigwatch.core.actions.lookup import Test, find_channel, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError
from rigwatch.core.signals.calibration import known_mean
from rigwatch.db import datasets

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


@dataclass(frozen=True)
class Trends:
    """`hours` is the running time at each cycle's end, if the files have a time."""

    cycle_ids: np.ndarray
    numbers: np.ndarray
    hours: np.ndarray | None
    in_reference: np.ndarray
    channels: list[Trend]


def trends(actor: Actor, test: Test, channel_ids: Sequence[int]) -> Trends:
    if len(channel_ids) > MAX_TREND_CHANNELS:
        raise InputError(f"Choose up to {MAX_TREND_CHANNELS} channels.")
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        channels = [find_channel(session, dataset, channel_id) for channel_id in channel_ids]
        timeline = datasets.timeline(session, dataset.id)
        rows = datasets.summaries_of(session, dataset.id, channel_ids=channel_ids)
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
        found.append(
            Trend(channel.id, channel.name, channel.unit, lines[0], lines[1], lines[2], healthy)
        )
    hours = np.nancumsum(timeline["duration_s"].to_numpy()) / 3600
    return Trends(
        cycle_ids,
        timeline["number"].to_numpy(),
        hours if hours.any() else None,
        in_reference,
        found,
    )
