"""Shape: the course of a channel within the cycle, whatever its level.

A change of the whole course's amplitude is tested by itself. Healthy cycles vary in that way
most, and it would otherwise hide a smaller change in one part of the cycle.
"""

from collections.abc import Sequence

import numpy as np

from rigwatch.core.cycles import segmented
from rigwatch.core.cycles.alignment import align, blur, guide_from, in_own_time, readings, segments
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
from rigwatch.core.signals.calibration import known_mean, known_median, known_variance
from rigwatch.core.words import quantity

SEGMENTS = 64
# As shares of a channel's spread within the cycle: no tolerance is tighter than this.
LEAST_TOLERANCE = 0.003
# The error that moving a cycle by part of a bin leaves, as a share of the steps nearby.
BLUR_ERROR = 0.07


class Shape(ProfileDetector):
    key = "shape"
    title = "Shape"
    question = "Does each channel take the same course through the cycle as in the reference?"

    def fit_profiles(self, profiles: Sequence[Profile]) -> Arrays:
        guide, layout = guide_from(profiles), profiles[0].layout
        count = min(SEGMENTS, guide["guide"].shape[1])
        courses = np.array([readings(own, guide, count) for own in profiles])
        course = known_mean(courses, axis=0)
        spread = segmented.usual_spread(profiles)
        course[layout.is_ambient | np.isnan(spread)] = np.nan
        least = np.maximum(LEAST_TOLERANCE * spread, segmented.resolution(profiles))
        model = guide | {"course": course, "spread": spread}
        gains, rests = map(
            np.array, zip(*(_gain_and_rest(own - course, model) for own in courses), strict=True)
        )
        tolerance = segmented.tolerance(rests, least[:, None])
        steps = np.abs(np.diff(np.nan_to_num(course), axis=1, prepend=np.nan, append=np.nan))
        within = known_mean(
            np.array([segments(p, p.by_bin("deviation"), guide, count) for p in profiles]), 0
        )
        return (
            model
            | _band(profiles, guide)
            | {
                "tolerance": tolerance,
                "gain_tolerance": np.sqrt(known_variance(gains) + (least / spread) ** 2),
                "modes": segmented.modes_of(rests / tolerance),
                "steps": np.nan_to_num(np.fmax(steps[:, :-1], steps[:, 1:]) + 4 * within),
                "load": segmented.load_weights(course[layout.is_input]),
            }
        )

    def measure_profile(self, model: Arrays, profile: Profile) -> Measurement:
        deviations = readings(profile, model, model["course"].shape[1]) - model["course"]
        if np.isnan(deviations).all():
            raise CannotMeasure("too little of it overlaps the reference")
        gain, rest = _gain_and_rest(deviations, model)
        smear = blur(profile, model) * BLUR_ERROR
        # The fit of level and gain passes some of the error at the steps on to every segment.
        passed_on = smear * np.sqrt((model["steps"] ** 2).mean(axis=1)) / 5
        gain_tolerance = np.hypot(model["gain_tolerance"], passed_on / model["spread"])
        tolerance = np.hypot(
            model["tolerance"], np.hypot(smear[:, None] * model["steps"], passed_on[:, None])
        )
        # For the words, the plain difference says more than what the fit leaves over.
        plain = deviations - known_median(deviations)[:, None]
        worst, start, stop = segmented.worst_stretch(plain / tolerance)
        return Measurement(
            departure=segmented.root_mean_square(rest / tolerance),
            details={
                "gain": np.minimum(
                    np.abs(gain) / gain_tolerance,
                    segmented.LARGEST_RATIO,
                ),
                "modes": model["modes"],
                "size": plain[np.arange(len(plain)), worst],
                **in_own_time(profile, model, start, stop),
                **segmented.by_load(plain, model["load"]),
            },
            evidence={"alignment": np.array(align(profile, model))},
        )

    def weigh(self, history: History) -> Weighed:
        scores = np.fmax(
            segmented.departure_scores(history),
            segmented.against_healthy(history, "gain"),
        )
        return Weighed(scores, history.fields)

    def describe(self, details: dict[str, float], setting: Setting) -> str:
        side = "above" if details["size"] > 0 else "below"
        return (
            f"runs {quantity(abs(details['size']), setting.unit, 2)} {side} its usual course "
            f"{segmented.where_in_cycle(details, setting.duration_s)}"
            f"{segmented.which_load(details)}"
        )


def _gain_and_rest(deviations: np.ndarray, model: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """The change of amplitude as a share of the channel's spread, and what that leaves."""
    course = np.where(np.isnan(deviations), np.nan, model["course"])
    course = course - known_mean(course, axis=1)[:, None]
    size = np.sqrt(known_mean(course**2, axis=1))
    pattern = course / np.where(size > 0, size, 1)[:, None]
    gain = known_mean(deviations * pattern, axis=1)
    rest = deviations - known_mean(deviations, axis=1)[:, None] - gain[:, None] * pattern
    return gain / model["spread"], rest


def _band(profiles: Sequence[Profile], guide: Arrays) -> Arrays:
    """Where the reference's readings lie, bin by bin, for drawing."""
    bins = guide["guide"].shape[1]
    lows, highs = [], []
    for own in profiles:
        middle = readings(own, guide, bins)
        reach = 2 * segments(own, own.by_bin("deviation"), guide, bins)
        lows.append(np.maximum(middle - reach, own.of_cycle("low")[:, None]))
        highs.append(np.minimum(middle + reach, own.of_cycle("high")[:, None]))
    return {"band_low": np.fmin.reduce(lows), "band_high": np.fmax.reduce(highs)}
