"""Queries on what people have said and done."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from rigwatch.db.database import AnyRow
from rigwatch.db.tables import Channel, Cycle, Entry


def entries(session: Session, dataset_ids: Collection[int]) -> list[AnyRow]:
    """Oldest first, each with its cycle's number, its channel's name and any withdrawal."""
    withdrawal = aliased(Entry)
    query = (
        select(*Entry.__table__.c, Cycle.number.label("cycle"), Channel.name.label("channel"))
        .add_columns(withdrawal.time.label("withdrawn"), withdrawal.user.label("withdrawn_by"))
        .outerjoin(Cycle, Cycle.id == Entry.cycle_id)
        .outerjoin(Channel, Channel.id == Entry.channel_id)
        .outerjoin(withdrawal, withdrawal.withdraws == Entry.id)
        .where(Entry.dataset_id.in_(dataset_ids), Entry.withdraws.is_(None))
        .order_by(Entry.id)
    )
    return list(session.execute(query))
