"""Putting a group of episodes into one sentence."""

from dataclasses import dataclass, replace

import numpy as np

from rigwatch.core.cycles.segmented import load_of
from rigwatch.core.findings import course
from rigwatch.core.findings.episodes import GROSS_SEVERITY, QUIET_CYCLES, Episode
from rigwatch.core.findings.light import colour_of
from rigwatch.core.findings.patterns import Signature
from rigwatch.core.jobs.evidence import Evidence
from rigwatch.core.words import Kind, Light, Role, counted, listed, quantity


@dataclass(frozen=True)
class Told:
    """`episodes` has the leading channel first; `shown` is the row that the words describe."""

    episodes: list[Episode]
    shown: int
    words: str
    signature: Signature
    colour: Light
    muted_by: int | None


def tell(evidence: Evidence, episodes: list[Episode], muted_by: int | None) -> Told:
    """An open finding is told as it stands at its latest cycle; an ended one, at its worst."""
    episodes = sorted(episodes, key=lambda own: not own.is_open)
    lead = episodes[0]
    kind, channel = lead.kind, evidence.channels[lead.channel]
    severity = np.nan_to_num(evidence.by_kind[kind][lead.rows, lead.channel])
    shown = lead.first + int(
        np.flatnonzero(severity >= 1)[-1] if lead.is_open else severity.argmax()
    )
    key = "level" if kind == Kind.CONDITIONS else evidence.leading(kind, shown, lead.channel)
    details = evidence.details(key, shown, lead.channel)

    growth = None
    if key == "level":
        sizes = evidence.witnesses[key].details["size" if kind == Kind.CONDITIONS else "own"][
            :, lead.channel
        ]
        episodes[0] = lead = replace(
            lead, first=course.onset(sizes, _earliest(evidence, lead), lead.first, lead.last)
        )
        growth = course.rate(sizes[lead.first : shown + 1])
    is_gross = bool(
        (evidence.gross[shown] >= 1).any()
        if kind == Kind.CONDITIONS
        else severity.max() >= GROSS_SEVERITY
    )
    colour = colour_of(kind, is_gross, evidence.is_rough)
    if kind == Kind.CONDITIONS:
        what = _shared_shift(evidence, episodes, shown, is_gross)
    else:
        # The size is that of one cycle, and must not pass for that of the whole span.
        lasted = lead.first < lead.last and key not in ("sensor", "correlation")
        moment = (
            ""
            if not lasted
            else " now"
            if shown == len(evidence.numbers) - 1
            else " lately"
            if lead.is_open
            else " at worst"
        )
        what = f"{channel.name}{moment} {evidence.words(key, shown, lead.channel)}"
        what += _growing(growth, channel.unit) + _with_it(evidence, episodes)
    if kind == Kind.MACHINE and colour != Light.RED:
        what += "; the reference is too small to be sure"
    signature = Signature(
        kind,
        key,
        details.get("variant", 0),
        channel.name,
        channel.unit,
        load_of(details),
        growth is not None,
    )
    return Told(
        episodes, shown, f"{_when(evidence, episodes)}, {what}.", signature, colour, muted_by
    )


def _earliest(evidence: Evidence, episode: Episode) -> int:
    """A fault cannot have begun in the reference, nor in the channel's last abnormal spell."""
    before = np.flatnonzero(evidence.by_kind[episode.kind][: episode.first, episode.channel] >= 1)
    earlier = [
        *(row for row in evidence.reference if row < episode.first),
        *before[before < episode.first - QUIET_CYCLES].tolist(),
    ]
    return max(earlier, default=-1) + 1


def _when(evidence: Evidence, episodes: list[Episode]) -> str:
    first = evidence.numbers[min(own.first for own in episodes)]
    last = evidence.numbers[max(own.last for own in episodes)]
    if episodes[0].is_open and (first < last or last == evidence.numbers[-1]):
        return f"Since cycle {first}"
    return f"In cycle {first}" if first == last else f"In cycles {first} to {last}"


def _growing(growth: float | None, unit: str) -> str:
    if growth is None:
        return ""
    return f", {'rising' if growth > 0 else 'falling'} {quantity(abs(growth), unit, 2)} a cycle"


def _with_it(evidence: Evidence, episodes: list[Episode]) -> str:
    others = [evidence.channels[own.channel].name for own in episodes[1:]]
    if not others:
        return ""
    verb = "failed" if episodes[0].kind == Kind.SENSOR else "moves" if len(others) == 1 else "move"
    return f"; {listed(others)} {verb} with it"


def _shared_shift(evidence: Evidence, episodes: list[Episode], row: int, is_gross: bool) -> str:
    def shift(episode: Episode) -> str:
        channel = evidence.channels[episode.channel]
        size = evidence.details("level", row, episode.channel)["size"]
        return (
            f"{channel.name} {'up' if size > 0 else 'down'} {quantity(abs(size), channel.unit, 2)}"
        )

    now = [own for own in episodes if evidence.by_kind[Kind.CONDITIONS][row, own.channel] >= 1]
    ambient = [own for own in now if evidence.channels[own.channel].role == Role.AMBIENT]
    many = counted(len(now) - len(ambient), "channel")
    moved = f"{many} shifted together, such as {shift(episodes[0])}"
    if is_gross:
        return f"{moved}: too far for the conditions alone"
    return (
        f"{moved}, with {shift(ambient[0])}" if ambient else f"{moved}, as when conditions change"
    )
