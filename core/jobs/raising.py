"""From the evidence and the tags to the findings that hold now."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rigwatch.core.cycles.detectors.sensor import Symptom
from rigwatch.core.findings.episodes import Episode, episodes_of, group
from rigwatch.core.jobs.evidence import Evidence
from rigwatch.core.jobs.nuisances import Nuisances
from rigwatch.core.jobs.standing import Standing
from rigwatch.core.jobs.telling import Told, tell
from rigwatch.core.words import Kind, Role
from rigwatch.db.database import Session


def raise_findings(
    session: Session, evidence: Evidence, now: Standing
) -> tuple[list[Told], Nuisances]:
    by_kind = {kind: _watched(evidence, kind) for kind in Kind}
    sensor, machine, limit = (
        _episodes(evidence, kind, by_kind[kind]) for kind in (Kind.SENSOR, Kind.MACHINE, Kind.LIMIT)
    )
    failures = {(own.channel, own.first) for own in sensor}
    machine = [
        own
        for own in machine
        if (own.channel, own.last + 1) not in failures or not _is_sensor_failing(evidence, own)
    ]
    shifts = _shared_shifts(evidence, by_kind[Kind.CONDITIONS])
    episodes = [*sensor, *machine, *limit, *(own for shift in shifts for own in shift)]
    nuisances = Nuisances(session, evidence, now.tags, episodes)

    sorted_out: defaultdict[tuple[Kind, int | None], list[Episode]] = defaultdict(list)
    for episode in (*sensor, *machine, *limit):
        sorted_out[episode.kind, nuisances.tag_covering(episode)].append(episode)
    groups = [
        (own, tag)
        for (kind, tag), episodes in sorted_out.items()
        for own in group(episodes, by_kind[kind])
    ]
    groups += [(shift, nuisances.tag_covering(shift[0])) for shift in shifts]
    groups.sort(key=lambda own: min(episode.raised for episode in own[0]))
    return [tell(evidence, episodes, tag) for episodes, tag in groups], nuisances


def _episodes(evidence: Evidence, kind: Kind, watched: np.ndarray) -> list[Episode]:
    """A defect sensor leaves the light at once, without the usual quiet cycles."""
    return [
        replace(own, is_open=own.is_open and not evidence.left_out[-1, own.channel])
        for own in episodes_of(kind, watched)
    ]


def _is_sensor_failing(evidence: Evidence, episode: Episode) -> bool:
    """Whether the one cycle before a sensor fault is that fault setting in part-way through.

    Otherwise it may be the machine's fault that destroyed the sensor.
    """
    row, column = episode.last, episode.channel
    if episode.first < row:
        return False
    # Noise shows only once it fills a cycle; other symptoms leave a trace from the start.
    now, following = (evidence.details("sensor", own, column)["variant"] for own in (row, row + 1))
    traced = now != Symptom.SPIKES and evidence.by_kind[Kind.SENSOR][row, column] > 0.01
    return bool(traced or following == Symptom.NOISE)


def _watched(evidence: Evidence, kind: Kind) -> np.ndarray:
    """The reference is healthy by definition, short of a hard limit; a defect sensor is silent."""
    watched = evidence.by_kind[kind].copy()
    if kind != Kind.LIMIT:
        watched[evidence.reference] = 0
    watched[evidence.left_out] = 0
    return watched


def _shared_shifts(evidence: Evidence, shared: np.ndarray) -> list[list[Episode]]:
    """One episode for all channels. The weather alone, with nothing following it, is no finding."""
    is_ambient = np.array(
        [channel.role == Role.AMBIENT for channel in evidence.channels], dtype=bool
    )
    worst = np.fmax.reduce(shared[:, ~is_ambient], axis=1, keepdims=True, initial=np.nan)
    shifts = []
    for episode in episodes_of(Kind.CONDITIONS, worst):
        # Channels near the threshold come and go, so they are ranked by the whole span.
        peaks = np.fmax.reduce(shared[episode.rows], axis=0)
        weight = np.nansum(shared[episode.rows], axis=0) * np.where(is_ambient, 0, 1)
        columns = [at for at in np.argsort(-weight, kind="stable").tolist() if peaks[at] >= 1]
        shifts.append([replace(episode, channel=at, peak=float(peaks[at])) for at in columns])
    return shifts
