"""Laying a cycle over the reference when it starts late, runs slow or stops early."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from rigwatch.core.cycles.profile import Profile
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.calibration import known_mean, known_median

GUIDE_CHANNELS = 15
# A guide's mean square difference between reference cycles, as a share of its variance, is below
# this; and it tells the time at least this well beside the best.
UNREPEATED = 1.0
WEAKEST_GUIDE = 0.05
LARGEST_SHIFT, LARGEST_STRETCH = 0.25, 3.0
# Another alignment must fit this much better than none, or noise would move healthy cycles.
BETTER_FIT = 0.8
# A segment counts if the cycle has readings for this share of it.
COVERED = 0.9
SLOW_SHARE = 0.6


class Alignment(NamedTuple):
    """The reference's time `t` is `offset_s + stretch * t` in the cycle."""

    offset_s: float = 0.0
    stretch: float = 1.0


def guide_from(profiles: Sequence[Profile]) -> Arrays:
    """The course of the most structured channels, in a reference cycle of typical length."""
    anchor = sorted(profiles, key=lambda own: own.duration_s)[len(profiles) // 2]
    course = anchor.bins[:, 0]
    # A guide must repeat, as inputs do by design: one that wanders would move healthy cycles.
    alike = [
        own.bins[:, 0]
        for own in profiles
        if own is not anchor and own.bins.shape == anchor.bins.shape
    ]
    misfit = known_median(
        np.array([known_mean((own - course) ** 2, axis=1) for own in alike or [course]]).T
    )
    changes = np.nansum(np.diff(course, axis=1) ** 2, axis=1)
    merit = np.nan_to_num(changes / (misfit + 1e-3))
    merit[anchor.layout.is_ambient | (misfit > UNREPEATED)] = 0
    ranked = np.lexsort((-merit, ~anchor.layout.is_input))
    channels = ranked[merit[ranked] > WEAKEST_GUIDE * merit.max()][:GUIDE_CHANNELS]
    return {
        "guide_channels": channels,
        "guide": np.nan_to_num(course[channels]).astype(float),
        "guide_spread": anchor.spread[channels],
        "duration_s": np.array(anchor.duration_s),
    }


def align(profile: Profile, guide: Arrays) -> Alignment:
    key = guide["guide"].tobytes() + guide["duration_s"].tobytes()
    if key not in profile.alignments:
        profile.alignments[key] = _search(profile, guide)
    return profile.alignments[key]


def _search(profile: Profile, guide: Arrays) -> Alignment:
    channels, reference_s = guide["guide_channels"], float(guide["duration_s"])
    if not len(channels):
        return Alignment()
    scale = (profile.spread[channels] / guide["guide_spread"])[:, None]
    running = np.cumsum(
        np.pad(np.nan_to_num(profile.bins[channels, 0] * scale), ((0, 0), (1, 0))), axis=1
    )
    own_bin_s = profile.duration_s / profile.bins.shape[2]
    bin_s = reference_s / guide["guide"].shape[1]
    sample_s = profile.duration_s / profile.samples

    def misfit(offsets_s: np.ndarray, stretch: float = 1.0) -> np.ndarray:
        return _misfit(running, guide["guide"], offsets_s / own_bin_s, stretch * bin_s / own_bin_s)

    extra_s = profile.duration_s - reference_s
    reach = int(LARGEST_SHIFT * reference_s / bin_s)
    offsets_s = np.append(np.arange(-reach, reach + 1) * bin_s, extra_s)
    costs = misfit(offsets_s)
    unmoved = costs[reach]
    # In a periodic programme several shifts fit alike; the smallest is the likely one.
    offset_s = offsets_s[np.argmin(costs * (1 + 2 * np.abs(offsets_s) / reference_s))]
    for step_s in (bin_s / 4, bin_s / 16, bin_s / 64):
        offsets_s = offset_s + np.arange(-3, 4) * step_s
        offset_s = offsets_s[np.argmin(misfit(offsets_s))]
    if abs(offset_s - extra_s) < bin_s / 4 and abs(extra_s) > sample_s / 2:
        offset_s = extra_s
    candidates = [Alignment(float(offset_s)), Alignment(0.0, profile.duration_s / reference_s)]
    # A shift at the end of the search is no best fit, only the least bad within reach.
    if abs(offset_s) >= (reach - 0.5) * bin_s and offset_s != extra_s:
        candidates[0] = Alignment()
    candidates = [own for own in candidates if 1 / LARGEST_STRETCH < own.stretch < LARGEST_STRETCH]
    cost, best = min((misfit(np.array([own.offset_s]), own.stretch)[0], own) for own in candidates)
    moved_s = abs(best.offset_s) + abs(best.stretch - 1) * reference_s
    return best if cost < BETTER_FIT * unmoved and moved_s > sample_s / 2 else Alignment()


@numba.njit(cache=True, nogil=True)
def _misfit(running: np.ndarray, guide: np.ndarray, offsets: np.ndarray, step: float) -> np.ndarray:
    """The median channel's variance about the guide, so that no faulty channel moves the cycle."""
    costs = np.full(len(offsets), np.inf)
    own_bins, variances = running.shape[1] - 1, np.empty(len(guide))
    for candidate, offset in enumerate(offsets):
        first = max(0, int(np.ceil(-offset / step - 1e-6)))
        stop = min(guide.shape[1], int((own_bins - offset) / step + 1e-6))
        if stop - first < max(2, min(guide.shape[1], own_bins / step) / 2):
            continue
        for channel in range(len(guide)):
            sums = running[channel]
            total = squares = before = 0.0
            for edge in range(first, stop + 1):
                position = offset + edge * step
                whole = max(0, min(int(position), own_bins - 1))
                reached = sums[whole] + (position - whole) * (sums[whole + 1] - sums[whole])
                if edge > first:
                    error = (reached - before) / step - guide[channel, edge - 1]
                    total += error
                    squares += error * error
                before = reached
            variances[channel] = squares / (stop - first) - (total / (stop - first)) ** 2
        costs[candidate] = np.median(variances)
    return costs


def segments(profile: Profile, values: np.ndarray, guide: Arrays, count: int) -> np.ndarray:
    """`values` by the profile's bins, as means over `count` equal segments of the reference."""
    offset_s, stretch = align(profile, guide)
    bins = values.shape[1]
    edges_s = offset_s + stretch * np.linspace(0, float(guide["duration_s"]), count + 1)
    edges, starts = edges_s * bins / profile.duration_s, np.arange(bins)[:, None]
    overlap = np.clip(np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts), 0, 1)
    known = ~np.isnan(values)
    weight = known @ overlap
    # Bins that are empty in every channel come from uneven sampling, not from missing readings.
    possible = known.any(axis=0) @ overlap
    inside = overlap.sum(axis=0) >= COVERED * np.diff(edges)
    # Nor is a slow channel among fast ones expected in every bin.
    is_slow = (profile.count < SLOW_SHARE * profile.samples)[:, None]
    covered = inside & (is_slow | (weight >= COVERED * possible)) & (weight > 1e-6)
    return (np.where(known, values, 0) @ overlap) / np.where(covered, weight, np.nan)


