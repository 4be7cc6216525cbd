"""The way in which levels varied together in the reference, as with the ambient temperature."""

import numpy as np

from rigwatch.core.cycles.layout import Layout
from rigwatch.core.signals.calibration import known_mean, known_variance

# Both in cycles and in channels.
LEAST_FOR_PATTERN = 5
_LEAST_VOTERS = 3
# In standard deviations.
_OUTLYING = 5.0
# A channel with this many times its peers' variance is not one of them.
_UNLIKE = 3.0


def less_the_common_pattern(
    shift: np.ndarray, least: np.ndarray, healthy: list[int], layout: Layout
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """What is left of each shift, its tolerance, the degrees of freedom behind that, and whether
    each channel follows the pattern.
    """
    size, floor = len(healthy), np.square(least, dtype=float)
    known = np.nan_to_num(shift[healthy])
    variance = known_variance(shift[healthy])
    count = (~np.isnan(shift[healthy])).sum(axis=0)
    common = _common_factor(shift, known_mean(floor[healthy], axis=0), healthy, layout)
    if common is None:
        return (
            shift,
            np.sqrt(variance * (1 + 1 / size) + floor),
            count - 1,
            np.zeros(len(count), bool),
        )

    common -= common[healthy].mean(axis=0)
    leverage = np.maximum((common[healthy] ** 2).sum(axis=0), 1e-30)
    loading = (known * common[healthy]).sum(axis=0) / leverage
    left = ((known - loading * common[healthy]) ** 2).sum(axis=0) / np.maximum(count - 2, 1)
    # A channel that does not clearly follow the pattern is better judged without it.
    follows = (loading**2 * leverage > 6 * left) & (count >= LEAST_FOR_PATTERN)
    left, freedom = _moderated(left, count - 1.0 - follows, follows, layout)
    loading, doubt = _pooled(loading, np.maximum(left / leverage, 1e-60), follows, layout)
    tolerance = np.where(
        follows, left * (1 + 1 / size) + common**2 * doubt, variance * (1 + 1 / size)
    )
    # One that may follow it a little must not be blamed when the pattern goes far.
    tolerance += np.where(follows, 0, np.maximum(common**2 - 4 * leverage / size, 0) * doubt)
    return (
        shift - np.where(follows, loading, 0) * common,
        np.sqrt(tolerance + floor),
        freedom,
        follows,
    )


def _moderated(
    variance: np.ndarray, freedom: np.ndarray, follows: np.ndarray, layout: Layout
) -> tuple[np.ndarray, np.ndarray]:
    """Variances drawn towards their peers', as far as these differ by no more than chance.

    This is empirical Bayes by moments of the log variances. Peers count at most as much as a
    channel's own cycles.
    """
    variance, freedom = variance.copy(), freedom.copy()
    for family in layout.families:
        peers = family[follows[family] & (variance[family] > 0)]
        if len(peers) >= 2 * LEAST_FOR_PATTERN:
            logs, own = np.log(variance[peers]), float(np.median(freedom[peers]))
            typical = np.exp(np.median(logs)) / (1 - 2 / (9 * own)) ** 3
            scatter = (1.48 * np.median(np.abs(logs - np.median(logs)))) ** 2
            borrowed = 2 / max(scatter - 2 / (own - 1), 2 / own)
            peers = peers[variance[peers] < _UNLIKE * typical]
            pooled = (freedom[peers] * variance[peers] + borrowed * typical) / (
                freedom[peers] + borrowed
            )
            # Peers that differ widely say nothing, and must not widen a quiet channel's tolerance.
            if borrowed >= own / 2:
                variance[peers], freedom[peers] = pooled, freedom[peers] + borrowed
    return variance, freedom


def _pooled(
    loading: np.ndarray, doubt: np.ndarray, follows: np.ndarray, layout: Layout
) -> tuple[np.ndarray, np.ndarray]:
    """Loadings and their variances, drawn together where channels of one unit follow alike.

    Ten cycles give each loading only roughly, which would blind the test once the weather turns.
    """
    loading, doubt = loading.copy(), doubt.copy()
    for family in layout.families:
        peers = family[follows[family]]
        # Without a unit, loadings are not comparable.
        if len(peers) >= LEAST_FOR_PATTERN and layout.units and layout.units[peers[0]]:
            typical = np.median(loading[peers])
            off = loading[peers] - typical
            between = (1.48 * np.median(np.abs(off))) ** 2 - np.median(doubt[peers])
            between = np.maximum(between, doubt[peers] / 5)
            trust = np.where(
                off**2 < 9 * (doubt[peers] + between), between / (between + doubt[peers]), 1
            )
            loading[peers], doubt[peers] = typical + trust * off, trust * doubt[peers]
    return loading, doubt


def _common_factor(
    shift: np.ndarray, floor: np.ndarray, healthy: list[int], layout: Layout
) -> np.ndarray | None:
    """How far the reference's main pattern has gone in each cycle, going by the other channels.

    None if the reference shows no more of a pattern than chance would.
    """
    size, channels = len(healthy), shift.shape[1]
    scale = np.sqrt(np.nan_to_num(known_variance(shift[healthy]) + floor, nan=1))
    ratios = shift / scale
    known = np.nan_to_num(ratios[healthy])
    if size < LEAST_FOR_PATTERN or channels < 2:
        return None
    courses, strengths, _ = np.linalg.svd(known, full_matrices=False)
    chance = (np.sqrt(size - 1) + np.sqrt(channels)) * np.sqrt(np.mean(known**2))
    if strengths[0] < 1.1 * chance:
        return None
    course = courses[:, 0] * np.sqrt(size - 1)
    loading = course @ known / (size - 1)
    # No single channel may carry the estimate, however closely it followed.
    left = np.maximum(((known - np.outer(course, loading)) ** 2).sum(axis=0) / (size - 2), 0.05)
    usable = np.abs(loading) > 0.5
    if usable.sum() < _LEAST_VOTERS:
        return None
    votes = ratios[:, usable] / loading[usable]
    precision = np.where(np.isnan(votes), 0, (loading**2 / left)[usable])
    votes = np.nan_to_num(votes)

    # A weighted median first, so that a faulty channel has no say; then a mean of those near it.
    order = np.argsort(votes, axis=1)
    reached = np.take_along_axis(precision, order, axis=1).cumsum(axis=1)
    middle = (reached >= reached[:, -1:] / 2).argmax(axis=1)[:, None]
    median = np.take_along_axis(votes, np.take_along_axis(order, middle, axis=1), axis=1)
    off = (votes - median) ** 2 * precision / (1 + median**2 / (size - 1))
    weights = np.zeros(shift.shape)
    weights[:, usable] = precision * np.maximum(1 - off / _OUTLYING**2, 0) ** 2
    weighted = np.zeros(shift.shape)
    weighted[:, usable] = weights[:, usable] * votes
    others = weights.sum(axis=1, keepdims=True) - weights
    return (weighted.sum(axis=1, keepdims=True) - weighted) / np.maximum(others, 1e-9)
