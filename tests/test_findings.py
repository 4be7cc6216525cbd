"""Findings, tags and the light, through the real database. The data is simulated."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import pytest

from rigwatch.core.actions.cycle import cycle_report
from rigwatch.core.actions.findings import finding_history, list_findings
from rigwatch.core.actions.grid import cycle_scores
from rigwatch.core.actions.logbook import undo
from rigwatch.core.actions.settings import close_test, set_limits
from rigwatch.core.actions.tags import handle_findings, repair, tag
from rigwatch.core.errors import InputError
from rigwatch.core.jobs import analysing
from rigwatch.core.simulation import DeadSensor, Fault, NoiseOnly, Recurring, Rise
from rigwatch.db import datasets
from rigwatch.db.tables import now

from support import analysed, exported, imported, small_rig, status_of, write_cycles

STEP = Rise("T_oil", 13, size=6, cycles=1)
NUISANCE = Recurring("T_oil", 13, size=6, cycles=2, every=8)


@pytest.fixture
def run(actor, name, tmp_path):
    """Feeds a test up to a cycle, with these faults in the new cycles, and returns its status."""
    fed = {}

    def run(until, *faults, test=name, rig=None):
        rig = rig or small_rig(*faults)
        imported(
            actor, test, *write_cycles(tmp_path / test, rig, range(fed.get(test, 0) + 1, until + 1))
        )
        fed[test] = until
        return analysed(actor, test)

    return run


def test_a_slow_rise_is_one_finding_that_keeps_its_id_and_says_what_happens(actor, name, run):
    rise = Rise("T_bearing_3", 15, size=8, cycles=30)
    assert run(26, rise).light == "red"
    [early] = list_findings(actor, name)
    run(40, rise)
    analysed(actor, name, "2-11")
    [finding] = list_findings(actor, name)
    assert finding.id == early.id
    assert finding.members[0].first_cycle == pytest.approx(15, abs=1)
    assert re.fullmatch(
        r"Since cycle 1\d, T_bearing_3 now runs [67]\.\d °C above the reference, "
        r"rising 0\.2\d °C a cycle\.",
        finding.words,
    )


def test_a_gross_fault_is_raised_at_once_and_a_mild_one_waits_for_a_second_cycle(actor, name, run):
    assert run(13, Rise("T_oil", 13, size=20, cycles=1), test=f"{name} gross").light == "red"
    mild = Rise("T_oil", 13, size=3, cycles=1)
    assert (run(13, mild).light, list_findings(actor, name)) == ("amber", [])
    assert run(14, mild).light == "red"


def test_a_finding_ends_after_quiet_cycles_and_waits_to_be_seen(actor, name, run):
    run(14, STEP)
    assert run(17).light == "red"
    test = run(18)
    assert (test.light, test.unseen) == ("green", 1)
    handle_findings(actor, name, [list_findings(actor, name)[0].id], "acknowledge")
    assert status_of(actor, name).unseen == 0


def test_one_that_no_longer_holds_is_withdrawn_and_comes_back_as_itself(actor, name, run):
    run(26, STEP)
    [finding] = list_findings(actor, name)
    analysed(actor, name, "8-17")
    assert list_findings(actor, name) == []
    analysed(actor, name, "1-10")
    assert list_findings(actor, name) == [finding]


def test_the_weather_is_one_amber_finding(actor, name, run):
    test = run(16, rig=replace(small_rig(channels=32), weather_c=lambda number: 8 * (number > 12)))
    [finding] = list_findings(actor, name)
    assert (test.light, finding.kind) == ("amber", "conditions")
    assert "T_ambient up" in finding.words


def test_a_defect_sensor_leaves_scores_and_light_until_it_is_repaired(actor, name, run):
    dead = DeadSensor("P_oil", 13)
    finding = run(14, dead).finding_id
    tag(actor, name, "defect-sensor", finding=finding)
    test = run(16, dead)
    assert (test.light, list(test.left_out.values())) == ("green", ["P_oil"])
    assert max(row["severity"] for row in exported(actor, name, "scores")) < 1
    assert [(row["finding"], row["tag"]) for row in exported(actor, name, "findings")] == [
        (finding, "defect-sensor")
    ]
    assert exported(actor, name, "channels", 15)[-1]["severity"] is None

    repair(actor, name, "P_oil")
    assert (run(17).light, status_of(actor, name).left_out) == ("green", {})
    assert run(19, Rise("P_oil", 18, size=-0.5, cycles=1)).light == "red"


def test_a_defect_tag_hides_no_other_channel_and_can_be_undone(actor, name, run):
    run(14, NoiseOnly("P_oil", 13), STEP)
    before = exported(actor, name, "findings"), exported(actor, name, "scores")
    entry = tag(actor, name, "defect-sensor", cycle=13, channel="P_oil")
    assert status_of(actor, name).light == "red"
    undo(actor, name, [entry.id])
    assert (exported(actor, name, "findings"), exported(actor, name, "scores")) == before
    with pytest.raises(InputError, match="not tagged"):
        repair(actor, name, "P_oil")


@pytest.mark.parametrize("by", ["finding", "cycle"])
def test_an_irrelevant_pattern_stops_raising_the_light_and_its_repeats_stay_visible(
    actor, name, run, by
):
    finding = run(14, NUISANCE).finding_id
    entry = tag(actor, name, "irrelevant", **{by: finding if by == "finding" else 14})
    assert [run(until, NUISANCE).light for until in (21, 22, 30)] == ["green"] * 3
    assert [(own.id, own.repeats) for own in list_findings(actor, name)] == [(finding, [21, 29])]
    undo(actor, name, [entry.id])
    assert (status_of(actor, name).light, len(list_findings(actor, name))) == ("red", 3)


@pytest.mark.parametrize(
    ("fault", "until", "light"),
    [
        (Rise("T_oil", 21, size=16, cycles=1), 22, "red"),
        (Rise("T_oil", 21, size=-6, cycles=1), 22, "red"),
        (Rise("T_oil", 21, size=5, cycles=1), 32, "red"),
        (Rise("T_bearing_1", 21, size=6, cycles=1), 22, "red"),
        (DeadSensor("T_oil", 21), 22, "amber"),
    ],
    ids=["grows", "turns round", "stays", "another channel", "another kind"],
)
def test_an_irrelevant_pattern_returns_when_it_is_no_longer_the_same(
    actor, name, run, fault, until, light
):
    tag(actor, name, "irrelevant", finding=run(14, NUISANCE).finding_id)
    run(20)
    assert run(until, fault).light == light


def test_a_relevant_finding_holds_the_light_until_it_is_resolved(actor, name, run):
    finding = run(14, STEP).finding_id
    tag(actor, name, "relevant", finding=finding)
    handle_findings(actor, name, [finding], "assign", "night shift")
    test = run(22)
    assert (test.light, test.owner) == ("red", "night shift")
    handle_findings(actor, name, [finding], "resolve", "bearing replaced")
    assert status_of(actor, name).light == "green"
    assert [own.act for own in finding_history(actor, name, finding)] == [
        "relevant",
        "assign",
        "resolve",
    ]


def test_the_like_of_a_relevant_finding_ranks_higher_in_another_test_and_is_not_tagged(
    actor, name, run
):
    run(20, Rise("P_boost", 13, size=-30, cycles=1), Rise("T_bearing_1", 18, size=4, cycles=1))
    assert list_findings(actor, name)[0].members[0].channel == "P_boost"
    earlier = run(14, Rise("T_bearing_3", 13, size=6, cycles=1), test=f"{name} earlier")
    tag(actor, earlier.id, "relevant", finding=earlier.finding_id)
    first, second = list_findings(actor, name)
    assert (first.members[0].channel, first.suggested, first.tag) == (
        "T_bearing_1",
        "relevant",
        None,
    )
    assert earlier.finding_id in [own.id for own in first.similar]
    assert earlier.finding_id not in [own.id for own in second.similar]


def test_a_hard_limit_acts_at_once_even_while_learning(actor, name, run):
    assert run(3).light == "grey"
    set_limits(actor, name, {"T_oil": (None, 95)})
    test = status_of(actor, name)
    assert test.light == "red"
    assert "above its limit of 95 °C" in test.reason
    test = run(12)
    assert "above its limit" in cycle_report(actor, name, test.cycle_id).headline
    set_limits(actor, name, {"T_oil": (0, 150)})
    assert status_of(actor, name).light == "green"
    assert run(14, DeadSensor("T_oil", 13, reading=1372)).light == "amber"
    with pytest.raises(InputError, match="low one below"):
        set_limits(actor, name, {"T_oil": (5, 1)})


@pytest.mark.parametrize(("faults", "light"), [((), "grey"), ((STEP,), "red")])
def test_overdue_data_is_grey_but_a_red_stays_and_a_closed_test_is_not_waited_for(
    actor, name, run, faults, light
):
    test = run(14, *faults)
    with actor.site.database.write() as session:
        for cycle in datasets.cycles(session, test.id):
            cycle.imported_at = now() - timedelta(hours=30 - cycle.number)
    test = status_of(actor, name)
    assert test.light == light
    assert "overdue" in test.reason
    close_test(actor, name)
    test = status_of(actor, name)
    assert (test.light, "overdue" in test.reason, test.reason[:6]) == ("grey", False, "Closed")
    assert not run(15, *faults).is_closed


def test_after_a_new_reference_the_profiles_answer_first_and_without_the_samples(
    actor, name, run, monkeypatch
):
    test = run(14, rig=replace(small_rig(STEP), samples=7000))
    samples = actor.site.home.samples(test.id)
    samples.rename(away := samples.with_name("away"))
    seen, fit = [], analysing._fit

    def look_between_the_stages(run, plan, detectors):
        if "regression" in detectors:
            seen.append((status_of(actor, name).light, cycle_scores(actor, name)))
            away.rename(samples)
        return fit(run, plan, detectors)

    monkeypatch.setattr(analysing, "TASK_SIZE", 0)
    monkeypatch.setattr(analysing, "_fit", look_between_the_stages)
    analysed(actor, name, "2-11")
    [(light, early)] = seen
    assert (light, early.outdated) == ("red", False)
    assert early.scores[:, :4].tolist() == cycle_scores(actor, name).scores[:, :4].tolist()


def changing(name, change):
    """A fault that rewrites one channel's readings."""

    @dataclass(frozen=True)
    class Changed(Fault):
        def apply(self, values, cycle, load):
            return change(values.copy(), cycle)

    return Changed(name, 1)


