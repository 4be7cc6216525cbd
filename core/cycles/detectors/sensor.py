"""Sensor health: readings that no machine would give, held against what the reference showed."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from rigwatch.core.cycles.alignment import guide_from, readings
from rigwatch.core.cycles.detector import History, Measurement, ProfileDetector, Setting, Weighed
from rigwatch.core.cycles.profile import OF_CYCLE, Profile
from rigwatch.core.cycles.segmented import CLEAR_SIGNAL, SMOOTH, usual_spread
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.calibration import critical_ratio, known_mean, known_variance
from rigwatch.core.words import KINDS, Kind, quantity

SEGMENTS = 32
# A symptom is abnormal at this many times the reference's worst, plus its own allowance.
TIMES_THE_WORST = 3.0
MISSING_SHARE, FLAT_SHARE, CLIPPED_SHARE = 0.02, 0.08, 0.03
# Jumps and spikes are also allowed this many times the channel's spread within the cycle.
JUMP_SPREADS = 0.5
# Symptoms are certain long before they are large, so beyond this score they grow only slowly.
CERTAIN = 5.0
WHITE = 0.7
# With fewer of its readings missing than this, the other detectors can still judge a channel.
BEARABLE_GAPS = 0.3


class Symptom(IntEnum):
    """Where several show, the first names the fault."""

    MISSING = 0
    DEAD = 1
    NOISE = 2
    DROPOUTS = 3
    CLIPPED = 4
    SATURATED = 5
    STUCK = 6
    SPIKES = 7


class SensorHealth(ProfileDetector):
    key = "sensor"
    title = "Sensor"
    question = "Is each sensor free of gaps, stuck readings, mere noise, spikes and clipping?"
    kind = Kind.SENSOR

    def fit_profiles(self, profiles: Sequence[Profile]) -> Arrays:
        guide = guide_from(profiles)
        count = min(SEGMENTS, guide["guide"].shape[1])
        model = {
            name: np.fmax.reduce([own.of_cycle(name) for own in profiles]) for name in OF_CYCLE
        }
        for name in ("spike", "jump", "low_gap", "high_gap"):
            model[f"{name}_limit"] = _rare(np.array([own.of_cycle(name) for own in profiles]))
        lows, highs = (
            np.array([own.of_cycle(name) for own in profiles]) for name in ("low", "high")
        )
        model["low"], model["highest_low"] = np.fmin.reduce(lows), np.fmax.reduce(lows)
        model["lowest_high"] = np.fmin.reduce(highs)
        # A slow channel among fast ones fills only some of the rows, in health too.
        filled = np.array(
            [np.where(own.count > 0, own.count / own.samples, np.nan) for own in profiles]
        )
        model["filled"] = np.fmax.reduce(filled)
        model["missing"] = 1 - np.fmin.reduce(filled) / model["filled"]
        model["least_spread"] = np.fmin.reduce([own.spread for own in profiles])
        model["spread"] = usual_spread(profiles)
        model["course"] = known_mean(np.array([readings(own, guide, count) for own in profiles]), 0)
        return guide | model

    def measure_profile(self, model: Arrays, profile: Profile) -> Measurement:
        now = {name: profile.of_cycle(name) for name in OF_CYCLE}
        scores, sizes = np.zeros((2, len(Symptom), len(profile.mean)))
        for symptom, (score, size) in _symptoms(model, profile, now).items():
            scores[symptom], sizes[symptom] = np.nan_to_num(score), size
        # An unremarkable channel scores near 0, as on every other detector's scale.
        scores = np.clip(scores, 0, 1e30)
        slowed = CERTAIN + np.log10(np.maximum(scores / CERTAIN, 1))
        scores = np.where(scores < 1, scores**4, np.minimum(scores, slowed))
        shown = scores >= 1
        # A few gaps must not hide a worse symptom in the readings that are there.
        shown[Symptom.MISSING] &= ~shown[1:].any(axis=0)
        symptom = np.where(shown.any(axis=0), shown.argmax(axis=0), scores.argmax(axis=0))
        size = sizes[symptom, np.arange(len(symptom))]
        return Measurement(scores.max(axis=0), {"variant": symptom, "size": size})

    def weigh(self, history: History) -> Weighed:
        """A reading that stays at the rail which it rose to is still the machine's doing."""
        scores, size = history.fields["departure"], history.fields["size"]
        symptom = history.fields["variant"].copy()
        at_rail = (symptom == Symptom.SATURATED) & (scores >= 1)
        for channel in np.flatnonzero(at_rail.any(axis=0)):
            for row in np.flatnonzero(symptom[1:, channel] == Symptom.DEAD) + 1:
                if at_rail[row - 1, channel] and np.isclose(
                    size[row, channel], size[row - 1, channel]
                ):
                    at_rail[row, channel], symptom[row, channel] = True, Symptom.SATURATED
        kinds = np.where(at_rail, KINDS.index(Kind.MACHINE), KINDS.index(Kind.SENSOR))
        details = {
            "variant": symptom,
            "spoiled": ~((symptom == Symptom.MISSING) & (size < BEARABLE_GAPS)),
            "invented": np.isin(
                symptom, [Symptom.DEAD, Symptom.NOISE, Symptom.DROPOUTS, Symptom.SPIKES]
            ),
        }
        return Weighed(scores, history.fields | details, kinds=kinds)

    def describe(self, details: dict[str, float], setting: Setting) -> str:
        size = details["size"]
        amount = quantity(size, setting.unit)
        return {
            Symptom.MISSING: "has no readings"
            if size >= 1
            else f"lacks {size:.0%} of its readings",
            Symptom.DEAD: f"is stuck at {amount}",
            Symptom.NOISE: "reads only noise",
            Symptom.DROPOUTS: f"drops out to {amount}",
            Symptom.CLIPPED: f"is clipped at {amount}",
            Symptom.SATURATED: f"runs into the end of its sensor's range at {amount}",
            Symptom.STUCK: f"is stuck for {size:.0%} of the cycle",
            Symptom.SPIKES: f"has spikes of up to {amount}",
        }[Symptom(int(details["variant"]))]


