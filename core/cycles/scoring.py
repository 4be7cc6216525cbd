"""From measured departures to scores on the unified scale (Suschnigg et al. 2020, section 5.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rigwatch.core.signals.calibration import Scale, calibrate, known_mean


@dataclass(frozen=True)
class Scores:
    """Unclipped, and NaN where unknown."""

    by_cycle: np.ndarray
    """Cycles × detectors."""
    by_channel: np.ndarray
    """Cycles × detectors × channels, each channel against its own healthy departures."""
    calibrated: list[Scale]
    in_force: list[Scale]

    @property
    def ensemble(self) -> np.ndarray:
        return known_mean(np.clip(self.by_cycle, 0, 1), axis=1)

    @property
    def severity(self) -> np.ndarray:
        return np.fmax.reduce(self.by_cycle, axis=1)

    @property
    def channel_severity(self) -> np.ndarray:
        return np.fmax.reduce(self.by_channel, axis=1)


def baseline_rows(reference: Sequence[int], cycles: int) -> list[int]:
    """The reference itself or, as in the paper, the cycle after a reference of one."""
    if len(reference) > 1:
        return list(reference)
    return [row + 1 for row in reference if row + 1 < cycles]


def score(
    departures: Mapping[str, np.ndarray],
    reference: Sequence[int],
    thresholds: Mapping[str, float] | None = None,
) -> Scores:
    """`departures` has cycles × channels by detector; `reference` gives row numbers.

    `thresholds` overrides the calibrated ones, in the units of the mean departure. One that is
    not above the baseline would turn the scale round, and is not used.
    """
    by_cycle, by_channel, calibrated, in_force = [], [], [], []
    for detector, own in departures.items():
        healthy = baseline_rows(reference, len(own))
        overall = known_mean(own, axis=1)
        scale = calibrate(overall[healthy])
        calibrated.append(scale)
        chosen = (thresholds or {}).get(detector)
        if chosen is not None and chosen > scale.baseline:
            scale = Scale(scale.baseline, np.array(chosen))
        in_force.append(scale)
        by_cycle.append(scale.score(overall))
        by_channel.append(calibrate(own[healthy]).score(own).astype(np.float32))
    return Scores(np.stack(by_cycle, axis=1), np.stack(by_channel, axis=1), calibrated, in_force)
