"""Telling a channel's own shift in level from one that the conditions gave to many.

Three things explain a shift away, each where the one before cannot:
1. the way in which the channels varied together in the reference;
2. an ambient channel of the same unit that has moved at least as far;
3. many channels having moved at once, in a way that the reference never showed.
"""

from dataclasses import dataclass

import numpy as np

from rigwatch.core.cycles.common_pattern import LEAST_FOR_PATTERN, less_the_common_pattern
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
# In standard deviations.
_MOVED = 4.0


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

    rest, tolerance, freedom, follows = less_the_common_pattern(shift, least, healthy, layout)
    tolerance = tolerance * _for_wandering(rest[healthy], follows)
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


def _for_wandering(rest: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """How much further levels will stray than they did in the reference, if they wander slowly.

    Ten cycles say little of one channel's memory, so it is pooled over those that follow the
    common pattern, and over those that do not.
    """
    size, known = len(rest), np.nan_to_num(rest - known_mean(rest, axis=0))
    power = (known**2).sum(axis=0)
    memory = (known[1:] * known[:-1]).sum(axis=0) / np.where(power > 0, power, np.nan)
    factor = np.ones(rest.shape[1])
    for alike in (follows, ~follows):
        seen = memory[alike & (power > 0)]
        if len(seen) and size >= LEAST_FOR_PATTERN:
            # Less one standard error, and corrected for the bias of so short a series.
            sure = seen.mean() - 1 / np.sqrt(size * len(seen))
            lasting = np.clip((size * sure + 1) / (size - 3), 0, MOST_MEMORY)
            of_mean = (
                lasting ** np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
            ).mean()
            factor[alike] = np.sqrt((1 + of_mean) / (1 - of_mean) * (size - 1) / (size + 1))
            # Nor do such cycles add up, or tell the spread, as well as independent ones.
            factor[alike] *= 1 + lasting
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
