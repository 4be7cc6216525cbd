"""The contract of a file reader, and what a person can say about how to read a file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from rigwatch.core.words import DateOrder

# Both are several times the largest test we know of: 480 channels of 84,000 samples.
MAX_CHANNELS = 5_000
MAX_VALUES_PER_CYCLE = 200_000_000


@dataclass(frozen=True)
class ReadOptions:
    cycle_column: str | None = None
    time_column: str | None = None
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rows:
    """Consecutive rows of a file, with the number by which a person would find each."""

    table: pa.Table
    numbers: np.ndarray

    def slice(self, start: int, stop: int) -> "Rows":
        return Rows(self.table.slice(start, stop - start), self.numbers[start:stop])


@dataclass
class Recording:
    """An opened file. Columns go by position, since headers may repeat.

    `blocks` reads a bounded piece at a time, and may add to `notes` as it goes.
    """

    headers: list[str]
    blocks: Iterator[Rows]
    units: list[str] | None = None
    notes: list[str] = field(default_factory=list)


Reader = Callable[[Path, ReadOptions], Recording]
"""Raises `InputError`, naming the row where there is one, for a file that it cannot read."""
