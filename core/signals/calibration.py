"""The unified scale: 0 is what a healthy cycle measures, 1 is the threshold."""

from dataclasses import dataclass

import numpy as np

# Departures are positive and skewed, so their spread is taken on a log scale. The threshold
# lies this many predicted standard deviations above the typical healthy value.
THRESHOLD_DEVIATIONS = 4.0
# A few cycles can agree by chance, so their spread is pooled with this one, weighted as one
# more cycle. With a single baseline cycle it alone sets the threshold, at 2.3 times the baseline.
PRIOR_LOG_SPREAD = 0.15
# Departures are shares of a range or of a correlation; below this they are rounding.
SMALLEST_DEPARTURE = 1e-5


@dataclass(frozen=True)
class Scale:
    baseline: np.ndarray
    threshold: np.ndarray

    def score(self, departure: np.ndarray) -> np.ndarray:
        """Unclipped; NaN where the departure or the scale is unknown."""
        return (departure - self.baseline) / (self.threshold - self.baseline)


def known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean of the values that are not NaN; NaN, and no warning, if there are none."""
    count = (~np.isnan(values)).sum(axis=axis)
    return np.nansum(values, axis=axis, dtype=np.float64) / np.where(count, count, np.nan)


def calibrate(healthy: np.ndarray) -> Scale:
    """A scale from departures of healthy cycles that the model has not seen, one row a cycle.

    >>> scale = calibrate(np.array([0.02]))
    >>> float(scale.score(np.array(0.02))), round(float(scale.threshold), 3)
    (0.0, 0.047)
    """
    logs = np.log(np.maximum(healthy, SMALLEST_DEPARTURE))
    count = np.maximum((~np.isnan(logs)).sum(axis=0), 1)
    centre = known_mean(logs, axis=0)
    variance = (PRIOR_LOG_SPREAD**2 + np.nansum((logs - centre) ** 2, axis=0)) / count
    margin = THRESHOLD_DEVIATIONS * np.sqrt(variance * (1 + 1 / count))
    return Scale(baseline=known_mean(healthy, axis=0), threshold=np.exp(centre + margin))
