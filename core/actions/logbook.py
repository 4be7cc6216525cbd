"""What people have said and done, and taking it back."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from rigwatch.core.actions.lookup import Test, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError, NotFoundError
from rigwatch.core.jobs.standing import standing
from rigwatch.core.words import Step, Verdict
from rigwatch.db import logbook
from rigwatch.db.database import AnyRow, Session
from rigwatch.db.tables import Dataset, Entry

MAX_COMMENT_LENGTH = 10_000
# These change nothing that judging looks at.
_ONLY_NOTED = (Step.ACKNOWLEDGE, Step.ASSIGN, Step.COMMENT)


@dataclass(frozen=True)
class Logged:
    id: int
    time: datetime
    user: str
    act: Verdict | Step
    finding: int | None
    cycle_id: int | None
    cycle: int | None
    channel_id: int | None
    channel: str | None
    comment: str
    withdrawn: datetime | None
    withdrawn_by: str | None


def history(actor: Actor, test: Test) -> list[Logged]:
    """Every tag and step ever given or taken, oldest first."""
    with actor.site.database.read() as session:
        return logged(logbook.entries(session, [find_dataset(session, actor, test).id]))


def list_tags(actor: Actor, test: Test) -> list[Logged]:
    """The tags in force."""
    with actor.site.database.read() as session:
        return standing_tags(session, find_dataset(session, actor, test).id)


def undo(actor: Actor, test: Test, entry_ids: list[int]) -> None:
    """Take tags or steps back. They stay in the history, marked as withdrawn."""
    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        known = {own.id: own for own in logbook.entries(session, [dataset.id])}
        if unknown := set(entry_ids) - set(known):
            raise NotFoundError(f"{dataset.name} has no entry {min(unknown)} in its history.")
        standing_entries = [
            known[own] for own in dict.fromkeys(entry_ids) if known[own].withdrawn is None
        ]
        append(
            session,
            actor,
            dataset,
            [Entry(act=own.act, withdraws=own.id) for own in standing_entries],
        )


def append(session: Session, actor: Actor, dataset: Dataset, entries: list[Entry]) -> list[Logged]:
    """Log the entries and, in the same transaction, let them take effect."""
    for entry in entries:
        entry.dataset_id, entry.user, entry.comment = (
            dataset.id,
            actor.name,
            (entry.comment or "").strip(),
        )
        if len(entry.comment) > MAX_COMMENT_LENGTH:
            raise InputError(f"A comment can have up to {MAX_COMMENT_LENGTH:,} characters.")
    session.add_all(entries)
    session.flush()
    if any(entry.act not in _ONLY_NOTED for entry in entries):
        from rigwatch.core.jobs.judging import judge_again  # loads the detectors

        judge_again(session, dataset)
    ids = {entry.id for entry in entries}
    return logged(own for own in logbook.entries(session, [dataset.id]) if own.id in ids)


def standing_tags(session: Session, dataset_id: int) -> list[Logged]:
    return logged(standing(logbook.entries(session, [dataset_id])).tags)


def logged(rows: Iterable[AnyRow]) -> list[Logged]:
    return [
        Logged(
            id=row.id,
            time=row.time.replace(tzinfo=UTC),
            user=row.user,
            act=Verdict(row.act) if row.act in list(Verdict) else Step(row.act),
            finding=row.finding_id,
            cycle_id=row.cycle_id,
            cycle=row.cycle,
            channel_id=row.channel_id,
            channel=row.channel,
            comment=row.comment,
            withdrawn=row.withdrawn and row.withdrawn.replace(tzinfo=UTC),
            withdrawn_by=row.withdrawn_by,
        )
        for row in rows
    ]
