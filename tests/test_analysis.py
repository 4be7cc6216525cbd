import numpy as np
import pyarrow as pa
import pytest
from sqlalchemy import select

from rigwatch.core.actions.cycle import cycle_report
from rigwatch.core.actions.grid import GridView, cycle_scores, glyphs
from rigwatch.core.actions.jobs import list_jobs
from rigwatch.core.actions.logbook import undo
from rigwatch.core.actions.settings import (
    analyse,
    delete_test,
    list_channels,
    set_roles,
    set_thresholds,
)
from rigwatch.core.actions.tags import tag
from rigwatch.core.actions.traces import compare
from rigwatch.core.actions.trends import trends
from rigwatch.core.errors import InputError
from rigwatch.core.simulation import DeadSensor, Rise
from rigwatch.db import datasets
from rigwatch.db.tables import Base

from support import (
    analysed,
    eventually,
    exported,
    finished,
    imported,
    small_rig,
    status_of,
    write_cycles,
)


def healthy_test(actor, name, folder, cycles=14):
    imported(actor, name, *write_cycles(folder, small_rig(), range(1, cycles + 1)))
    return analysed(actor, name)


def scores(actor, name, column="severity"):
    return [row[column] for row in exported(actor, name, "scores")]


def test_a_test_learns_and_then_turns_green(actor, name, tmp_path):
    assert healthy_test(actor, name, tmp_path, 2).reason.startswith("Still learning: 2 of the 10")
    assert healthy_test(actor, name, tmp_path, 10).light == "grey"
    test = healthy_test(actor, name, tmp_path, 14)
    assert (test.light, test.cycles) == ("green", 14)
    assert test.hours == pytest.approx(14 * 1600 / 3600)
    assert scores(actor, name, "reference") == [True] * 10 + [False] * 4


def test_a_rise_is_named_in_real_units(actor, name, tmp_path):
    rig = small_rig(Rise("T_bearing_3", first_cycle=13, size=15, cycles=1))
    imported(actor, name, *write_cycles(tmp_path, rig, range(1, 19)))
    test = analysed(actor, name)
    assert test.light == "red"
    assert "Since cycle 13" in test.reason
    assert "T_bearing_3" in test.reason
    worst = exported(actor, name, "channels", 18)[0]
    assert (worst["rank"], worst["channel"], worst["unit"]) == (1, "T_bearing_3", "°C")
    assert worst["error"] == pytest.approx(15, abs=1.5)


def test_a_dead_sensor_alone_is_amber(actor, name, tmp_path):
    imported(actor, name, *write_cycles(tmp_path, small_rig(DeadSensor("P_oil", 13)), range(1, 15)))
    test = analysed(actor, name)
    assert (test.light, test.reason) == ("amber", "Since cycle 13, P_oil is stuck at 0 bar.")


def test_new_cycles_are_measured_unasked_and_old_ones_not_again(actor, name, tmp_path):
    test = healthy_test(actor, name, tmp_path)
    before = scores(actor, name)
    for path in actor.site.home.samples(test.id).iterdir():
        path.unlink()
    imported(actor, name, *write_cycles(tmp_path, small_rig(), [15]))
    eventually(lambda: scores(actor, name)[-1] is not None and not status_of(actor, name).activity)
    assert scores(actor, name)[:14] == before
    assert list_jobs(actor)[0].message == "1 cycle measured."


def test_results_are_the_same_at_once_or_in_pieces(actor, name, tmp_path):
    healthy_test(actor, name, tmp_path)
    for cycles in (3, 11, 14):
        healthy_test(actor, f"{name} in pieces", tmp_path, cycles)
    assert scores(actor, f"{name} in pieces") == scores(actor, name)


def test_a_reference_of_one_takes_the_next_cycle_as_baseline(actor, name, tmp_path):
    healthy_test(actor, name, tmp_path)
    analysed(actor, name, "3")
    assert scores(actor, name, "correlation")[3] == scores(actor, name, "regression")[3] == 0


