"""Correlation difference (Suschnigg et al. 2020, section 5.2).

We take the absolute difference, since signed changes would cancel, and compare with the mean
matrix of the reference cycles.
"""

from collections.abc import Sequence

import numpy as np

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detector import CannotMeasure, Detector, Measurement
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.calibration import known_mean

MIN_SHARED_SAMPLES = 3
# Where a channel has less than this share of its variance, float32 sums cannot tell it from flat.
FLAT_VARIANCE = 1e-5
_BLOCK_SAMPLES = 8192


class CorrelationDifference(Detector):
    key = "correlation"
    title = "Correlation"
    question = "Do the channels still move together as they did in the reference?"

    def digest(self, cycle: Cycle, reference_size: int) -> Arrays:
        return {"pairs": _pairs(correlations(cycle))}

    def fit(self, digests: Sequence[Arrays]) -> Arrays:
        total = np.zeros(len(digests[0]["pairs"]))
        count = np.zeros(len(total))
        for digest in digests:
            total += np.nan_to_num(digest["pairs"])
            count += ~np.isnan(digest["pairs"])
        if not count.any():
            raise CannotMeasure("it needs two channels that were recorded together")
        return {"pairs": (total / np.where(count, count, np.nan)).astype(np.float32)}

    def measure(self, model: Arrays, cycle: Cycle) -> Measurement:
        pairs = _pairs(correlations(cycle))
        difference = np.abs(pairs - model["pairs"])
        if np.isnan(difference).all():
            raise CannotMeasure("no two of the reference's channels were recorded together")
        return Measurement(
            departure=known_mean(square(difference), axis=1),
            evidence={"pairs": pairs.astype(np.float16)},
        )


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


def _pairs(matrix: np.ndarray) -> np.ndarray:
    return matrix[~np.tri(len(matrix), dtype=bool)].astype(np.float32)


def square(pairs: np.ndarray) -> np.ndarray:
    """The symmetric matrix of stored pairs, with NaN on its diagonal."""
    size = int(np.sqrt(2 * len(pairs))) + 1
    matrix = np.full((size, size), np.nan, dtype=np.float32)
    upper = ~np.tri(size, dtype=bool)
    matrix[upper] = matrix.T[upper] = pairs
    return matrix
