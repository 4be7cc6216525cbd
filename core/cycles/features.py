"""What the regression knows about each moment: the inputs and their recent past."""

import numpy as np

from rigwatch.core.cycles.cycle import Cycle

# The paper's three seconds cannot explain a temperature, so a model also takes the four longest
# of these windows that are short beside its cycle: 12 s to 13 min in a 140-minute cycle.
WINDOWS_S = 3.0 * 4.0 ** np.arange(-8, 8)
PAPER_WINDOW = 8
LONGEST_WINDOW_SHARE = 1 / 6


def windows_for(duration_s: float) -> np.ndarray:
    """Positions in `WINDOWS_S`."""
    longest = max(3, int(np.searchsorted(WINDOWS_S, duration_s * LONGEST_WINDOW_SHARE)) - 1)
    return np.union1d([PAPER_WINDOW], np.arange(longest - 3, longest + 1))


def input_features(
    cycle: Cycle, inputs: np.ndarray, windows: np.ndarray, rows: np.ndarray | None = None
) -> np.ndarray:
    """Samples × inputs × (value, change over three seconds, mean over each window).

    Without inputs, the time in the cycle is the only feature.
    """
    rows = np.arange(len(cycle.time_s)) if rows is None else rows
    now_s = cycle.time_s[rows]
    if not len(inputs):
        return now_s.astype(np.float32)[:, None, None]

    def first_within(window: int) -> np.ndarray:
        # The sample before always counts, so that a slow logger still has a change.
        first = np.searchsorted(cycle.time_s, now_s - WINDOWS_S[window])
        return np.minimum(first, np.maximum(rows - 1, 0))

    firsts = {window: first_within(window) for window in {PAPER_WINDOW, *windows}}
    features = np.empty((len(inputs), 2 + len(windows), len(rows)), dtype=np.float32)
    for own, values in zip(features, map(_held, cycle.readings(inputs)), strict=True):
        own[0] = values[rows]
        own[1] = values[rows] - values[firsts[PAPER_WINDOW]]
        running = np.concatenate([[0.0], np.cumsum(values)])
        through = running[rows + 1]
        for at, window in enumerate(windows, start=2):
            own[at] = (through - running[firsts[window]]) / (rows + 1 - firsts[window])
    return np.ascontiguousarray(features.transpose(2, 0, 1))


def _held(values: np.ndarray) -> np.ndarray:
    """Gaps filled with the last reading, or at the start with the first."""
    known = ~np.isnan(values)
    if known.all():
        return values
    return values[np.maximum.accumulate(np.where(known, np.arange(len(values)), known.argmax()))]
