"""The tables. Times are UTC.

There are no foreign keys, because DuckDB's block updates of the parent row, and the bulk tables
have no primary key, which would make them five times larger. Tests check integrity instead.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    Sequence,
    String,
    Table,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Base(DeclarativeBase):
    type_annotation_map = {  # noqa: RUF012
        float: Double,
        dict[str, Any]: JSON,
        list[int]: JSON,
        list[str]: JSON,
        list[dict[str, int]]: JSON,
    }


def _id(table: str) -> Mapped[int]:
    return mapped_column(Sequence(f"{table}_id"), primary_key=True)


class Dataset(Base):
    __tablename__ = "datasets"

    id: Mapped[int] = _id("datasets")
    name: Mapped[str]
    kind: Mapped[str] = mapped_column(default="test")
    simulated: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)
    target_hours: Mapped[float | None]
    closed_at: Mapped[datetime | None]
    read_options: Mapped[dict[str, Any]] = mapped_column(default=dict)
    reference: Mapped[list[int]] = mapped_column(default=list)
    """Cycle ids; empty until there are enough cycles for the default."""
    thresholds: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """By detector, where a person has overridden the calibrated one."""
    version: Mapped[int] = mapped_column(default=0)
    """Rises with every change that needs analysing."""


class Channel(Base):
    __tablename__ = "channels"

    id: Mapped[int] = _id("channels")
    dataset_id: Mapped[int]
    key: Mapped[str]
    """Its column in the sample files."""
    name: Mapped[str]
    unit: Mapped[str]
    role: Mapped[str]
    role_chosen: Mapped[bool] = mapped_column(default=False)
    """A person set the role, so no suggestion may change it."""
    is_text: Mapped[bool]
    low_limit: Mapped[float | None]
    high_limit: Mapped[float | None]

    @property
    def has_limit(self) -> bool:
        return self.low_limit is not None or self.high_limit is not None


class Cycle(Base):
    __tablename__ = "cycles"

    id: Mapped[int] = _id("cycles")
    dataset_id: Mapped[int]
    number: Mapped[int] = mapped_column(BigInteger)
    label: Mapped[str | None]
    """Its value in the cycle column."""
    source: Mapped[str]
    origin: Mapped[str | None]
    """The source's full path; uploads have none."""
    stamp: Mapped[str | None]
    """Tells whether the source has changed without reading it."""
    revision: Mapped[int]
    file: Mapped[str]
    samples: Mapped[int]
    started_at: Mapped[datetime | None]
    duration_s: Mapped[float | None]
    imported_at: Mapped[datetime]
    other_units: Mapped[list[str]]
    """Keys of the channels that came in another unit, and are not analysed in this cycle."""
    notes: Mapped[list[str]]


class Revision(Base):
    """Content that a cycle had before."""

    __tablename__ = "revisions"

    id: Mapped[int] = _id("revisions")
    dataset_id: Mapped[int]
    cycle_id: Mapped[int]
    revision: Mapped[int]
    source: Mapped[str]
    file: Mapped[str]
    imported_at: Mapped[datetime]


summaries = Table(
    "summaries",
    Base.metadata,
    Column("dataset_id", Integer, nullable=False),
    Column("cycle_id", Integer, nullable=False),
    Column("channel_id", Integer, nullable=False),
    Column("mean", Double, nullable=False),
    Column("minimum", Double, nullable=False),
    Column("maximum", Double, nullable=False),
    Column("rising", Boolean, nullable=False),
)


class Model(Base):
    __tablename__ = "models"

    id: Mapped[int] = _id("models")
    dataset_id: Mapped[int]
    detector: Mapped[str]
    format: Mapped[int]
    fingerprint: Mapped[str]
    """A hash of all that the fit depended on."""
    inline: Mapped[bytes | None]
    file: Mapped[str | None]
    problem: Mapped[str | None]


