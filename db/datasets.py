"""Queries on datasets, their channels and their cycles."""

from collections.abc import Collection
from datetime import datetime
from typing import TYPE_CHECKING

from sqlalchemy import ARRAY, DateTime, delete, func, select
from sqlalchemy.orm import Session

from rigwatch.db.bulk import fetch_all, insert_all
from rigwatch.db.database import AnyRow
from rigwatch.db.tables import Base, Channel, Cycle, Dataset, Job, summaries

if TYPE_CHECKING:
    import pyarrow as pa


def all_datasets(session: Session) -> list[Dataset]:
    return list(session.scalars(select(Dataset).order_by(Dataset.name)))


def remove(session: Session, dataset_id: int) -> None:
    """Everything but its jobs, which stay as history."""
    for table in Base.metadata.tables.values():
        if "dataset_id" in table.c and table is not Job.__table__:
            session.execute(delete(table).where(table.c.dataset_id == dataset_id))
    session.execute(delete(Dataset).where(Dataset.id == dataset_id))


def channels(session: Session, dataset_id: int) -> list[Channel]:
    query = select(Channel).where(Channel.dataset_id == dataset_id).order_by(Channel.id)
    return list(session.scalars(query))


def channel_names(session: Session, dataset_ids: Collection[int]) -> dict[int, str]:
    query = select(Channel.id, Channel.name).where(Channel.dataset_id.in_(dataset_ids))
    return {row.id: row.name for row in session.execute(query)}


def channels_with_role(session: Session, dataset_id: int, role: str) -> list[Channel]:
    query = select(Channel).where(Channel.dataset_id == dataset_id, Channel.role == role)
    return list(session.scalars(query.order_by(Channel.id)))


def cycles(session: Session, dataset_id: int, ids: Collection[int] | None = None) -> list[Cycle]:
    query = select(Cycle).where(Cycle.dataset_id == dataset_id).order_by(Cycle.number)
    return list(session.scalars(query if ids is None else query.where(Cycle.id.in_(ids))))


def cycle_numbered(session: Session, dataset_id: int, number: int) -> Cycle | None:
    return session.scalar(
        select(Cycle).where(Cycle.dataset_id == dataset_id, Cycle.number == number)
    )


def timeline(session: Session, dataset_id: int) -> "pa.Table":
    """A light row for each cycle, in order."""
    columns = Cycle.id, Cycle.number, Cycle.revision, Cycle.source, Cycle.duration_s
    return fetch_all(
        session, select(*columns).where(Cycle.dataset_id == dataset_id).order_by(Cycle.number)
    )


def totals(session: Session) -> dict[int, AnyRow]:
    """By dataset: its count of cycles, their duration, and the times of the newest."""
    query = select(
        Cycle.dataset_id,
        func.count().label("cycles"),
        func.sum(Cycle.duration_s).label("duration_s"),
        func.max(Cycle.started_at).label("started_at"),
        func.arg_max(Cycle.duration_s, Cycle.started_at).label("last_duration_s"),
        func.max(Cycle.imported_at).label("imported_at"),
    ).group_by(Cycle.dataset_id)
    return {row.dataset_id: row for row in session.execute(query)}


def arrivals(session: Session, most: int) -> dict[int, list[datetime]]:
    """By dataset, the times of its latest imports that brought anything."""
    times = select(Cycle.dataset_id, Cycle.imported_at).distinct().subquery()
    query = select(times.c.dataset_id, func.max(times.c.imported_at, most, type_=ARRAY(DateTime)))
    return {row[0]: row[1] for row in session.execute(query.group_by(times.c.dataset_id))}


def numbers(session: Session, dataset_ids: Collection[int]) -> dict[int, int]:
    """Cycles' numbers by their ids."""
    table = fetch_all(
        session, select(Cycle.id, Cycle.number).where(Cycle.dataset_id.in_(dataset_ids))
    )
    return dict(zip(table["id"].to_pylist(), table["number"].to_pylist(), strict=True))


def replace_summaries(session: Session, revised: Collection[int], rows: "pa.Table") -> None:
    if revised:
        session.execute(delete(summaries).where(summaries.c.cycle_id.in_(revised)))
    insert_all(session, summaries, rows)


def summaries_of(
    session: Session,
    dataset_id: int,
    cycle_ids: Collection[int] | None = None,
    channel_ids: Collection[int] | None = None,
) -> "pa.Table":
    """A channel with no readings in a cycle has no row."""
    query = select(summaries).where(summaries.c.dataset_id == dataset_id)
    if cycle_ids is not None:
        query = query.where(summaries.c.cycle_id.in_(cycle_ids))
    if channel_ids is not None:
        query = query.where(summaries.c.channel_id.in_(channel_ids))
    return fetch_all(session, query)
