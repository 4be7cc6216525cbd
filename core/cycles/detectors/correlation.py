"""Correlation difference (Suschnigg et al. 2020, section 5.2).

We take the absolute difference, since signed changes would cancel, and compare with the mean
matrix of the reference cycles.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detector import (
    LEAST_FOR_VARIATION,
    CannotMeasure,
    Detector,
    History,
    Measurement,
    Setting,
    Weighed,
)
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.segmented import CLEAR_SIGNAL, SMOOTH
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.calibration import critical_ratio, known_mean

# A relation is broken when a strong correlation changes by this much beyond its healthy variation.
STRONG_RELATION = 0.7
LEAST_BREAK = 0.2
# A channel whose correlations changed this many times more than its partner's takes the blame.
PARTNER_AT_FAULT = 1.5
LARGEST_LENGTH_CHANGE = 0.1
MIN_SHARED_SAMPLES = 3
# Where a channel has less than this share of its variance, float32 sums cannot tell it from flat.
FLAT_VARIANCE = 1e-5
_BLOCK_SAMPLES = 8192


class CorrelationDifference(Detector):
    key = "correlation"
    title = "Correlation"
    question = "Do the channels still move together as they did in the reference?"

    def digest(self, cycle: Cycle, reference_size: int) -> Arrays:
        # What a channel does within its sensor's accuracy may follow anything, and then stop.
        faint = (cycle.spread < CLEAR_SIGNAL * np.abs(cycle.mean)) & (
            cycle.profile.of_cycle("whiteness") > SMOOTH
        )
        return {
            "pairs": _scored_pairs(cycle),
            "faint": faint,
            "filled": cycle.count / len(cycle.time_s),
            "duration_s": cycle.time_s[-1],
        }

    def fit(self, digests: Sequence[Arrays], layout: Layout) -> Arrays:
        total, squares, count = np.zeros((3, len(digests[0]["pairs"])))
        for digest in digests:
            known = np.nan_to_num(digest["pairs"]).astype(float)
            total += known
            squares += known**2
            count += ~np.isnan(digest["pairs"])
        if not count.any():
            raise CannotMeasure("it needs two channels that were recorded together")
        mean = total / np.where(count, count, np.nan)
        spread = np.sqrt(np.maximum(squares - total * mean, 0) / np.maximum(count - 1, 1))
        tolerance = LEAST_BREAK + critical_ratio(len(mean), count.max() - 1) * spread
        clear = ~np.any([digest["faint"] for digest in digests], axis=0)
        related = (np.abs(mean) >= STRONG_RELATION) & (count >= 2) & _pairs(np.outer(clear, clear))
        return {
            "pairs": mean.astype(np.float32),
            "filled": np.max([digest["filled"] for digest in digests], axis=0),
            "tolerance": np.where(related, tolerance, np.inf).astype(np.float32),
            "duration_s": np.array(np.median([digest["duration_s"] for digest in digests])),
        }

    def measure(self, model: Arrays, cycle: Cycle) -> Measurement:
        pairs = _scored_pairs(cycle)
        difference = np.abs(pairs - model["pairs"])
        if np.isnan(difference).all():
            raise CannotMeasure("no two of the reference's channels were recorded together")
        departure = known_mean(square(difference), axis=1)
        breaks = square(difference / model["tolerance"])
        gappy = cycle.count < (1 - LARGEST_LENGTH_CHANGE) * model["filled"] * len(cycle.time_s)
        breaks[gappy] = breaks[:, gappy] = 0
        broken, size, partner = _blame(breaks, square(difference))
        # Over another stretch of the programme, healthy channels correlate otherwise.
        whole = (
            abs(cycle.time_s[-1] - model["duration_s"])
            <= LARGEST_LENGTH_CHANGE * model["duration_s"]
        )
        broken[np.isnan(departure) | (not whole)] = np.nan
        return Measurement(
            departure,
            {"broken": broken, "size": size, "partner": partner},
            {"pairs": pairs.astype(np.float16)},
        )

    def weigh(self, history: History) -> Weighed:
        """The cycle's score is the paper's; a channel's is that of its worst broken relation."""
        departure = history.fields["departure"]
        if history.taken_out is not None:
            # A faulty sensor is in every other channel's mean, and is taken out of those too.
            others = np.maximum((~np.isnan(departure)).sum(axis=1, keepdims=True) - 1, 1)
            faulty = (~np.isnan(history.taken_out)).sum(axis=1, keepdims=True)
            spoiled = np.nansum(history.taken_out, axis=1, keepdims=True)
            departure = (departure * (others + faulty) - spoiled) / others
        paper = super().weigh(replace(history, fields=history.fields | {"departure": departure}))
        if len(history.healthy) < LEAST_FOR_VARIATION:
            return paper
        return replace(paper, scores=history.fields["broken"])

    def describe(self, details: dict[str, float], setting: Setting) -> str:
        partner, change = setting.names[int(details["partner"])], details["size"]
        return f"no longer moves with {partner}, their correlation being off by {change:.2f}"


