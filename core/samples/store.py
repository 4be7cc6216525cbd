"""Sample files: one immutable Parquet file a cycle, in which every value equals its source.

A column of decimal readings is kept as whole numbers with a count of decimals, which is exact
and a third the size of float64. The counts are in the file's metadata, under `rigwatch`.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rigwatch.core.errors import StorageError
from rigwatch.core.samples.files import write_immutable

FORMAT = 1
TIME = "time_s"

_POWERS_OF_TEN = 10.0 ** np.arange(10)
_INT32_MAX = 2**31 - 1
# Few enough that a group is still in the processor's cache when it is converted.
_VALUES_PER_READ = 1_000_000


def write_samples(folder: Path, time_s: np.ndarray, columns: Mapping[str, pa.ChunkedArray]) -> str:
    """Write one cycle and return the name of its file, which is a hash of its content."""
    packed, decimals = {}, {}
    for name, column in {TIME: pa.array(time_s), **columns}.items():
        packed[name], places = _pack(column)
        if places is not None:
            decimals[name] = places
    table = pa.table(packed)
    numbers = [field.name for field in table.schema if _is_number(field.type)]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        use_dictionary=[field.name for field in table.schema if not _is_number(field.type)],
        use_byte_stream_split=numbers,
        write_statistics=False,
        write_page_checksum=True,
        store_schema=False,
    ) as writer:
        writer.write_table(table, row_group_size=max(1, len(table)))
        writer.add_key_value_metadata(
            {"rigwatch": json.dumps({"format": FORMAT, "decimals": decimals})}
        )
    return write_immutable(folder, memoryview(sink.getvalue()), ".parquet")


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))


def _pack(column: pa.Array) -> tuple[pa.Array, int | None]:
    """The smallest type that is verified exact, and its decimals if it is a scaled one."""
    if column.type != pa.float64():
        return column, None
    values = np.asarray(column)
    missing = np.isnan(values)
    mask = missing if missing.any() else None
    known = values if mask is None else np.where(missing, 0.0, values)
    with np.errstate(over="ignore", invalid="ignore"):
        # A few values rule out most counts of decimals; all values then verify one.
        probe = known[:: max(1, len(known) // 64), None]
        fits = (np.rint(probe * _POWERS_OF_TEN) / _POWERS_OF_TEN == probe).all(axis=0)
        for places in np.flatnonzero(fits):
            scaled = np.rint(known * _POWERS_OF_TEN[places])
            if np.abs(scaled).max(initial=0) > _INT32_MAX:
                break
            if (scaled / _POWERS_OF_TEN[places] == known).all():
                return pa.array(scaled.astype(np.int32), mask=mask), int(places)
        narrow = known.astype(np.float32)
    if (narrow == known).all():
        return pa.array(narrow, mask=mask), 0
    return pa.array(known, mask=mask), None


class SampleFile:
    """One stored cycle. A missing or damaged file raises `StorageError`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._reading():
            self._file = pq.ParquetFile(path, page_checksum_verification=True, pre_buffer=False)
            self._decimals = json.loads(self._file.metadata.metadata[b"rigwatch"])["decimals"]
        self._positions = {name: at for at, name in enumerate(self._file.schema.names)}
        self.rows: int = self._file.metadata.num_rows

    def numbers(self, names: Sequence[str]) -> Iterator[np.ndarray | None]:
        """Each column as floats with NaN for missing, or None if it is absent or text."""
        group_size = max(1, _VALUES_PER_READ // max(1, self.rows))
        for start in range(0, len(names), group_size):
            group = names[start : start + group_size]
            columns = self._read([name for name in group if name in self._positions])
            for name in group:
                column = columns.get(name)
                if column is None or not _is_number(column.type):
                    yield None
                else:
                    yield self._unpack(name, column)

    def time_s(self) -> np.ndarray:
        return self._unpack(TIME, self._read([TIME])[TIME])

    def table(self) -> pa.Table:
        """Every column, with the values that the source had."""
        columns = self._read(list(self._positions))
        for name in self._decimals:
            if self._decimals[name] or not pa.types.is_integer(columns[name].type):
                columns[name] = pa.array(self._unpack(name, columns[name]), from_pandas=True)
        return pa.table(columns)

    def _read(self, names: list[str]) -> dict[str, pa.ChunkedArray]:
        # By position: Arrow takes a dot in a name for a path into a nested column.
        with self._reading():
            table = self._file.reader.read_all(
                column_indices=[self._positions[name] for name in names], use_threads=False
            )
        return dict(zip(table.column_names, table.columns, strict=True))

    def _unpack(self, name: str, column: pa.ChunkedArray) -> np.ndarray:
        values = column.to_numpy()
        places = self._decimals.get(name)
        if places is None and values.dtype.kind == "f":
            return values
        return values / _POWERS_OF_TEN[places or 0]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowInvalid) as error:
            raise StorageError(
                f"The sample file {self._path} is missing or damaged; "
                "delete it and import its source again."
            ) from error
