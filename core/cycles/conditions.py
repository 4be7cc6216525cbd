"""Telling a channel's own shift in level from one that the conditions gave to many.

Three things explain a shift away, each where the one before cannot:
1. the way in which the channels varied together in the reference;
2. an ambient channel of the same unit that has moved at least as far;
3. many channels having moved at once, in a way that the reference never showed.
"""

from dataclasses import dataclass

import numpy as np

from rigwatch.core.cycles.layout import Layout
from rigwatch.core.signals.calibration import critical_ratio, known_mean, known_variance

# "Many" is this share of all channels, or of those with one unit, and never fewer than this.
MANY_OF_ALL, MANY_OF_A_UNIT, LEAST_MANY = 0.25, 0.4, 3
# Among healthy channels, the last of that many is about this many standard deviations off.
USUAL_OF_MANY = 1.5
# Past that, tolerances widen this much faster than the many move, as channels differ in how far
# the same cause moves them.
OUTDO_THE_MANY = 1.5
# A shared shift is reported from this many standard deviations. It is gross if no ambient
# channel explains it and it also reaches this share of the channels' magnitude.
SHARED_DEVIATIONS = 6.0
GROSS_SHARE = 0.25
# The correlation of a level from one cycle to the next is taken as at most this.
MOST_MEMORY = 0.85
_LEAST_FOR_PATTERN = 5
# In standard deviations.
_MOVED, _OUTLYING = 4.0, 5.0


@dataclass(frozen=True)
class Separated:
    """Cycles × channels, each on the unified scale."""

    own: np.ndarray
    """Signed."""
    shared: np.ndarray
    gross: np.ndarray
    rest: np.ndarray
    """The shift less the common pattern, in the channel's unit."""


def separate(
    shift: np.ndarray, least: np.ndarray, magnitude: np.ndarray, healthy: list[int], layout: Layout
) -> Separated:
    """`shift` is from the reference's level, and `least` is its smallest tolerance."""
    size = len(healthy)
    # The healthy shifts are from models that had not seen them, which makes them this much larger.
    shift = shift.astype(float)
    shift[healthy] *= 1 - 1 / min(size, 10)
    shift[np.isnan(least)] = np.nan
    least = np.maximum(least, np.finfo(np.float32).tiny)
    variance = known_variance(shift[healthy])
    plain_tolerance = np.sqrt(variance * (1 + 1 / size) + np.square(least, dtype=float))
    plain = shift / plain_tolerance

    rest, tolerance, freedom = _less_the_common_pattern(shift, least, healthy, layout)
    tolerance = tolerance * _for_wandering(rest[healthy], freedom)
    ratio = rest / tolerance
    by_ambient = _explained_by_ambient(shift, plain, layout)
    beyond = np.sign(shift) * np.maximum(np.abs(shift) - by_ambient, 0) / tolerance
    ratio = np.where((by_ambient > 0) & (np.abs(beyond) < np.abs(ratio)), beyond, ratio)
    far = np.abs(plain)
    with_many = np.minimum(far, _of_many(far, layout))
    unexplained_by_many = np.maximum(
        _of_many(np.abs(ratio), layout), _of_the_moved(np.abs(ratio), with_many > _MOVED)
    )
    ratio /= 1 + OUTDO_THE_MANY * np.maximum(0, unexplained_by_many - USUAL_OF_MANY)

    together = np.where(layout.is_ambient | (by_ambient > 0), far, with_many)
    shared = together / max(SHARED_DEVIATIONS, float(critical_ratio(1, size - 1)))
    unexplained = (
        np.where((shared >= 1) & ~layout.is_ambient, np.abs(shift) - by_ambient, 0) / magnitude
    )
    gross = np.minimum(unexplained, _of_many(unexplained, layout)) / GROSS_SHARE
    own = ratio / critical_ratio(shift.shape[1], freedom)
    own, shared, gross = (np.clip(part, -1e6, 1e6).astype("f4") for part in (own, shared, gross))
    return Separated(own, shared, gross, rest.astype("f4"))


