"""Finding the table in a text file: separator, title block, header, units row and footer."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.cells import MISSING, is_value, is_words
from rigwatch.core.ingest.headers import is_unit
from rigwatch.core.words import counted

SPACES = " "
# A comma comes late because it may be a decimal mark, and spaces last because names hold them.
SEPARATORS = ("\t", ";", "|", ",", SPACES)
HEAD_LINES = 400
SAMPLE_ROWS = 40
# Names, units, and the further lines that some loggers put below them.
HEADER_ROWS = 4

_SUMMARY_WORD = re.compile(r"(grand )?(total|sum|mean|average|min|max|count|end)\b", re.IGNORECASE)

Row = tuple[int, list[str]]
"""The number of a row's first line, from 1, and its stripped cells."""


@dataclass(frozen=True)
class TextLayout:
    separator: str
    headers: list[str]
    units: list[str] | None
    first_line: int
    skipped_lines: int
    holds_values: list[bool]
    sample: list[list[str]]

    def is_footer(self, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell]
        if not is_words(filled[0]):
            return False
        if _SUMMARY_WORD.match(filled[0]) and self.holds_values[0]:
            return True
        labelled = self.holds_values[0] and len(filled) <= len(self.headers) / 2
        return labelled or (len(filled) == 1 and len(self.headers) > 1)


def split_rows(text: str, separator: str, first_line: int = 1) -> Iterator[Row]:
    """The rows that hold anything."""
    if separator == SPACES:
        text = re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text).replace("\t", " ")
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            stripped = [cell.strip() for cell in cells]
            if any(stripped):
                yield line, stripped
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"row {line} opens a quotation mark that is never closed") from error


def find_layout(text: str) -> TextLayout:
    head = "".join(islice(io.StringIO(text), HEAD_LINES))
    if not head.strip():
        raise InputError("it is empty")
    separator, rows, width = _separate(head)
    holds_values = _value_columns(rows, width)
    if not any(holds_values):
        raise InputError("it has no rows of numbers")
    start = _first_data_row(rows, holds_values)
    above, first_line = rows[:start], rows[start][0]
    headers, units = _header(above[-HEADER_ROWS:], rows[start])
    sample = [cells for _, cells in rows[start : start + SAMPLE_ROWS]]
    skipped = len(above) - (headers is not None) - (units is not None)

    # A trailing separator may be on the header only, or on the data only.
    headers = headers or [""] * len(sample[0])
    while len(headers) > len(sample[0]) and not headers[-1]:
        headers.pop()
    if not any(sample[0][len(headers) :]):
        headers = _padded(headers, len(sample[0]))
    size = len(headers)
    return TextLayout(
        separator,
        headers,
        units and _padded(units, size)[:size],
        first_line,
        skipped,
        (holds_values + [False] * size)[:size],
        [_padded(cells, size) for cells in sample],
    )


def _padded(cells: list[str], size: int) -> list[str]:
    return cells + [""] * (size - len(cells))


def _separate(head: str) -> tuple[str, list[Row], int]:
    """The first separator that splits most rows, and the usual number of cells."""
    for separator in SEPARATORS:
        if separator in head:
            rows = list(split_rows(head, separator))
            last = [cells for _, cells in rows[-SAMPLE_ROWS:] if any(map(is_value, cells))]
            split = [len(cells) for cells in last if len(cells) > 1]
            # A title may split at spaces by chance; the table's rows then outnumber it.
            if len(split) > len(last) / 2 and (separator != SPACES or len(split) > 1):
                return separator, rows, Counter(reversed(split)).most_common(1)[0][0]
    return ";", list(split_rows(head, ";")), 1


def _value_columns(rows: list[Row], width: int) -> list[bool]:
    """Which columns hold numbers or moments, going by the last full rows."""
    full = [cells for _, cells in rows[-SAMPLE_ROWS:] if len(cells) == width]
    full = [cells for cells in full if any(map(is_value, cells))]
    return [
        sum(map(is_value, column)) >= max(1, sum(cell not in MISSING for cell in column) / 2)
        for column in zip(*full, strict=True)
    ]


def _first_data_row(rows: list[Row], holds_values: list[bool]) -> int:
    def values_and_words(cells: list[str]) -> tuple[int, int]:
        expected = [cell for cell, wanted in zip(cells, holds_values, strict=False) if wanted]
        return sum(map(is_value, expected)), sum(map(is_words, expected))

    def is_clean(cells: list[str]) -> bool:
        values, words = values_and_words(cells)
        return not words and values >= min(2, sum(holds_values))

    def is_flawed(cells: list[str]) -> bool:
        values, words = values_and_words(cells)
        only_missing = all(cell in MISSING for cell in cells) and not any(map(is_unit, cells))
        return values >= max(1, words) or only_missing

    start = next((at for at, (_, cells) in enumerate(rows) if is_clean(cells)), len(rows) - 1)
    # A first row with a bad cell must be refused, not taken for the header. The file's very
    # first row is the header if it has any words, as in "time,1,2,3".
    while start > 0 and is_flawed(cells := rows[start - 1][1]):
        if start == 1 and values_and_words(cells)[1]:
            break
        start -= 1
    return start


def _header(above: list[Row], first: Row) -> tuple[list[str] | None, list[str] | None]:
    """The row of names and the row of units, among those just above the data."""
    line, data = first
    rows = [cells for _, cells in above]

    def names_the_columns(cells: list[str]) -> bool:
        return sum(map(bool, cells)) >= sum(map(bool, data)) / 2 and len(cells) >= min(2, len(data))

    for names, below in pairwise(rows):
        filled = [cell for cell in below if cell]
        known = sum(map(is_unit, filled))
        fuller = sum(map(bool, names)) >= len(filled)
        if names_the_columns(names) and fuller and known >= len(filled) / 2:
            return list(names), [cell.strip("[]()") for cell in below]
    if rows and names_the_columns(rows[-1]):
        return [rows[-1][0].removeprefix("#").strip(), *rows[-1][1:]], None
    if rows and not rows[-1][0].startswith("#"):
        raise InputError(
            f"row {line} has {counted(len(data), 'value')}, but the row above does not name them; "
            "add a header row with the same separator"
        )
    return None, None
