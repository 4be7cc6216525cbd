from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigwatch.core.findings.course import onset, rate
from rigwatch.core.findings.episodes import episodes_of, group
from rigwatch.core.findings.light import patience
from rigwatch.core.words import Kind

import naive


@given(st.lists(st.sampled_from([0, 0, 0, 0.7, 1.2, 1.2, 4, np.nan]), min_size=1, max_size=60))
def test_episodes_agree_with_an_alarm_stepped_cycle_by_cycle(severity):
    episodes = episodes_of(Kind.MACHINE, np.array(severity)[:, None])
    assert (
        [own.raised for own in episodes],
        any(own.is_open for own in episodes),
    ) == naive.alarm_states(severity)


def test_a_severity_that_hovers_at_the_threshold_is_one_episode():
    assert len(episodes_of(Kind.MACHINE, np.random.default_rng(0).normal(1, 0.2, (300, 1)))) == 1


def test_channels_that_move_together_are_one_finding_and_others_are_not():
    cycles = np.arange(100)
    ramp, blip = np.maximum(cycles - 30, 0) / 10, 5.0 * (abs(cycles - 41) < 2)
    evidence = np.column_stack([ramp / 2, ramp, blip, 2.0 * (cycles > 80)])
    groups = group(episodes_of(Kind.MACHINE, evidence), evidence)
    assert sorted([own.channel for own in members] for members in groups) == [[1, 0], [2], [3]]


@pytest.mark.parametrize("seed", range(5))
def test_a_slow_rise_is_dated_to_its_start_and_a_step_to_its_cycle(seed):
    cycles, noise = np.arange(120), np.random.default_rng(seed).normal(0, 0.15, 120)
    rise, step = 0.13 * np.maximum(cycles - 59, 0) + noise, 3 * (cycles >= 60) + noise
    assert onset(rise, 10, 72, 119) == pytest.approx(60, abs=2)
    assert onset(step, 10, 60, 119) == 60
    assert rate(rise[60:]) == pytest.approx(0.13, abs=0.02)
    assert rate(step[60:]) is None


def test_only_regular_deliveries_can_be_overdue():
    def at(*hours):
        return [datetime(2026, 3, 2) + timedelta(hours=own) for own in hours]

    assert patience(at(0, 2, 4, 6)) == timedelta(hours=6)
    assert patience(at(0, 2)) is None
    assert patience(at(0, 0.001, 0.002, 0.003, 0.004)) is None
    weekdays = [24 * day for day in range(19) if day % 7 < 5]
    assert patience(at(*weekdays)) > timedelta(days=3)
