"""Slow and plainly right versions of the fast code."""

import itertools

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


def whole_cycle(values):
    """What `profile.OF_CYCLE` lists, for readings without gaps."""
    levels, changes = np.unique(values), np.diff(values)
    runs = [len(list(run)) for same, run in itertools.groupby(changes == 0) if same]
    spikes = [min(abs(up), abs(down)) for up, down in itertools.pairwise(changes) if up * down < 0]
    return {
        "low": levels[0],
        "high": levels[-1],
        "low_share": np.mean(values == levels[0]),
        "high_share": np.mean(values == levels[-1]),
        "low_gap": levels[1] - levels[0],
        "high_gap": levels[-1] - levels[-2],
        "flat_share": max(runs, default=0) / len(changes),
        "spike": max(spikes, default=0),
        "jump": min(max(changes.max(), 0), max(-changes.min(), 0)),
        "repeat_share": np.mean(changes == 0),
        "whiteness": np.mean(changes**2) / 2 / values.var(),
    }


def alarm_states(severity):
    """An alarm with on-delay and deadband, cycle by cycle: when it rose, and whether it is on."""
    raised, is_on, quiet, recent = [], False, 0, []
    for row, value in enumerate(severity):
        if np.isnan(value):
            continue
        recent = [*recent[-2:], value >= 1]
        quiet = quiet + 1 if value < 0.6 else 0
        if not is_on and value >= 1 and (value >= 3 or sum(recent) >= 2):
            raised.append(row)
            is_on = True
        is_on = is_on and quiet < 4
    return raised, is_on