def _symptoms(
    model: Arrays, profile: Profile, now: Arrays
) -> dict[Symptom, tuple[np.ndarray, np.ndarray]]:
    """A score and a size for each symptom. Each score reaches 1 where the symptom is clear."""
    allowance = JUMP_SPREADS * model["spread"]
    expected = model["filled"] * profile.samples
    missing = 1 - profile.count / expected
    # One reading more or less is a matter of where the cycle was cut.
    missing[(profile.count > 0) & (expected - profile.count < 1.5)] = 0
    # A channel that is often still in health, such as a switch, cannot be called stuck.
    lively = (model["least_spread"] > 0) & (model["flat_share"] < 0.5) & (profile.count >= 10)
    # A coarse sensor rests on one step for long, and so piles up at its highest and lowest.
    coarse = model["repeat_share"]
    flat = now["flat_share"] / _limit(model["flat_share"], FLAT_SHARE + coarse / 2)
    jumps = np.fmax(
        *(now[name] / (model[f"{name}_limit"] + allowance) for name in ("spike", "jump"))
    )
    found = {
        Symptom.MISSING: (missing / _limit(model["missing"], MISSING_SHARE), missing),
        Symptom.DEAD: (np.where(lively & (profile.spread == 0), CERTAIN, 0), profile.mean),
        Symptom.NOISE: (_only_noise(model, profile, now), profile.spread),
        Symptom.STUCK: (np.where(lively, flat, 0), now["flat_share"]),
        Symptom.SPIKES: (np.where(lively, jumps, 0), np.fmax(now["spike"], now["jump"])),
    }
    for end, sign, nearest in (("high", 1, "lowest_high"), ("low", -1, "highest_low")):
        value, gap = now[end], now[f"{end}_gap"]
        beyond = sign * (value - model[end])
        # Far outside the reference's range, with no readings on the way there.
        apart = np.minimum(beyond / allowance, gap / (model[f"{end}_gap_limit"] + allowance))
        repeated = now[f"{end}_share"] * profile.count > 1.5
        piled = np.where(
            lively & (apart < 1),
            now[f"{end}_share"]
            / _limit(model[f"{end}_share"], CLIPPED_SHARE + coarse + 5 / profile.samples),
            0,
        )
        # A rail that the reference never reached can be hit only by a signal that has moved.
        moved_there = sign * (value - model[nearest]) > -0.02 * model["spread"]
        entered_smoothly = (gap < model["spread"]) & (jumps < 1)
        for symptom, score in (
            (Symptom.DROPOUTS, np.where(lively & repeated, apart, 0)),
            (
                Symptom.SATURATED,
                np.where(moved_there & entered_smoothly, piled, 0),
            ),
            (Symptom.CLIPPED, np.where(moved_there, 0, piled)),
        ):
            score, (before, size) = np.nan_to_num(score), found.get(symptom, (0, value))
            found[symptom] = np.maximum(score, before), np.where(score > before, value, size)
    return found


def _rare(extremes: np.ndarray) -> np.ndarray:
    """A size that healthy cycles × channels would not reach. Wild noise has wild extremes."""
    worst = np.fmax.reduce(extremes)
    logs = np.log(np.maximum(extremes, worst / 10 + 1e-300))
    reach = critical_ratio(extremes.shape[1], len(extremes) - 1) * np.sqrt(known_variance(logs))
    rare = np.exp(known_mean(logs, axis=0) + reach)
    return np.clip(rare, TIMES_THE_WORST * worst, TIMES_THE_WORST**2 * worst)


def _limit(worst: np.ndarray, allowance: np.ndarray | float) -> np.ndarray:
    """For a share of the cycle, which cannot pass 1: at most halfway from the worst to that."""
    return np.minimum(
        TIMES_THE_WORST * worst + allowance, np.maximum(worst + allowance, (1 + worst) / 2)
    )


def _only_noise(model: Arrays, profile: Profile, now: Arrays) -> np.ndarray:
    """The channel was a signal, is now about white, and no longer follows its usual course."""
    own = readings(profile, model, model["course"].shape[1])
    course = np.where(np.isnan(own), np.nan, model["course"])
    course, own = (values - known_mean(values, axis=1)[:, None] for values in (course, own))
    strength = known_mean(course**2, axis=1)
    clear = (
        (model["whiteness"] < 0.35)
        & (strength > 0.3 * model["spread"] ** 2)
        & (profile.count >= 20)
    )
    level = known_mean(model["course"], axis=1)
    clear &= (strength > (CLEAR_SIGNAL * level) ** 2) | (model["whiteness"] < SMOOTH)
    followed = known_mean(own * course, axis=1) / np.where(clear, strength, np.nan)
    # Loud noise follows the course a little by chance.
    chance = (
        3
        * profile.spread
        / np.sqrt(np.maximum(profile.count, 1) * np.where(clear, strength, np.nan))
    )
    lost = np.abs(followed) < np.minimum(0.25 + chance, 0.75)
    white = now["whiteness"] > WHITE
    return np.where(lost & white, CERTAIN, 0)
