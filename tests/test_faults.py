"""What the detectors make of each kind of fault, and of what is none. The data is simulated."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detector import Setting
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.notebook import score_test
from rigwatch.core.simulation import BrokenRelation, HighLoadLoss, NoiseOnly, Rig, Rise, StuckSensor
from rigwatch.core.words import Kind

from support import as_cycle

RIG = Rig(channels=32, samples=1050, seed=21)
LAYOUT = as_cycle(RIG.cycle(1)).layout
reference = functools.cache(lambda row: as_cycle(RIG.cycle(row + 1)))


def scored(rig=RIG, change=lambda time_s, channels: (time_s, channels), cycles=13):
    def load(row):
        if row < 10:
            return reference(row)
        simulated = rig.cycle(row + 1)
        return Cycle.from_mapping(LAYOUT, *change(simulated.time_s, simulated.channels))

    return score_test(load, cycles)


def spoiling(name, change):
    return scored(
        change=lambda time_s, channels: (time_s, channels | {name: change(channels[name].copy())})
    )


def abnormal(scores, kind):
    return [LAYOUT.channels[at] for at in np.flatnonzero(scores.by_kind[kind][-1] >= 1)]


def words(scores, key, name, unit):
    details = {
        field: float(own[-1, LAYOUT.channels.index(name)])
        for field, own in scores.weighed[key].details.items()
    }
    return DETECTORS[key].describe(details, Setting(unit, 8400, LAYOUT.channels))


def setting(rows, value):
    def change(values):
        values[rows] = values[rows][0] if value is None else value
        return values

    return change


SENSOR_FAULTS = {
    "is stuck at": lambda values: StuckSensor("", 0).apply(values, 0, None),
    "is stuck for": setting(slice(400, 700), None),
    "reads only noise": lambda values: NoiseOnly("", 0).apply(values, 0, None),
    "has no readings": setting(slice(None), np.nan),
    "lacks 10%": setting(slice(300, 405), np.nan),
    "drops out to 0 °C": setting(slice(None, None, 37), 0),
    "drops out to -99,999": setting(slice(500, 520), -99999),
    "has spikes": lambda values: values + 40 * (np.arange(len(values)) == 333),
    "is clipped at": lambda values: np.minimum(values, np.quantile(values, 0.7)),
}


@pytest.mark.parametrize("expected", SENSOR_FAULTS)
def test_a_sensor_fault_is_named_and_is_no_machine_fault(expected):
    scores = spoiling("T_oil", SENSOR_FAULTS[expected])
    assert (abnormal(scores, Kind.SENSOR), abnormal(scores, Kind.MACHINE)) == (["T_oil"], [])
    assert words(scores, "sensor", "T_oil", "°C").startswith(expected)


@pytest.mark.parametrize("name", ["Torque", "T_ambient", "P_oil"])
def test_a_dead_sensor_spoils_no_other_score(name):
    scores = spoiling(name, setting(slice(None), 0))
    assert [abnormal(scores, kind) for kind in Kind] == [[], [name], [], []]
    assert not (np.delete(scores.by_channel[:, -1], LAYOUT.channels.index(name), axis=1) >= 1).any()


def test_the_papers_scores_show_a_dead_sensor():
    dead, healthy = spoiling("P_oil", setting(slice(None), 0)).by_cycle[-1], scored().by_cycle[-1]
    correlation, regression = (list(DETECTORS).index(key) for key in ("correlation", "regression"))
    assert dead[correlation] >= 1
    # A mean over all channels dilutes one of them, so the regression's only rises.
    assert dead[regression] > healthy[regression] + 0.2


def test_clipping_reached_by_a_rising_level_is_the_machines_doing_to_the_end():
    rail = reference(0).readings([LAYOUT.channels.index("T_oil")]).max() + 2
    rig = replace(RIG, faults=(Rise("T_oil", 11, size=40, cycles=5),))
    scores = scored(
        rig, lambda time_s, own: (time_s, own | {"T_oil": np.minimum(own["T_oil"], rail)}), 16
    )
    assert not (scores.by_kind[Kind.SENSOR] >= 1).any()
    assert (scores.by_kind[Kind.MACHINE][10:, LAYOUT.channels.index("T_oil")] >= 1).all()


def test_a_loss_at_high_load_is_the_machines_and_says_so():
    scores = scored(replace(RIG, faults=(HighLoadLoss("P_boost", 11),)))
    assert (abnormal(scores, Kind.MACHINE), abnormal(scores, Kind.SENSOR)) == (["P_boost"], [])
    assert "below its usual course" in words(scores, "shape", "P_boost", "kPa")
    assert words(scores, "shape", "P_boost", "kPa").endswith("mostly at high load")


def test_a_bump_is_placed_in_the_cycle():
    scores = spoiling("T_oil", lambda values: values + 2 * (abs(np.arange(1050) - 328) < 66))
    assert (
        words(scores, "shape", "T_oil", "°C")
        == "runs 2.0 °C above its usual course from 35 to 53 min into the cycle"
    )


def test_more_vibration_is_spread():
    scores = spoiling(
        "Vib_block", lambda values: values + np.random.default_rng(0).normal(0, 0.3, 1050)
    )
    assert (abnormal(scores, Kind.MACHINE), abnormal(scores, Kind.SENSOR)) == (["Vib_block"], [])
    assert scores.by_cycle[-1, list(DETECTORS).index("spread")] >= 1


def test_a_broken_relation_blames_one_channel_and_not_its_partners():
    scores = scored(replace(RIG, faults=(BrokenRelation("T_oil", 11),)))
    assert abnormal(scores, Kind.MACHINE) == ["T_oil"]
    assert np.nanargmax(
        scores.by_channel[list(DETECTORS).index("correlation"), -1]
    ) == LAYOUT.channels.index("T_oil")


def test_the_weather_is_no_fault_and_hides_none():
    warm = replace(RIG, weather_c=lambda number: 6)
    scores = scored(warm)
    assert (scores.severity[10:] < 1).all()
    assert {"T_ambient", "T_oil", "T_bearing_1"} <= set(abnormal(scores, Kind.CONDITIONS))
    assert abnormal(scored(replace(warm, faults=(Rise("T_oil", 11, cycles=1),))), Kind.MACHINE) == [
        "T_oil"
    ]


def test_a_gross_shared_shift_that_the_weather_does_not_explain_is_abnormal():
    def overheat(time_s, channels):
        return time_s, {
            name: own + 40 * (name.startswith("T_") and name != "T_ambient")
            for name, own in channels.items()
        }

    scores = scored(change=overheat)
    assert scores.gross[-1].max() >= 1
    assert scores.severity[-1] >= 1


def part(rows, slower=1.0):
    return lambda time_s, channels: (
        time_s[rows] * slower,
        {name: own[rows] for name, own in channels.items()},
    )


def waiting(time_s, channels):
    return np.arange(1080) * 8.0, {
        name: np.concatenate([own[:15], own[:15], own]) for name, own in channels.items()
    }


@pytest.mark.parametrize(
    "change",
    [
        part(slice(2, None)),
        part(slice(60, None)),
        part(slice(-1)),
        part(slice(500)),
        part(slice(None), 1.04),
        waiting,
    ],
    ids=["just late", "late", "a sample short", "aborted", "slower", "waits first"],
)
def test_a_healthy_cycle_of_another_length_is_aligned_and_a_fault_in_it_is_seen(change):
    assert (scored(change=change).severity[10:] < 1).all()
    assert abnormal(
        scored(replace(RIG, faults=(Rise("T_oil", 11, 4, 1),)), change), Kind.MACHINE
    ) == ["T_oil"]


def test_a_constant_that_starts_to_move_is_noticed():
    def load(row):
        simulated = RIG.cycle(row + 1)
        flag = np.linspace(0, 0.1 * (row > 10), 1050)
        return as_cycle(replace(simulated, channels=simulated.channels | {"T_oil": flag}))

    scores = score_test(load, 12)
    assert scores.severity[10] < 1
    assert abnormal(scores, Kind.MACHINE) == ["T_oil"]
