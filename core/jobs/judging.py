"""Replaying the stored measurements, with thresholds and tags, into scores, findings and the
light. Reads no samples."""

import zlib

import numpy as np
import pyarrow as pa

from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.scoring import Scores
from rigwatch.core.jobs.evidence import Evidence, gather
from rigwatch.core.jobs.planning import Plan
from rigwatch.core.jobs.raising import raise_findings
from rigwatch.core.jobs.recording import record_findings
from rigwatch.core.jobs.ruling import rule
from rigwatch.core.jobs.standing import standing, still_defect
from rigwatch.core.words import Kind
from rigwatch.db import logbook, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Dataset, Judgement, now

# Raise this when the same measurements would be judged otherwise; stored results are then redone.
RULES = 1


def method() -> str:
    return ",".join([f"rules:{RULES}", *(f"{key}:{own.format}" for key, own in DETECTORS.items())])


def publish(session: Session, dataset: Dataset, plan: Plan, models: dict[str, int]) -> None:
    """Put the results of `models` on show, and drop older ones."""
    judgement = session.get(Judgement, dataset.id) or Judgement(dataset_id=dataset.id)
    judgement.version, judgement.method = plan.version, method()
    judgement.reference, judgement.channel_ids = plan.reference, plan.channel_ids
    judgement.models, judgement.is_whole = models, len(models) == len(plan.fingerprints)
    judge(session, dataset, judgement)
    session.add(judgement)
    results.keep_only_models(session, dataset.id, models.values())


def judge_again(session: Session, dataset: Dataset) -> None:
    """After a tag, a limit or a threshold has changed."""
    judgement = session.get(Judgement, dataset.id)
    # Results of another release are about to be redone, and may not be readable by this one.
    if judgement is not None and judgement.method == method():
        judge(session, dataset, judgement)


def judge(session: Session, dataset: Dataset, judgement: Judgement) -> None:
    session.flush()
    tags = standing(logbook.entries(session, [dataset.id]))
    evidence = gather(session, dataset, judgement, tags)
    _store_scores(session, dataset, evidence)
    raised, nuisances = raise_findings(session, evidence, tags)
    ruling = rule(
        evidence, record_findings(session, dataset.id, evidence, raised, tags), tags, nuisances
    )
    for name, value in ruling._asdict().items():
        setattr(judgement, name, value)
    judgement.judged_at, judgement.duration_s = now(), evidence.duration_s
    judgement.scales = _scales(evidence.scores) if evidence.scores else {}
    judgement.left_out = sorted(still_defect(tags))


def _scales(scores: Scores) -> dict[str, dict[str, float]]:
    return {
        key: {
            "baseline": float(own.scale.baseline),
            "calibrated": float(own.scale.threshold),
            "threshold": float(scores.in_force[key].threshold),
        }
        for at, (key, own) in enumerate(scores.weighed.items())
        if not np.isnan(scores.by_cycle[:, at]).all()
    }


def _store_scores(session: Session, dataset: Dataset, evidence: Evidence) -> None:
    """Only the rows that differ are written, so that one new cycle costs one row."""
    stored = results.score_checksums(session, dataset.id)
    rows = []
    if (scores := evidence.scores) is not None:
        by_channel, scored = evidence.severity(), scores.by_channel.shape[2]
        ensemble, severity = scores.ensemble, np.fmax.reduce(by_channel, axis=1).astype(float)
        leading = np.nan_to_num(by_channel, nan=-np.inf).argmax(axis=1)
        extra = [by_channel[:, :scored], evidence.by_kind[Kind.CONDITIONS][:, :scored]]
        for row in np.flatnonzero(~np.isnan(severity) & ~np.isnan(ensemble)):
            cycle_id, channel_id = evidence.cycle_ids[row], evidence.channels[leading[row]].id
            channels = np.vstack(
                [scores.by_channel[:, row], *(own[row] for own in extra)], dtype="f4"
            ).tobytes()
            checksum = zlib.crc32(
                channels + np.append(scores.by_cycle[row], severity[row]).tobytes(), channel_id
            )
            if stored.get(cycle_id) == checksum:
                del stored[cycle_id]
                continue
            rows.append(
                {
                    "dataset_id": dataset.id,
                    "cycle_id": cycle_id,
                    "ensemble": ensemble[row],
                    "severity": severity[row],
                    "detectors": scores.by_cycle[row].tolist(),
                    "leading_channel_id": channel_id,
                    "channels": channels,
                    "checksum": checksum,
                }
            )
    results.replace_scores(session, dataset.id, stored, pa.Table.from_pylist(rows))
