"""What the detectors that compare a cycle segment by segment share."""

from collections.abc import Sequence

import numpy as np

from rigwatch.core.cycles.detector import LEAST_FOR_VARIATION, History
from rigwatch.core.cycles.profile import Profile
from rigwatch.core.signals.calibration import critical_ratio, known_mean, known_variance

# As a share of the reading; few test-bed sensors repeat better.
SENSOR_ACCURACY = 0.001
# A course is a clear signal if it spreads over this share of the reading, or is this far from
# white noise. A fainter one may come and go in health, as warming up does.
CLEAR_SIGNAL = 3 * SENSOR_ACCURACY
SMOOTH = 0.02
# Keeps sums of squares within float32.
LARGEST_RATIO = 1e6
# Real rigs wander more than a few consecutive cycles show, whatever the statistics say.
LEAST_RATIO = 3.0


def usual_spread(profiles: Sequence[Profile]) -> np.ndarray:
    """Each channel's standard deviation within a cycle, or if it has none, across cycles.

    NaN for a constant, which offers nothing to measure a departure in.
    """
    within = known_mean(np.array([own.spread for own in profiles]), axis=0)
    means = np.array([own.mean for own in profiles])
    spread = np.where(within > 0, within, np.fmax.reduce(means) - np.fmin.reduce(means))
    return np.where(spread > 0, spread, np.nan)


def resolution(profiles: Sequence[Profile]) -> np.ndarray:
    """The least change of a channel that means anything, given how exact sensors are.

    It is never more than the channel's own spread, since its level may be a mere offset.
    """
    level = known_mean(np.array([own.mean for own in profiles]), axis=0)
    return np.minimum(SENSOR_ACCURACY * np.abs(level), usual_spread(profiles))


def tolerance(values: np.ndarray, least: np.ndarray | float) -> np.ndarray:
    """The healthy standard deviation of each segment, from cycles × channels × segments.

    A few cycles can agree in one segment by chance, so each is pooled with its channel's others.
    """
    variance = known_variance(values)
    return np.sqrt((variance + known_mean(variance, axis=1)[:, None]) / 2 + np.square(least))


def modes_of(deviations: np.ndarray) -> np.ndarray:
    """In about how many independent ways each channel varies, from cycles × channels × segments.

    The largest way sets how often a healthy cycle strays far, so the count is in units of it.
    """
    by_channel = np.nan_to_num(deviations).transpose(1, 0, 2)
    if by_channel.shape[1] > by_channel.shape[2]:
        by_channel = by_channel.transpose(0, 2, 1)
    strengths = np.linalg.eigvalsh(by_channel @ by_channel.transpose(0, 2, 1))
    return np.maximum(1, strengths.sum(axis=1) / np.maximum(strengths[:, -1], 1e-30))


def root_mean_square(ratios: np.ndarray) -> np.ndarray:
    return np.sqrt(known_mean(np.clip(ratios, -LARGEST_RATIO, LARGEST_RATIO) ** 2, axis=1))


def against_healthy(history: History, name: str, modes: np.ndarray | float = 1) -> np.ndarray:
    """Scores of a field that is in tolerances: 0 at its healthy size, 1 where that is rare."""
    values = history.fields[name]
    healthy = values[history.healthy]
    count = (~np.isnan(healthy)).sum(axis=0)
    usual = np.sqrt(known_mean(healthy**2, axis=0))
    usual[count < LEAST_FOR_VARIATION] = np.nan
    ratio = np.maximum(critical_ratio(values.shape[1], count - 1, modes), LEAST_RATIO)
    threshold = np.maximum(usual, 1) * ratio
    return (values - usual.astype("f4")) / (threshold - usual).astype("f4")


def departure_scores(history: History) -> np.ndarray:
    """Scores of the departure, given in how many ways each channel varies in health."""
    modes = np.nan_to_num(known_mean(history.fields["modes"][history.healthy], axis=0), nan=1)
    return against_healthy(history, "departure", modes)


def worst_stretch(ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each channel its worst segment, and the start and end of the stretch around it.

    The stretch runs as far as the departure keeps its sign and half its size; its start and end
    are shares of the cycle.
    """
    known = np.nan_to_num(ratios)
    worst = np.abs(known).argmax(axis=1)[:, None]
    peak = np.take_along_axis(known, worst, axis=1)
    weak, position = known * np.sign(peak) < np.abs(peak) / 2, np.arange(ratios.shape[1])
    start = np.where(weak & (position < worst), position + 1, 0).max(axis=1)
    stop = np.where(weak & (position > worst), position, len(position)).min(axis=1)
    return worst[:, 0], start / len(position), stop / len(position)


def where_in_cycle(details: dict[str, float], duration_s: float | None) -> str:
    """
    >>> where_in_cycle({"start": 0.25, "stop": 0.5, "extent": 0.25}, 8400)
    'from 35 to 70 min into the cycle'
    """
    start, stop = details["start"], details["stop"]
    if details["extent"] > 0.75:
        return "throughout the cycle"
    if duration_s is None or duration_s < 30:
        return f"from {start:.0%} to {stop:.0%} of the way through the cycle"
    unit, length = ("min", duration_s / 60) if duration_s > 3000 else ("s", duration_s)
    start, stop = np.floor(start * length + 1e-3), np.ceil(stop * length - 1e-3)
    return f"from {start:,.0f} to {stop:,.0f} {unit} into the cycle"


def load_weights(inputs: np.ndarray) -> np.ndarray:
    """Weights that average the third of the segments at the highest load, and that at the lowest.

    The load is the product of the inputs, each as a share of its largest: power, on an engine.
    """
    if not len(inputs):
        return np.full((2, inputs.shape[1]), np.nan)
    sizes = np.abs(np.nan_to_num(inputs))
    load = (sizes / np.maximum(sizes.max(axis=1, keepdims=True), 1e-30) + 0.01).prod(axis=0)
    low, high = np.quantile(load, [1 / 3, 2 / 3])
    return np.array([load >= high, load <= low], dtype=float)


def by_load(deviations: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    totals = np.nan_to_num(deviations) @ weights.T
    counts = ~np.isnan(deviations) @ weights.T
    high, low = (totals / np.where(counts > 0, counts, np.nan)).T
    return {"at_high_load": high, "at_low_load": low}


def load_of(details: dict[str, float]) -> str:
    """Is "high" or "low" if the departure clearly belongs to that end of the load range."""
    high, low = (abs(details.get(name, np.nan)) for name in ("at_high_load", "at_low_load"))
    if max(high, low) > 2 * min(high, low) and max(high, low) > abs(details["size"]) / 4:
        return "high" if high > low else "low"
    return ""


def which_load(details: dict[str, float]) -> str:
    return f", mostly at {load} load" if (load := load_of(details)) else ""
