"""Delimited text, read a block at a time.

Arrow parses each block with the types fixed beforehand, so no guess can turn a late 0.4 into 0.
A block that it rejects is read again cell by cell, which mends it or names the row.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.cells import MISSING, decimal_mark, is_number, parse_numbers
from rigwatch.core.ingest.layout import SPACES, Row, TextLayout, find_layout, split_rows
from rigwatch.core.ingest.reader import ReadOptions, Recording, Rows
from rigwatch.core.words import counted

BLOCK_CHARACTERS = 16_000_000
# Left to choose among all encodings, the detector misreads most Windows-1252 files.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
# Tables full of symbols look like a mess to it in every encoding; the least messy will do.
_ANY_MESS = 100.0
_DETECTION_BYTES = 1 << 18
_FOOTER_LINES = 20
# float64 holds every whole number of up to 15 digits.
_LONG_WHOLE_NUMBER = re.compile(r"-?\d{16,19}")


def read_delimited(path: Path, options: ReadOptions) -> Recording:
    texts = _texts(path)
    text, is_last = next(texts)
    layout = find_layout(text)
    notes = []
    if layout.skipped_lines:
        notes.append(f"Skipped {counted(layout.skipped_lines, 'line')} above the data.")
    body = text.split("\n", layout.first_line - 1)[-1]
    blocks = _Parser(layout, options, notes).blocks(chain([(body, is_last)], texts))
    return Recording(layout.headers, blocks, layout.units, notes)


def _texts(path: Path) -> Iterator[tuple[str, bool]]:
    """Blocks of whole rows, each with whether it is the last."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as raw:
            start = raw.read(_DETECTION_BYTES)
            # Ending on an even count of bytes after a line break cuts no character in two.
            start += raw.readline(_DETECTION_BYTES)
            start += raw.read(len(start) % 2)
            match = charset_normalizer.from_bytes(
                start, cp_isolation=_ENCODINGS, threshold=_ANY_MESS
            ).best()
            if match is None:
                raise UnicodeError
            raw.seek(0)
            stream = io.TextIOWrapper(raw, encoding=match.encoding)
            text = _whole_rows(stream).removeprefix("\ufeff")
            while len(following := _whole_rows(stream)) >= BLOCK_CHARACTERS:
                yield text, False
                text = following
            yield text + following, True
    except UnicodeError as error:
        raise InputError(
            "it is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8"
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("it is not a whole gzip file") from error


def _whole_rows(stream: io.TextIOWrapper) -> str:
    text = stream.read(BLOCK_CHARACTERS) + stream.readline(BLOCK_CHARACTERS)
    # An odd count of quotation marks means that the block ends inside a quoted cell.
    open_quote = '"' in text and text.count('"') % 2 == 1
    rest: list[str] = []
    while open_quote and len(rest) < 1000 and (line := stream.readline(BLOCK_CHARACTERS)):
        rest.append(line)
        open_quote ^= line.count('"') % 2 == 1
    return text + "".join(rest)


class _Parser:
    def __init__(self, layout: TextLayout, options: ReadOptions, notes: list[str]) -> None:
        self.layout = layout
        self.notes = notes
        self.names = [str(at) for at in range(len(layout.headers))]
        self.types = [_type_of(column) for column in zip(*layout.sample, strict=False)]
        self.decimal = options.decimal or decimal_mark(chain.from_iterable(layout.sample))

    def blocks(self, texts: Iterator[tuple[str, bool]]) -> Iterator[Rows]:
        line = self.layout.first_line
        for text, is_last in texts:
            if is_last:
                text = self._without_footer(text)
            lines = text.count("\n") + (not text.endswith("\n"))
            yield self._at_once(text, line, lines) or self._cell_by_cell(text, line)
            line += lines

    def _without_footer(self, text: str) -> str:
        end, skipped = len(text), 0
        while end > 0 and skipped < _FOOTER_LINES:
            start = text.rfind("\n", 0, end) + 1
            row = next(split_rows(text[start:end], self.layout.separator), None)
            # A line with an odd count of quotation marks ends a cell that began further up.
            if row and (not self.layout.is_footer(row[1]) or text.count('"', start, end) % 2):
                break
            end, skipped = max(0, start - 1), skipped + bool(row)
        if skipped:
            self.notes.append(f"Skipped {counted(skipped, 'line')} below the data.")
        return text[:end]

    def _at_once(self, text: str, first_line: int, lines: int) -> Rows | None:
        if self.layout.separator == SPACES:
            text = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", text))
        encoded = text.encode()
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(encoded),
                arrow_csv.ReadOptions(column_names=self.names, block_size=len(encoded) + 1),
                arrow_csv.ParseOptions(delimiter=self.layout.separator),
                arrow_csv.ConvertOptions(
                    column_types=dict(zip(self.names, self.types, strict=True)),
                    null_values=list(MISSING),
                    decimal_point=self.decimal or ".",
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = [_tidy(c) if c.type == pa.string() else c for c in table.columns]
        # Blank rows shift the row numbers, and are left to the slow way, which drops them.
        may_be_blank = all(column.null_count for column in columns)
        if len(table) != lines or may_be_blank:
            return None
        if self.decimal is None and "." in text:
            self.decimal = decimal_mark(re.findall(r"[\d.,]+", text[:100_000]))
        return Rows(pa.table(columns, self.names), np.arange(first_line, first_line + lines))

    def _cell_by_cell(self, text: str, first_line: int) -> Rows:
        rows = [
            self._checked(row)
            for row in split_rows(text, self.layout.separator, first_line)
            # Loggers repeat the header when they restart.
            if row[1] != self.layout.headers and row[1] != self.layout.units
        ]
        numbers = np.array([line for line, _ in rows], dtype=np.int64)
        cells = [[row[at] for _, row in rows] for at in range(len(self.names))]
        self.types = [
            _type_of(column) if kind == pa.null() else kind
            for kind, column in zip(self.types, cells, strict=True)
        ]
        self.decimal = self.decimal or decimal_mark(chain.from_iterable(cells))
        # Where semicolons separate, it is because the comma is taken as the decimal mark.
        commas = self.layout.separator == ";" and "," in text
        decimal = self.decimal or ("," if commas else None)
        columns = []
        for at, (column, kind) in enumerate(zip(cells, self.types, strict=True)):
            if kind == pa.null():
                columns.append(pa.nulls(len(rows)))
            elif kind == pa.string():
                columns.append(_tidy(pa.array(column, pa.string())))
            else:
                header = self.layout.headers[at] or f"column {at + 1}"
                columns.append(parse_numbers(column, numbers, header, decimal, kind == pa.int64()))
        return Rows(pa.table(columns, self.names), numbers)

    def _checked(self, row: Row) -> Row:
        line, cells = row
        width = len(self.names)
        short = len(cells) < width and any(self.layout.headers[len(cells) :])
        if short or any(cells[width:]):
            remedy = "is it cut short or still being written?" if short else "name each column"
            raise InputError(
                f"row {line} has {counted(len(cells), 'value')} where the header has {width}; "
                f"{remedy}"
            )
        return line, cells + [""] * (width - len(cells))


def _type_of(cells: tuple[str, ...] | list[str]) -> pa.DataType:
    """Null until the column has shown what it holds."""
    filled = [cell for cell in cells if cell not in MISSING][:200]
    if not filled:
        return pa.null()
    if all(map(_LONG_WHOLE_NUMBER.fullmatch, filled)):
        return pa.int64()
    return pa.float64() if sum(map(is_number, filled)) >= len(filled) / 2 else pa.string()


def _tidy(text: pa.Array) -> pa.Array:
    trimmed = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.equal(trimmed, ""), pa.scalar(None, pa.string()), trimmed)
