import io
import shutil

import pytest

from rigwatch.core.actions.export import export
from rigwatch.core.actions.importing import import_files, import_uploads
from rigwatch.core.actions.jobs import retry_job
from rigwatch.core.actions.settings import list_channels
from rigwatch.core.actions.tags import tag
from rigwatch.core.errors import InputError

from support import exported, finished, imported, status_of


def write(path, *readings, start=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    times = [f"{start}:0{at}" if start else at for at in range(len(readings))]
    path.write_text(
        "time,x\n" + "".join(f"{t},{x}\n" for t, x in zip(times, readings, strict=True))
    )
    return path


def sources(actor, name):
    return [(row["cycle"], row["source"]) for row in exported(actor, name, "scores")]


def readings(actor, name, cycle):
    return [row["x"] for row in exported(actor, name, "samples", cycle)]


def test_a_bad_file_is_named_with_its_row_while_the_others_go_in(actor, name, tmp_path):
    write(tmp_path / "a.csv", 1, 2, 3)
    write(tmp_path / "b.csv", 1, 2, "oops", 4)
    write(tmp_path / "c.csv", 4, 5, 6)
    job = imported(actor, name, tmp_path)
    assert job.state == "failed"
    assert job.refused[0].startswith("b.csv was refused: row 4 has 'oops'")
    assert sources(actor, name) == [(1, "a.csv"), (2, "c.csv")]

    write(tmp_path / "b.csv", 1, 2, 3, 4)
    assert finished(actor, retry_job(actor, job.id)).message == "1 cycle added, 2 unchanged."


def test_a_file_of_many_cycles_goes_in_whole_or_not_at_all(actor, name, tmp_path):
    (tmp_path / "all.csv").write_text("n,time,x\n1,0,5\n1,1,6\n2,0,7\n2,,8\n")
    job = imported(actor, name, tmp_path / "all.csv", cycle_column="n")
    assert "row 5" in job.refused[0]
    assert status_of(actor, name) is None
    assert not list(actor.site.home.samples(job.test_id).glob("*"))


def test_the_same_file_again_or_a_copy_adds_nothing(actor, name, tmp_path):
    path = write(tmp_path / "a.csv", 1, 2, 3)
    imported(actor, name, path)
    shutil.copy(path, tmp_path / "a (copy).csv")
    assert imported(actor, name, tmp_path).message == "0 cycles added, 2 unchanged."
    for message in ("1 cycle added, 1 unchanged.", "0 cycles added, 2 unchanged."):
        assert imported(actor, name, tmp_path, on_clash="add").message == message


def test_new_content_is_a_revision_that_keeps_its_tags(actor, name, tmp_path):
    imported(actor, name, write(tmp_path / "a.csv", 1, 2, 3))
    tag(actor, name, "relevant", cycle=1)
    for content in ([1, 2, 4], [1, 2, 3]):
        assert (
            imported(actor, name, write(tmp_path / "a.csv", *content)).message
            == "0 cycles added, 1 revised."
        )
        assert readings(actor, name, 1) == content
    assert exported(actor, name, "tags")[0]["cycle"] == 1


def test_a_late_file_takes_its_place_and_tags_follow_their_cycle(actor, name, tmp_path):
    imported(actor, name, write(tmp_path / "c_10.csv", 10, 1), write(tmp_path / "c_1.csv", 1, 1))
    tag(actor, name, "relevant", cycle=2)
    imported(actor, name, write(tmp_path / "c_2.csv", 2, 1))
    assert sources(actor, name) == [(1, "c_1.csv"), (2, "c_2.csv"), (3, "c_10.csv")]
    assert exported(actor, name, "tags")[0]["cycle"] == 3


def test_start_times_outrank_names_and_a_reused_name_is_a_new_cycle(actor, name, tmp_path):
    imported(actor, name, write(tmp_path / "a.csv", 1, 2, start="2026-03-02 10:00"))
    imported(actor, name, write(tmp_path / "b.csv", 3, 4, start="2026-03-01 10:00"))
    imported(actor, name, write(tmp_path / "a.csv", 5, 6, start="2026-03-03 10:00"))
    assert [readings(actor, name, cycle) for cycle in (1, 2, 3)] == [[3, 4], [1, 2], [5, 6]]


def test_namesakes_in_other_folders_never_replace_a_cycle_unasked(actor, name, tmp_path):
    paths = [write(tmp_path / f"day{day}" / "log.csv", day, 0) for day in (1, 2, 3)]
    imported(actor, name, paths[0])
    assert "--on-clash" in imported(actor, name, paths[1]).refused[0]
    imported(actor, name, paths[1], on_clash="add")
    assert imported(actor, name, tmp_path).message == "1 cycle added, 2 unchanged."
    assert [readings(actor, name, cycle)[0] for cycle in (1, 2, 3)] == [1, 2, 3]


def test_a_file_does_not_replace_its_namesake_that_has_been_archived(actor, name, tmp_path):
    imported(actor, name, write(tmp_path / "day1" / "log.csv", 1, 0))
    shutil.rmtree(tmp_path / "day1")
    assert (
        "--on-clash" in imported(actor, name, write(tmp_path / "day2" / "log.csv", 2, 0)).refused[0]
    )


def test_a_stray_table_is_no_cycle(actor, name, tmp_path):
    write(tmp_path / "a.csv", 1, 2)
    (tmp_path / "labels.csv").write_text("run,wear\n1,0.2\n2,0.1\n")
    assert "none of the test's channels" in imported(actor, name, tmp_path).refused[0]
    assert sources(actor, name) == [(1, "a.csv")]


def test_a_cycle_column_gives_the_numbers_and_is_remembered(actor, name, tmp_path):
    for file, rows in {"a": "7,0,1\n7,1,2\n", "b": "9,0,3\n9,1,4\n", "c": "7,0,5\n7,1,6\n"}.items():
        (tmp_path / f"{file}.csv").write_text(f"n,time,x\n{rows}")
    imported(actor, name, tmp_path / "a.csv", cycle_column="n")
    job = imported(actor, name, tmp_path)
    assert sources(actor, name) == [(7, "a.csv"), (9, "b.csv")]
    assert job.refused[0].startswith("c.csv was refused: cycle 7 already came from")
    imported(actor, name, tmp_path / "c.csv", on_clash="revise")
    assert readings(actor, name, 7) == [5, 6]


def test_named_inputs_replace_the_suggested_ones_and_a_typo_is_refused(actor, name, tmp_path):
    (tmp_path / "a.csv").write_text("time,Speed,Current [A],x\n0,1,2,3\n1,2,1,5\n")
    assert "did you mean Current" in imported(actor, name, tmp_path, inputs=("Curent",)).refused[0]
    imported(actor, name, tmp_path, inputs=("current [A]",), ignore=("x",))
    assert [own.role for own in list_channels(actor, name)] == ["measured", "input", "ignored"]


def test_uploads_are_imported_and_their_names_stay_names(actor, name):
    job = finished(
        actor, import_uploads(actor, name, [("../../x.csv", io.BytesIO(b"time,x\n0,1\n1,2\n"))])
    )
    assert job.state == "done"
    assert sources(actor, name) == [(1, "x.csv")]
    assert not list(actor.site.home.uploads.iterdir())


def test_users_words_stay_text(actor, tmp_path):
    name = "../a\"b';-- <b>"
    (tmp_path / "a.csv").write_text('time,=1+1,"a""b;--",../x\n0,1,2,123456789012\n1,2,1,5\n')
    imported(actor, name, tmp_path)
    tag(actor, name, "relevant", channel='a"b;--', comment="@SUM(A1)")
    assert list(exported(actor, name, "samples", 1)[0]) == ["time_s", "=1+1", 'a"b;--', "../x"]
    assert export(actor, name, "samples", 1).startswith(
        b'"time_s","\'=1+1","a""b;--","../x"\n0,1,2,123456789012\n'
    )
    assert b'"\'@SUM(A1)"' in export(actor, name, "tags")
    assert b'"@SUM(A1)"' in export(actor, name, "tags", format="json")


@pytest.mark.parametrize(
    ("test", "path", "message"),
    [(" ", "a.csv", "needs a name"), ("x", "b.csv", "does not exist"), ("x", "empty", "holds no")],
)
def test_what_cannot_be_queued_is_refused_at_once(actor, tmp_path, test, path, message):
    write(tmp_path / "a.csv", 1, 2)
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=message):
        import_files(actor, test, [tmp_path / path])
