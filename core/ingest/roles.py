"""A first guess at each channel's role. In doubt a channel is measured, so that it is watched."""

import re

import numpy as np

from rigwatch.core.ingest.headers import Column
from rigwatch.core.words import Role

_DRIVES = {"speed", "rpm", "torque", "throttle", "pedal", "load", "drehzahl", "drehmoment"}
# With any other word, as in "fan speed", the channel is a response to the load, not the load.
_OF_THE_DRIVE = {
    *("engine", "eng", "motor", "dyno", "shaft", "vehicle", "absolute", "accelerator", "position"),
    *("set", "setpoint", "demand", "request", "target", "actual", "act", "sensor", "nm", "pct"),
}
_AMBIENT = {"ambient", "amb", "room", "outside", "outdoor", "baro", "barometric", "umgebung"}
_NUMBERING = {"index", "idx", "id", "no", "nr", "num", "number", "counter", "unnamed"}
_NUMBERED = {"cycle", "step", "row", "sample", "record", "point", "sequence", "line", "run"}
_CLOCKS = {"time", "timestamp", "date", "datetime", "clock", "uptime", "runtime", "elapsed"}
_TOTALS = {"total", "cumulative", "odometer", "hours", "count", "counts", "distance", "energy"}
_TOTAL_UNITS = {"s", "ms", "min", "h", "km", "ah", "mah", "wh", "kwh", "mwh", "kj", "mj"}
# A clock that restarts with each step still rises nearly everywhere.
_MOSTLY = 0.9


def suggest_role(column: Column, values: np.ndarray | None, time_s: np.ndarray) -> Role:
    """From the name and one cycle's readings; `values` is None for text."""
    if values is None:
        return Role.IGNORED
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
    words = set(re.findall(r"[^\W\d_]+", spaced.lower()))
    if words & _DRIVES and words <= _DRIVES | _OF_THE_DRIVE:
        return Role.INPUT
    if words & _AMBIENT:
        return Role.AMBIENT

    known = ~np.isnan(values)
    readings, steps = values[known], np.diff(values[known])
    if len(steps) < 2:
        return Role.MEASURED
    # "Thermocouple No 3" has a number in its name, but does not count anything.
    counts = words & _NUMBERED or words <= _NUMBERING or (steps >= 0).all()
    numbering = (words & _NUMBERING and counts) or (words and words <= _NUMBERED)
    if numbering and not column.unit and (readings == np.rint(readings)).all():
        return Role.COUNTER
    if words & _TOTALS or column.unit.lower() in _TOTAL_UNITS:
        total = (steps >= 0).all() and steps.any()
        if total:
            return Role.COUNTER
    if words & _CLOCKS and ((steps >= 0).all() or (steps > 0).mean() > _MOSTLY):
        return Role.COUNTER
    if not column.unit and steps.min() > 0 and _ticks(steps, np.diff(time_s[known])):
        return Role.COUNTER
    return Role.MEASURED


def _ticks(steps: np.ndarray, time_steps: np.ndarray) -> bool:
    """Rising by one a row, or in step with the time."""
    return bool((steps == 1).all() or np.allclose(steps, time_steps, rtol=1e-3))


def is_running_total(lows: np.ndarray, highs: np.ndarray, rising: np.ndarray, unit: str) -> bool:
    """Never falls within a cycle, and each cycle carries on from the one before.

    So does wear, which must be watched; only the unit tells the two apart.
    """
    if len(lows) < 5 or unit.lower() not in {"", "l", "kg", "g", "m3", "m³", *_TOTAL_UNITS}:
        return False
    return bool(rising.all() and (lows[1:] >= highs[:-1]).all() and (np.diff(highs) > 0).all())
