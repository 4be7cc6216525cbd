"""Fewer points to draw, with every spike and gap still there."""

import numpy as np

from rigwatch.core.signals.readings import typical_step

# A pause of this many typical steps is a gap in the recording, which no line may bridge.
GAP_STEPS = 10


def thin(
    time_s: np.ndarray, values: np.ndarray, buckets: int = 600
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest reading of each bucket, in time order, with NaN at each gap."""
    known = ~np.isnan(values)
    if not known.all():
        time_s, values = time_s[known], values[known]
    if len(values) < 2:
        return time_s, values
    # The step is the channel's own, so that a slow channel among fast ones is still a line.
    gaps = np.flatnonzero(np.diff(time_s) > GAP_STEPS * typical_step(time_s))
    if len(gaps) > buckets:
        lengths = time_s[gaps + 1] - time_s[gaps]
        gaps = np.sort(gaps[np.argsort(lengths)[-buckets:]])
    kept = np.unique(np.concatenate([_extremes(values, buckets), gaps, gaps + 1]))
    breaks = np.searchsorted(kept, gaps + 1)
    return np.insert(time_s[kept], breaks, time_s[gaps]), np.insert(values[kept], breaks, np.nan)


def _extremes(values: np.ndarray, buckets: int) -> np.ndarray:
    size = -(-len(values) // buckets)
    rows = np.pad(values, (0, -len(values) % size), mode="edge").reshape(-1, size)
    starts = np.arange(len(rows)) * size
    return np.concatenate(
        [[0, len(values) - 1], starts + rows.argmin(axis=1), starts + rows.argmax(axis=1)]
    )