def every(step):
    return lambda values, cycle: np.where(np.arange(len(values)) % step == 0, values, np.nan)


def test_a_few_gaps_tagged_irrelevant_hide_neither_a_fault_nor_a_limit(actor, name, run):
    gaps = changing(
        "T_oil",
        lambda values, cycle: np.where((np.arange(400) % 30 == 7) & (cycle > 12), np.nan, values),
    )
    test = run(15, gaps)
    assert (test.light, len(list_findings(actor, name))) == ("amber", 1)
    tag(actor, name, "irrelevant", finding=test.finding_id)
    assert status_of(actor, name).light == "green"
    set_limits(actor, name, {"T_oil": (None, 90)})
    assert status_of(actor, name).light == "red"
    set_limits(actor, name, {"T_oil": (None, None)})
    assert run(17, gaps, STEP).light == "red"


def test_a_slow_channel_among_fast_ones_is_watched(actor, name, run):
    slow = changing("T_oil", every(20))
    assert run(13, slow).light == "green"
    assert run(14, changing("T_oil", lambda values, cycle: values * np.nan)).light == "amber"
    assert run(19, slow).light == "green"
    assert run(21, slow, STEP).light == "red"


@pytest.mark.parametrize("reading", [0, np.nan])
def test_a_dead_cycle_in_the_reference_does_not_make_a_dead_sensor_healthy(run, reading):
    dead = changing("T_oil", lambda values, cycle: values * reading if cycle in (1, 14) else values)
    assert [run(until, dead).light for until in (13, 14)] == ["green", "amber"]