def _for_wandering(rest: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """How much further levels will stray than they did in the reference, if they wander slowly.

    Ten cycles say little of one channel's memory, so it is pooled over channels judged alike,
    which their degrees of freedom tell.
    """
    size, known = len(rest), np.nan_to_num(rest - known_mean(rest, axis=0))
    power = (known**2).sum(axis=0)
    memory = (known[1:] * known[:-1]).sum(axis=0) / np.where(power > 0, power, np.nan)
    factor = np.ones(rest.shape[1])
    for alike in (freedom == own for own in np.unique(freedom)):
        seen = memory[alike & (power > 0)]
        if len(seen) and size >= _LEAST_FOR_PATTERN:
            # Less one standard error, and corrected for the bias of so short a series.
            sure = seen.mean() - 1 / np.sqrt(size * len(seen))
            lasting = np.clip((size * sure + 1) / (size - 3), 0, MOST_MEMORY)
            of_mean = (
                lasting ** np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
            ).mean()
            factor[alike] = np.sqrt((1 + of_mean) / (1 - of_mean) * (size - 1) / (size + 1))
    return factor


def _of_many(sizes: np.ndarray, layout: Layout) -> np.ndarray:
    """For each channel, the size that many reach: of all channels, or of those with its unit."""
    sizes, reached = np.nan_to_num(sizes), np.zeros(sizes.shape)
    groups = [(np.arange(sizes.shape[1]), MANY_OF_ALL)]
    groups += [
        (family, MANY_OF_A_UNIT) for family in layout.families if len(family) < sizes.shape[1]
    ]
    for group, share in groups:
        many = max(LEAST_MANY, int(np.ceil(share * len(group))))
        if len(group) > many:
            last = np.partition(sizes[:, group], -many, axis=1)[:, [-many]]
            reached[:, group] = np.maximum(reached[:, group], last)
    return reached


def _of_the_moved(sizes: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """For each channel that moved with many others, the size that many of those reach."""
    reached, rows = np.zeros(sizes.shape), np.flatnonzero(moved.sum(axis=1) >= LEAST_MANY)
    many = np.maximum(LEAST_MANY, np.ceil(MANY_OF_A_UNIT * moved[rows].sum(axis=1))).astype(int)
    ordered = np.sort(np.where(moved[rows], sizes[rows], 0), axis=1)
    reached[rows] = ordered[np.arange(len(rows)), -many][:, None] * moved[rows]
    return reached


def _explained_by_ambient(shift: np.ndarray, plain: np.ndarray, layout: Layout) -> np.ndarray:
    """How far an ambient channel of the same unit has clearly moved, in the same direction."""
    explained, is_ambient = np.zeros(shift.shape), layout.is_ambient
    for family in layout.families:
        for ambient in family[is_ambient[family]]:
            moved = np.where(np.abs(plain[:, ambient]) > _MOVED, shift[:, ambient], 0)[:, None]
            explained[:, family] = np.fmax(explained[:, family], moved * np.sign(shift[:, family]))
    return explained


def _less_the_common_pattern(
    shift: np.ndarray, least: np.ndarray, healthy: list[int], layout: Layout
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What is left of each shift, its tolerance, and the degrees of freedom behind that."""
    size, floor = len(healthy), np.square(least, dtype=float)
    known = np.nan_to_num(shift[healthy])
    variance = known_variance(shift[healthy])
    count = (~np.isnan(shift[healthy])).sum(axis=0)
    common = _common_factor(shift, known_mean(floor[healthy], axis=0), healthy, layout)
    if common is None:
        return shift, np.sqrt(variance * (1 + 1 / size) + floor), count - 1

    common -= common[healthy].mean(axis=0)
    leverage = np.maximum((common[healthy] ** 2).sum(axis=0), 1e-30)
    loading = (known * common[healthy]).sum(axis=0) / leverage
    left = ((known - loading * common[healthy]) ** 2).sum(axis=0) / np.maximum(count - 2, 1)
    # A channel that does not clearly follow the pattern is better judged without it.
    follows = (loading**2 * leverage > 6 * left) & (count >= _LEAST_FOR_PATTERN)
    loading, doubt = _pooled(loading, np.maximum(left / leverage, 1e-60), follows, layout)
    tolerance = np.where(
        follows, left * (1 + 1 / size) + common**2 * doubt, variance * (1 + 1 / size)
    )
    # One that may follow it a little must not be blamed when the pattern goes far.
    tolerance += np.where(follows, 0, np.maximum(common**2 - 4 * leverage / size, 0) * doubt)
    return (
        shift - np.where(follows, loading, 0) * common,
        np.sqrt(tolerance + floor),
        count - 1 - follows,
    )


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
        if len(peers) >= _LEAST_FOR_PATTERN and layout.units and layout.units[peers[0]]:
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
    if size < _LEAST_FOR_PATTERN or channels < 2:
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
    if usable.sum() < LEAST_MANY:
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
