"""Writing a table as CSV, JSON or Parquet."""

import json
import math
import re
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from rigwatch.core.words import Format

# A spreadsheet runs a cell that starts like this as a formula; an apostrophe keeps it text.
_FORMULA_START = r"^([=+\-@\t\r])"


def encode(table: pa.Table, format: Format) -> bytes:
    if format == Format.JSON:
        rows = [
            {name: _for_json(value) for name, value in row.items()} for row in table.to_pylist()
        ]
        return json.dumps(rows, ensure_ascii=False).encode() + b"\n"
    sink = pa.BufferOutputStream()
    if format == Format.PARQUET:
        pq.write_table(table, sink, compression="zstd")
    else:
        names = [re.sub(_FORMULA_START, r"'\1", name) for name in table.column_names]
        plain = not any(re.search(r'[",\r\n]', name) for name in names)
        options = arrow_csv.WriteOptions(quoting_header="none" if plain else "needed")
        arrow_csv.write_csv(pa.table(list(map(_for_csv, table.columns)), names), sink, options)
    return sink.getvalue().to_pybytes()


def _for_json(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _for_csv(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.string():
        return pc.replace_substring_regex(column, _FORMULA_START, r"'\1")
    # Arrow would write a large counter as 1.23456789012e+11.
    if column.type == pa.float64() and 1e10 <= (pc.max(pc.abs(column)).as_py() or 0) < 2**53:
        return (
            column.cast(pa.int64())
            if pc.all(pc.equal(pc.floor(column), column)).as_py()
            else column
        )
    return column