def _blame(breaks: np.ndarray, difference: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each channel's worst break that is not clearly its partner's doing: score, size, partner."""
    breaks = np.nan_to_num(breaks)
    total = np.nansum(difference, axis=1)
    own = np.where(total[:, None] * PARTNER_AT_FAULT >= total, breaks, 0)
    # Where nothing is broken, the pair that changed most is still the one to name.
    rows, partner = np.arange(len(own)), (own + 1e-6 * np.nan_to_num(difference)).argmax(axis=1)
    return own[rows, partner], difference[rows, partner], partner


def _scored_pairs(cycle: Cycle) -> np.ndarray:
    matrix, ambient = correlations(cycle), cycle.layout.is_ambient
    matrix[ambient] = matrix[:, ambient] = np.nan
    return _pairs(matrix).astype(np.float32)


def _pairs(matrix: np.ndarray) -> np.ndarray:
    return matrix[~np.tri(len(matrix), dtype=bool)]


def correlations(cycle: Cycle) -> np.ndarray:
    """Pearson's r of each pair of channels, over the samples that both have.

    A flat channel is related to nothing, so its r is 0; a pair with no samples has NaN.
    """
    samples = len(cycle.time_s)
    if samples < MIN_SHARED_SAMPLES:
        return np.full((len(cycle.count),) * 2, np.nan)
    absent = cycle.count == 0
    gappy = np.flatnonzero((cycle.count < samples) & ~absent)
    if len(gappy):
        matrix = _correlations_with_gaps(cycle.standard, gappy)
    else:
        matrix = (cycle.standard @ cycle.standard.T) / samples
    matrix[absent] = matrix[:, absent] = np.nan
    return np.clip(matrix, -1, 1)


def _correlations_with_gaps(standard: np.ndarray, gappy: np.ndarray) -> np.ndarray:
    channels, samples = standard.shape
    # Channels mostly drop out together, so sums are taken once for each distinct pattern of
    # gaps. Pattern 0 is "no gaps".
    patterns = {np.packbits(np.ones(samples, dtype=bool)).tobytes(): 0}
    pattern_of = np.zeros(channels, dtype=int)
    for channel in gappy:
        bits = np.packbits(~np.isnan(standard[channel])).tobytes()
        pattern_of[channel] = patterns.setdefault(bits, len(patterns))
    packed = np.frombuffer(b"".join(patterns), dtype=np.uint8).reshape(len(patterns), -1)

    products = np.zeros((channels, channels))
    shared = np.zeros((len(patterns), len(patterns)))
    sums, squares = np.zeros((2, channels, len(patterns)))
    for start in range(0, samples, _BLOCK_SAMPLES):
        block = standard[:, start : start + _BLOCK_SAMPLES]
        block = np.where(np.isnan(block), np.float32(0), block)
        known = np.unpackbits(packed[:, start // 8 :], axis=1, count=block.shape[1]).astype("f4")
        products += block @ block.T
        shared += known @ known.T
        sums += block @ known.T
        squares += np.square(block, out=block) @ known.T

    count = shared[np.ix_(pattern_of, pattern_of)]
    count[count < MIN_SHARED_SAMPLES] = np.nan
    mean = sums[:, pattern_of] / count
    variance = squares[:, pattern_of] / count - mean**2
    variance[variance < FLAT_VARIANCE] = np.inf
    return (products / count - mean * mean.T) / np.sqrt(variance * variance.T)


def square(pairs: np.ndarray) -> np.ndarray:
    """The symmetric matrix of stored pairs, with NaN on its diagonal."""
    size = int(np.sqrt(2 * len(pairs))) + 1
    matrix = np.full((size, size), np.nan, dtype=np.float32)
    upper = ~np.tri(size, dtype=bool)
    matrix[upper] = matrix.T[upper] = pairs
    return matrix
