"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.reader import ReadOptions, Recording, Rows

_VALUES_PER_BLOCK = 8_000_000


def read_parquet(path: Path, options: ReadOptions) -> Recording:
    with _whole():
        file = pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16)
    fields = list(file.schema_arrow)
    kept = [at for at, field in enumerate(fields) if not pa.types.is_nested(field.type)]
    notes = [
        f"Skipped {field.name}, which holds lists or records."
        for field in fields
        if pa.types.is_nested(field.type)
    ]
    return Recording([fields[at].name for at in kept], _blocks(file, kept), notes=notes)


def _blocks(file: pq.ParquetFile, kept: list[int]) -> Iterator[Rows]:
    first = 1
    with _whole(), file:
        for batch in file.iter_batches(max(1, _VALUES_PER_BLOCK // max(1, len(kept)))):
            table = pa.table({str(at): _plain(batch.column(at)) for at in kept})
            yield Rows(table, np.arange(first, first + len(table)))
            first += len(table)


def _plain(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_boolean(column.type):
        return column.cast(pa.int8())
    if pa.types.is_float16(column.type):
        return column.cast(pa.float32())
    if pa.types.is_decimal(column.type):
        # Through text, because the direct cast does not always give the nearest float.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type):
        return column.cast(pa.string())
    return column


@contextmanager
def _whole() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(
            "it is not a whole Parquet file; if it is still being written, import it again later"
        ) from error
