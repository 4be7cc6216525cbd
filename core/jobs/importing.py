"""The import job: each file all or nothing, and a bad file blocks no other."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.headers import find_name
from rigwatch.core.ingest.reader import ReadOptions
from rigwatch.core.ingest.staging import StagedFile
from rigwatch.core.jobs.import_tasks import ImportTask, file_stamp, stage_files
from rigwatch.core.jobs.intake import Intake, Source
from rigwatch.core.jobs.kinds import mark_changed
from rigwatch.core.jobs.run import TASK_SIZE, Run, batched
from rigwatch.core.words import OnClash, Role, counted, sentence
from rigwatch.db import datasets, jobs
from rigwatch.db.database import Session
from rigwatch.db.tables import Dataset

# A value takes about this many bytes in a file.
_BYTES_PER_VALUE = 8
_MOST_NOTES = 20


@dataclass(frozen=True)
class ImportRequest:
    """`files` maps each path to the name that it is shown under."""

    files: dict[str, str]
    options: ReadOptions
    inputs: tuple[str, ...] = ()
    on_clash: OnClash | None = None
    upload_folder: str | None = None


@dataclass
class _Report:
    cycles: Counter[str] = field(default_factory=Counter)
    refused: list[str] = field(default_factory=list)
    notes: dict[str, list[str]] = field(default_factory=dict)
    files_seen: int = 0

    def sentence(self) -> str:
        parts = [f"{counted(self.cycles['added'], 'cycle')} added"]
        parts += [f"{self.cycles[k]:,} {k}" for k in ("revised", "unchanged") if self.cycles[k]]
        if self.refused:
            parts.append(f"{counted(len(self.refused), 'file')} refused")
        return ", ".join(parts) + "."

    def save(self, run: Run, session: Session, files: int) -> None:
        notes = [
            f"{names[0]}{f' and {len(names) - 1:,} more' if names[1:] else ''}: {note}"
            for note, names in list(self.notes.items())[:_MOST_NOTES]
        ]
        progress = self.files_seen / files
        run.report(
            session,
            progress,
            self.sentence(),
            refused=list(self.refused),
            notes=notes,
            cycles=self.cycles.total(),
            is_upload=bool(run.job.arguments["upload_folder"]),
        )


@contextmanager
def staging_folder(run: Run) -> Iterator[Path]:
    folder = run.home.staging / str(run.job.id)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def import_files(run: Run) -> None:
    request = TypeAdapter(ImportRequest).validate_python(run.job.arguments)
    report = _Report()
    with run.write() as (session, dataset):
        options = _with_remembered(request.options, session, dataset)
        paths = _changed_files(run, session, request, options, report)
    batches = batched(paths, _import_size)
    with staging_folder(run) as staging:
        tasks = [ImportTask(batch, options, staging) for batch in batches]
        is_long = len(tasks) > 1 or sum(map(_import_size, paths)) > TASK_SIZE
        for task, outcomes in zip(tasks, run.map(stage_files, tasks, is_long), strict=True):
            _commit(run, request, task, outcomes, report)
    _conclude(run, request, report)


def _with_remembered(given: ReadOptions, session: Session, dataset: Dataset) -> ReadOptions:
    """Later files of a test are read as its earlier ones were, unless told otherwise."""
    remembered = TypeAdapter(ReadOptions).validate_python(dataset.read_options)
    if (
        given.cycle_column
        and not remembered.cycle_column
        and dataset.id in datasets.totals(session)
    ):
        raise InputError(
            f"{dataset.name} has a file for each cycle, so it cannot take files with a cycle "
            "column; import them under another name."
        )
    return replace(remembered, **{name: value for name, value in asdict(given).items() if value})


def _stamp(of_file: str, options: ReadOptions) -> str:
    return f"{of_file}:{options.time_column}:{options.date_order}:{options.decimal}"


def _changed_files(
    run: Run, session: Session, request: ImportRequest, options: ReadOptions, report: _Report
) -> list[Path]:
    """Counts the untouched files as unchanged, which makes repeating a large import quick."""
    stored = defaultdict(list)
    for cycle in datasets.cycles(session, run.job.dataset_id):
        stored[cycle.origin, cycle.stamp].append(run.home.samples(cycle.dataset_id) / cycle.file)
    changed = []
    for path in map(Path, request.files):
        files = []
        with suppress(OSError):
            files = stored[str(path), _stamp(file_stamp(path), options)]
        if files and all(file.exists() for file in files):
            report.cycles["unchanged"] += len(files)
            report.files_seen += 1
        else:
            changed.append(path)
    return changed


def _import_size(path: Path) -> int:
    try:
        return path.stat().st_size // _BYTES_PER_VALUE
    except OSError:
        return 0


def _commit(
    run: Run,
    request: ImportRequest,
    task: ImportTask,
    outcomes: list[tuple[str, StagedFile] | str],
    report: _Report,
) -> None:
    with run.write() as (session, dataset):
        intake = Intake(session, dataset, run.home, task.staging, run.job.created_at)
        for path, outcome in zip(task.paths, outcomes, strict=True):
            name = request.files[str(path)]
            report.files_seen += 1
            try:
                if isinstance(outcome, str):
                    raise InputError(outcome)
                stamp, staged = outcome
                _check_names(request, intake, staged)
                origin = None if request.upload_folder else str(path)
                source = Source(name, origin, _stamp(stamp, task.options))
                report.cycles += intake.take(source, staged, request.on_clash)
            except InputError as error:
                report.refused.append(sentence(f"{name} was refused: {error}"))
                continue
            dataset.read_options = asdict(task.options) | {"ignore": list(task.options.ignore)}
            for note in dict.fromkeys(staged.notes + [n for c in staged.cycles for n in c.notes]):
                report.notes.setdefault(note, []).append(name)
        if intake.finish() | _apply_roles(session, dataset, request):
            mark_changed(session, dataset, run.job.user)
        report.save(run, session, len(request.files))


def _check_names(request: ImportRequest, intake: Intake, staged: StagedFile) -> None:
    names = [channel.name for channel in intake.channels.values()]
    names += [channel.column.name for channel in staged.channels.values()]
    for wanted in (*request.inputs, *request.options.ignore):
        find_name(wanted, list(dict.fromkeys(names)), "channel")


def _apply_roles(session: Session, dataset: Dataset, request: ImportRequest) -> bool:
    """Whether any role changed. Inputs that are named replace those that were there."""
    named = request.inputs or request.options.ignore
    if not named or not (channels := datasets.channels(session, dataset.id)):
        return False
    names = [channel.name for channel in channels]
    roles = {
        at: Role.MEASURED
        for at, c in enumerate(channels)
        if request.inputs and c.role == Role.INPUT
    }
    roles |= {find_name(name, names, "channel"): Role.INPUT for name in request.inputs}
    roles |= {find_name(name, names, "channel"): Role.IGNORED for name in request.options.ignore}
    roles = {at: role for at, role in roles.items() if not channels[at].is_text}
    changed = any(channels[at].role != role for at, role in roles.items())
    for at, role in roles.items():
        channels[at].role, channels[at].role_chosen = role, True
    return changed


def _conclude(run: Run, request: ImportRequest, report: _Report) -> None:
    with run.write() as (session, dataset):
        if not report.refused and _apply_roles(session, dataset, request):
            mark_changed(session, dataset, run.job.user)
        report.save(run, session, len(request.files))
        # A test exists only once something has gone into it.
        alone = [job.dataset_id for job in jobs.unfinished(session)].count(dataset.id) == 1
        if alone and dataset.id not in datasets.totals(session):
            datasets.remove(session, dataset.id)
    if request.upload_folder:
        shutil.rmtree(run.home.uploads / request.upload_folder, ignore_errors=True)
    if report.refused:
        raise InputError(
            f"{counted(len(report.refused), 'file')} of {len(request.files):,} refused."
        )
