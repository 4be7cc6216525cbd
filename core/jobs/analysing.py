"""The analysis job: fit what is not fitted, measure what is not measured, then judge."""

import pyarrow as pa

from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.errors import StorageError
from rigwatch.core.jobs.analysis_tasks import (
    FitTask,
    Measured,
    MeasureTask,
    fit_models,
    measure_cycles,
    needs_no_samples,
)
from rigwatch.core.jobs.judging import publish
from rigwatch.core.jobs.planning import Plan, make_plan
from rigwatch.core.jobs.run import TASK_SIZE, Run, batched
from rigwatch.core.samples.arrays import StoredArrays, load_arrays
from rigwatch.core.words import counted
from rigwatch.db import datasets, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Dataset, Judgement, Model

_FIT_SHARE = 0.1
# Measuring from a profile costs about as much as reading this many samples a channel.
_PROFILE_VALUES = 1000


class _Outdated(Exception):
    """The reference or the roles changed, so the results under way are of no use."""


def analyse(run: Run) -> None:
    while True:
        try:
            return _analyse(run)
        except _Outdated:
            continue


def _analyse(run: Run) -> None:
    with run.write() as (session, dataset):
        plan = make_plan(session, dataset, run.home)
        models = _usable_models(session, dataset, plan)
        _sweep_arrays(session, dataset, plan)
        if len(models) < len(plan.fingerprints):
            run.report(session, 0, f"Learning from {counted(len(plan.reference), 'cycle')}.")
        was_scored = bool((shown := session.get(Judgement, dataset.id)) and shown.models)
    stages = [list(plan.fingerprints)]
    # After a new reference, what the stored profiles can tell is put on show first.
    if was_scored and not models and sum(plan.samples.values()) * len(plan.channel_ids) > TASK_SIZE:
        stages.insert(0, list(filter(needs_no_samples, plan.fingerprints)))
    for keys in stages:
        models |= _fit(run, plan, [key for key in keys if key not in models])
        measured, failures = _measure(run, plan, {key: models[key] for key in keys})
        with run.write() as (session, dataset):
            _check_current(run, session, dataset, plan)
            publish(session, dataset, plan, {key: models[key].id for key in keys})
            run.report(session, 1, f"{counted(measured, 'cycle')} measured.")
    if failures:
        more = f" So are {len(failures) - 1:,} more." if failures[1:] else ""
        raise StorageError(failures[0] + more)


def _usable_models(session: Session, dataset: Dataset, plan: Plan) -> dict[str, Model]:
    """Those that fit the plan. One whose file is lost is simply fitted again."""
    usable = {}
    for model in results.models(session, dataset.id):
        if model.fingerprint == plan.fingerprints.get(model.detector):
            try:
                if model.file:
                    load_arrays(plan.bench.arrays, StoredArrays(None, model.file))
            except StorageError:
                continue
            usable[model.detector] = model
    return usable


def _sweep_arrays(session: Session, dataset: Dataset, plan: Plan) -> None:
    """Done one analysis late, so that no page loses a file that it was about to read."""
    needed = results.array_files(session, dataset.id)
    for path in plan.bench.arrays.glob("*.*"):
        if path.name not in needed:
            path.unlink(missing_ok=True)


def _check_current(run: Run, session: Session, dataset: Dataset, plan: Plan) -> None:
    changed = dataset.version != plan.version
    if changed and make_plan(session, dataset, run.home).fingerprints != plan.fingerprints:
        raise _Outdated


def _fit(run: Run, plan: Plan, detectors: list[str]) -> dict[str, Model]:
    if not detectors:
        return {}
    task = FitTask(plan.bench, detectors, [plan.cycles[cycle_id] for cycle_id in plan.reference])
    size = sum(plan.samples[cycle_id] for cycle_id in plan.reference) * len(plan.channel_ids)
    [(fitted, measured)] = run.map(fit_models, [task], is_long=size > TASK_SIZE)
    with run.write() as (session, dataset):
        _check_current(run, session, dataset, plan)
        models = {
            key: Model(
                dataset_id=dataset.id,
                detector=key,
                format=DETECTORS[key].format,
                fingerprint=plan.fingerprints[key],
                **({"problem": own} if isinstance(own, str) else own._asdict()),
            )
            for key, own in fitted.items()
        }
        session.add_all(models.values())
        session.flush()
        _store(session, dataset, models, measured)
    return models


def _measure(run: Run, plan: Plan, models: dict[str, Model]) -> tuple[int, list[str]]:
    stored = {key: StoredArrays(m.inline, m.file) for key, m in models.items() if not m.problem}
    with run.database.read() as session:
        done = {key: results.measured_cycles(session, models[key].id) for key in stored}
    pending = [
        (cycle, missing)
        for cycle in plan.cycles.values()
        if (missing := [key for key in stored if cycle.id not in done[key]])
    ]
    most_read = (
        _PROFILE_VALUES
        if all(map(needs_no_samples, stored))
        else max(plan.samples.values(), default=0)
    )
    batches = batched(
        pending, lambda item: min(most_read, plan.samples[item[0].id]) * len(plan.channel_ids)
    )
    tasks = [MeasureTask(plan.bench, stored, batch) for batch in batches]
    size = sum(plan.samples[cycle.id] for cycle, _ in pending) * len(plan.channel_ids)
    outcomes = run.map(measure_cycles, tasks, is_long=len(tasks) > 1 or size > 4 * TASK_SIZE)
    count, failures = 0, []
    for task, (measured, failed) in zip(tasks, outcomes, strict=True):
        count += len(task.cycles)
        failures += failed
        with run.write() as (session, dataset):
            _check_current(run, session, dataset, plan)
            _store(session, dataset, models, measured)
            progress = _FIT_SHARE + (1 - _FIT_SHARE) * count / len(pending)
            run.report(
                session, progress, f"Measured {count:,} of {counted(len(pending), 'cycle')}."
            )
    return count - len(failures), failures


def _store(
    session: Session, dataset: Dataset, models: dict[str, Model], measured: list[Measured]
) -> None:
    """Drops the results for a cycle that was revised while it was being measured."""
    timeline = datasets.timeline(session, dataset.id)
    revisions = dict(zip(timeline["id"].to_pylist(), timeline["revision"].to_pylist(), strict=True))
    rows = [
        {
            "dataset_id": dataset.id,
            "model_id": models[own.detector].id,
            "cycle_id": own.cycle.id,
            "revision": own.cycle.revision,
            "fields": own.fields,
            "values": own.values,
            "evidence_inline": own.evidence and own.evidence.inline,
            "evidence_file": own.evidence and own.evidence.file,
            "problem": own.problem,
        }
        for own in measured
        if revisions[own.cycle.id] == own.cycle.revision
    ]
    results.add_measurements(session, pa.Table.from_pylist(rows))
