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


def light_of(kind: Kind, is_gross: bool, is_live: bool, is_held: bool) -> Light | None:
    """None if the finding has no say. Red is for the machine, and for a gross shared shift."""
    if not is_live and not is_held:
        return None
    return Light.RED if kind == Kind.MACHINE or is_gross else Light.AMBER


def patience(arrivals: Sequence[datetime]) -> timedelta | None:
    """How long after the last arrival data is overdue; None unless it has come regularly."""
    intervals = [later - earlier for earlier, later in pairwise(sorted(arrivals))]
    intervals = [own for own in intervals if own > ONE_DELIVERY]
    if len(intervals) < LEAST_INTERVALS:
        return None
    usual = timedelta(seconds=statistics.median(own.total_seconds() for own in intervals))
    # A pause that has come more than once, such as a weekend, is part of the routine.
    return max(3 * usual, 1.5 * sorted(intervals)[-2], LEAST_PATIENCE)