def test_a_sensor_repaired_after_the_reference_is_amber_until_the_reference_has_it(
    actor, name, run
):
    run(11, DeadSensor("T_oil", 1))
    tag(actor, name, "defect-sensor", cycle=1, channel="T_oil")
    repair(actor, name, "T_oil")
    test = run(22)
    assert (test.light, "no healthy readings of T_oil" in test.reason) == ("amber", True)
    assert analysed(actor, name, "12-21").light == "green"


def test_an_irrelevant_tag_covers_only_what_was_there_to_see(actor, name, run, tmp_path):
    tag(actor, name, "irrelevant", finding=run(14, STEP).finding_id)
    set_limits(actor, name, {"T_oil": (None, 100)})
    assert status_of(actor, name).light == "red"
    set_limits(actor, name, {"T_oil": (None, None)})
    assert status_of(actor, name).light == "green"
    imported(actor, name, *write_cycles(tmp_path / name, small_rig(Rise("T_oil", 13, 40, 1)), [14]))
    assert analysed(actor, name).light == "red"


def test_an_overheat_that_destroys_its_sensor_stays_red(run):
    assert run(13, Rise("T_oil", 13, 50, 1)).light == "red"
    assert run(20, changing("T_oil", lambda values, cycle: values * np.nan)).light == "red"


