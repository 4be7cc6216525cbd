"""A test's light, with the reason in one sentence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rigwatch.core.cycles.scoring import Scores
from rigwatch.core.findings.light import RECENT_CYCLES, Alarm, alarm, channel_alarm
from rigwatch.core.jobs.measured import MeasuredCycles
from rigwatch.core.words import DEFAULT_REFERENCE_CYCLES, Light, counted, quantity
from rigwatch.db import datasets, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Channel, Judgement


@dataclass(frozen=True)
class Case:
    judgement: Judgement
    cycle_ids: list[int]
    numbers: list[int]
    reference: list[int]
    measured: dict[str, MeasuredCycles]
    scores: Scores | None


class Ruling(NamedTuple):
    light: Light
    reason: str
    cycle_id: int | None = None
    channel_id: int | None = None


def verdict(session: Session, case: Case) -> Ruling:
    if not case.reference:
        count = f"{len(case.cycle_ids)} of the {DEFAULT_REFERENCE_CYCLES}"
        return Ruling(Light.GREY, f"Still learning: {count} reference cycles have arrived.")
    if case.scores is None:
        return Ruling(Light.GREY, "Nothing to score: the reference has no measured channel.")
    # A reference of one needs the next cycle as its baseline.
    learning = case.reference + [case.reference[0] + 1] * (len(case.reference) == 1)
    if learning[-1] >= len(case.cycle_ids) - 1:
        return Ruling(Light.GREY, "Still learning: no cycle has followed the reference yet.")
    severity, by_channel = case.scores.severity, case.scores.channel_severity
    severity[: learning[-1] + 1] = by_channel[: learning[-1] + 1] = np.nan
    if raised := channel_alarm(by_channel) or alarm(severity):
        return _explain(session, case, case.scores, raised)

    latest, number = len(severity) - 1, case.numbers[-1]
    problems = [own.problems[latest] for own in case.measured.values() if latest in own.problems]
    if problems or np.isnan(severity[latest]):
        problems += [
            m.problem for m in results.models(session, case.judgement.dataset_id) if m.problem
        ]
        because = f": {problems[0]}" if problems else ""
        return Ruling(
            Light.GREY, f"Cycle {number} could not be scored{because}.", case.cycle_ids[-1]
        )
    for channel_id, silence in silent_channels(session, case.judgement, case.cycle_ids[-1]).items():
        name = session.get_one(Channel, channel_id).name
        reason = f"{name} is {silence} in cycle {number}; check the sensor."
        return Ruling(Light.AMBER, reason, case.cycle_ids[-1], channel_id)
    recent = min(RECENT_CYCLES, int((~np.isnan(severity)).sum()))
    subject = "The last cycle is" if recent == 1 else f"The last {counted(recent, 'cycle')} are"
    return Ruling(Light.GREEN, f"{subject} like the reference.", case.cycle_ids[-1])


def silent_channels(session: Session, judgement: Judgement, cycle_id: int) -> dict[int, str]:
    """Channels that are missing or flat in this cycle, though in no reference cycle."""
    rows = datasets.summaries_of(session, judgement.dataset_id, [*judgement.reference, cycle_id])
    cycles, channels, low, high = (
        rows[name].to_numpy() for name in ("cycle_id", "channel_id", "minimum", "maximum")
    )
    ids = np.array(judgement.channel_ids, dtype=int)
    in_reference, now = np.isin(cycles, judgement.reference), cycles == cycle_id

    def in_every_reference_cycle(condition: np.ndarray) -> np.ndarray:
        found, counts = np.unique(channels[in_reference & condition], return_counts=True)
        return np.isin(ids, found[counts == len(judgement.reference)])

    missing = in_every_reference_cycle(in_reference) & ~np.isin(ids, channels[now])
    flat = in_every_reference_cycle(high > low) & np.isin(ids, channels[now & (high == low)])
    return dict.fromkeys(ids[missing].tolist(), "missing") | dict.fromkeys(
        ids[flat].tolist(), "flat"
    )


def _explain(session: Session, case: Case, scores: Scores, raised: Alarm) -> Ruling:
    cycle_id = case.cycle_ids[raised.last]
    at = int(np.nanargmax(scores.channel_severity[raised.last]))
    channel = session.get_one(Channel, case.judgement.channel_ids[at])
    regression = case.measured["regression"].fields if "regression" in case.measured else {}
    error, bias = (
        float(regression[name][raised.last, at]) if name in regression else np.nan
        for name in ("error", "bias")
    )
    state = silent_channels(session, case.judgement, cycle_id).get(channel.id)
    what = describe(error, bias, channel.unit, state)
    first, last = case.numbers[raised.first], case.numbers[raised.last]
    when = f"Cycle {last} is abnormal" if first == last else f"Abnormal since cycle {first}"
    if raised.last < len(case.cycle_ids) - 1:
        when = f"Cycle {last} was abnormal"
    return Ruling(raised.light, f"{when}: {channel.name} {what}.", cycle_id, channel.id)


def describe(error: float | None, bias: float | None, unit: str, state: str | None) -> str:
    """What a channel does, to follow its name."""
    if state == "flat":
        return "is flat, as from a dead sensor"
    if error is None or bias is None or np.isnan(error):
        return "no longer moves with the other channels"
    if abs(bias) > 0.7 * error:
        side = "above" if bias > 0 else "below"
        return f"runs {quantity(abs(bias), unit, 2)} {side} the reference"
    return f"departs from the reference by {quantity(error, unit, 2)} on average"
