"""From each channel's evidence, cycle by cycle, to episodes, and from those to findings."""

from dataclasses import dataclass

import numpy as np

from rigwatch.core.words import Kind

# On-delay: two abnormal cycles within three raise an episode, and a gross one raises it alone.
WITHIN_CYCLES = 3
GROSS_SEVERITY = 3.0
# Deadband: it ends only after this many cycles in a row below this severity.
QUIET_CYCLES = 4
QUIET_SEVERITY = 0.6

# Episodes move together if they are raised at about the same cycle and their severities
# correlate somewhat, or if they correlate closely whenever they were raised.
TOGETHER_CYCLES = 2
SOMEWHAT, CLOSELY = 0.5, 0.9
_LEAD_IN_CYCLES = 10


@dataclass(frozen=True)
class Episode:
    """`first`, `raised` and `last` are rows, and `channel` is a column."""

    kind: Kind
    channel: int
    first: int
    raised: int
    last: int
    is_open: bool
    peak: float

    @property
    def rows(self) -> slice:
        return slice(self.first, self.last + 1)

    def overlaps(self, first: int, last: int) -> bool:
        return self.first <= last and first <= self.last


def episodes_of(kind: Kind, evidence: np.ndarray) -> list[Episode]:
    """`evidence` is cycles × channels. A cycle without a score neither raises nor ends anything."""
    found = []
    for channel in np.flatnonzero((evidence >= 1).any(axis=0)).tolist():
        rows = np.flatnonzero(~np.isnan(evidence[:, channel]))
        severity = evidence[rows, channel]
        loud = np.flatnonzero(severity >= QUIET_SEVERITY)
        for run in np.split(loud, np.flatnonzero(np.diff(loud) > QUIET_CYCLES) + 1):
            abnormal = run[severity[run] >= 1]
            confirmed = np.diff(abnormal, prepend=-WITHIN_CYCLES) < WITHIN_CYCLES
            raising = np.flatnonzero(confirmed | (severity[abnormal] >= GROSS_SEVERITY))
            if len(raising):
                first, raised = abnormal[raising[0] - confirmed[raising[0]]], abnormal[raising[0]]
                span = rows[[first, raised, abnormal[-1]]].tolist()
                is_open = bool(len(rows) - 1 - run[-1] < QUIET_CYCLES)
                found.append(
                    Episode(
                        kind,
                        channel,
                        span[0],
                        span[1],
                        span[2],
                        is_open,
                        float(severity[run].max()),
                    )
                )
    return found


def group(episodes: list[Episode], evidence: np.ndarray) -> list[list[Episode]]:
    """Episodes of one kind that move together, each group with its worst first."""
    groups: list[list[Episode]] = []
    active: list[list[Episode]] = []
    for episode in sorted(episodes, key=lambda own: (own.raised, -own.peak)):
        active = [own for own in active if own[0].last >= episode.raised - WITHIN_CYCLES]
        home = next((own for own in active if _move_together(own[0], episode, evidence)), None)
        if home is None or any(own.channel == episode.channel for own in home):
            groups.append(home := [])
            active.append(home)
        home.append(episode)
    return [sorted(own, key=lambda episode: -episode.peak) for own in groups]


def _move_together(one: Episode, other: Episode, evidence: np.ndarray) -> bool:
    rows = slice(
        max(0, min(one.first, other.first) - _LEAD_IN_CYCLES), max(one.last, other.last) + 2
    )
    courses = np.log1p(np.fmax(evidence[rows][:, [one.channel, other.channel]], 0), dtype=float)
    courses -= courses.mean(axis=0)
    products = courses.T @ courses
    alike = products[0, 1] / max(np.sqrt(products[0, 0] * products[1, 1]), 1e-12)
    return bool(
        alike >= (SOMEWHAT if abs(one.raised - other.raised) <= TOGETHER_CYCLES else CLOSELY)
    )
