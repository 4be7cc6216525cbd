"""All that is known of a test's cycles and channels, as judging needs it."""

from dataclasses import dataclass

import numpy as np

from rigwatch.core.cycles.detector import LEAST_FOR_VARIATION
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.scoring import Scores, score, severity_of, speaks_for
from rigwatch.core.findings.episodes import GROSS_SEVERITY
from rigwatch.core.findings.patterns import Sign
from rigwatch.core.jobs.measured import read_measured
from rigwatch.core.jobs.planning import layout_of
from rigwatch.core.jobs.standing import Standing, defect_spells
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.words import Kind, Role, quantity
from rigwatch.db import datasets
from rigwatch.db.database import Session
from rigwatch.db.tables import Channel, Dataset, Judgement

LIMIT = "limit"


@dataclass(frozen=True)
class Witness:
    """One detector's scores, or the hard limits', as cycles × channels."""

    scores: np.ndarray
    details: Arrays
    kinds: dict[Kind, np.ndarray]
    """Where it speaks for each kind of finding."""


@dataclass(frozen=True)
class Evidence:
    """Columns are the scored channels, then any others that have a hard limit."""

    cycle_ids: list[int]
    numbers: list[int]
    duration_s: float | None
    reference: list[int]
    channels: list[Channel]
    scores: Scores | None
    witnesses: dict[str, Witness]
    by_kind: dict[Kind, np.ndarray]
    gross: np.ndarray
    left_out: np.ndarray
    problems: dict[str, dict[int, str]]
    unreferenced: list[Channel]
    """Those that the latest cycle has, and that the reference lacks or cannot be trusted for."""

    @property
    def is_rough(self) -> bool:
        """The reference is too small to judge single channels."""
        return len(self.reference) < LEAST_FOR_VARIATION

    def severity(self) -> np.ndarray:
        return severity_of(self.by_kind, self.gross)

    def signs(self, kind: Kind, rows: slice, column: int) -> dict[str, Sign]:
        if kind == Kind.CONDITIONS:
            return self._shared_signs(rows, column)
        signs = {}
        for key, witness in self.witnesses.items():
            scores = np.where(
                witness.kinds[kind][rows, column], np.nan_to_num(witness.scores[rows, column]), 0
            )
            if (worst := float(scores.max())) > 0:
                telling = scores >= min(1, worst)
                variants = (
                    witness.details["variant"][rows, column][telling].tolist()
                    if "variant" in witness.details
                    else []
                )
                size = np.abs(np.nan_to_num(witness.details["size"][rows, column][telling])).max()
                signs[key] = Sign(worst, float(size), sorted(set(variants)))
        return signs

    def _shared_signs(self, rows: slice, column: int) -> dict[str, Sign]:
        """A shift with the weather is another kind than the same shift without it."""
        shared = np.nan_to_num(self.by_kind[Kind.CONDITIONS][rows])
        abnormal = shared[:, column] >= 1
        if not abnormal.any():
            return {}
        far = self.witnesses["level"].details["size"][rows, column][abnormal]
        ambient = [channel.role == Role.AMBIENT for channel in self.channels]
        with_weather = (shared[abnormal][:, ambient] >= 0.5).any(axis=1)
        variants = sorted(set((np.sign(far) * (1 + with_weather)).tolist()))
        signs = {"level": Sign(float(shared[:, column].max()), float(np.abs(far).max()), variants)}
        gross = float(np.nan_to_num(self.gross[rows]).max())
        return signs | ({"gross": Sign(gross, gross, [])} if gross >= 1 else {})

    def leading(self, kind: Kind, row: int, column: int) -> str:
        """The witness that says most clearly what is wrong."""
        signs = self.signs(kind, slice(row, row + 1), column)
        return clearest({key: sign.score for key, sign in signs.items() if key in self.witnesses})

    def details(self, key: str, row: int, column: int) -> dict[str, float]:
        return {name: float(own[row, column]) for name, own in self.witnesses[key].details.items()}


def clearest(scores: dict[str, float]) -> str:
    """The highest score; but a passed limit is what the engineer asked to hear of."""
    return LIMIT if scores.get(LIMIT, 0) >= 1 else max(scores, key=lambda key: scores[key])


def describe(
    key: str, details: dict[str, float], channel: Channel, duration_s: float | None
) -> str:
    """What the channel does, to follow its name."""
    if key != LIMIT:
        return DETECTORS[key].describe(details, channel.unit, duration_s)
    side, limit = (
        ("above", channel.high_limit) if details["size"] > 0 else ("below", channel.low_limit)
    )
    limit = limit or 0.0
    reached = quantity(limit + details["size"], channel.unit, 4)
    return f"reaches {reached}, {side} its limit of {f'{limit:g} {channel.unit}'.strip()}"


