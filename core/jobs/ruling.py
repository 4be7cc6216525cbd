"""A test's light, with the reason in one sentence.

Red: a machine finding, or a gross shared shift, is open or held by a relevant tag.
Amber: any other finding is, the latest cycle is abnormal and awaits the next, or a channel has
no reference.
"""

from typing import NamedTuple

import numpy as np

from rigwatch.core.findings.episodes import Episode
from rigwatch.core.jobs.evidence import Evidence
from rigwatch.core.jobs.nuisances import Nuisances
from rigwatch.core.jobs.standing import Standing, still_defect
from rigwatch.core.words import DEFAULT_REFERENCE_CYCLES, Kind, Light, listed
from rigwatch.db.tables import Finding


class Ruling(NamedTuple):
    light: Light
    reason: str
    cycle_id: int | None = None
    channel_id: int | None = None
    finding_id: int | None = None


def rule(
    evidence: Evidence, findings: list[Finding], now: Standing, nuisances: Nuisances
) -> Ruling:
    lit = [(light, own) for own in findings if (light := now.light_of(own))]
    if lit:
        light, worst = min(
            lit, key=lambda own: (own[0] != Light.RED, not own[1].is_live, -own[1].severity)
        )
        held = "" if worst.is_live else " It is tagged relevant, and not resolved."
        return Ruling(
            light, worst.words + held, worst.cycle_id, worst.members[0]["channel"], worst.id
        )
    if unknown := _why_unknown(evidence):
        return Ruling(Light.GREY, unknown)

    latest, cycle_id, number = (
        len(evidence.cycle_ids) - 1,
        evidence.cycle_ids[-1],
        evidence.numbers[-1],
    )
    abnormal = [
        Episode(
            kind,
            column,
            latest,
            latest,
            latest,
            True,
            float(evidence.by_kind[kind][latest, column]),
        )
        for kind in (Kind.MACHINE, Kind.SENSOR)
        for column in np.flatnonzero(evidence.by_kind[kind][latest] >= 1).tolist()
    ]
    if unexplained := [own for own in abnormal if nuisances.tag_covering(own) is None]:
        odd = max(unexplained, key=lambda own: own.peak)
        channel = evidence.channels[odd.channel]
        what = evidence.words(evidence.leading(odd.kind, latest, odd.channel), latest, odd.channel)
        reason = f"In cycle {number} alone, {channel.name} {what}; the next cycles will tell."
        return Ruling(Light.AMBER, reason, cycle_id, channel.id)
    if blind := evidence.unreferenced:
        names = listed([own.name for own in blind])
        reason = f"The reference has no healthy readings of {names}; choose a later reference."
        return Ruling(Light.AMBER, reason, cycle_id, blind[0].id)
    reason = f"Cycle {number} is like the reference"
    if abnormal or any(own.is_open for own in findings):
        reason += ", apart from what was tagged irrelevant"
    unwatched = [
        evidence.channels[own.channel].name
        for own in abnormal
        if np.isnan(evidence.by_kind[Kind.MACHINE][latest, own.channel])
    ]
    if unwatched:
        reason += f"; a sensor fault leaves {listed(unwatched)} unwatched"
    defect = still_defect(now)
    repaired = [
        own.name
        for own, is_out in zip(evidence.channels, evidence.left_out[-1], strict=True)
        if is_out and own.id not in defect
    ]
    if repaired:
        reason += f"; {listed(repaired)} will count again from the next cycle"
    return Ruling(Light.GREEN, f"{reason}.", cycle_id)


def _why_unknown(evidence: Evidence) -> str | None:
    reference, latest = evidence.reference, len(evidence.cycle_ids) - 1
    if not reference:
        if latest + 1 >= DEFAULT_REFERENCE_CYCLES:
            return "Still learning: aborted cycles are kept out of the reference."
        count = f"{latest + 1} of the {DEFAULT_REFERENCE_CYCLES}"
        return f"Still learning: {count} reference cycles have arrived."
    if evidence.scores is None:
        return "Nothing to score: the reference has no measured channel."
    # A reference of one needs the next cycle as its baseline.
    if reference[-1] + (len(reference) == 1) >= latest:
        return "Still learning: no cycle has followed the reference yet."
    # A detector that cannot measure the reference either does not apply to this test at all.
    problems = [
        own[latest]
        for key, own in evidence.problems.items()
        if key in evidence.scores.deciding and latest in own and reference[0] not in own
    ]
    if problems or np.isnan(evidence.scores.by_kind[Kind.MACHINE][latest]).all():
        because = f": {problems[0]}" if problems else ""
        return f"Cycle {evidence.numbers[-1]} could not be scored{because}."
    return None