# `values` is float32, one row for each of the comma-separated `fields`, one column a channel.
measurements = Table(
    "measurements",
    Base.metadata,
    Column("dataset_id", Integer, nullable=False),
    Column("model_id", Integer, nullable=False),
    Column("cycle_id", Integer, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("fields", String, nullable=False),
    Column("values", LargeBinary, nullable=False),
    Column("evidence_inline", LargeBinary),
    Column("evidence_file", String),
    Column("problem", String),
)

# `detectors` follows the judgement's order; `channels` is float32 with a column a channel, and a
# row for each detector, one for the severity and one for the shared shift.
scores = Table(
    "scores",
    Base.metadata,
    Column("dataset_id", Integer, nullable=False),
    Column("cycle_id", Integer, nullable=False),
    Column("ensemble", Double),
    Column("severity", Double),
    Column("detectors", ARRAY(Double), nullable=False),
    Column("leading_channel_id", Integer),
    Column("channels", LargeBinary, nullable=False),
    Column("checksum", BigInteger, nullable=False),
)


class Judgement(Base):
    """The set of results on show. A detector's are replaced only when its next are whole."""

    __tablename__ = "judgements"

    dataset_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    version: Mapped[int]
    method: Mapped[str]
    """The detectors and formats of the release that made it."""
    judged_at: Mapped[datetime]
    reference: Mapped[list[int]]
    channel_ids: Mapped[list[int]]
    models: Mapped[dict[str, Any]]
    """Model ids by detector."""
    scales: Mapped[dict[str, Any]]
    """Baseline, calibrated threshold and threshold in force, by detector."""
    duration_s: Mapped[float | None]
    """Of a typical reference cycle."""
    is_whole: Mapped[bool]
    """False while the detectors that must read samples are still catching up."""
    light: Mapped[str]
    reason: Mapped[str]
    cycle_id: Mapped[int | None]
    channel_id: Mapped[int | None]
    finding_id: Mapped[int | None]
    left_out: Mapped[list[int]]
    """The channels tagged as defect and not yet repaired."""


class Finding(Base):
    __tablename__ = "findings"

    id: Mapped[int] = _id("findings")
    dataset_id: Mapped[int]
    kind: Mapped[str]
    members: Mapped[list[dict[str, int]]]
    """The leading channel first: its id, and the ids of its first, raised and last cycles."""
    cycle_id: Mapped[int]
    """The cycle that the words describe."""
    severity: Mapped[float]
    is_open: Mapped[bool]
    colour: Mapped[str]
    """Of the light, while it is live or held."""
    words: Mapped[str]
    signature: Mapped[dict[str, Any]]
    muted_by: Mapped[int | None]
    """The irrelevant tag that covers it."""
    withdrawn: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def is_live(self) -> bool:
        return self.is_open and self.muted_by is None


class Entry(Base):
    """A tag or another step, only ever appended. One with `withdraws` takes an earlier one back."""

    __tablename__ = "logbook"

    id: Mapped[int] = _id("logbook")
    dataset_id: Mapped[int]
    time: Mapped[datetime] = mapped_column(default=now)
    user: Mapped[str]
    act: Mapped[str]
    finding_id: Mapped[int | None]
    cycle_id: Mapped[int | None]
    channel_id: Mapped[int | None]
    comment: Mapped[str] = mapped_column(default="")
    span: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """What a tag acts on, fixed when it is given: channel ids, a first and last cycle id,
    whether that is the whole of its finding and, for an irrelevant one, the signs seen there."""
    withdraws: Mapped[int | None]


class Job(Base):
    __tablename__ = "jobs"

    id: Mapped[int] = _id("jobs")
    kind: Mapped[str]
    dataset_id: Mapped[int]
    dataset_name: Mapped[str]
    user: Mapped[str]
    key: Mapped[str]
    arguments: Mapped[dict[str, Any]]
    state: Mapped[str]
    attempts: Mapped[int] = mapped_column(default=0)
    progress: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(default="")
    error: Mapped[str | None]
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
