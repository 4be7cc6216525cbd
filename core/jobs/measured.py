"""Stored measurements, read back as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigwatch.db import results
from rigwatch.db.database import Session


@dataclass(frozen=True)
class MeasuredCycles:
    fields: dict[str, np.ndarray]
    """Cycles × channels each; NaN where there is no measurement."""
    problems: dict[int, str]
    """By row, why the detector could not measure that cycle."""


def read_measured(
    session: Session, model_id: int, cycle_ids: Sequence[int], channels: int
) -> MeasuredCycles:
    table = results.measurements_of(
        session, model_id, min(cycle_ids, default=0), max(cycle_ids, default=0)
    )
    row_of = {cycle_id: row for row, cycle_id in enumerate(cycle_ids)}
    names = (max(table["fields"].to_pylist(), default="") or "departure").split(",")
    values = np.full((len(names), len(cycle_ids), channels), np.nan, dtype=np.float32)
    problems = {}
    for stored in table.to_pylist():
        row = row_of.get(stored["cycle_id"])
        if row is not None and stored["problem"]:
            problems[row] = stored["problem"]
        elif row is not None:
            values[:, row] = np.frombuffer(stored["values"], np.float32).reshape(len(names), -1)
    return MeasuredCycles(dict(zip(names, values, strict=True)), problems)
