"""What the text in a cell is: missing, a number, a moment, or just text."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rigwatch.core.errors import InputError

MISSING = frozenset(
    spelling
    for word in (
        *("", "-", "--", "---", "----", "?", "NaN", "-NaN", "NA", "N/A", "n.a.", "null", "None"),
        *("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "1.#QNAN"),
    )
    for spelling in (word, word.lower(), word.upper())
)

_NUMBER = re.compile(
    r"[-+−]?(?:(?:\d{1,3}(?:[.,'\s]\d{3})+|\d+)(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
    r"|[-+]?inf(?:inity)?",
    re.IGNORECASE,
)
CLOCK = r"\d{1,5}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AaPp][Mm])?"
_MONTH = r"[A-Za-z]{3,9}"
DATE = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?, \d+)"
MOMENT = re.compile(rf"{DATE}(?:(?:T|,? +){CLOCK} ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?|{CLOCK}")

# A number that reads as well with a thousands mark as with a decimal mark.
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_SPELLED_WITH = {
    ".": r"(?i)^[-+]?(((\d{1,3}([,' ]\d{3})+|\d+)(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf|infinity)$",
    ",": r"(?i)^[-+]?(((\d{1,3}([.' ]\d{3})+|\d+)(,\d*)?|,\d+)(e[-+]?\d+)?|inf|infinity)$",
}


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    return is_number(cell) or MOMENT.fullmatch(cell) is not None


def is_words(cell: str) -> bool:
    return cell not in MISSING and not is_value(cell)


def decimal_mark(numbers: Iterable[str]) -> str | None:
    """The mark that the first telling number uses.

    >>> decimal_mark(["12", "1,200", "0,5"]), decimal_mark(["1,200.5"]), decimal_mark(["1,200"])
    (',', '.', None)
    """
    for number in numbers:
        if ("." in number or "," in number) and not re.match(_EITHER, number):
            marks = [mark for mark, pattern in _SPELLED_WITH.items() if re.match(pattern, number)]
            if len(marks) == 1:
                return marks[0]
    return None


def parse_numbers(
    cells: list[str], rows: np.ndarray, header: str, decimal: str | None, whole: bool
) -> pa.Array:
    """Stripped `cells` as numbers. `decimal` is the file's mark; the column's own overrules it."""
    text = pc.utf8_normalize(pa.array([None if c in MISSING else c for c in cells], "str"), "NFKC")
    text = pc.replace_substring(text, "−", "-")
    mark = decimal_mark(cells) or decimal

    def refuse(wrong: pa.Array, problem: str) -> None:
        if (at := pc.index(wrong, True).as_py()) >= 0:
            raise InputError(f"row {rows[at]} has {cells[at][:40]!r} under {header}, {problem}")

    if mark is None:
        refuse(
            pc.and_(pc.match_substring_regex(text, _EITHER), pc.match_substring(text, ",")),
            "where the comma may mark decimals or thousands; say which with --decimal",
        )
        mark = "."
    refuse(
        pc.invert(pc.match_substring_regex(text, _SPELLED_WITH[mark])),
        "which is not a number; correct or empty that cell",
    )
    text = pc.replace_substring_regex(text, r"[,' ]|^\+" if mark == "." else r"[.' ]|^\+", "")
    whole = whole and pc.all(pc.match_substring_regex(text, r"^-?[0-8]?\d{1,18}$")).as_py()
    return pc.replace_substring(text, ",", ".").cast(pa.int64() if whole else pa.float64())
