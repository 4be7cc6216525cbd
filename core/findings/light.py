"""The traffic light of a test, from its latest cycles."""

from dataclasses import dataclass

import numpy as np

from rigwatch.core.words import Light

RECENT_CYCLES = 5
GROSS_SEVERITY = 3.0


@dataclass(frozen=True)
class Alarm:
    """Rows of the abnormal run that lights the lamp."""

    light: Light
    first: int
    last: int


def alarm(severity: np.ndarray) -> Alarm | None:
    """Red if the last scored cycle is abnormal and is gross or not the only one of the last
    three; amber if any of the last five is abnormal. `severity` is NaN where unscored.
    """
    scored = np.flatnonzero(~np.isnan(severity))
    abnormal = severity[scored] >= 1
    if not abnormal[-RECENT_CYCLES:].any():
        return None
    last = first = int(np.flatnonzero(abnormal)[-1])
    # One normal cycle between abnormal ones does not end the run.
    while abnormal[max(0, first - 2) : first].any():
        first -= 1 if abnormal[first - 1] else 2
    red = abnormal[-1] and (first < last or severity[scored[-1]] >= GROSS_SEVERITY)
    return Alarm(Light.RED if red else Light.AMBER, int(scored[first]), int(scored[last]))


def channel_alarm(severity: np.ndarray) -> Alarm | None:
    """Red if one channel was past its own threshold in each of the last five scored cycles.

    The cycle's scores are means over all channels, in which one failing bearing can vanish.
    `severity` has cycles × channels.
    """
    scored = np.flatnonzero(~np.isnan(severity).all(axis=1))
    longest = int(np.logical_and.accumulate(severity[scored[::-1]] >= 1).sum(axis=0).max())
    if longest < RECENT_CYCLES:
        return None
    return Alarm(Light.RED, int(scored[-longest]), int(scored[-1]))
