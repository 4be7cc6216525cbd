"""Queries on models, measurements and scores."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from sqlalchemy import LargeBinary, and_, delete, func, select, union
from sqlalchemy.orm import Session

from rigwatch.db.bulk import fetch_all, insert_all
from rigwatch.db.database import AnyRow
from rigwatch.db.tables import Cycle, Judgement, Model, measurements, scores

if TYPE_CHECKING:
    import pyarrow as pa


def judgements(session: Session) -> dict[int, Judgement]:
    return {row.dataset_id: row for row in session.scalars(select(Judgement))}


def models(session: Session, dataset_id: int) -> list[Model]:
    return list(session.scalars(select(Model).where(Model.dataset_id == dataset_id)))


def keep_only_models(session: Session, dataset_id: int, kept: Collection[int]) -> None:
    session.execute(
        delete(measurements).where(
            measurements.c.dataset_id == dataset_id, measurements.c.model_id.not_in(kept)
        )
    )
    session.execute(delete(Model).where(Model.dataset_id == dataset_id, Model.id.not_in(kept)))


def forget_measurements(session: Session, cycle_ids: Collection[int]) -> None:
    """For revised cycles, so that every stored measurement is of the current revision."""
    if cycle_ids:
        session.execute(delete(measurements).where(measurements.c.cycle_id.in_(cycle_ids)))


def array_files(session: Session, dataset_id: int) -> set[str]:
    query = union(
        select(Model.file).where(Model.dataset_id == dataset_id),
        select(measurements.c.evidence_file).where(measurements.c.dataset_id == dataset_id),
    )
    return {name for name in session.scalars(query) if name}


def measured_cycles(session: Session, model_id: int) -> set[int]:
    query = select(measurements.c.cycle_id).where(measurements.c.model_id == model_id)
    return set(session.scalars(query))


def add_measurements(session: Session, rows: "pa.Table") -> None:
    insert_all(session, measurements, rows)


def measurements_of(session: Session, model_id: int, first_id: int, last_id: int) -> "pa.Table":
    """By a range of cycle ids: DuckDB applies that before it reads the BLOBs, unlike a list."""
    own = measurements.c
    query = select(own.cycle_id, own.fields, own["values"], own.problem)
    return fetch_all(
        session, query.where(own.model_id == model_id, own.cycle_id.between(first_id, last_id))
    )


def problems(session: Session, model_ids: Collection[int], cycle_id: int) -> list[tuple[str, str]]:
    """Each detector that could not be fitted or could not measure the cycle, and why."""
    own = measurements.c
    problem = func.coalesce(Model.problem, own.problem)
    query = (
        select(Model.detector, problem)
        .outerjoin(measurements, and_(own.model_id == Model.id, own.cycle_id == cycle_id))
        .where(Model.id.in_(model_ids), problem.is_not(None))
        .order_by(Model.id)
    )
    return [(detector, reason) for detector, reason in session.execute(query)]


def evidence(session: Session, model_id: int, cycle_id: int) -> AnyRow | None:
    own = measurements.c
    query = select(own.evidence_inline, own.evidence_file, own.problem).where(
        own.model_id == model_id, own.cycle_id == cycle_id
    )
    return session.execute(query).first()


def score_checksums(session: Session, dataset_id: int) -> dict[int, int]:
    query = select(scores.c.cycle_id, scores.c.checksum).where(scores.c.dataset_id == dataset_id)
    return {row.cycle_id: row.checksum for row in session.execute(query)}


def replace_scores(
    session: Session, dataset_id: int, outdated: Collection[int], rows: "pa.Table"
) -> None:
    if outdated:
        listed = select(func.unnest(list(outdated)))
        session.execute(
            delete(scores).where(scores.c.dataset_id == dataset_id, scores.c.cycle_id.in_(listed))
        )
    insert_all(session, scores, rows)


def scored_cycles(session: Session, dataset_id: int) -> "pa.Table":
    """Every cycle in order, with its scores where it has any."""
    query = (
        select(Cycle.id, Cycle.number, Cycle.source, scores.c.ensemble, scores.c.severity)
        .add_columns(scores.c.detectors, scores.c.leading_channel_id)
        .outerjoin(scores, scores.c.cycle_id == Cycle.id)
        .where(Cycle.dataset_id == dataset_id)
        .order_by(Cycle.number)
    )
    return fetch_all(session, query)


def score_of(session: Session, cycle_id: int) -> AnyRow | None:
    return session.execute(select(scores).where(scores.c.cycle_id == cycle_id)).first()


def stored_values(session: Session, dataset_id: int, position: int) -> "pa.Table":
    """Of each cycle's `channels`, the four bytes of the float32 at this position."""
    value = func.array_slice(
        scores.c.channels, 4 * position + 1, 4 * position + 4, type_=LargeBinary
    )
    return fetch_all(
        session,
        select(scores.c.cycle_id, value.label("value")).where(scores.c.dataset_id == dataset_id),
    )


def most_typical(session: Session, cycle_ids: Collection[int]) -> int | None:
    query = select(scores.c.cycle_id).where(scores.c.cycle_id.in_(cycle_ids))
    return session.scalar(query.order_by(scores.c.ensemble, scores.c.cycle_id).limit(1))


def severity_trends(session: Session, points: int) -> dict[int, list[float | None]]:
    """By dataset, the worst severity in each of up to `points` stretches of its cycles."""
    stretch = func.ntile(points).over(partition_by=Cycle.dataset_id, order_by=Cycle.number)
    rows = (
        select(Cycle.dataset_id, stretch.label("stretch"), scores.c.severity)
        .outerjoin(scores, scores.c.cycle_id == Cycle.id)
        .subquery()
    )
    query = (
        select(rows.c.dataset_id, func.max(rows.c.severity))
        .group_by(rows.c.dataset_id, rows.c.stretch)
        .order_by(rows.c.stretch)
    )
    trends: dict[int, list[float | None]] = {}
    for dataset_id, severity in session.execute(query):
        trends.setdefault(dataset_id, []).append(severity)
    return trends