def blur(profile: Profile, guide: Arrays) -> np.ndarray:
    """From 0 to 1 for each channel: how far bins that lie off the reference's, or that lack
    readings, smear its steps.
    """
    offset_s, stretch = align(profile, guide)
    reference_s = float(guide["duration_s"])
    off_s = abs(offset_s) + abs(stretch - 1) * reference_s + abs(profile.duration_s - reference_s)
    moved = min(1.0, 4 * off_s * guide["guide"].shape[1] / reference_s)
    return np.where(profile.count < profile.samples, 1.0, moved)


def readings(profile: Profile, guide: Arrays, count: int) -> np.ndarray:
    """Each channel's mean in each of `count` equal segments of the reference."""
    return segments(profile, profile.by_bin("mean"), guide, count) + profile.mean[:, None]


def in_own_time(profile: Profile, guide: Arrays, start: np.ndarray, stop: np.ndarray) -> Arrays:
    """A stretch of the reference on the cycle's own clock, as shares of the reference's time."""
    (offset_s, stretch), reference_s = align(profile, guide), float(guide["duration_s"])
    start, stop = (
        np.clip(offset_s / reference_s + stretch * own, 0, profile.duration_s / reference_s)
        for own in (start, stop)
    )
    return {
        "start": start,
        "stop": stop,
        "extent": (stop - start) * reference_s / profile.duration_s,
    }
