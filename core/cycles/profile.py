"""A cycle boiled down to a few hundred numbers a channel, whatever the reference.

Most detectors need no more than this, so a new reference does not mean reading the samples again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numba
import numpy as np

from rigwatch.core.cycles.layout import Layout
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.readings import typical_step

if TYPE_CHECKING:
    from rigwatch.core.cycles.cycle import Cycle

FORMAT = 1
BINS = 128
SWING_SAMPLES = 8
LIVELY_SHARE = 0.3

BY_BIN = ("mean", "deviation", "roughness", "swing")
"""Mean less the cycle's mean; standard deviation; mean change over one sample, and over eight."""

OF_CYCLE = (
    *("low", "high", "low_share", "high_share", "low_gap", "high_gap"),
    *("flat_share", "spike", "jump", "whiteness", "repeat_share"),
)
"""The extremes, the share of readings at each, and how far each is from the next other reading;
the longest stretch without a change; the largest one-sample spike; the lesser of the largest jump
up and down; 1 for white noise, falling to 0 for a smooth signal; and the share of readings that
equal the one before."""


@dataclass(frozen=True)
class Profile:
    """`bins` is channels × `BY_BIN` × equal stretches of time; `whole` is channels × `OF_CYCLE`.

    Both are standardised as the cycle is. The methods give real units.
    """

    layout: Layout
    duration_s: float
    samples: int
    mean: np.ndarray
    spread: np.ndarray
    count: np.ndarray
    bins: np.ndarray
    whole: np.ndarray
    alignments: dict[bytes, Any] = field(default_factory=dict, compare=False)
    """Several detectors align a cycle to the same guide; the search is done once."""

    def by_bin(self, name: str) -> np.ndarray:
        return self.bins[:, BY_BIN.index(name)] * self.spread[:, None]

    def of_cycle(self, name: str) -> np.ndarray:
        values = self.whole[:, OF_CYCLE.index(name)].astype(float)
        if name in ("low", "high"):
            # A reading of exactly 0 must not come back as the rounding of float32.
            reading = self.mean + values * self.spread
            return np.where(np.abs(reading) < 1e-6 * np.abs(self.mean), 0, reading)
        return values if name.endswith(("share", "whiteness")) else values * self.spread

    def arrays(self) -> Arrays:
        return {
            "extent": np.array([self.duration_s, self.samples]),
            "moments": np.array([self.mean, self.spread, self.count]),
            "bins": self.bins,
            "whole": self.whole,
        }

    @classmethod
    def from_arrays(cls, layout: Layout, arrays: Arrays, rows: Any = slice(None)) -> "Profile":
        (duration_s, samples), (mean, spread, count) = arrays["extent"], arrays["moments"][:, rows]
        bins, whole = arrays["bins"][rows], arrays["whole"][rows]
        return cls(layout, float(duration_s), int(samples), mean, spread, count, bins, whole)


def without_dead_sensors(profiles: Sequence[Profile]) -> list[Profile]:
    """Blanks a channel where it is constant in a reference in which it is otherwise lively.

    Learning from such a cycle would make a dead sensor pass for healthy ever after.
    """
    lively = np.array([(own.spread > 0) & (own.of_cycle("repeat_share") < 0.5) for own in profiles])
    usually_lively = lively.mean(axis=0) >= LIVELY_SHARE
    cleaned = []
    for own in profiles:
        blank = np.where(usually_lively & (own.spread == 0), np.nan, 1).astype(np.float32)
        cleaned.append(
            replace(
                own,
                mean=own.mean * blank,
                spread=own.spread * blank,
                count=own.count * (blank == 1),
                bins=own.bins * blank[:, None, None],
                whole=own.whole * blank[:, None],
            )
        )
    return cleaned


def profile_of(cycle: "Cycle") -> Profile:
    time_s, step_s = cycle.time_s, typical_step(cycle.time_s)
    duration_s = float(time_s[-1] + step_s)
    # A little early, so that rounding cannot move a sample that lies on an edge.
    edges_s = np.linspace(0, duration_s, min(BINS, len(time_s)) + 1) - step_s / 100
    edges = np.searchsorted(time_s, edges_s)
    bins = np.full((len(cycle.mean), len(BY_BIN), len(edges) - 1), np.nan, dtype=np.float32)
    whole = np.full((len(cycle.mean), len(OF_CYCLE)), np.nan, dtype=np.float32)
    for at in np.flatnonzero(cycle.count):
        values, own_edges = cycle.standard[at], edges
        if cycle.count[at] < len(values):
            known = np.flatnonzero(~np.isnan(values))
            values, own_edges = values[known], np.searchsorted(known, edges)
        _summarise_bins(values, own_edges, SWING_SAMPLES, bins[at])
        _summarise_whole(values, whole[at])
    return Profile(
        cycle.layout, duration_s, len(time_s), cycle.mean, cycle.spread, cycle.count, bins, whole
    )


# Both kernels get readings without gaps, which makes fast-math safe.
@numba.njit(cache=True, nogil=True, fastmath=True)
def _summarise_bins(values: np.ndarray, edges: np.ndarray, lag: int, out: np.ndarray) -> None:
    for at in range(len(edges) - 1):
        start, stop = edges[at], edges[at + 1]
        if start == stop:
            continue
        own = values[start:stop]
        total = squares = 0.0
        for sample in range(len(own)):
            offset = np.float64(own[sample] - own[0])
            total += offset
            squares += offset * offset
        out[0, at] = own[0] + total / len(own)
        out[1, at] = np.sqrt(max(0.0, squares / len(own) - (total / len(own)) ** 2))
        for row, back in ((2, 1), (3, lag)):
            first = max(start, back)
            if first < stop:
                now, before = values[first:stop], values[first - back : stop - back]
                change = np.float32(0)
                for sample in range(len(now)):
                    change += abs(now[sample] - before[sample])
                out[row, at] = change / len(now)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _summarise_whole(values: np.ndarray, out: np.ndarray) -> None:
    low = high = values[0]
    for sample in range(len(values)):
        low = values[sample] if values[sample] < low else low
        high = values[sample] if values[sample] > high else high
    at_low = at_high = 0
    above_low, below_high = high, low
    for sample in range(len(values)):
        value = values[sample]
        at_low += value == low
        at_high += value == high
        higher, lower = high if value == low else value, low if value == high else value
        above_low = higher if higher < above_low else above_low
        below_high = lower if lower > below_high else below_high

    before, after = values[:-1], values[1:]
    rise = fall = spike = np.float32(0)
    squares, repeats = 0.0, 0
    for sample in range(len(after)):
        change = after[sample] - before[sample]
        rise = change if change > rise else rise
        fall = change if change < fall else fall
        squares += change * change
        repeats += change == 0
    later = values[2:]
    for sample in range(len(later)):
        up, down = after[sample] - before[sample], after[sample] - later[sample]
        # The smaller of the two where they agree in sign, and zero or less where they do not.
        height = (abs(up + down) - abs(up - down)) * np.float32(0.5)
        spike = height if height > spike else spike

    # Too few repeats cannot make a stretch worth the slow search.
    run = longest = 0
    if repeats * 100 > len(values):
        for sample in range(len(after)):
            run = (run + 1) * (after[sample] == before[sample])
            longest = max(longest, run)
    steps = max(1, len(after))
    out[10] = repeats / steps
    out[0], out[1], out[2], out[3] = low, high, at_low / len(values), at_high / len(values)
    out[4], out[5] = above_low - low, high - below_high
    out[6], out[7], out[8], out[9] = longest / steps, spike, min(rise, -fall), squares / steps / 2
