"""Spread: how much a channel fluctuates from sample to sample, and over somewhat longer."""

from collections.abc import Sequence

import numpy as np

from rigwatch.core.cycles import segmented
from rigwatch.core.cycles.alignment import blur, guide_from, in_own_time, readings, segments
from rigwatch.core.cycles.detector import (
    CannotMeasure,
    History,
    Measurement,
    ProfileDetector,
    Setting,
    Weighed,
)
from rigwatch.core.cycles.profile import Profile
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.calibration import known_mean
from rigwatch.core.words import quantity

SEGMENTS = 8
LEAST_SAMPLES_PER_SEGMENT = 15
# Fluctuation is compared on a log scale, so these are shares of it.
LEAST_TOLERANCE = 0.04
BLUR_ERROR = 0.25
# Added before the log, as a share of the channel's spread, so that a still channel stays tame.
STILLNESS = 0.005
# Change from sample to sample depends on the rate, so other rates cannot be compared.
LARGEST_RATE_CHANGE = 1.3


class Spread(ProfileDetector):
    key = "spread"
    title = "Spread"
    question = "Does each channel fluctuate as much as it did in the reference?"

    def fit_profiles(self, profiles: Sequence[Profile]) -> Arrays:
        layout, samples = profiles[0].layout, int(np.median([own.samples for own in profiles]))
        stillness = STILLNESS * segmented.usual_spread(profiles)[:, None]
        stillness[layout.is_ambient] = np.nan
        count = max(1, min(SEGMENTS, samples // LEAST_SAMPLES_PER_SEGMENT))
        model = guide_from(profiles) | {"stillness": stillness}
        logs = np.array([_log_fluctuation(own, model, count) for own in profiles])
        usual, tolerance = known_mean(logs, axis=0), segmented.tolerance(logs, LEAST_TOLERANCE)
        means = [readings(own, model, count) for own in profiles]
        return model | {
            "usual": usual,
            "tolerance": tolerance,
            "modes": segmented.modes_of((logs - usual) / tolerance),
            "load": segmented.load_weights(known_mean(np.array(means), axis=0)[layout.is_input]),
            "rate_hz": np.array(np.median([own.samples / own.duration_s for own in profiles])),
        }

    def measure_profile(self, model: Arrays, profile: Profile) -> Measurement:
        rate_change = profile.samples / profile.duration_s / model["rate_hz"]
        if not 1 / LARGEST_RATE_CHANGE < rate_change < LARGEST_RATE_CHANGE:
            raise CannotMeasure("it was sampled at another rate than the reference")
        channels, count = len(model["usual"]), model["usual"].shape[1] // 2
        change = _log_fluctuation(profile, model, count) - model["usual"]
        ratios = change / np.hypot(model["tolerance"], BLUR_ERROR * blur(profile, model)[:, None])
        # The words follow whichever of the two time scales departs more.
        rows = np.arange(channels)
        scale = np.abs(np.nan_to_num(ratios)).argmax(axis=1) // count
        own_ratios, own_change, usual = (
            values.reshape(channels, 2, count)[rows, scale]
            for values in (ratios, change, model["usual"])
        )
        worst, start, stop = segmented.worst_stretch(own_ratios)
        gained = np.exp(usual) * np.expm1(own_change)
        return Measurement(
            departure=segmented.root_mean_square(ratios),
            details={
                "modes": model["modes"],
                "size": gained[rows, worst],
                "factor": np.exp(
                    np.minimum(own_change[rows, worst], np.log(segmented.LARGEST_RATIO))
                ),
                **in_own_time(profile, model, start, stop),
                **segmented.by_load(gained, model["load"]),
            },
        )

    def weigh(self, history: History) -> Weighed:
        return Weighed(segmented.departure_scores(history), history.fields)

    def describe(self, details: dict[str, float], setting: Setting) -> str:
        return (
            f"fluctuates {quantity(details['factor'], digits=2)} times as much as in the reference "
            f"{segmented.where_in_cycle(details, setting.duration_s)}"
            f"{segmented.which_load(details)}"
        )


def _log_fluctuation(profile: Profile, model: Arrays, count: int) -> np.ndarray:
    parts = [
        segments(profile, profile.by_bin(name), model, count) for name in ("roughness", "swing")
    ]
    return np.log(np.hstack(parts) + model["stillness"])
