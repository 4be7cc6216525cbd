"""Which columns tell the time, and the time axis that they give a cycle."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.cells import MOMENT
from rigwatch.core.ingest.headers import Column
from rigwatch.core.ingest.moments import NANOSECONDS, is_clock_only, parse_moments, past_midnight
from rigwatch.core.ingest.reader import Rows
from rigwatch.core.signals.readings import typical_step
from rigwatch.core.words import DateOrder

_SECONDS_IN = {
    **dict.fromkeys(("", "s", "sec", "secs", "seconds"), 1.0),
    "ms": 1e-3,
    "msec": 1e-3,
    "us": 1e-6,
    "µs": 1e-6,
    "μs": 1e-6,
    "ns": 1e-9,
    "min": 60.0,
    "minutes": 60.0,
    "h": 3600.0,
    "hours": 3600.0,
    "d": 86400.0,
    "days": 86400.0,
}
_TIME_NAME = re.compile(
    r"(?:(?:test|run|rel|relative|elapsed|cycle|unix|epoch|date) ?)?"
    r"(?:t|ts|time|time ?stamps?|zeit|elapsed|epoch|date|seconds)"
    rf"(?: (?P<unit>{'|'.join(filter(None, _SECONDS_IN))}))?"
)
# The years 2001 to 2096 in seconds since 1970, and 2000 to 2063 as spreadsheets count days.
_EPOCH_S = (1e9, 4e9)
_SERIAL_DAYS = (36_526, 60_000)
_SERIAL_OF_1970 = 25_569


@dataclass(frozen=True)
class TimeAxis:
    """`columns` are those that the axis replaces; with none, rows count as a second apart."""

    time_s: np.ndarray
    started_at: datetime | None
    columns: tuple[int, ...]


def time_axis(
    rows: Rows,
    columns: Sequence[Column],
    chosen: int | None,
    date_order: Callable[[int], DateOrder | None],
) -> TimeAxis:
    """A column of seconds is the finer axis, and a column of dates says when the cycle began."""
    table = rows.table
    dated = [at for at in range(len(columns)) if _first_moment(table.column(at))]
    counting = [at for at, column in enumerate(columns) if _counts_time(column, table.column(at))]
    if chosen is not None and chosen in dated:
        dated, counting = [chosen, *(at for at in dated if at != chosen)], []
    elif chosen is not None:
        if not _is_number(table.column(chosen)) and not pa.types.is_duration(
            table.column(chosen).type
        ):
            raise InputError(f"the time column {columns[chosen].name} holds no numbers or dates")
        counting = [chosen]

    if counting:
        at = counting[0]
        time_s, started_at = _from_numbers(_complete(rows, at, columns[at]), columns[at])
        if started_at is None and dated and table.column(dated[0]).null_count == 0:
            started_at = _from_moments(rows, columns, dated, date_order).started_at
        return TimeAxis(time_s, started_at, (at,))
    if dated:
        return _from_moments(rows, columns, dated, date_order)
    return TimeAxis(np.arange(len(table), dtype=float), None, ())


def _is_number(values: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_floating(values.type) or pa.types.is_integer(values.type))


def _first_moment(values: pa.ChunkedArray) -> str | None:
    kind = values.type
    if kind != pa.string() and (not pa.types.is_temporal(kind) or pa.types.is_duration(kind)):
        return None
    first = values.drop_null()[:1].cast(pa.string()).to_pylist()
    return first[0] if first and MOMENT.fullmatch(first[0]) else None


def _counts_time(column: Column, values: pa.ChunkedArray) -> bool:
    if pa.types.is_duration(values.type):
        return True
    # "=" and "#2" mark headers that occur twice.
    name = column.key.removeprefix("=").split(" [")[0].replace("_", " ").lower()
    if not _TIME_NAME.fullmatch(name) or not _is_number(values):
        return False
    if column.unit.lower() not in _SECONDS_IN:
        return False
    if column.unit or name in ("time", "time s"):
        return True
    # A bare T may be a temperature, and a date or a cycle time may never change.
    steps = np.diff(values.to_numpy().astype(float))
    return bool(len(steps) and max((steps > 0).mean(), (steps < 0).mean()) > 0.9) or "stamp" in name


def _complete(rows: Rows, at: int, column: Column) -> pa.ChunkedArray:
    values = rows.table.column(at)
    absent = pc.is_null(values)
    if pa.types.is_floating(values.type):
        absent = pc.or_kleene(absent, pc.invert(pc.is_finite(values)))
    if (row := pc.index(absent, True).as_py()) >= 0:
        raise InputError(f"row {rows.numbers[row]} has no time under {column.name}")
    return values


def _from_numbers(values: pa.ChunkedArray, column: Column) -> tuple[np.ndarray, datetime | None]:
    if pa.types.is_duration(values.type):
        return values.cast(pa.duration("ns")).cast(pa.int64()).to_numpy() / NANOSECONDS, None
    named = _TIME_NAME.fullmatch(column.key)
    unit = column.unit.lower() or (named and named["unit"]) or ""
    counts = values.to_numpy()
    first, factor = float(counts[0]), _SECONDS_IN.get(unit, 1.0)
    # Whole numbers are subtracted first, since nanoseconds since 1970 do not fit a float.
    since_first = (
        counts.astype(np.int64 if counts.dtype.kind in "iu" else float) - counts[0].item()
    ) * 1.0
    for epoch_factor in [factor] if unit else [1.0, 1e-3, 1e-6, 1e-9]:
        if _EPOCH_S[0] <= first * epoch_factor < _EPOCH_S[1]:
            return np.round(since_first * epoch_factor, 6), _moment(first * epoch_factor)
    if _SERIAL_DAYS[0] <= first < _SERIAL_DAYS[1] and factor in (1.0, 86400.0):
        if factor > 1 or (not unit and "date" in column.key):
            return np.round(since_first * 86400, 3), _moment((first - _SERIAL_OF_1970) * 86400)
        if not unit and typical_step(np.abs(since_first)) < 1e-3:
            raise InputError(
                f"{column.name} starts at {first:g}, which may be seconds or a spreadsheet's "
                "date; add [s] or [d] to its header"
            )
    seconds = counts.astype(float)
    return (seconds * factor if factor >= 1 else seconds / round(1 / factor)), None


def _from_moments(
    rows: Rows,
    columns: Sequence[Column],
    dated: list[int],
    date_order: Callable[[int], DateOrder | None],
) -> TimeAxis:
    firsts = {at: _first_moment(rows.table.column(at)) or "" for at in dated}
    dates = [at for at in dated if ":" not in firsts[at]]
    clocks = [at for at in dated if is_clock_only(firsts[at])]
    if dated[0] in dates + clocks and dates and clocks:
        used = [dates[0], clocks[0]]
    else:
        used = [next((at for at in dated if at not in dates), dated[0])]
    parts = [_complete(rows, at, columns[at]) for at in used]
    if pa.types.is_timestamp(parts[0].type):
        nanoseconds = (
            parts[0].cast(pa.timestamp("ns", parts[0].type.tz)).cast(pa.int64()).to_numpy()
        )
    else:
        text = pc.binary_join_element_wise(*(part.cast(pa.string()) for part in parts), " ")
        nanoseconds = parse_moments(text, rows.numbers, lambda: date_order(used[0]))
    if len(used) == 2 and pc.count_distinct(parts[0]).as_py() == 1:
        nanoseconds = past_midnight(nanoseconds)
    started_at = None if used[0] in clocks else _moment(nanoseconds.min() / NANOSECONDS)
    return TimeAxis((nanoseconds - nanoseconds.min()) / NANOSECONDS, started_at, tuple(used))


def _moment(epoch_s: float) -> datetime:
    """In UTC, without a zone, as the database keeps times."""
    return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=epoch_s)).replace(tzinfo=None)
