"""The product's vocabulary, and how numbers and lists are put into sentences."""

import math
from collections.abc import Iterable, Sequence
from enum import StrEnum

DEFAULT_REFERENCE_CYCLES = 10


class Role(StrEnum):
    MEASURED = "measured"
    INPUT = "input"
    AMBIENT = "ambient"
    COUNTER = "counter"
    IGNORED = "ignored"


class Verdict(StrEnum):
    """What a tag says."""

    RELEVANT = "relevant"
    IRRELEVANT = "irrelevant"
    DEFECT_SENSOR = "defect-sensor"


class Step(StrEnum):
    """What people do about a finding or a sensor, besides tagging it."""

    ACKNOWLEDGE = "acknowledge"
    ASSIGN = "assign"
    COMMENT = "comment"
    RESOLVE = "resolve"
    REPAIR = "repair"


class Kind(StrEnum):
    """What a finding is about."""

    MACHINE = "machine"
    SENSOR = "sensor"
    CONDITIONS = "conditions"
    LIMIT = "limit"
    """The machine's too, but kept apart so that a tag on one says nothing of the other."""


KINDS = list(Kind)


class Light(StrEnum):
    """In order of urgency."""

    RED = "red"
    AMBER = "amber"
    GREY = "grey"
    GREEN = "green"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class OnClash(StrEnum):
    """What to do with new content that claims the name or number of a stored cycle."""

    REVISE = "revise"
    ADD = "add"


class Export(StrEnum):
    SAMPLES = "samples"
    SCORES = "scores"
    CHANNELS = "channels"
    FINDINGS = "findings"
    TAGS = "tags"


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"


def quantity(value: float, unit: str = "", digits: int = 3) -> str:
    """A number with its unit, to about `digits` significant digits.

    >>> quantity(2.1349, "°C"), quantity(12345.6, "rpm"), quantity(0.0)
    ('2.13 °C', '12,346 rpm', '0')
    """
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        number = f"{value:.{digits}g}"
    else:
        number = f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    return f"{number} {unit}".rstrip()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """
    >>> listed(["a", "b"]), listed(["a", "b", "c", "d", "e"])
    ('a and b', 'a, b, c and 2 more')
    """
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."


def spans(numbers: Iterable[int]) -> str:
    """
    >>> spans([1, 2, 3, 7])
    '1-3, 7'
    """
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and number == runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ", ".join(f"{first}" if first == last else f"{first}-{last}" for first, last in runs)


def ago(seconds: float) -> str:
    """
    >>> ago(20), ago(7300), ago(3 * 86400)
    ('just now', '2 hours ago', '3 days ago')
    """
    for length, noun in ((365.25 * 86400, "year"), (86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= length:
            return f"{counted(int(seconds // length), noun)} ago"
    return "just now"
