"""What counts as a reading, and the time axis on which readings are analysed."""

import numpy as np

# Loggers write huge values such as 9.9e37 for "no reading"; no physical channel comes near.
LARGEST_READING = 1e30


def usable(values: np.ndarray) -> np.ndarray:
    """`values` as float64, with NaN wherever there is no reading."""
    values = np.asarray(values, dtype=np.float64)
    return np.where(np.abs(values) < LARGEST_READING, values, np.nan)


def typical_step(time_s: np.ndarray) -> float:
    steps = np.diff(time_s[:20_000])
    forward = steps[steps > 0]
    return float(np.median(forward)) if len(forward) else 1.0


def elapsed(time_s: np.ndarray) -> np.ndarray:
    """Seconds since the first sample. Where the clock was set back, time runs on by one step."""
    time_s = np.asarray(time_s, dtype=np.float64)
    steps = np.diff(time_s)
    if (steps >= 0).all():
        return time_s - time_s[:1]
    return np.concatenate([[0.0], np.cumsum(np.where(steps < 0, typical_step(time_s), steps))])
