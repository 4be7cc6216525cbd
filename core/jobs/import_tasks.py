"""The workers' part of an import."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pyarrow as pa

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.clock import TimeAxis
from rigwatch.core.ingest.headers import columns_of
from rigwatch.core.ingest.reader import ReadOptions
from rigwatch.core.ingest.staging import StagedFile, stage_cycle, stage_file
from rigwatch.core.simulation import Rig


@dataclass(frozen=True)
class ImportTask:
    paths: list[Path]
    options: ReadOptions
    staging: Path


@dataclass(frozen=True)
class SimulationTask:
    rig: Rig
    starts: dict[int, datetime]
    staging: Path


def file_stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def stage_files(task: ImportTask) -> list[tuple[str, StagedFile] | str]:
    """For each file, its stamp and its cycles, or the reason that it is refused."""
    return [_stage(path, task) for path in task.paths]


def _stage(path: Path, task: ImportTask) -> tuple[str, StagedFile] | str:
    try:
        with path.open("rb"):
            stamp = file_stamp(path)
    except OSError as error:
        return f"it cannot be read ({error.strerror})"
    try:
        staged = stage_file(path, task.options, task.staging)
    except InputError as error:
        return str(error)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
        return f"it holds values that cannot be read ({str(error).splitlines()[0]})"
    if not path.exists() or file_stamp(path) != stamp:
        return "it changed while it was being read; import it again once it is whole"
    return stamp, staged


def stage_simulation(task: SimulationTask) -> dict[int, StagedFile]:
    files = {}
    for number, started_at in task.starts.items():
        table = task.rig.cycle(number).table()
        columns = dict(
            zip(columns_of(table.column_names, None)[1:], table.columns[1:], strict=True)
        )
        axis = TimeAxis(table.column(0).to_numpy(), started_at, (0,))
        files[number] = StagedFile()
        stage_cycle(files[number], None, axis, columns, [], task.staging)
    return files
