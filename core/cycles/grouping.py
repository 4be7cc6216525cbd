"""Fewer glyphs to look at, without losing sight of the worst."""

from itertools import pairwise

import numpy as np

SIMILAR_WITHIN = 0.1


def merge_similar(scores: np.ndarray, severity: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """The first row of each run of neighbours whose drawn scores all lie within 0.1.

    A run never mixes normal with abnormal or unscored cycles, nor crosses a change in `apart`.
    """
    drawn = np.nan_to_num(np.clip(scores, 0, 1), nan=-1).tolist()
    kinds = list(zip((severity >= 1).tolist(), apart.tolist(), strict=True))
    starts: list[int] = []
    low: list[float] = []
    high: list[float] = []
    for row, own in enumerate(drawn):
        low, high = list(map(min, low, own)), list(map(max, high, own))
        wide = any(top - bottom >= SIMILAR_WITHIN for bottom, top in zip(low, high, strict=True))
        if not starts or wide or kinds[row] != kinds[row - 1]:
            starts.append(row)
            low = high = own
    return np.array(starts, dtype=int)


def worst_of_each(starts: np.ndarray, severity: np.ndarray) -> np.ndarray:
    """The row that stands for each run."""
    ranked = np.nan_to_num(severity, nan=-np.inf)
    bounds = pairwise([*starts.tolist(), len(severity)])
    return np.array([start + ranked[start:stop].argmax() for start, stop in bounds], dtype=int)
