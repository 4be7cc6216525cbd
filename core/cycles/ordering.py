"""Ordering the correlation-difference matrix so that lines and blocks show."""

import numpy as np

from rigwatch.core.signals.calibration import known_mean

# Optimal leaf ordering takes cubic time, and in a larger matrix single cells cannot be seen.
MOST_FOR_OPTIMAL_ORDER = 150


def worst_in_order(difference: np.ndarray, most: int) -> np.ndarray:
    """The `most` channels that changed most, with those that changed alike side by side."""
    from scipy.cluster import hierarchy  # slow to import
    from scipy.spatial.distance import pdist

    change = known_mean(difference, axis=1)
    known = np.flatnonzero(~np.isnan(change))
    chosen = known[np.argsort(-change[known], kind="stable")[:most]]
    if len(chosen) < 3:
        return chosen
    rows = np.nan_to_num(difference[np.ix_(chosen, chosen)])
    optimal = len(chosen) <= MOST_FOR_OPTIMAL_ORDER
    order = hierarchy.leaves_list(
        hierarchy.linkage(pdist(rows), "average", optimal_ordering=optimal)
    )
    worst_is_late = order.argmin() > len(order) / 2
    return chosen[order[::-1] if worst_is_late else order]