def test_noise_that_sets_in_part_way_through_a_cycle_ends_as_a_sensor_finding(actor, name, run):
    noise = NoiseOnly("T_oil", 1)
    run(12)
    run(
        13,
        changing(
            "T_oil",
            lambda values, cycle: np.where(
                np.arange(400) > 250, noise.apply(values, cycle, None), values
            ),
        ),
    )
    assert run(14, noise).light == "amber"
    assert [own.kind for own in list_findings(actor, name)] == ["sensor"]


def test_a_tag_on_one_channel_of_a_finding_leaves_the_others_tags_in_force(actor, name, run):
    finding = run(14, STEP, Rise("P_oil", 13, -1, 1)).finding_id
    run(20)
    tag(actor, name, "relevant", finding=finding)
    tag(actor, name, "defect-sensor", finding=finding, channel="P_oil")
    assert status_of(actor, name).light == "red"
    tag(actor, name, "irrelevant", finding=finding)
    test = status_of(actor, name)
    assert (test.light, list(test.left_out.values())) == ("green", ["P_oil"])


def test_the_stub_of_a_cycle_is_not_known_rather_than_abnormal(actor, name, run, tmp_path):
    run(12)
    imported(
        actor,
        name,
        *write_cycles(tmp_path / name, small_rig(), [13], change=lambda table: table.slice(0, 2)),
    )
    assert analysed(actor, name).light == "grey"


def test_dismissing_a_tight_limit_dismisses_neither_a_step_nor_a_later_limit(actor, name, run):
    run(12)
    set_limits(actor, name, {"T_oil": (None, 60)})
    tag(actor, name, "irrelevant", finding=status_of(actor, name).finding_id)
    assert status_of(actor, name).light == "green"
    set_limits(actor, name, {"T_oil": (None, 59)})
    assert status_of(actor, name).light == "red"
    set_limits(actor, name, {"T_oil": (None, 60)})
    assert "above the reference" in run(14, STEP).reason
    assert [row["kind"] for row in exported(actor, name, "findings")] == ["machine"] * 2
    close_test(actor, name)
    assert [own.light for own in list_findings(actor, name)] == [None, None]
