import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pyarrow.parquet as pq
import pytest

from rigwatch.core.simulation import Rise

from support import csv_rows, eventually, rigwatch, serving, small_rig, write_cycles

RIG = small_rig(Rise("T_bearing_3", first_cycle=13, size=15, cycles=1))


def first_use(home, folder):
    commands = [
        ("import", "rig 7", folder),
        ("import", "rig 7", folder),
        ("analyse", "rig 7", "--reference", "1-10"),
        ("export", "rig 7", "scores"),
        ("export", "rig 7", "channels", "--cycle", 16, "--format", "json"),
        ("export", "rig 7", "samples", "--cycle", 2),
        ("tag", "rig 7", "relevant", "--cycle", 16, "--channel", "T_bearing_3", "--comment", "hot"),
        ("roles", "rig 7"),
        ("finding", "rig 7", 1, "--owner", "night shift", "--acknowledge"),
        ("tag", "rig 7", "defect-sensor", "--finding", 1),
        ("repair", "rig 7", "T_bearing_3"),
        ("undo", "rig 7", 4, 5),
        ("limits", "rig 7", "P_oil", "--low", -1),
        ("close", "rig 7"),
        ("close", "rig 7", "--reopen"),
        ("export", "rig 7", "findings"),
    ]
    printed = [rigwatch(home, *command).stdout for command in commands]
    return [
        *printed,
        rigwatch(home, "tag", "rig 7", "relevant", "--cycle", 99, succeeds=False).stderr,
    ]


def test_commands_print_the_same_with_and_without_a_running_site(tmp_path):
    write_cycles(tmp_path / "files", RIG, range(1, 17), "csv")
    alone = first_use(tmp_path / "alone", tmp_path / "files")
    with serving(tmp_path / "served"):
        assert first_use(tmp_path / "served", tmp_path / "files") == alone
        [status] = json.loads(rigwatch(tmp_path / "served", "status", "--format", "json").stdout)
        [tag, _] = csv_rows(rigwatch(tmp_path / "served", "export", "rig 7", "tags").stdout)

    assert alone[:2] == ["rig 7: 16 cycles added.\n", "rig 7: 0 cycles added, 16 unchanged.\n"]
    assert alone[2].startswith("rig 7: red.")
    assert {"cycle", "source", "ensemble", "severity", "correlation", "regression"} <= set(
        csv_rows(alone[3])[0]
    )
    assert json.loads(alone[4])[0]["channel"] == "T_bearing_3"
    assert [float(row["P_oil"]) for row in csv_rows(alone[5])] == RIG.cycle(2).channels[
        "P_oil"
    ].tolist()
    [finding] = csv_rows(alone[-2])
    columns = ("channel", "kind", "first_cycle", "raised_cycle", "last_cycle", "tag", "owner")
    assert [finding[name] for name in columns] == [
        "T_bearing_3",
        "machine",
        "13",
        "13",
        "16",
        "relevant",
        "night shift",
    ]
    assert alone[-1] == "rig 7 has no cycle 99; its cycles run from 1 to 16.\n"
    assert (status["name"], status["light"]) == ("rig 7", "red")
    assert [tag[name] for name in ("cycle", "channel", "tag", "comment")] == [
        "16",
        "T_bearing_3",
        "relevant",
        "hot",
    ]


def test_import_alone_only_imports_and_names_a_bad_file(tmp_path):
    home = tmp_path / "home"
    write_cycles(tmp_path / "files", RIG, range(1, 13))
    (tmp_path / "files" / "bad.csv").write_text("time,x\n0,1\n1,oops\n2,3\n")
    done = rigwatch(home, "import", "rig", "files", succeeds=False)
    assert done.stdout == "rig: 12 cycles added, 1 file refused.\n"
    assert done.stderr.startswith("bad.csv was refused: row 3")
    assert csv_rows(rigwatch(home, "status", "--format", "csv").stdout)[0]["light"] == "grey"
    rigwatch(home, "export", "rig", "scores", "--output", "scores.parquet")
    assert pq.read_table(tmp_path / "scores.parquet")["severity"].null_count == 12


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["analyse", "nope"], "There is no test 'nope'"),
        (["import", "rig", "nowhere.csv"], "does not exist"),
        (["serve", "--host", "0.0.0.0"], "this machine only"),
    ],
)
def test_bad_input_gets_one_sentence(tmp_path, command, message):
    done = rigwatch(tmp_path / "home", *command, succeeds=False)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_commands_at_the_same_time_wait_their_turn(tmp_path):
    home = tmp_path / "home"
    paths = write_cycles(tmp_path / "files", RIG, [1, 2, 3])
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda path: rigwatch(home, "import", "rig", path), paths))
    assert len(csv_rows(rigwatch(home, "export", "rig", "scores").stdout)) == 3


def test_a_killed_site_takes_its_workers_along_and_the_next_finishes_its_jobs(tmp_path):
    home = tmp_path / "home"

    def tests():
        return json.loads(rigwatch(home, "status", "--format", "json").stdout)

    with serving(home, "demo", "--no-browser") as site:
        eventually(lambda: list(home.glob("samples/*/*.parquet")))
        workers = psutil.Process(site.pid).children(recursive=True)
        site.kill()
    assert workers
    eventually(lambda: not any(own.is_running() and own.status() != "zombie" for own in workers))
    assert "green" not in [test["light"] for test in tests()]
    with serving(home):
        eventually(lambda: not any(test["activity"] for test in tests()))
        assert [(test["cycles"], test["light"] != "grey") for test in tests()] == [(120, True)] * 3


def test_ctrl_c_stops_the_site_quietly(tmp_path):
    with serving(tmp_path / "home") as site:
        site.send_signal(signal.SIGINT)
        assert site.wait(60) == 0
    assert not (tmp_path / "home" / "site.json").exists()


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-P", "-X", "importtime", "-m", "rigwatch", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    heavy = {
        "numpy",
        "pandas",
        "pyarrow",
        "duckdb",
        "sqlalchemy",
        "streamlit",
        "numba",
        "fastapi",
        "scipy",
    }
    assert not loaded & heavy