@pytest.mark.parametrize("reference", ["5-1", "one", "1-99", ""])
def test_a_bad_reference_is_refused(actor, name, tmp_path, reference):
    healthy_test(actor, name, tmp_path, 2)
    with pytest.raises(InputError):
        analyse(actor, name, reference)


def test_old_scores_stay_marked_and_the_light_is_not_green_until_the_new_are_whole(
    actor, name, tmp_path
):
    healthy_test(actor, name, tmp_path)
    before = scores(actor, name)
    actor.site.scheduler.start(lambda job: False)
    try:
        job_id = analyse(actor, name, "2-11")
        assert analyse(actor, name) == job_id
        assert (scores(actor, name), cycle_scores(actor, name).outdated) == (before, True)
        assert status_of(actor, name).light == "grey"
    finally:
        actor.site.scheduler.start()
    finished(actor, job_id)
    assert scores(actor, name) != before
    assert not cycle_scores(actor, name).outdated


def test_a_threshold_can_be_overridden_and_restored(actor, name, tmp_path):
    healthy_test(actor, name, tmp_path)
    before = np.array(scores(actor, name, "regression"))
    scale = next(own for own in cycle_scores(actor, name).detectors if own.key == "regression")
    set_thresholds(actor, name, {"regression": (scale.baseline + scale.threshold) / 2})
    np.testing.assert_allclose(scores(actor, name, "regression"), 2 * before)
    with pytest.raises(InputError, match="above its baseline"):
        set_thresholds(actor, name, {"regression": scale.baseline})
    set_thresholds(actor, name, {"regression": None})
    np.testing.assert_array_equal(scores(actor, name, "regression"), before)


def test_clocks_indices_totals_and_ignored_channels_are_never_scored(actor, name, tmp_path):
    for number in range(1, 14):
        rows = np.arange(400) + 400 * number
        extra = {"Sample no": rows, "Uptime [s]": rows * 4.0, "Q7": np.sqrt(rows)}
        write_cycles(
            tmp_path,
            small_rig(),
            [number],
            change=lambda table, extra=extra: pa.table(table.to_pydict() | extra),
        )
    imported(actor, name, tmp_path)
    assert analysed(actor, name).light == "green"
    set_roles(actor, name, {"P_oil": "ignored"})
    analysed(actor, name)
    ranked = {row["channel"] for row in exported(actor, name, "channels", 13)}
    assert "T_oil" in ranked
    assert not ranked & {"Sample no", "Uptime", "Q7", "P_oil", "time_s"}


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.drop_columns("P_oil [bar]"),
        lambda table: table.rename_columns({"P_oil [bar]": "P_oil [psi]"}),
    ],
    ids=["vanishes", "changes its unit"],
)
def test_a_channel_that_is_not_there_is_said_and_the_rest_is_scored(actor, name, tmp_path, change):
    healthy_test(actor, name, tmp_path)
    imported(actor, name, *write_cycles(tmp_path, small_rig(), [15, 16], change=change))
    test = analysed(actor, name)
    assert test.light == "amber"
    assert "P_oil" in test.reason
    assert scores(actor, name, "regression")[-1] < 1


def test_a_cycle_without_an_input_is_not_green(actor, name, tmp_path):
    healthy_test(actor, name, tmp_path)
    imported(
        actor,
        name,
        *write_cycles(
            tmp_path, small_rig(), [15], change=lambda table: table.drop_columns("Torque [Nm]")
        ),
    )
    test = analysed(actor, name)
    assert test.light != "green"
    assert "Torque" in test.reason


