"""All that is known of a test's cycles and channels, as judging needs it."""

from dataclasses import dataclass

import numpy as np

from rigwatch.core.cycles.detector import LEAST_FOR_VARIATION, Setting
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.scoring import Scores, score, severity_of, speaks_for
from rigwatch.core.findings.episodes import GROSS_SEVERITY
from rigwatch.core.findings.patterns import Sign
from rigwatch.core.jobs.limits import describe_excess, excess, limits_of
from rigwatch.core.jobs.measured import read_measured
from rigwatch.core.jobs.planning import layout_of
from rigwatch.core.jobs.standing import Standing, defect_spells, still_defect
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.words import Kind, Role
from rigwatch.db import datasets
from rigwatch.db.database import Session
from rigwatch.db.tables import Channel, Dataset, Judgement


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
        return max(signs, key=lambda key: signs[key].score)

    def words(self, key: str, row: int, column: int) -> str:
        return describe(key, self.details(key, row, column), column, self.channels, self.duration_s)

    def details(self, key: str, row: int, column: int) -> dict[str, float]:
        return {name: float(own[row, column]) for name, own in self.witnesses[key].details.items()}


def describe(
    key: str,
    details: dict[str, float],
    column: int,
    channels: list[Channel],
    duration_s: float | None,
) -> str:
    """What the channel in this column does, to follow its name."""
    if key == Kind.LIMIT:
        return describe_excess(details["size"], channels[column])
    return DETECTORS[key].describe(
        details, Setting(channels[column].unit, duration_s, [own.name for own in channels])
    )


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
        return (
            np.pad(values.astype("f4"), ((0, 0), (0, extra)), constant_values=np.nan)
            if extra
            else values
        )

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
        size = excess(session, channels, cycle_ids)
        size[left_out] = np.nan
        # A reading that the sensor made up may pass any limit, and is no fault of the machine.
        if "sensor" in witnesses and "invented" in (details := witnesses["sensor"].details):
            size[(details["invented"] > 0) & (by_kind[Kind.SENSOR] >= 1)] = np.nan
        witnesses[Kind.LIMIT] = _limits(size, channels)
        by_kind[Kind.LIMIT] = witnesses[Kind.LIMIT].scores
    unknown = [
        *by_id.values(),
        *(scored[at] for at in np.flatnonzero(scores.unreferenced if scores else [])),
    ]
    latest = set(
        datasets.summaries_of(session, dataset.id, cycle_ids[-1:])["channel_id"].to_pylist()
    )
    latest -= still_defect(now)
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


def _limits(size: np.ndarray, channels: list[Channel]) -> Witness:
    """The limit itself is the variant, so that a tag on one limit does not cover a new one."""
    limits = np.array([limits_of(channel) for channel in channels])
    scores = (GROSS_SEVERITY * np.abs(np.sign(size))).astype(np.float32)
    kinds = {kind: np.broadcast_to(kind == Kind.LIMIT, size.shape) for kind in Kind}
    return Witness(
        scores, {"size": size, "variant": np.where(size > 0, limits[:, 1], limits[:, 0])}, kinds
    )
