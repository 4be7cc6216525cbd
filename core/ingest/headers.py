"""From column headers to channels: a name, a unit, and a key that is stable across files."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import ftfy

from rigwatch.core.errors import InputError
from rigwatch.core.words import listed

_BASE_UNITS = (
    r"(?:[munkMGhcdµμ]?(?:s|m|g|V|A|W|N|J|Pa|Hz|l|L|Nm|Ah|Wh|bar|rpm|RPM|Ohm|ohm|Ω|rad|S|K|F)"
    r"|°\s?\w{0,3}|deg\s?\w?|%|-|1|C|h|min|sec|d|ppm|psi|dB|mph|units?)[23²³]?"
)
_UNIT = re.compile(rf"{_BASE_UNITS}(?:[/·*]{_BASE_UNITS})*")
_WITH_UNIT = (
    re.compile(r"(.+?)\s*\[([^\[\]]*)\]"),
    re.compile(r"(.+?)\s*\(([^()]*)\)"),
    re.compile(r"([^/ ]{2,}|[^/]+(?= / ))\s*/\s*(.+)"),
)


@dataclass(frozen=True)
class Column:
    key: str
    name: str
    unit: str
    header: str


def is_unit(text: str) -> bool:
    bracketed = text[:1] + text[-1:] in ("[]", "()")
    return bracketed or _UNIT.fullmatch(text) is not None


def key_of(name: str) -> str:
    """The same whatever the letter case and spacing."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def unit_key(unit: str) -> str:
    """The same for "°C", "deg C" and "DEGC"."""
    return key_of(unit).replace("deg", "°").replace(" ", "")


def same_unit(one: str, other: str) -> bool:
    """A missing unit contradicts nothing."""
    return len({unit_key(one), unit_key(other)} - {""}) < 2


def _tidy(text: str) -> str:
    # Headers that passed through the wrong encoding once have "Â°C" for "°C".
    mended = text if text.isascii() else unicodedata.normalize("NFC", ftfy.fix_encoding(text))
    return " ".join(mended.split())


def split_unit(header: str) -> tuple[str, str]:
    """
    >>> [split_unit(header) for header in ("Oil temp [°C]", "Voltage(V)", "time/s")]
    [('Oil temp', '°C'), ('Voltage', 'V'), ('time', 's')]
    >>> [split_unit(header) for header in ("Temp (inlet)", "Cell[3]", "in/out")]
    [('Temp (inlet)', ''), ('Cell[3]', ''), ('in/out', '')]
    """
    for pattern in _WITH_UNIT:
        if match := pattern.fullmatch(header):
            unit = match[2].strip()
            known = any(map(is_unit, (unit, unit.lower(), unit.capitalize())))
            if not unit.isdigit() and (known or not unit or pattern is _WITH_UNIT[0]):
                return match[1], "" if unit == "-" else unit
    return header, ""


def columns_of(headers: Sequence[str], units: Sequence[str] | None) -> list[Column]:
    cleaned = [_tidy(header) or f"Column {at}" for at, header in enumerate(headers, start=1)]
    parts = [split_unit(header) for header in cleaned]
    shared_names = Counter(key_of(name) for name, _ in parts)
    names = [
        header if shared_names[key_of(name)] > 1 else name
        for header, (name, _) in zip(cleaned, parts, strict=True)
    ]
    shared_keys = Counter(map(key_of, set(names)))
    seen: Counter[str] = Counter()
    columns = []
    for at, name in enumerate(names):
        seen[name] += 1
        unique = name if seen[name] == 1 else f"{name} #{seen[name]}"
        # Where only the case tells two columns apart, as with p and P, it has to count.
        key = f"={unique}" if shared_keys[key_of(name)] > 1 else key_of(unique)
        unit = parts[at][1] or (_tidy(units[at]).strip("-") if units else "")
        columns.append(Column(key, unique, unit, cleaned[at]))
    return columns


def find_name(wanted: str, names: Sequence[str], what: str) -> int:
    """The position of `wanted`, given with or without its unit and in any letter case."""
    for candidate in (wanted, split_unit(wanted.strip())[0]):
        if candidate in names:
            return names.index(candidate)
        keys = [key_of(name) for name in names]
        if key_of(candidate) in keys:
            return keys.index(key_of(candidate))
    close = difflib.get_close_matches(wanted, names, n=3, cutoff=0.5)
    hint = f"did you mean {' or '.join(close)}?" if close else f"there are {listed(names, 8)}"
    raise InputError(f"there is no {what} {wanted!r}; {hint}")
