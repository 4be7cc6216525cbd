import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigwatch.core.cycles.alignment import align, guide_from
from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.simulation import Rig

import naive
from support import as_cycle


@given(
    seed=st.integers(0, 999), step=st.sampled_from([0.001, 0.5]), missing=st.sampled_from([0, 0.2])
)
def test_whole_cycle_figures_agree_with_plain_ones(seed, step, missing):
    random = np.random.default_rng(seed)
    values = 50 + np.round(random.normal(size=90).cumsum() / step) * step
    values[random.random(90) < missing] = np.nan
    profile = Cycle.from_columns(Layout(("x",)), np.arange(90), [values]).profile
    for name, expected in naive.whole_cycle(values[~np.isnan(values)]).items():
        assert profile.of_cycle(name)[0] == pytest.approx(expected, abs=1e-4), name


def test_bins_agree_with_plain_ones():
    values = np.random.default_rng(0).normal(5, 2, 128 * 20)
    profile = Cycle.from_columns(Layout(("x",)), np.arange(len(values)) / 10, [values]).profile
    expected = {
        "mean": (values - values.mean()).reshape(128, 20).mean(axis=1),
        "deviation": values.reshape(128, 20).std(axis=1),
        "roughness": abs(values - np.roll(values, 1)).reshape(128, 20).mean(axis=1),
        "swing": abs(values - np.roll(values, 8)).reshape(128, 20).mean(axis=1),
    }
    for name, own in expected.items():
        np.testing.assert_allclose(profile.by_bin(name)[0, 1:], own[1:], atol=1e-5)


@given(skipped=st.integers(0, 300), cut=st.integers(0, 500))
def test_a_late_start_is_found_within_a_third_of_a_bin(skipped, cut):
    rig = Rig(channels=12, samples=2100)
    guide = guide_from([as_cycle(rig.cycle(number)).profile for number in (1, 2, 3)])
    whole, kept = rig.cycle(9), slice(skipped, 2100 - cut)
    part = {name: own[kept] for name, own in whole.channels.items()}
    found = align(
        Cycle.from_mapping(as_cycle(whole).layout, whole.time_s[kept], part).profile, guide
    )
    assert found == pytest.approx((-4 * skipped, 1), abs=8400 / 128 / 3)
    assert found.stretch == pytest.approx(1, abs=0.005)
