"""From the evidence and the tags to the findings that hold now."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rigwatch.core.findings.episodes import Episode, episodes_of, group, without_failing_sensors
from rigwatch.core.findings.patterns import is_covered, outlasts
from rigwatch.core.jobs.evidence import LIMIT, Evidence
from rigwatch.core.jobs.standing import Standing
from rigwatch.core.jobs.telling import Told, tell
from rigwatch.core.words import Kind, Role, Verdict
from rigwatch.db.database import AnyRow


class Nuisances:
    """The patterns that were tagged irrelevant."""

    def __init__(self, evidence: Evidence, now: Standing, episodes: list[Episode]) -> None:
        self._evidence = evidence
        self._by_channel: defaultdict[int, list[tuple[AnyRow, int, int, int]]] = defaultdict(list)
        row_of = {cycle_id: row for row, cycle_id in enumerate(evidence.cycle_ids)}
        column_of = {channel.id: at for at, channel in enumerate(evidence.channels)}
        for tag in now.tags:
            if tag.act != Verdict.IRRELEVANT or not tag.span:
                continue
            first, last = sorted(row_of[tag.span[end]] for end in ("first", "last"))
            for column in (column_of[own] for own in tag.span["channels"] if own in column_of):
                # The tagged episode may have gone on after it was tagged.
                lengths = [
                    e.last - e.first + 1
                    for e in episodes
                    if e.channel == column and e.overlaps(first, last)
                ]
                self._by_channel[column].append((tag, first, last, max(lengths, default=1)))

    def tag_covering(self, episode: Episode) -> int | None:
        for tag, first, last, cycles in self._by_channel[episode.channel]:
            if not outlasts(episode.last - episode.first + 1, cycles):
                signs = self._evidence.signs(episode.kind, episode.rows, episode.channel)
                tagged = self._evidence.signs(episode.kind, slice(first, last + 1), episode.channel)
                if tagged and is_covered(signs, tagged):
                    return tag.id
        return None


def raise_findings(evidence: Evidence, now: Standing) -> tuple[list[Told], Nuisances]:
    by_kind = {kind: _watched(evidence, kind) for kind in Kind}
    sensor = episodes_of(Kind.SENSOR, by_kind[Kind.SENSOR])
    machine = without_failing_sensors(episodes_of(Kind.MACHINE, by_kind[Kind.MACHINE]), sensor)
    shifts = _shared_shifts(evidence, by_kind[Kind.CONDITIONS])
    nuisances = Nuisances(
        evidence, now, [*sensor, *machine, *(own for shift in shifts for own in shift)]
    )

    sorted_out: defaultdict[tuple[Kind, int | None], list[Episode]] = defaultdict(list)
    for episode in (*sensor, *machine):
        sorted_out[episode.kind, nuisances.tag_covering(episode)].append(episode)
    groups = [
        (own, tag)
        for (kind, tag), episodes in sorted_out.items()
        for own in group(episodes, by_kind[kind])
    ]
    groups += [(shift, nuisances.tag_covering(shift[0])) for shift in shifts]
    groups.sort(key=lambda own: min(episode.raised for episode in own[0]))
    return [tell(evidence, episodes, tag) for episodes, tag in groups], nuisances


def _watched(evidence: Evidence, kind: Kind) -> np.ndarray:
    """The reference is healthy by definition, short of a hard limit; a defect sensor is silent."""
    watched = evidence.by_kind[kind].copy()
    watched[evidence.reference] = 0
    if kind == Kind.MACHINE and LIMIT in evidence.witnesses:
        watched = np.fmax(watched, evidence.witnesses[LIMIT].scores)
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