def past_limits(channel: Channel, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """How far above the high limit or, negative, below the low one."""
    above = np.maximum(highs - (np.inf if channel.high_limit is None else channel.high_limit), 0)
    below = np.minimum(lows - (-np.inf if channel.low_limit is None else channel.low_limit), 0)
    return np.where(above >= -below, above, below)


def gather(session: Session, dataset: Dataset, judgement: Judgement, now: Standing) -> Evidence:
    timeline = datasets.timeline(session, dataset.id)
    cycle_ids = timeline["id"].to_pylist()
    row_of = {cycle_id: row for row, cycle_id in enumerate(cycle_ids)}
    reference = sorted(row_of[cycle_id] for cycle_id in judgement.reference)
    by_id = {channel.id: channel for channel in datasets.channels(session, dataset.id)}
    scored = [by_id.pop(channel_id) for channel_id in judgement.channel_ids]
    channels = scored + [own for own in by_id.values() if own.has_limit]
    shape, column_of = (
        (len(cycle_ids), len(channels)),
        {own.id: at for at, own in enumerate(channels)},
    )

    left_out = np.zeros(shape, dtype=bool)
    for channel_id, first, last in defect_spells(now):
        if channel_id in column_of:
            left_out[
                row_of[first] : None if last is None else row_of[last] + 1, column_of[channel_id]
            ] = True
    measured = {
        key: read_measured(session, model_id, cycle_ids, len(scored))
        for key, model_id in judgement.models.items()
        if key in DETECTORS
    }
    fields = {key: own.fields for key, own in measured.items()}
    scores = (
        score(layout_of(scored), fields, reference, dataset.thresholds, left_out[:, : len(scored)])
        if fields
        else None
    )

    def widened(values: np.ndarray) -> np.ndarray:
        extra = len(channels) - values.shape[1]
        return np.pad(values, ((0, 0), (0, extra)), constant_values=np.nan) if extra else values

    nothing = np.empty((len(cycle_ids), 0), dtype=np.float32)
    by_kind = {kind: widened(scores.by_kind[kind] if scores else nothing) for kind in Kind}
    witnesses = {}
    for at, (key, own) in enumerate(scores.weighed.items() if scores else ()):
        if scores and key in scores.deciding:
            kinds = {kind: _everywhere(speaks_for(key, own, kind), shape) for kind in Kind}
            witnesses[key] = Witness(
                widened(scores.by_channel[at]),
                {n: widened(v) for n, v in own.details.items()},
                kinds,
            )
    if any(channel.has_limit for channel in channels):
        # A reading that the sensor made up may pass any limit, and is no fault of the machine.
        invented = (
            np.nan_to_num(
                witnesses["sensor"].details.get("invented", 0) if "sensor" in witnesses else 0
            )
            > 0
        )
        witnesses[LIMIT] = _limits(
            session, channels, row_of, left_out | (invented & (by_kind[Kind.SENSOR] >= 1))
        )
        by_kind[Kind.MACHINE] = np.fmax(by_kind[Kind.MACHINE], witnesses[LIMIT].scores)
    unknown = [
        *by_id.values(),
        *(scored[at] for at in np.flatnonzero(scores.unreferenced if scores else [])),
    ]
    latest = set(
        datasets.summaries_of(session, dataset.id, cycle_ids[-1:])["channel_id"].to_pylist()
    )
    latest -= {channel_id for channel_id, _, last in defect_spells(now) if last is None}
    durations = timeline["duration_s"].to_numpy()[reference]
    return Evidence(
        cycle_ids=cycle_ids,
        numbers=timeline["number"].to_pylist(),
        duration_s=float(np.median(durations))
        if len(durations) and not np.isnan(durations).any()
        else None,
        reference=reference,
        channels=channels,
        scores=scores,
        witnesses=witnesses,
        by_kind=by_kind,
        gross=widened(scores.gross if scores else nothing),
        left_out=left_out,
        problems={key: own.problems for key, own in measured.items()},
        unreferenced=[
            own for own in unknown if own.id in latest and own.role in (Role.MEASURED, Role.INPUT)
        ],
    )


def _everywhere(where: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if where.ndim:
        return np.pad(where, ((0, 0), (0, shape[1] - where.shape[1])))
    return np.broadcast_to(where, shape)


def _limits(
    session: Session, channels: list[Channel], row_of: dict[int, int], distrusted: np.ndarray
) -> Witness:
    limited = {own.id: at for at, own in enumerate(channels) if own.has_limit}
    table = datasets.summaries_of(session, channels[0].dataset_id, channel_ids=limited)
    ids, lows, highs = (table[name].to_numpy() for name in ("channel_id", "minimum", "maximum"))
    rows = np.array([row_of[cycle_id] for cycle_id in table["cycle_id"].to_pylist()], dtype=int)
    size = np.full(distrusted.shape, np.nan)
    for channel_id, column in limited.items():
        own = ids == channel_id
        size[rows[own], column] = past_limits(channels[column], lows[own], highs[own])
    size[distrusted] = np.nan
    scores = (GROSS_SEVERITY * np.abs(np.sign(size))).astype(np.float32)
    kinds = {kind: np.broadcast_to(kind == Kind.MACHINE, size.shape) for kind in Kind}
    return Witness(scores, {"size": size, "variant": np.sign(size)}, kinds)
