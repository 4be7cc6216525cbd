import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigwatch.core.cycles.grouping import merge_similar, worst_of_each
from rigwatch.core.cycles.scoring import score
from rigwatch.core.findings.light import alarm, channel_alarm


def column(*departures):
    return np.array(departures, dtype=float)[:, None]


def test_a_reference_of_one_is_the_papers_procedure():
    scores = score({"a": column(0, 0.1, 0.3, 0.5, 0.9)}, [0], {"a": 0.5})
    np.testing.assert_allclose(scores.by_cycle[1:, 0], [0, 0.5, 1, 2])
    np.testing.assert_allclose(scores.ensemble, [0, 0, 0.5, 1, 1])


def test_the_ensemble_is_the_mean_of_the_clipped_scores_that_exist():
    departures = {"a": column(0, 0.1, 0.9, 0.3), "b": column(0, 0.1, 0.2, np.nan)}
    scores = score(departures, [0], {"a": 0.5, "b": 0.5})
    np.testing.assert_allclose(scores.ensemble[2:], [(1 + 0.25) / 2, 0.5])


def test_a_threshold_below_the_baseline_is_not_used():
    scores = score({"a": column(0, 0.1, 0.9)}, [0], {"a": 0.05})
    assert scores.by_cycle[2, 0] > 1


@pytest.mark.parametrize("spread", [0.02, 0.2, 0.6])
def test_the_calibrated_threshold_is_seldom_passed_by_healthy_cycles(spread):
    random = np.random.default_rng(0)
    tests = [
        score({"a": column(*random.lognormal(-4, spread, 110))}, range(10)) for _ in range(200)
    ]
    assert np.mean([own.by_cycle[10:, 0] >= 1 for own in tests]) < 0.01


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


@pytest.mark.parametrize(
    ("severity", "light"),
    [
        ([0, 0, 0], None),
        ([0, 0, 1.2], "amber"),
        ([0, 0, 4], "red"),
        ([1.2, 0, 1.2], "red"),
        ([2, 2, 0], "amber"),
        ([2, 0, 0, 0, 0, 0], None),
        ([2, 2, np.nan], "red"),
    ],
)
def test_the_light_follows_its_rule(severity, light):
    assert getattr(alarm(np.array(severity, dtype=float)), "light", None) == light


def test_one_channel_that_stays_abnormal_turns_the_light_red():
    assert channel_alarm(np.array([[0, 0]] + [[0, 2.0]] * 5)).first == 1
    assert channel_alarm(np.array([[2.0, 0], [0, 2.0]] * 5)) is None
