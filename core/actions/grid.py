"""The scores of all cycles of a test, and the glyphs that a view of them draws."""

from dataclasses import dataclass

import numpy as np

from rigwatch.core.actions.logbook import standing_tags
from rigwatch.core.actions.lookup import Test, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.grouping import merge_similar, worst_of_each
from rigwatch.core.signals.calibration import known_mean
from rigwatch.db import datasets, results
from rigwatch.db.tables import Judgement


@dataclass(frozen=True)
class DetectorInfo:
    """The scale is in units of the mean departure, and None if the detector does not apply."""

    key: str
    title: str
    question: str
    overridden: bool
    baseline: float | None = None
    calibrated: float | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class CycleScores:
    """One entry a cycle, in order; NaN where a cycle has no score."""

    ids: np.ndarray
    numbers: np.ndarray
    sources: list[str]
    scores: np.ndarray
    ensemble: np.ndarray
    severity: np.ndarray
    leading: list[str | None]
    in_reference: np.ndarray
    tagged: np.ndarray
    detectors: list[DetectorInfo]
    chosen_reference: list[int]
    outdated: bool
    """The scores on show are against another reference than the chosen one."""


@dataclass(frozen=True)
class GridView:
    first: int | None = None
    last: int | None = None
    every: int = 1
    merge: bool = False
    threshold: float = 1.0


@dataclass(frozen=True)
class Glyphs:
    """Each glyph shows the cycle in `rows`, and stands for those from `firsts` to `lasts`."""

    rows: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray
    counts: np.ndarray
    scores: np.ndarray
    ensemble: np.ndarray
    severity: np.ndarray


def cycle_scores(actor: Actor, test: Test) -> CycleScores:
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        judgement = session.get(Judgement, dataset.id)
        table = results.scored_cycles(session, dataset.id)
        names = {channel.id: channel.name for channel in datasets.channels(session, dataset.id)}
        tagged = [own.cycle_id or 0 for own in standing_tags(session, dataset.id)]
    judged = list(judgement.models) if judgement else []
    scores = np.full((len(table), len(DETECTORS)), np.nan)
    lists = table["detectors"].combine_chunks()
    stored = np.asarray(lists.flatten(), dtype=float).reshape(-1, max(1, len(judged)))
    for at, key in enumerate(DETECTORS):
        if key in judged:
            scores[np.asarray(lists.is_valid()), at] = stored[:, judged.index(key)]
    ids, numbers = table["id"].to_numpy(), table["number"].to_numpy()
    reference = judgement.reference if judgement and judgement.reference else dataset.reference
    scales = judgement.scales if judgement else {}
    return CycleScores(
        ids=ids,
        numbers=numbers,
        sources=table["source"].to_pylist(),
        scores=scores,
        ensemble=table["ensemble"].to_numpy(),
        severity=table["severity"].to_numpy(),
        leading=[names.get(channel_id) for channel_id in table["leading_channel_id"].to_pylist()],
        in_reference=np.isin(ids, reference),
        tagged=np.isin(ids, tagged),
        detectors=[
            DetectorInfo(
                key,
                detector.title,
                detector.question,
                overridden=key in dataset.thresholds,
                **scales.get(key, {}),
            )
            for key, detector in DETECTORS.items()
        ],
        chosen_reference=numbers[np.isin(ids, dataset.reference)].tolist(),
        outdated=reference != dataset.reference,
    )


def glyphs(cycles: CycleScores, view: GridView) -> Glyphs:
    """Moving the threshold here changes only what is drawn."""
    first = -np.inf if view.first is None else view.first
    last = np.inf if view.last is None else view.last
    rows = np.flatnonzero((cycles.numbers >= first) & (cycles.numbers <= last))[:: view.every]
    scores, severity = cycles.scores[rows] / view.threshold, cycles.severity[rows] / view.threshold
    starts = shown = np.arange(len(rows))
    if view.merge and len(rows):
        # A tagged cycle keeps a glyph of its own.
        apart = np.where(cycles.tagged[rows], rows + 2, cycles.in_reference[rows])
        starts = merge_similar(scores, severity, apart)
        shown = worst_of_each(starts, severity)
    counts = np.diff(starts, append=len(rows))
    return Glyphs(
        rows=rows[shown],
        firsts=cycles.numbers[rows[starts]],
        lasts=cycles.numbers[rows[starts + counts - 1]],
        counts=counts,
        scores=scores[shown],
        ensemble=known_mean(np.clip(scores[shown], 0, 1), axis=1),
        severity=severity[shown],
    )
