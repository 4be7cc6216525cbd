"""The job that fills a demo test with simulated cycles."""

from datetime import timedelta

from rigwatch.core.jobs.import_tasks import SimulationTask, stage_simulation
from rigwatch.core.jobs.importing import staging_folder
from rigwatch.core.jobs.intake import Intake, Source
from rigwatch.core.jobs.kinds import mark_changed
from rigwatch.core.jobs.run import Run
from rigwatch.core.simulation.demo import DEMO_CYCLES, DEMO_RIGS
from rigwatch.db import datasets

_CYCLES_PER_TASK = 20


def simulate(run: Run) -> None:
    with run.write() as (session, dataset):
        rig = DEMO_RIGS[dataset.name]
        ended_at = dataset.created_at
        missing = range(len(datasets.timeline(session, dataset.id)) + 1, DEMO_CYCLES + 1)
    starts = [
        (n, ended_at - timedelta(seconds=rig.duration_s * (DEMO_CYCLES + 1 - n))) for n in missing
    ]
    with staging_folder(run) as staging:
        tasks = [
            SimulationTask(rig, dict(starts[at : at + _CYCLES_PER_TASK]), staging)
            for at in range(0, len(starts), _CYCLES_PER_TASK)
        ]
        for files in run.map(stage_simulation, tasks, is_long=True):
            with run.write() as (session, dataset):
                intake = Intake(session, dataset, run.home, staging, dataset.created_at)
                for number, staged in files.items():
                    intake.take(Source(f"simulated_{number:03}"), staged, None)
                intake.finish()
                mark_changed(session, dataset, run.job.user)
                run.report(session, max(files) / DEMO_CYCLES, f"{max(files)} cycles simulated.")
