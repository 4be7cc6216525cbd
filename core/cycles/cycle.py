"""One cycle in the form that detectors work on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.profile import Profile, profile_of
from rigwatch.core.errors import InputError
from rigwatch.core.signals.readings import LARGEST_READING, elapsed


@dataclass(frozen=True)
class Cycle:
    """Readings as `mean + spread * standard`, one row a channel of the layout.

    Standardising first lets the heavy work run in float32 without losing a small signal on a
    large offset. Missing readings are NaN; a channel that the cycle lacks is missing throughout.
    """

    layout: Layout
    time_s: np.ndarray
    standard: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    count: np.ndarray

    @classmethod
    def from_columns(
        cls, layout: Layout, time_s: np.ndarray, columns: Iterable[np.ndarray | None]
    ) -> "Cycle":
        """`columns` follow the layout's order, and are consumed one at a time."""
        standard = np.empty((len(layout.channels), len(time_s)), dtype=np.float32)
        moments = np.empty((3, len(standard)))
        for at, column in zip(range(len(standard)), columns, strict=True):
            values = np.full(len(time_s), np.nan) if column is None else np.asarray(column)
            if values.shape != (len(time_s),):
                raise InputError(f"{layout.channels[at]} does not have one value for each time.")
            # A read-only view, so that the kernel is compiled once for each precision.
            values = np.ascontiguousarray(values, np.float32 if values.dtype == "f4" else float)[:]
            values.flags.writeable = False
            moments[:, at] = _standardise(values, standard[at])
        return cls(layout, elapsed(time_s), standard, moments[0], moments[1], moments[2])

    @classmethod
    def from_mapping(
        cls, layout: Layout, time_s: np.ndarray, channels: Mapping[str, np.ndarray]
    ) -> "Cycle":
        """From a dict or a data frame, whatever its column order and whatever else it holds."""
        return cls.from_columns(layout, time_s, (channels.get(name) for name in layout.channels))

    @cached_property
    def profile(self) -> Profile:
        return profile_of(self)

    def readings(self, channels: Sequence[int] | np.ndarray) -> np.ndarray:
        """The given rows in real units."""
        return self.standard[channels] * self.spread[channels, None] + self.mean[channels, None]


# Reordering sums lets the loops vectorise; full fast-math would drop the checks for NaN.
@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "nsz"})
def _standardise(values: np.ndarray, out: np.ndarray) -> tuple[float, float, float]:
    first = np.nan
    for value in values:
        if abs(value) < LARGEST_READING:
            first = np.float64(value)
            break
    # Summing offsets from a reading makes a constant channel's spread exactly zero.
    count = total = squares = 0.0
    for at in range(len(values)):
        known = abs(values[at]) < LARGEST_READING
        offset = values[at] - first if known else 0.0
        count += 1.0 if known else 0.0
        total += offset
        squares += offset * offset
    if count == 0:
        out[:] = np.nan
        return np.nan, np.nan, 0.0
    mean = first + total / count
    spread = np.sqrt(max(0.0, squares / count - (total / count) ** 2))
    gain = 1 / spread if spread > 0 else 0.0
    for at in range(len(values)):
        out[at] = (values[at] - mean) * gain if abs(values[at]) < LARGEST_READING else np.nan
    return mean, spread, count
