"""Replaying the stored measurements into scores and the light. Reads no samples."""

import zlib

import numpy as np
import pyarrow as pa

from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.scoring import Scores, score
from rigwatch.core.jobs.measured import read_measured
from rigwatch.core.jobs.planning import Plan
from rigwatch.core.jobs.verdict import Case, verdict
from rigwatch.db import datasets, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Dataset, Judgement, now


def method() -> str:
    return ",".join(f"{key}:{detector.format}" for key, detector in DETECTORS.items())


def publish(session: Session, dataset: Dataset, plan: Plan, models: dict[str, int]) -> None:
    """Put a whole new set of results on show, and drop the old."""
    judgement = session.get(Judgement, dataset.id) or Judgement(dataset_id=dataset.id)
    judgement.version, judgement.method = plan.version, method()
    judgement.reference, judgement.channel_ids = plan.reference, plan.channel_ids
    judgement.models = models
    with session.no_autoflush:
        judge(session, dataset, judgement)
    session.add(judgement)
    results.keep_only_models(session, dataset.id, models.values())


def judge(session: Session, dataset: Dataset, judgement: Judgement) -> None:
    timeline = datasets.timeline(session, dataset.id)
    cycle_ids = timeline["id"].to_pylist()
    in_reference = set(judgement.reference)
    reference = [row for row, cycle_id in enumerate(cycle_ids) if cycle_id in in_reference]
    measured = {
        key: read_measured(session, model_id, cycle_ids, len(judgement.channel_ids))
        for key, model_id in judgement.models.items()
    }
    departures = {key: own.fields["departure"] for key, own in measured.items()}
    scores = score(departures, reference, dataset.thresholds) if departures else None

    _store_scores(session, judgement, cycle_ids, scores)
    judgement.judged_at = now()
    judgement.scales = {} if scores is None else _scales(list(departures), scores)
    case = Case(judgement, cycle_ids, timeline["number"].to_pylist(), reference, measured, scores)
    judgement.light, judgement.reason, judgement.cycle_id, judgement.channel_id = verdict(
        session, case
    )


def _scales(detectors: list[str], scores: Scores) -> dict[str, dict[str, float]]:
    return {
        key: {
            "baseline": float(used.baseline),
            "calibrated": float(calibrated.threshold),
            "threshold": float(used.threshold),
        }
        for key, calibrated, used in zip(detectors, scores.calibrated, scores.in_force, strict=True)
        if not np.isnan(used.baseline)
    }


def _store_scores(
    session: Session, judgement: Judgement, cycle_ids: list[int], scores: Scores | None
) -> None:
    """Only the rows that differ are written, so that one new cycle costs one row."""
    stored = results.score_checksums(session, judgement.dataset_id)
    rows = []
    if scores is not None:
        ensemble, severity = scores.ensemble, scores.severity
        leading = np.nan_to_num(scores.channel_severity, nan=-np.inf).argmax(axis=1)
        for row in np.flatnonzero(~np.isnan(severity)):
            channel_id = judgement.channel_ids[leading[row]]
            channels = scores.by_channel[row].tobytes()
            checksum = zlib.crc32(channels + scores.by_cycle[row].tobytes(), channel_id)
            if stored.get(cycle_ids[row]) == checksum:
                del stored[cycle_ids[row]]
                continue
            rows.append(
                {
                    "dataset_id": judgement.dataset_id,
                    "cycle_id": cycle_ids[row],
                    "ensemble": ensemble[row],
                    "severity": severity[row],
                    "detectors": scores.by_cycle[row].tolist(),
                    "leading_channel_id": channel_id,
                    "channels": channels,
                    "checksum": checksum,
                }
            )
    results.replace_scores(session, judgement.dataset_id, stored, pa.Table.from_pylist(rows))
