"""Queries on findings."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from rigwatch.db.tables import Finding


def of_datasets(session: Session, dataset_ids: Collection[int]) -> list[Finding]:
    """Withdrawn ones too."""
    return list(
        session.scalars(
            select(Finding).where(Finding.dataset_id.in_(dataset_ids)).order_by(Finding.id)
        )
    )


def past(session: Session) -> list[tuple[int, int]]:
    """The dataset and id of each that has ended by itself."""
    query = select(Finding.dataset_id, Finding.id).where(
        ~Finding.is_open, ~Finding.withdrawn, Finding.muted_by.is_(None)
    )
    return [(dataset_id, finding_id) for dataset_id, finding_id in session.execute(query)]
