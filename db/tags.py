"""Queries on tags."""


from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from rigwatch.db.database import AnyRow
from rigwatch.db.tables import Channel, Cycle, Tag


def given(session: Session, dataset_id: int) -> list[AnyRow]:
    """Every tag ever given, oldest first, with its cycle's number and any withdrawal."""
    withdrawal = aliased(Tag)
    query = (
        select(Tag.id, Tag.time, Tag.user, Tag.cycle_id, Tag.channel_id, Tag.verdict, Tag.comment)
        .add_columns(Cycle.number.label("cycle"), Channel.name.label("channel"))
        .add_columns(withdrawal.time.label("withdrawn"))
        .outerjoin(Cycle, Cycle.id == Tag.cycle_id)
        .outerjoin(Channel, Channel.id == Tag.channel_id)
        .outerjoin(withdrawal, withdrawal.withdraws == Tag.id)
        .where(Tag.dataset_id == dataset_id, Tag.withdraws.is_(None))
        .order_by(Tag.id)
    )
    return list(session.execute(query))
