"""The colour of a finding, and whether a test's data is overdue."""

import statistics
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from rigwatch.core.words import Kind, Light

# Imports closer than this are one delivery, as when a script loops over a folder.
ONE_DELIVERY = timedelta(seconds=30)
LEAST_INTERVALS = 3
LEAST_PATIENCE = timedelta(minutes=10)


def colour_of(kind: Kind, is_gross: bool, is_doubtful: bool) -> Light:
    """Red is for what is gross, and for the machine unless the reference is too small."""
    if kind == Kind.SENSOR:
        return Light.AMBER
    return Light.RED if is_gross or (kind == Kind.MACHINE and not is_doubtful) else Light.AMBER


def patience(arrivals: Sequence[datetime]) -> timedelta | None:
    """How long after the last arrival data is overdue; None unless it has come regularly."""
    intervals = [later - earlier for earlier, later in pairwise(sorted(arrivals))]
    intervals = [own for own in intervals if own > ONE_DELIVERY]
    if len(intervals) < LEAST_INTERVALS:
        return None
    usual = timedelta(seconds=statistics.median(own.total_seconds() for own in intervals))
    # A pause that has come more than once, such as a weekend, is part of the routine.
    return max(3 * usual, 1.5 * sorted(intervals)[-2], LEAST_PATIENCE)
