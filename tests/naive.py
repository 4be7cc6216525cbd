"""Slow and plainly right versions of the fast code."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor


def correlations(values):
    matrix = np.full((len(values), len(values)), np.nan)
    for row, one in enumerate(values):
        for column, other in enumerate(values):
            both = ~np.isnan(one) & ~np.isnan(other)
            if both.sum() >= 3:
                flat = np.ptp(one[both]) == 0 or np.ptp(other[both]) == 0
                matrix[row, column] = 0 if flat else np.corrcoef(one[both], other[both])[0, 1]
    return matrix


def trailing(time_s, values, window_s):
    """The change and the mean over the window, which always takes in the sample before."""
    changes, means = [], []
    for now in range(len(values)):
        inside = [
            at for at in range(now + 1) if time_s[at] >= time_s[now] - window_s or at >= now - 1
        ]
        changes.append(values[now] - values[inside[0]])
        means.append(np.mean(values[inside]))
    return np.array(changes), np.array(means)


def leaf_of(forest, root, features):
    node = root
    while forest["feature"][node] >= 0:
        goes_left = features[forest["feature"][node]] <= forest["threshold"][node]
        node = forest["children"][node, 0 if goes_left else 1]
    return -1 - forest["feature"][node]


def paper_errors(reference, unseen, inputs):
    """The paper's regression: a forest for each channel, on three seconds of the inputs."""

    def features(cycle):
        columns = [cycle.channels[name] for name in inputs]
        return np.column_stack(
            columns + [part for own in columns for part in trailing(cycle.time_s, own, 3)]
        )

    known, asked = features(reference), features(unseen)
    errors = {}
    for name, values in reference.channels.items():
        if name not in inputs:
            model = RandomForestRegressor(20, random_state=0).fit(known, values)
            errors[name] = np.abs(model.predict(asked) - unseen.channels[name]).mean() / np.ptp(
                values
            )
    return errors
