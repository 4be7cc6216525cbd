"""Reading one file into sample files that wait, in a staging folder, for their rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.clock import TimeAxis, time_axis
from rigwatch.core.ingest.formats import reader_for
from rigwatch.core.ingest.headers import Column, columns_of, find_name, key_of
from rigwatch.core.ingest.moments import date_order_of
from rigwatch.core.ingest.reader import MAX_CHANNELS, ReadOptions, Rows
from rigwatch.core.ingest.roles import suggest_role
from rigwatch.core.ingest.splitting import split_cycles
from rigwatch.core.samples.store import write_samples
from rigwatch.core.signals.readings import LARGEST_READING, elapsed, typical_step
from rigwatch.core.words import DateOrder, Role, counted

_CYCLE_COLUMN_NAMES = ("cycle", "cycle index", "cycle number", "cycle no", "cycle id", "zyklus")


@dataclass(frozen=True)
class StagedChannel:
    column: Column
    role: Role
    is_text: bool
    has_readings: bool


@dataclass(frozen=True)
class StagedCycle:
    """`summaries` has a row for each of `keys`: mean, minimum, maximum, and 1 if it never falls."""

    label: str | None
    file: str
    samples: int
    started_at: datetime | None
    duration_s: float | None
    keys: tuple[str, ...]
    summaries: np.ndarray
    notes: list[str]


@dataclass
class StagedFile:
    channels: dict[str, StagedChannel] = field(default_factory=dict)
    cycles: list[StagedCycle] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def column_names(path: Path) -> list[str]:
    recording = reader_for(path)(path, ReadOptions())
    return [column.name for column in columns_of(recording.headers, recording.units)]


def likely_cycle_column(names: Sequence[str]) -> str | None:
    spaced = {key_of(name): name for name in names}
    return next((spaced[name] for name in _CYCLE_COLUMN_NAMES if name in spaced), None)


def stage_file(path: Path, options: ReadOptions, folder: Path) -> StagedFile:
    """Raises `InputError` if any part of the file is bad; the caller then drops all of it."""
    read = reader_for(path)
    recording = read(path, options)
    if len(recording.headers) > MAX_CHANNELS:
        raise InputError(f"it has more than {MAX_CHANNELS:,} columns")
    columns = columns_of(recording.headers, recording.units)
    names = [column.name for column in columns]
    cycle_at, time_at = (
        None if wanted is None else find_name(wanted, names, "column")
        for wanted in (options.cycle_column, options.time_column)
    )

    @cache
    def date_order(at: int) -> DateOrder | None:
        orders = (date_order_of(block.table.column(at)) for block in read(path, options).blocks)
        return options.date_order or next(filter(None, orders), None)

    staged = StagedFile(notes=recording.notes)
    for label, rows in split_cycles(recording.blocks, cycle_at):
        rows, axis = _in_time_order(rows, lambda r: time_axis(r, columns, time_at, date_order))
        notes = _time_notes(rows, axis)
        if cycle_at is None:
            notes += _several_cycles(rows, axis, names, options)
        kept = {
            column: rows.table.column(at)
            for at, column in enumerate(columns)
            if at != cycle_at
            and at not in axis.columns
            # A trailing separator leaves a column with no name and no values.
            and (recording.headers[at] or rows.table.column(at).null_count < len(rows.table))
        }
        stage_cycle(staged, label, axis, kept, notes, folder)
        del rows, kept
    if not staged.cycles:
        raise InputError("it has no rows")
    return staged


def stage_cycle(
    staged: StagedFile,
    label: str | None,
    axis: TimeAxis,
    columns: dict[Column, pa.ChunkedArray],
    notes: list[str],
    folder: Path,
) -> None:
    """Write one cycle's sample file, and add the cycle and its new channels to `staged`."""
    stored, summaries = {}, {}
    for column, values in sorted(columns.items(), key=lambda item: item[0].key):
        stored[column.key] = _storable(values)
        if stored[column.key].type != pa.string():
            summaries[column.key] = _summary(_floats(stored[column.key]))
    if not summaries:
        raise InputError("it has no column of readings beside the time")
    for column in columns:
        if column.key not in staged.channels:
            readings = _floats(stored[column.key]) if column.key in summaries else None
            role = suggest_role(column, readings, axis.time_s)
            has_readings = readings is not None and not np.isnan(summaries[column.key][0])
            staged.channels[column.key] = StagedChannel(
                column, role, readings is None, has_readings
            )
    time_s = elapsed(axis.time_s)
    staged.cycles.append(
        StagedCycle(
            label=label,
            file=write_samples(folder, axis.time_s, stored),
            samples=len(time_s),
            started_at=axis.started_at,
            duration_s=float(time_s[-1] + typical_step(time_s)) if axis.columns else None,
            keys=tuple(summaries),
            summaries=np.array(list(summaries.values())),
            notes=notes,
        )
    )


def _in_time_order(rows: Rows, axis_of: Callable[[Rows], TimeAxis]) -> tuple[Rows, TimeAxis]:
    """Turns round a table that has its newest row first. Nothing else is ever sorted."""
    axis = axis_of(rows)
    if axis.time_s[-1] < axis.time_s[0] and (np.diff(axis.time_s) <= 0).all():
        rows = Rows(rows.table.take(np.arange(len(rows.table))[::-1]), rows.numbers[::-1])
        axis = axis_of(rows)
    return rows, axis


def _time_notes(rows: Rows, axis: TimeAxis) -> list[str]:
    if not axis.columns:
        return ["No time column was found, so rows count as one second apart."]
    steps = np.diff(axis.time_s)
    return [
        f"Time {verb} {counted(int(odd.sum()), 'time')}, first at row "
        f"{rows.numbers[odd.argmax() + 1]}; the rows keep their order."
        for verb, odd in (("steps back", steps < 0), ("repeats", steps == 0))
        if odd.any()
    ]


def _several_cycles(
    rows: Rows, axis: TimeAxis, names: list[str], options: ReadOptions
) -> list[str]:
    """A file of many cycles must not pass for one long cycle without a word."""
    name = likely_cycle_column(names)
    if name is None or key_of(name) in map(key_of, options.ignore):
        return []
    count = pc.count_distinct(rows.table.column(names.index(name)).cast("str")).as_py()
    if not 1 < count < len(rows.table):
        return []
    if count > 2 or (np.diff(axis.time_s) < 0).any():
        raise InputError(
            f"its column {name} numbers {count:,} cycles; import it with --cycle-column {name}, "
            f"or as one cycle with --ignore {name}"
        )
    return [f"Its column {name} changes once; the file was still taken as one cycle."]


def _storable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
        return values
    if pa.types.is_null(values.type):
        return values.cast(pa.float64())
    try:
        return values.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(
            f"it has a column of type {values.type}, which is not a reading"
        ) from error


def _floats(values: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(values.to_numpy(), dtype=np.float64)


def _summary(values: np.ndarray) -> tuple[float, float, float, float]:
    low, high = values.min(), values.max()
    if not -LARGEST_READING < low <= high < LARGEST_READING:
        values = values[np.abs(values) < LARGEST_READING]
        if not len(values):
            return np.nan, np.nan, np.nan, 0
        low, high = values.min(), values.max()
    rising = values[0] == low and values[-1] == high and (values[1:] >= values[:-1]).all()
    return values.mean(), low, high, float(rising)