def test_a_lost_sample_file_fails_clearly_and_importing_again_mends_it(actor, name, tmp_path):
    test = healthy_test(actor, name, tmp_path)
    with actor.site.database.read() as session:
        (actor.site.home.samples(test.id) / datasets.cycles(session, test.id)[-1].file).unlink()
    assert "missing or damaged" in finished(actor, analyse(actor, name, "1-9")).error
    assert status_of(actor, name).light == "grey"
    assert healthy_test(actor, name, tmp_path).light == "green"


def test_the_view_filters_without_changing_what_is_stored(actor, name, tmp_path):
    healthy_test(actor, name, tmp_path)
    cycles = cycle_scores(actor, name)
    drawn = glyphs(cycles, GridView(first=3, last=12, every=3, threshold=0.5))
    assert drawn.firsts.tolist() == [3, 6, 9, 12]
    np.testing.assert_allclose(drawn.severity, 2 * np.array(scores(actor, name))[[2, 5, 8, 11]])
    assert glyphs(cycles, GridView(merge=True)).counts.sum() == 14


def test_plots_and_trends_show_the_source_values(actor, name, tmp_path):
    healthy_test(actor, name, tmp_path)
    oil = next(own.id for own in list_channels(actor, name) if own.name == "P_oil")
    source = small_rig().cycle(12).channels["P_oil"]
    found = trends(actor, name, [oil])
    line = found.channels[0]
    assert (line.mean[11], line.minimum[11], line.maximum[11]) == pytest.approx(
        (source.mean(), source.min(), source.max())
    )
    zoomed = compare(actor, name, int(found.cycle_ids[11]), [oil], window_s=(40, 80)).cycle
    np.testing.assert_array_equal(zoomed.readings[oil][1], source[9:21])
    np.testing.assert_allclose(zoomed.estimates[oil][1], source[9:21], atol=0.2)


def test_tags_outlive_a_new_reference_and_a_withdrawn_one_stays_in_the_history(
    actor, name, tmp_path
):
    healthy_test(actor, name, tmp_path)
    kept = tag(actor, name, "relevant", cycle=12, channel="p_oil", comment="low")
    undo(actor, name, [tag(actor, name, "irrelevant", cycle=12).id])
    analysed(actor, name, "1-5")
    assert cycle_report(actor, name, kept.cycle_id).tags == [kept]
    history = [
        (row["user"], row["tag"], row["withdrawn"] is not None)
        for row in exported(actor, name, "tags")
    ]
    assert history == [("tester", "relevant", False), ("tester", "irrelevant", True)]


def test_no_row_points_at_nothing_and_deleting_leaves_nothing(actor, name, tmp_path):
    healthy_test(actor, f"{name} kept", tmp_path)
    test = healthy_test(actor, name, tmp_path)
    analysed(actor, name, "1-5")
    tag(actor, name, "relevant", cycle=12)
    delete_test(actor, name)
    assert not actor.site.home.samples(test.id).exists()
    assert len(list(tmp_path.iterdir())) == 14
    tables = Base.metadata.tables
    with actor.site.database.read() as session:
        for table in set(tables.values()) - {tables["jobs"]}:
            for parent in ("dataset", "cycle", "channel", "model", "finding"):
                if (column := table.c.get(f"{parent}_id")) is not None:
                    orphans = select(column).where(column.not_in(select(tables[f"{parent}s"].c.id)))
                    assert session.scalars(orphans).all() == [], table.name


def test_an_aborted_cycle_is_marked_and_kept_out_of_the_default_reference(actor, name, tmp_path):
    write_cycles(tmp_path, small_rig(), range(1, 14))
    write_cycles(tmp_path, small_rig(), [4], change=lambda table: table.slice(0, 120))
    imported(actor, name, tmp_path)
    assert analysed(actor, name).light == "green"
    cycles = cycle_scores(actor, name)
    assert cycles.chosen_reference == [1, 2, 3, 5, 6, 7, 8, 9, 10, 11]
    assert cycles.severity[3] < 1
    assert any(
        "It lasts 30%" in note for note in cycle_report(actor, name, int(cycles.ids[3])).notes
    )
