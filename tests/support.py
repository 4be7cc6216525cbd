"""Small rigs, their files, and running the real command."""

import contextlib
import csv
import io
import os
import subprocess
import sys
import time

import pyarrow.csv
import pyarrow.parquet

from rigwatch.core.actions.export import export_table
from rigwatch.core.actions.importing import import_files
from rigwatch.core.actions.jobs import get_job
from rigwatch.core.actions.settings import analyse
from rigwatch.core.actions.status import status
from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.ingest.reader import ReadOptions
from rigwatch.core.simulation import Rig
from rigwatch.core.words import OnClash

PATIENCE_S = 180
# The install check points this at a copy outside the checkout.
COMMAND = [sys.executable, "-P", "-m", "rigwatch"]
if "RIGWATCH_COMMAND" in os.environ:
    COMMAND = [os.environ["RIGWATCH_COMMAND"]]


def small_rig(*faults, channels=16, seed=0):
    return Rig(channels=channels, samples=400, duration_s=1600, seed=seed, faults=faults)


def as_cycle(simulated, layout=None):
    layout = layout or Layout(
        tuple(simulated.channels),
        ("Speed", "Torque"),
        ("T_ambient",),
        tuple(simulated.units.values()),
    )
    return Cycle.from_mapping(layout, simulated.time_s, simulated.channels)


def write_cycles(folder, rig, numbers, ending="parquet", change=lambda table: table):
    folder.mkdir(parents=True, exist_ok=True)
    write = pyarrow.csv.write_csv if ending == "csv" else pyarrow.parquet.write_table
    paths = [folder / f"cycle_{number}.{ending}" for number in numbers]
    for number, path in zip(numbers, paths, strict=True):
        write(change(rig.cycle(number).table()), path)
    return paths


def finished(actor, job_id):
    job = get_job(actor, job_id, wait_s=PATIENCE_S)
    assert job.finished
    return job


def imported(actor, name, *paths, inputs=(), on_clash=None, **options):
    job_id = import_files(
        actor, name, list(paths), ReadOptions(**options), inputs, on_clash and OnClash(on_clash)
    )
    return finished(actor, job_id)


def analysed(actor, name, reference=None):
    job = finished(actor, analyse(actor, name, reference))
    assert job.error is None
    return status_of(actor, name)


def status_of(actor, name):
    return next((test for test in status(actor) if test.name == name), None)


def exported(actor, name, what, cycle=None):
    return export_table(actor, name, what, cycle).to_pylist()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def rigwatch(home, *arguments, succeeds=True):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments), "--home", str(home)],
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_S,
        cwd=home.parent,
    )
    assert (done.returncode == 0) == succeeds, done.stderr
    assert "Traceback" not in done.stderr
    return done


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@contextlib.contextmanager
def serving(home, *command):
    """The site as a user starts it. The process gains a `url`."""
    arguments = [*COMMAND, *(command or ["serve"]), "--port", "0", "--home", str(home)]
    log = home.with_suffix(".log")
    with (
        log.open("w") as errors,
        subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=errors, text=True, cwd=home.parent
        ) as process,
    ):
        try:
            process.url = process.stdout.readline().strip()
            assert process.url.startswith("http://127.0.0.1:"), log.read_text()
            yield process
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()
