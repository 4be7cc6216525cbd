"""One regression forest shared by all channels.

The paper fits a forest for each channel. All channels answer to the same inputs, so we choose
the splits once, on the leading principal components of the channels, and keep a table of each
channel's mean in each leaf. The trees are then walked once for all channels.
"""

import numba
import numpy as np

from rigwatch.core.samples.arrays import Arrays

TREES = 4
COMPONENTS = 12
MIN_LEAF_ROWS = 2
MAX_LEAVES = 512
# Splits need fewer rows than leaf means do.
SPLIT_ROWS = 4096


def fit_forest(features: np.ndarray, targets: np.ndarray) -> Arrays:
    """`features` and `targets` have a row a sample; targets are centred, and NaN if missing."""
    from sklearn.tree import ExtraTreeRegressor  # slow to import, and scoring does not need it

    random = np.random.default_rng(0)
    rows = np.sort(random.permutation(len(features))[:SPLIT_ROWS])
    components = _leading_components(np.nan_to_num(targets[rows], copy=False), random)
    trees = [
        ExtraTreeRegressor(
            min_samples_leaf=MIN_LEAF_ROWS, max_leaf_nodes=MAX_LEAVES, random_state=seed
        )
        .fit(features[rows], components)
        .tree_
        for seed in range(TREES)
    ]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]]).astype(np.int32)
    children = np.concatenate(
        [
            np.column_stack([tree.children_left, tree.children_right]) + root
            for tree, root in zip(trees, roots, strict=True)
        ]
    ).astype(np.int32)
    feature = np.concatenate([tree.feature for tree in trees]).astype(np.int32)
    is_leaf = feature < 0
    forest = {
        "roots": roots,
        "children": children,
        # A leaf's entry is -1 - (its column in the table).
        "feature": np.where(is_leaf, -np.cumsum(is_leaf.astype(int)), feature).astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
    }
    means = _leaf_means(leaves(forest, features), targets, forest["feature"], children, roots)
    return forest | {"table": np.ascontiguousarray(means.T) / np.float32(TREES)}


def single_leaf() -> Arrays:
    """The smallest forest that can be walked."""
    return {
        "roots": np.zeros(1, dtype=np.int32),
        "children": np.zeros((1, 2), dtype=np.int32),
        "feature": np.full(1, -1, dtype=np.int32),
        "threshold": np.zeros(1),
    }


def leaves(forest: Arrays, features: np.ndarray) -> np.ndarray:
    """The table column that each sample reaches in each tree."""
    return _descend(
        features, forest["roots"], forest["children"], forest["feature"], forest["threshold"]
    )


def predict(forest: Arrays, features: np.ndarray, channels: list[int]) -> np.ndarray:
    """A row for each of `channels`."""
    table = forest["table"][channels]
    return np.sum([table.take(own, axis=1) for own in leaves(forest, features).T], axis=0)


def residuals(
    forest: Arrays, features: np.ndarray, values: np.ndarray, gain: np.ndarray, shift: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sums of the absolute and of the signed errors of `values * gain + shift`, a row a channel."""
    reached = leaves(forest, features)
    # Samples that share a leaf in every tree share a prediction, which is then summed only once.
    keys = np.ravel_multi_index(tuple(reached.T), [forest["table"].shape[1]] * reached.shape[1])
    _, first, cell_of = np.unique(keys, return_index=True, return_inverse=True)
    cells = reached[first].astype(np.uint32)
    return _residuals(cells, cell_of.astype(np.uint32), forest["table"], values, gain, shift)


def _leading_components(targets: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Scores on a basis of about the leading principal components, by subspace iteration.

    Splits depend on squared distances only, so any orthonormal basis of that space serves.
    """
    if targets.shape[1] <= COMPONENTS:
        return targets
    basis = random.standard_normal((targets.shape[1], COMPONENTS), dtype=np.float32)
    for _ in range(3):
        basis = np.linalg.qr(targets.T @ (targets @ basis))[0]
    return targets @ basis


@numba.njit(cache=True, nogil=True)
def _descend(
    features: np.ndarray,
    roots: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
) -> np.ndarray:
    reached = np.empty((len(features), len(roots)), dtype=np.int32)
    for sample in range(len(features)):
        for tree in range(len(roots)):
            node = roots[tree]
            while feature[node] >= 0:
                if features[sample, feature[node]] <= threshold[node]:
                    node = children[node, 0]
                else:
                    node = children[node, 1]
            reached[sample, tree] = -1 - feature[node]
    return reached


@numba.njit(cache=True, nogil=True)
def _leaf_means(
    reached: np.ndarray,
    targets: np.ndarray,
    feature: np.ndarray,
    children: np.ndarray,
    roots: np.ndarray,
) -> np.ndarray:
    """Each channel's mean in each leaf; where it has no reading there, in the nearest branch."""
    channels = targets.shape[1]
    node_of = np.flatnonzero(feature < 0)
    total = np.zeros((len(feature), channels), dtype=np.float32)
    count = np.zeros((len(feature), channels), dtype=np.float32)
    for sample in range(len(targets)):
        row = targets[sample]
        for leaf in reached[sample]:
            leaf_total, leaf_count = total[node_of[leaf]], count[node_of[leaf]]
            for channel in range(channels):
                known = row[channel] == row[channel]
                leaf_total[channel] += row[channel] if known else np.float32(0)
                leaf_count[channel] += np.float32(1) if known else np.float32(0)
    # Children come after their parent, so sums rise in one pass and means fall in another.
    for node in range(len(feature) - 1, -1, -1):
        if feature[node] >= 0:
            left, right = children[node]
            for channel in range(channels):
                total[node, channel] = total[left, channel] + total[right, channel]
                count[node, channel] = count[left, channel] + count[right, channel]
    for root in roots:
        for channel in range(channels):
            total[root, channel] /= max(count[root, channel], 1)
    for node in range(len(feature)):
        if feature[node] >= 0:
            for child in children[node]:
                for channel in range(channels):
                    if count[child, channel] > 0:
                        total[child, channel] /= count[child, channel]
                    else:
                        total[child, channel] = total[node, channel]
    return total[node_of]


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "nsz"})
def _residuals(
    cells: np.ndarray,
    cell_of: np.ndarray,
    table: np.ndarray,
    values: np.ndarray,
    gain: np.ndarray,
    shift: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    absolute, signed = np.zeros(len(values)), np.zeros(len(values))
    expected = np.empty(len(cells), dtype=np.float32)
    for channel in range(len(values)):
        means, actual = table[channel], values[channel]
        for cell in range(len(cells)):
            total = np.float32(0)
            for tree in range(cells.shape[1]):
                total += means[cells[cell, tree]]
            expected[cell] = total
        own_gain, own_shift = gain[channel], shift[channel]
        own_absolute = own_signed = 0.0
        for sample in range(len(actual)):
            error = actual[sample] * own_gain + own_shift - expected[cell_of[sample]]
            error = error if error == error else 0.0
            own_absolute += abs(error)
            own_signed += error
        absolute[channel], signed[channel] = own_absolute, own_signed
    return absolute, signed
