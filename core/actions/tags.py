"""Tagging cycles, channels and findings, and the other steps of seeing a finding through."""

from typing import Any

from rigwatch.core.actions.logbook import Logged, append
from rigwatch.core.actions.lookup import (
    Test,
    find_channel,
    find_cycle,
    find_cycle_numbered,
    find_dataset,
    find_finding,
)
from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError
from rigwatch.core.jobs.standing import defect_spells, standing
from rigwatch.core.words import Kind, Step, Verdict
from rigwatch.db import datasets, findings, logbook, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Dataset, Entry, Finding

MAX_OWNER_LENGTH = 80


def tag(
    actor: Actor,
    test: Test,
    verdict: Verdict,
    cycle: int | None = None,
    channel: int | str | None = None,
    comment: str = "",
    finding: int | None = None,
    cycle_id: int | None = None,
) -> Logged:
    """Tag a finding, a cycle (by number or by id), a channel, or a channel in either.

    A tag on a cycle or a channel also counts for the finding that is there.
    """
    if finding is not None and (cycle, cycle_id) != (None, None):
        raise InputError("Tag either a finding or a cycle, not both.")
    if (finding, cycle, cycle_id, channel) == (None,) * 4:
        raise InputError("Say what to tag: a finding, a cycle or a channel.")
    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        entry = Entry(act=Verdict(verdict), comment=comment)
        if channel is not None:
            entry.channel_id = find_channel(session, dataset, channel).id
        if cycle_id is not None:
            entry.cycle_id = find_cycle(session, dataset, cycle_id).id
        elif cycle is not None:
            entry.cycle_id = find_cycle_numbered(session, dataset, cycle).id
        numbers = datasets.numbers(session, [dataset.id])
        if finding is not None:
            _aim_at_finding(entry, find_finding(session, dataset, finding), numbers)
        elif found := _finding_at(session, dataset, entry, numbers):
            entry.finding_id, entry.span = found.id, _span(entry, found, numbers)
        else:
            entry.span = _span_of_cycle(session, entry, numbers)
        return append(session, actor, dataset, [entry])[0]


def handle_findings(
    actor: Actor, test: Test, ids: list[int], act: Verdict | Step, comment: str = ""
) -> list[Logged]:
    """Tag, acknowledge, comment on or resolve findings, or assign them to the name in `comment`."""
    if act == Step.REPAIR:
        raise InputError("It is a channel that is repaired, not a finding.")
    if act == Step.COMMENT and not comment.strip():
        raise InputError("The comment is empty.")
    if act == Step.ASSIGN and len(comment) > MAX_OWNER_LENGTH:
        raise InputError(f"An owner's name can have up to {MAX_OWNER_LENGTH} characters.")
    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        numbers, entries = datasets.numbers(session, [dataset.id]), []
        for finding in (find_finding(session, dataset, own) for own in dict.fromkeys(ids)):
            entries.append(entry := Entry(act=act, comment=comment, finding_id=finding.id))
            if act in list(Verdict):
                _aim_at_finding(entry, finding, numbers)
        return append(session, actor, dataset, entries)


def repair(
    actor: Actor, test: Test, channel: int | str, cycle: int | None = None, comment: str = ""
) -> Logged:
    """Trust a defect sensor again from `cycle` on; by default, from the next cycle to arrive."""
    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        repaired = find_channel(session, dataset, channel)
        spells = defect_spells(standing(logbook.entries(session, [dataset.id])))
        firsts = [
            first
            for channel_id, first, last in spells
            if channel_id == repaired.id and last is None
        ]
        if not firsts:
            raise InputError(f"{repaired.name} is not tagged as a defect sensor.")
        numbers = datasets.numbers(session, [dataset.id])
        since = min(numbers[first] for first in firsts)
        if cycle is not None and cycle <= since:
            raise InputError(
                f"{repaired.name} is defect since cycle {since}, so it was repaired later."
            )
        last_bad = max(
            (own for own in numbers if cycle is None or numbers[own] < cycle),
            key=numbers.__getitem__,
        )
        entry = Entry(act=Step.REPAIR, channel_id=repaired.id, cycle_id=last_bad, comment=comment)
        return append(session, actor, dataset, [entry])[0]


def _aim_at_finding(entry: Entry, finding: Finding, numbers: dict[int, int]) -> None:
    if entry.channel_id not in (None, *(member["channel"] for member in finding.members)):
        raise InputError(f"That channel is not part of finding {finding.id}.")
    entry.finding_id, entry.span = finding.id, _span(entry, finding, numbers)
    # So that the tag shows on the grid and in the ranked list, and its export says where it is.
    entry.cycle_id = finding.cycle_id
    if len(entry.span["channels"]) == 1:
        entry.channel_id = entry.span["channels"][0]


def _finding_at(
    session: Session, dataset: Dataset, entry: Entry, numbers: dict[int, int]
) -> Finding | None:
    """The worst that spans the entry's cycle and has its channel; without a cycle, an open one."""

    def is_there(finding: Finding, member: dict[str, int]) -> bool:
        if entry.cycle_id is None:
            return finding.is_open
        return numbers[member["first"]] <= numbers[entry.cycle_id] <= numbers[member["last"]]

    there = [
        finding
        for finding in findings.of_datasets(session, [dataset.id])
        if not finding.withdrawn
        and any(
            entry.channel_id in (None, own["channel"]) and is_there(finding, own)
            for own in finding.members
        )
    ]
    wanted = Kind.SENSOR if entry.act == Verdict.DEFECT_SENSOR else Kind.MACHINE
    return max(
        there,
        key=lambda own: (own.muted_by is None, own.kind == wanted, own.severity),
        default=None,
    )


def _span(entry: Entry, finding: Finding, numbers: dict[int, int]) -> dict[str, Any]:
    members = [own for own in finding.members if entry.channel_id in (None, own["channel"])]
    # One click must not silence every channel that moved with the one under suspicion.
    if entry.act == Verdict.DEFECT_SENSOR and finding.kind != Kind.SENSOR:
        members = members[:1]
    ends = sorted(
        (own[end] for own in members for end in ("first", "last")), key=numbers.__getitem__
    )
    return {
        "channels": [own["channel"] for own in members],
        "first": ends[0],
        "last": ends[-1],
        "is_whole": len(members) == len(finding.members),
    }


def _span_of_cycle(session: Session, entry: Entry, numbers: dict[int, int]) -> dict[str, Any]:
    """Where no finding is. Empty if there is nothing for the tag to act on."""
    cycle_id = entry.cycle_id or max(numbers, key=numbers.__getitem__)
    scored = results.score_of(session, cycle_id)
    channel_id = entry.channel_id or (
        scored.leading_channel_id if scored and scored.severity >= 1 else None
    )
    return {"channels": [channel_id], "first": cycle_id, "last": cycle_id} if channel_id else {}
