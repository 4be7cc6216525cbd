import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigwatch.core.cycles.grouping import merge_similar, worst_of_each
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.scoring import score


def scored(reference, thresholds=None, **departures):
    """The paper's two detectors on one channel."""
    columns = {key: np.array(own, dtype=float)[:, None] for key, own in departures.items()}
    fields = {key: {"departure": own, "broken": own * 0} for key, own in columns.items()}
    return score(Layout(("x",)), fields, reference, thresholds)


def test_a_reference_of_one_is_the_papers_procedure():
    scores = scored([0], {"regression": 0.5}, regression=[0, 0.1, 0.3, 0.5, 0.9])
    np.testing.assert_allclose(scores.by_cycle[1:, 0], [0, 0.5, 1, 2])
    np.testing.assert_allclose(scores.severity[1:], [0, 0.5, 1, 2])
    np.testing.assert_allclose(scores.ensemble, [0, 0, 0.5, 1, 1])


def test_the_ensemble_is_the_mean_of_the_clipped_scores_that_exist():
    thresholds = {"regression": 0.5, "correlation": 0.5}
    scores = scored(
        [0], thresholds, regression=[0, 0.1, 0.9, 0.3], correlation=[0, 0.1, 0.2, np.nan]
    )
    np.testing.assert_allclose(scores.ensemble[2:], [(1 + 0.25) / 2, 0.5])


def test_a_threshold_below_the_baseline_is_not_used():
    assert scored([0], {"regression": 0.05}, regression=[0, 0.1, 0.9]).by_cycle[2, 0] > 1


@pytest.mark.parametrize("spread", [0.02, 0.2, 0.6])
def test_the_calibrated_threshold_is_seldom_passed_by_healthy_cycles(spread):
    random = np.random.default_rng(0)
    tests = [scored(range(10), regression=random.lognormal(-4, spread, 110)) for _ in range(200)]
    assert np.mean([own.by_cycle[10:, 0] >= 1 for own in tests]) < 0.01


@pytest.mark.parametrize(("channels", "reference"), [(5, 10), (480, 10), (96, 6), (96, 30)])
def test_false_alarms_of_level_are_rare_whatever_the_channels_and_the_reference(
    channels, reference
):
    random = np.random.default_rng(1)
    layout, alarms = Layout(tuple(map(str, range(channels)))), []
    for _ in range(60):
        levels = random.normal(size=(reference + 100, channels)) + 3 * random.normal(
            size=(reference + 100, 1)
        )
        shifts = levels - levels[:reference].mean(axis=0)
        shifts[:reference] /= 1 - 1 / min(reference, 10)
        fields = {
            "departure": abs(shifts),
            "size": shifts,
            "least": shifts * 0,
            "magnitude": shifts * 0 + 1e3,
        }
        alarms.append(score(layout, {"level": fields}, range(reference)).severity[reference:] >= 1)
    assert np.mean(alarms) < 0.005


@given(st.lists(st.floats(-0.5, 3) | st.just(np.nan), min_size=1, max_size=40))
def test_merging_never_hides_the_worst(severities):
    severity = np.array(severities)
    starts = merge_similar(severity[:, None], severity, np.zeros(len(severity)))
    for run, shown in zip(
        np.split(severity, starts[1:]), worst_of_each(starts, severity), strict=True
    ):
        assert np.isnan(run).all() or severity[shown] == run.max()
        assert len(set(run >= 1)) == 1
        assert np.isnan(run).all() or np.ptp(np.clip(run, 0, 1)) < 0.1


def test_merging_joins_like_neighbours():
    severity = np.array([0, 0.02, 0.05, 0.6, 2, 5])
    assert merge_similar(severity[:, None], severity, np.zeros(6)).tolist() == [0, 3, 4]
