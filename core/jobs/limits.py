"""Hard limits, judged from each cycle's stored minimum and maximum."""

import numpy as np

from rigwatch.core.words import quantity
from rigwatch.db import datasets
from rigwatch.db.database import Session
from rigwatch.db.tables import Channel


def excess(session: Session, channels: list[Channel], cycle_ids: list[int]) -> np.ndarray:
    """Cycles × channels: how far above the high limit or, negative, below the low one."""
    limited = {own.id: at for at, own in enumerate(channels) if own.has_limit}
    table = datasets.summaries_of(
        session, channels[0].dataset_id, cycle_ids if len(cycle_ids) == 1 else None, limited
    )
    ids, lows, highs = (table[name].to_numpy() for name in ("channel_id", "minimum", "maximum"))
    row_of = {cycle_id: row for row, cycle_id in enumerate(cycle_ids)}
    rows = np.array([row_of[cycle_id] for cycle_id in table["cycle_id"].to_pylist()], dtype=int)
    sizes = np.full((len(cycle_ids), len(channels)), np.nan)
    for channel_id, column in limited.items():
        own, (low, high) = ids == channel_id, limits_of(channels[column])
        above, below = np.maximum(highs[own] - high, 0), np.minimum(lows[own] - low, 0)
        sizes[rows[own], column] = np.where(above >= -below, above, below)
    return sizes


def limits_of(channel: Channel) -> tuple[float, float]:
    low, high = channel.low_limit, channel.high_limit
    return -np.inf if low is None else low, np.inf if high is None else high


def describe_excess(size: float, channel: Channel) -> str:
    side, limit = ("above" if size > 0 else "below"), limits_of(channel)[size > 0]
    reached = quantity(limit + size, channel.unit, 4)
    return f"reaches {reached}, {side} its limit of {limit:g} {channel.unit}".strip()
