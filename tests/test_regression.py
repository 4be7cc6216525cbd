from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigwatch.core.cycles import forest
from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detector import CannotMeasure
from rigwatch.core.cycles.detectors.regression import InputRegression, estimate
from rigwatch.core.cycles.features import WINDOWS_S, input_features
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.simulation import Rig

import naive
from support import as_cycle, small_rig

DETECTOR = InputRegression()
INPUTS = ("Speed", "Torque")


def model_of(*cycles):
    return DETECTOR.fit([DETECTOR.digest(cycle, len(cycles)) for cycle in cycles], cycles[0].layout)


@pytest.mark.parametrize("seed", [1, 2])
def test_one_shared_forest_is_no_worse_than_a_forest_for_each_channel(seed):
    rig = Rig(channels=20, samples=900, duration_s=900, seed=seed)
    reference, unseen = rig.cycle(1), rig.cycle(2)
    paper = naive.paper_errors(reference, unseen, INPUTS)
    del paper["T_ambient"]
    ours = DETECTOR.measure(model_of(as_cycle(reference)), as_cycle(unseen)).details["error"]
    shares = [
        ours[list(unseen.channels).index(name)] / np.ptp(reference.channels[name]) for name in paper
    ]
    assert np.mean(shares) <= np.mean(list(paper.values()))


@given(seed=st.integers(0, 999), step_s=st.sampled_from([0.1, 1.0, 30.0]))
def test_features_agree_with_plain_windows_on_uneven_time(seed, step_s):
    random = np.random.default_rng(seed)
    time_s, values = np.cumsum(random.exponential(step_s, 40)), random.normal(5, 1, 40)
    cycle = Cycle.from_columns(Layout(("x",), ("x",)), time_s, [values])
    features = input_features(cycle, np.array([0]), np.array([8, 10]))[:, 0]
    change, short_mean = naive.trailing(time_s, values, 3)
    expected = [values, change, short_mean, naive.trailing(time_s, values, WINDOWS_S[10])[1]]
    np.testing.assert_allclose(features.T, expected, atol=1e-5)


@given(seed=st.integers(0, 99), missing=st.sampled_from([0, 0.3]))
def test_kernels_agree_with_walking_each_tree(seed, missing):
    random = np.random.default_rng(seed)
    features = random.normal(size=(60, 3)).astype("f4")
    targets = (features @ random.normal(size=(3, 15))).astype("f4")
    targets[random.random(targets.shape) < missing] = np.nan
    fitted = forest.fit_forest(features, targets)
    reached = np.array(
        [[naive.leaf_of(fitted, root, row) for root in fitted["roots"]] for row in features]
    )
    for leaf in np.unique(reached):
        inside = targets[(reached == leaf).any(axis=1)]
        seen = ~np.isnan(inside).all(axis=0)
        means = fitted["table"][seen, leaf] * forest.TREES
        np.testing.assert_allclose(means, np.nanmean(inside[:, seen], axis=0), atol=1e-4)
    errors = targets.T * 2.0 + 1.0 - fitted["table"][:, reached].sum(axis=2)
    sums = forest.residuals(fitted, features, targets.T.copy(), np.full(15, 2.0), np.ones(15))
    np.testing.assert_allclose(
        sums, [np.nansum(np.abs(errors), 1), np.nansum(errors, 1)], atol=1e-3
    )


def test_an_offset_shows_in_real_units_and_the_plotted_estimate_agrees():
    rig = small_rig()
    model = model_of(*(as_cycle(rig.cycle(number)) for number in range(1, 6)))
    unseen = rig.cycle(9)
    unseen.channels["P_oil"] += 2
    at = list(unseen.channels).index("P_oil")
    details = DETECTOR.measure(model, as_cycle(unseen)).details
    assert details["size"][at] == pytest.approx(2, abs=0.05)
    [line] = estimate(model, as_cycle(unseen, Layout(INPUTS, INPUTS)), [at])
    assert np.abs(unseen.channels["P_oil"] - line).mean() == pytest.approx(
        details["error"][at], rel=1e-4
    )


def test_without_inputs_the_time_in_the_cycle_is_the_input():
    rig = small_rig()
    layout = Layout(tuple(rig.cycle(1).channels))
    model = model_of(*(as_cycle(rig.cycle(number), layout) for number in range(1, 6)))
    assert DETECTOR.measure(model, as_cycle(rig.cycle(9), layout)).departure[0] < 0.01


def test_a_constant_that_starts_to_move_is_noticed():
    def cycle(flag):
        simulated = small_rig().cycle(1)
        return as_cycle(replace(simulated, channels=simulated.channels | {"flag": flag}))

    model = model_of(cycle(np.zeros(400)))
    assert DETECTOR.measure(model, cycle(np.zeros(400))).departure[-1] == 0
    assert DETECTOR.measure(model, cycle(np.linspace(0, 0.1, 400))).departure[-1] > 0.5


def test_a_missing_input_is_named():
    simulated = small_rig().cycle(1)
    whole = as_cycle(simulated)
    del simulated.channels["Torque"]
    with pytest.raises(CannotMeasure, match="Torque"):
        DETECTOR.measure(model_of(whole), as_cycle(simulated, whole.layout))
