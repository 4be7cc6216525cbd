"""Dates and clock times, as they are written, to nanoseconds."""

import re
import warnings
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.cells import CLOCK
from rigwatch.core.words import DateOrder

NANOSECONDS = 1_000_000_000
DAY_NS = 86_400 * NANOSECONDS
_TWO_WAYS = r"^(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]\d{2,4}"


def is_clock_only(text: str) -> bool:
    return re.fullmatch(CLOCK, text) is not None


def date_order_of(dates: pa.ChunkedArray) -> DateOrder | None:
    """The order of day and month, if some date such as 31/01/2026 settles it."""
    parts = pc.extract_regex(dates, _TWO_WAYS).drop_null()
    for part, order in (("first", DateOrder.DAY_FIRST), ("second", DateOrder.MONTH_FIRST)):
        if len(parts) and pc.max(pc.struct_field(parts, part).cast(pa.int8())).as_py() > 12:
            return order
    return None


def parse_moments(
    text: pa.ChunkedArray, rows: np.ndarray, file_order: Callable[[], DateOrder | None]
) -> np.ndarray:
    """Nanoseconds since 1970, or for a clock without a date since the first midnight.

    `file_order` is asked only when these dates alone do not tell the day from the month.
    """
    for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        try:
            return text.cast(kind).cast(pa.int64()).to_numpy()
        except pa.ArrowInvalid:
            continue
    import pandas as pd  # slow to import, and ISO dates do not need it

    first = text[0].as_py()
    cells = pc.replace_substring_regex(text, r"(:\d\d),(\d)", r"\1.\2").to_pandas()
    clock_only = is_clock_only(first)
    if clock_only and not first.lower().endswith("m"):
        parsed = pd.to_timedelta(
            cells.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True), errors="coerce"
        )
    else:
        cells = "1970-01-01 " + cells if clock_only else cells
        day_first = re.match(r"\d\d?\.", first) is not None
        if re.match(_TWO_WAYS, first):
            order = date_order_of(text) or file_order()
            if order is None:
                raise InputError(
                    f"row {rows[0]} has the date {first!r}, which may have the day or the month "
                    "first; say which with --date-order"
                )
            day_first = order == DateOrder.DAY_FIRST
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            options = {"dayfirst": day_first, "errors": "coerce", "utc": True}
            parsed = pd.to_datetime(cells, **options).dt.as_unit("ns")
            # Rows may differ from the first in form, as when whole seconds have no fraction.
            odd = parsed.isna()
            parsed[odd] = pd.to_datetime(cells[odd], format="mixed", **options)
    if parsed.isna().any():
        at = int(parsed.isna().argmax())
        raise InputError(f"row {rows[at]} has {text[at].as_py()[:40]!r}, which is not a time")
    nanoseconds = parsed.dt.as_unit("ns").astype("int64").to_numpy()
    return past_midnight(nanoseconds) if clock_only else nanoseconds


def past_midnight(clock_ns: np.ndarray) -> np.ndarray:
    return clock_ns + DAY_NS * np.cumsum(np.diff(clock_ns, prepend=clock_ns[0]) < -DAY_NS // 2)
