"""Level: a channel's mean over the cycle, less what it shares with the others."""

from collections.abc import Sequence

import numpy as np

from rigwatch.core.cycles import segmented
from rigwatch.core.cycles.alignment import blur, guide_from, readings
from rigwatch.core.cycles.conditions import separate
from rigwatch.core.cycles.detector import (
    LEAST_FOR_VARIATION,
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

SEGMENTS = 32
# As a share of a channel's spread within the cycle: no tolerance is tighter than this.
LEAST_TOLERANCE = 0.003
BLUR_ERROR = 0.005
# A channel that never moved in the reference has no scale for how far it moves now. It is
# abnormal, though never grossly, once it is off its value in this share of the segments.
MOVED_SHARE = 0.25
# Evidence adds up over this many cycles. Part of a channel's own variation is taken to last from
# cycle to cycle, as it does on real rigs, and that part does not average away.
RECENT_CYCLES = 4
LASTING_SHARE = 0.3


class Level(ProfileDetector):
    key = "level"
    title = "Level"
    question = "Is each channel at its usual level, allowing for what the channels share?"

    def fit_profiles(self, profiles: Sequence[Profile]) -> Arrays:
        guide = guide_from(profiles)
        count = min(SEGMENTS, guide["guide"].shape[1])
        course = known_mean(np.array([readings(own, guide, count) for own in profiles]), axis=0)
        spread = segmented.usual_spread(profiles)
        return guide | {
            "course": course,
            "spread": spread,
            "resolution": segmented.resolution(profiles),
            "magnitude": np.hypot(known_mean(course, axis=1), 2 * spread),
            "load": segmented.load_weights(course[profiles[0].layout.is_input]),
        }

    def measure_profile(self, model: Arrays, profile: Profile) -> Measurement:
        # Segment by segment, so that a cycle that stops early is held against the same stretch.
        deviations = readings(profile, model, model["course"].shape[1]) - model["course"]
        shift = known_mean(deviations, axis=1)
        if np.isnan(shift).all():
            raise CannotMeasure("too little of it overlaps the reference")
        # Over part of a cycle, what healthy cycles vary in their course no longer cancels.
        uncovered = (np.isnan(deviations) & ~np.isnan(model["course"])).mean(axis=1)
        least = LEAST_TOLERANCE + BLUR_ERROR * (blur(profile, model) + 2 * uncovered)
        constant = np.isnan(model["spread"])
        rounding = 1e-9 * np.abs(model["course"]) + 1e-5 * profile.spread[:, None]
        moved = known_mean(
            np.where(np.isnan(deviations), np.nan, np.abs(deviations) > rounding), axis=1
        )
        return Measurement(
            departure=np.where(
                constant,
                moved,
                np.minimum(np.abs(shift) / model["spread"], segmented.LARGEST_RATIO),
            ),
            details={
                "size": shift,
                "least": np.maximum(least * model["spread"], model["resolution"] / 2),
                "magnitude": model["magnitude"],
                **segmented.by_load(deviations, model["load"]),
            },
        )

    def weigh(self, history: History) -> Weighed:
        fields = history.fields
        if len(history.healthy) < LEAST_FOR_VARIATION:
            return Weighed(np.full_like(fields["size"], np.nan), fields)
        parts = separate(
            fields["size"], fields["least"], fields["magnitude"], history.healthy, history.layout
        )
        scores = _accumulated(parts.own, len(history.healthy))
        constant = np.isnan(fields["least"])
        scores[constant] = np.minimum(fields["departure"][constant] / MOVED_SHARE, 2)
        scores[:, history.layout.is_ambient] = np.nan
        # Among many healthy channels the worst is always somewhat off; that is the baseline.
        usual = min(0.5, np.median(np.fmax.reduce(scores[history.healthy], axis=1, initial=0)))
        scores = (scores - usual) / (1 - usual)
        own = np.where(constant, fields["size"], parts.rest)
        details = fields | {"gross": parts.gross, "own": own, "variant": np.sign(own)}
        shared = _accumulated(parts.shared * np.sign(fields["size"]), len(history.healthy))
        return Weighed(scores, details, shared=shared)

    def describe(self, details: dict[str, float], setting: Setting) -> str:
        size, own = details["size"], details.get("own", details["size"])
        side = "above" if own > 0 else "below"
        words = f"runs {quantity(abs(own), setting.unit, 2)} {side} the reference"
        allowing = " once conditions are allowed for" if abs(own - size) > abs(own) / 2 else ""
        return words + allowing + segmented.which_load(details)


def _accumulated(own: np.ndarray, reference_size: int) -> np.ndarray:
    """A small shift that lasts counts for more than it would in one cycle.

    Earlier cycles count for no more than the present one shows, so a fault that has gone is
    forgotten at once.
    """
    size, side = np.abs(own), np.sign(own)
    total, known = size.copy(), np.nan_to_num(own)
    for back in range(1, RECENT_CYCLES):
        total[back:] += np.minimum(known[:-back] * side[back:], 1.25 * size[back:])
    averaged = LASTING_SHARE + (1 - LASTING_SHARE) / RECENT_CYCLES
    gain = np.sqrt((1 + 1 / reference_size) / (averaged + 1 / reference_size))
    return np.maximum(size, total * np.float32(gain / RECENT_CYCLES))
