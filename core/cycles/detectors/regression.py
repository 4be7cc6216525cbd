"""Regression from the inputs (Suschnigg et al. 2020, section 5.3).

A channel's departure is its mean absolute error as a share of its range in the reference. The
range is fixed once, since scaling each cycle by itself would hide a drift.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rigwatch.core.cycles import forest
from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detector import (
    CannotMeasure,
    Detector,
    History,
    Measurement,
    Setting,
    Weighed,
)
from rigwatch.core.cycles.features import WINDOWS_S, input_features, windows_for
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.calibration import known_mean
from rigwatch.core.words import quantity

# Neighbouring samples say much the same, so a fit takes about this many from the whole reference.
FIT_ROWS = 4096
MIN_ROWS_PER_CYCLE = 100
# A channel that never moved has no range. This share of its level stands in, and if that is
# zero, any movement is a departure of 1.
FLAT_TOLERANCE = 0.01


class InputRegression(Detector):
    key = "regression"
    title = "Regression"
    question = "Does each channel still answer to the inputs as it did in the reference?"
    # Its error grows with every change of the weather, so it explains a cycle but raises nothing.
    kind = None

    def digest(self, cycle: Cycle, reference_size: int) -> Arrays:
        samples = len(cycle.time_s)
        wanted = min(samples, max(MIN_ROWS_PER_CYCLE, FIT_ROWS // reference_size))
        # Evenly spread but jittered, so that a periodic signal is not sampled at one phase.
        jitter = np.random.default_rng(0).random(wanted)
        rows = ((np.arange(wanted) + jitter) * samples / max(wanted, 1)).astype(np.intp)
        inputs = np.flatnonzero(cycle.layout.is_input)
        return {
            "features": input_features(cycle, inputs, np.arange(len(WINDOWS_S)), rows),
            "standard": np.ascontiguousarray(cycle.standard.take(rows, axis=1).T),
            "mean": cycle.mean,
            "spread": cycle.spread,
            "duration_s": cycle.time_s[-1],
        }

    def fit(self, digests: Sequence[Arrays], layout: Layout) -> Arrays:
        inputs = np.flatnonzero(layout.is_input)
        digests = [digest for digest in digests if not np.isnan(digest["mean"][inputs]).any()]
        if not digests:
            raise CannotMeasure("no reference cycle has readings of every input")
        centre = known_mean(np.array([digest["mean"] for digest in digests]), axis=0)
        centre[layout.is_input | layout.is_ambient] = np.nan
        if np.isnan(centre).all():
            raise CannotMeasure("it needs a measured channel")
        span = _span(digests)
        unit = np.where(span > 0, span, 1)

        windows = windows_for(float(np.median([digest["duration_s"] for digest in digests])))
        features = np.concatenate([digest["features"] for digest in digests])
        if len(inputs):
            features = features[:, :, [0, 1, *(windows + 2)]]
        targets = np.empty((len(features), len(centre)), dtype=np.float32)
        ends = np.cumsum([len(digest["standard"]) for digest in digests])
        for digest, part in zip(digests, np.split(targets, ends[:-1]), strict=True):
            np.multiply(digest["standard"], (digest["spread"] / unit).astype("f4"), out=part)
            part += ((digest["mean"] - centre) / unit).astype("f4")
        model = {"inputs": inputs, "windows": windows, "centre": centre, "span": span, "unit": unit}
        return model | forest.fit_forest(_flat(features), targets)

    def measure(self, model: Arrays, cycle: Cycle) -> Measurement:
        centre, span, unit = model["centre"], model["span"], model["unit"]
        absolute, signed = forest.residuals(
            model,
            _features(model, cycle, model["inputs"]),
            cycle.standard,
            cycle.spread / unit,
            (cycle.mean - centre) / unit,
        )
        count = np.where((cycle.count > 0) & ~np.isnan(centre), cycle.count, np.nan)
        if np.isnan(count).all():
            raise CannotMeasure("none of the reference's measured channels was recorded")
        error = absolute * unit / count
        yardstick = np.where(
            span > 0, span, np.where(centre == 0, error, FLAT_TOLERANCE * np.abs(centre))
        )
        return Measurement(
            departure=error / np.where(yardstick > 0, yardstick, 1),
            details={"error": error, "size": signed * unit / count},
        )

    def weigh(self, history: History) -> Weighed:
        """With a faulty input every estimate is wrong, and says nothing of the other channels."""
        if history.distrusted is not None:
            blind = history.distrusted[:, history.layout.is_input].any(axis=1, keepdims=True)
            fields = {
                name: np.where(blind, np.float32("nan"), own)
                for name, own in history.fields.items()
            }
            history = replace(history, fields=fields)
        return super().weigh(history)

    def describe(self, details: dict[str, float], setting: Setting) -> str:
        error, bias = details["error"], details["size"]
        if abs(bias) > 0.7 * error:
            side = "above" if bias > 0 else "below"
            return f"runs {quantity(abs(bias), setting.unit, 2)} {side} the reference"
        return f"departs from the reference by {quantity(error, setting.unit, 2)} on average"


def estimate(model: Arrays, inputs: Cycle, channels: list[int]) -> np.ndarray:
    """What the model expects of `channels`, given a cycle of just the inputs, in their order."""
    features = _features(model, inputs, np.arange(len(model["inputs"])))
    scaled = forest.predict(model, features, channels)
    return model["centre"][channels, None] + model["unit"][channels, None] * scaled


def _span(digests: Sequence[Arrays]) -> np.ndarray:
    """Each channel's range. A spread either side of the mean stands in for unsampled pulses."""
    lows, highs = [], []
    for digest in digests:
        standard, mean, spread = digest["standard"], digest["mean"], digest["spread"]
        lows.append(mean + spread * np.fmin.reduce(standard, axis=0, initial=-1))
        highs.append(mean + spread * np.fmax.reduce(standard, axis=0, initial=1))
    return np.fmax.reduce(highs) - np.fmin.reduce(lows)


def _features(model: Arrays, cycle: Cycle, inputs: np.ndarray) -> np.ndarray:
    for channel in inputs:
        if not cycle.count[channel]:
            raise CannotMeasure(f"the input {cycle.layout.channels[channel]} has no readings")
    return _flat(input_features(cycle, inputs, model["windows"]))


def _flat(features: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(features.reshape(len(features), -1))
