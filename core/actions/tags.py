"""People's verdicts on cycles and channels."""

from dataclasses import dataclass
from datetime import UTC, datetime

from rigwatch.core.actions.lookup import (
    Test,
    find_channel,
    find_cycle,
    find_cycle_numbered,
    find_dataset,
)
from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError, NotFoundError
from rigwatch.core.words import Verdict
from rigwatch.db import tags
from rigwatch.db.database import Session
from rigwatch.db.tables import Tag

MAX_COMMENT_LENGTH = 10_000


@dataclass(frozen=True)
class GivenTag:
    id: int
    time: datetime
    user: str
    cycle_id: int | None
    cycle: int | None
    channel_id: int | None
    channel: str | None
    verdict: Verdict
    comment: str
    withdrawn: datetime | None


def tag(
    actor: Actor,
    test: Test,
    verdict: Verdict,
    cycle: int | None = None,
    channel: int | str | None = None,
    comment: str = "",
    cycle_id: int | None = None,
) -> GivenTag:
    """Tag a cycle (by number or by id), a channel, or a channel in a cycle."""
    if cycle is None and cycle_id is None and channel is None:
        raise InputError("Say what to tag: a cycle, a channel, or both.")
    if len(comment) > MAX_COMMENT_LENGTH:
        raise InputError(f"A comment can have up to {MAX_COMMENT_LENGTH:,} characters.")
    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        row = Tag(
            dataset_id=dataset.id,
            user=actor.name,
            verdict=Verdict(verdict),
            comment=comment.strip(),
        )
        if cycle_id is not None:
            row.cycle_id = find_cycle(session, dataset, cycle_id).id
        elif cycle is not None:
            row.cycle_id = find_cycle_numbered(session, dataset, cycle).id
        if channel is not None:
            row.channel_id = find_channel(session, dataset, channel).id
        session.add(row)
        session.flush()
        return tags_of(session, dataset.id)[-1]


def withdraw_tag(actor: Actor, test: Test, tag_id: int) -> None:
    """Take a tag back. It stays in the history, marked as withdrawn."""
    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        given = next((own for own in tags_of(session, dataset.id) if own.id == tag_id), None)
        if given is None:
            raise NotFoundError(f"{dataset.name} has no tag {tag_id}.")
        if given.withdrawn is None:
            session.add(
                Tag(
                    dataset_id=dataset.id,
                    user=actor.name,
                    verdict=given.verdict,
                    comment="",
                    withdraws=tag_id,
                )
            )


def list_tags(actor: Actor, test: Test) -> list[GivenTag]:
    """Every tag ever given, oldest first."""
    with actor.site.database.read() as session:
        return tags_of(session, find_dataset(session, actor, test).id)


def tags_of(session: Session, dataset_id: int) -> list[GivenTag]:
    return [
        GivenTag(
            id=row.id,
            time=row.time.replace(tzinfo=UTC),
            user=row.user,
            cycle_id=row.cycle_id,
            cycle=row.cycle,
            channel_id=row.channel_id,
            channel=row.channel,
            verdict=Verdict(row.verdict),
            comment=row.comment,
            withdrawn=row.withdrawn and row.withdrawn.replace(tzinfo=UTC),
        )
        for row in tags.given(session, dataset_id)
    ]


def standing_tags(session: Session, dataset_id: int) -> list[GivenTag]:
    return [own for own in tags_of(session, dataset_id) if own.withdrawn is None]
