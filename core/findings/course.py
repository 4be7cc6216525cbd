"""When a departure began, and how fast it is growing."""

import numpy as np

LOOK_BACK_CYCLES = 150
LOOK_AHEAD_CYCLES = 15
RATE_CYCLES = 20
_SURE = 4.0


def onset(size: np.ndarray, earliest: int, noticed: int, last: int) -> int:
    """The row at which a step or a ramp that best explains `size` begins.

    A slow fault is noticed long after it began. `size` is zero in health, and NaN if unknown.
    """
    start = max(earliest, noticed - LOOK_BACK_CYCLES)
    rows = np.arange(start, min(last, noticed + LOOK_AHEAD_CYCLES) + 1)
    rows = rows[~np.isnan(size[rows])]
    candidates = rows[rows <= noticed]
    if len(candidates) < 2:
        return noticed
    ramps = np.maximum(rows - candidates[:, None] + 1, 0).astype(float)
    shapes = np.vstack([np.sign(ramps), ramps])
    explained = (shapes @ size[rows].astype(float)) ** 2 / (shapes**2).sum(axis=1)
    return int(candidates[explained.argmax() % len(candidates)])


def rate(size: np.ndarray) -> float | None:
    """The change a cycle at the end of `size`, if it is sure and matters beside the size itself."""
    rows = np.flatnonzero(~np.isnan(size))[-RATE_CYCLES:]
    if len(rows) < 5:
        return None
    across, values = rows - rows.mean(), size[rows].astype(float)
    slope = float(across @ values / (across @ across))
    scatter = np.sqrt(((values - values.mean() - slope * across) ** 2).sum() / (len(rows) - 2))
    sure = abs(slope) * np.sqrt(across @ across) > _SURE * scatter
    return slope if sure and abs(slope) * len(rows) > 0.1 * abs(values.mean()) else None
