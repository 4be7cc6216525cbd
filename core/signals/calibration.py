"""The unified scale: 0 is what a healthy cycle measures, 1 is the threshold."""

from dataclasses import dataclass

import numpy as np

# The paper's departures are positive and skewed, so their spread is taken on a log scale. The
# threshold lies this many predicted standard deviations above the typical healthy value.
THRESHOLD_DEVIATIONS = 4.0
# A few cycles can agree by chance, so their spread is pooled with this one, weighted as one
# more cycle. With a single baseline cycle it alone sets the threshold, at 2.3 times the baseline.
PRIOR_LOG_SPREAD = 0.15
# Departures are shares of a range or of a correlation; below this they are rounding.
SMALLEST_DEPARTURE = 1e-5

# The chance that one test, over all channels, calls a healthy cycle abnormal.
FALSE_ALARM_CHANCE = 1e-3
# With fewer degrees of freedom an exact threshold would be so high as to be blind.
LEAST_FREEDOM = 5


@dataclass(frozen=True)
class Scale:
    baseline: np.ndarray
    threshold: np.ndarray

    def score(self, departure: np.ndarray) -> np.ndarray:
        """Unclipped; NaN where the departure or the scale is unknown."""
        return (departure - self.baseline) / (self.threshold - self.baseline)


UNIT_SCALE = Scale(np.array(0.0), np.array(1.0))


def known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean of the values that are not NaN; NaN, and no warning, if there are none."""
    count = (~np.isnan(values)).sum(axis=axis)
    return np.nansum(values, axis=axis, dtype=np.float64) / np.where(count, count, np.nan)


def known_variance(values: np.ndarray) -> np.ndarray:
    """The sample variance down the first axis; 0 where there is only one value."""
    count = (~np.isnan(values)).sum(axis=0)
    return known_mean((values - known_mean(values, 0)) ** 2, 0) * count / np.maximum(count - 1, 1)


def known_median(values: np.ndarray) -> np.ndarray:
    """Along the last axis. Many times faster than `np.nanmedian` on short rows."""
    count = (~np.isnan(values)).sum(axis=-1, keepdims=True)
    middle = np.maximum(np.concatenate([(count - 1) // 2, count // 2], axis=-1), 0)
    return np.take_along_axis(np.sort(values, axis=-1), middle, axis=-1).mean(axis=-1)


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


def critical_ratio(
    channels: int, freedom: np.ndarray | float, modes: np.ndarray | float = 1
) -> np.ndarray:
    """How many times its healthy size a departure must be, to be rare among all `channels`.

    The healthy size is known from `freedom` cycles, and is a root mean square over `modes`
    independent ways to vary. With one mode this is Student's t, two-sided.

    >>> [round(float(critical_ratio(channels, 9)), 1) for channels in (1, 96, 480)]
    [4.8, 8.8, 10.7]
    """
    from scipy.special import fdtri  # slow to import, and measuring does not need it

    known_from = modes * np.maximum(freedom, LEAST_FREEDOM)
    return np.sqrt(fdtri(modes, known_from, 1 - FALSE_ALARM_CHANCE / max(1, channels)))
