"""Readings to plot, thinned to what a screen can show."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rigwatch.core.actions.lookup import Test, find_channel, find_cycle, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.cycles.detector import CannotMeasure
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.detectors.regression import estimate
from rigwatch.core.home import Home
from rigwatch.core.jobs.planning import bench_for, cycle_file
from rigwatch.core.samples.arrays import Arrays, StoredArrays, load_arrays
from rigwatch.core.samples.store import SampleFile
from rigwatch.core.signals.readings import elapsed, usable
from rigwatch.core.signals.thinning import thin
from rigwatch.core.words import Role
from rigwatch.db import datasets, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Channel, Cycle, Judgement, Model

MOST_INPUTS_DRAWN = 4

Line = tuple[np.ndarray, np.ndarray]
"""Seconds into the cycle, and readings."""


@dataclass(frozen=True)
class CycleTraces:
    """By channel id. A channel that the cycle lacks has no entry."""

    number: int
    readings: dict[int, Line] = field(default_factory=dict)
    estimates: dict[int, Line] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    channels: list[Channel]
    inputs: list[Channel]
    duration_s: float | None
    is_realigned: bool
    """The reference is drawn shifted or stretched, as it was compared."""
    cycle: CycleTraces
    reference: CycleTraces | None
    """The most typical cycle of the reference."""
    other: CycleTraces | None
    differences: dict[int, Line]
    """The cycle less the reference cycle."""
    bands: dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]]
    """By channel id: times, and the range in which the reference's readings lie."""


def compare(
    actor: Actor,
    test: Test,
    cycle_id: int,
    channel_ids: Sequence[int],
    other_cycle_id: int | None = None,
    window_s: tuple[float, float] | None = None,
) -> Comparison:
    home = actor.site.home
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        channels = [find_channel(session, dataset, channel_id) for channel_id in channel_ids]
        inputs = datasets.channels_with_role(session, dataset.id, Role.INPUT)
        judgement = session.get(Judgement, dataset.id)
        typical = results.most_typical(session, judgement.reference) if judgement else None
        cycle = find_cycle(session, dataset, cycle_id)
        reference, other = (
            None if own is None else find_cycle(session, dataset, own)
            for own in (typical, other_cycle_id)
        )
        fitted = judgement.channel_ids if judgement else []
        model, shape = (_model(session, home, judgement, key) for key in ("regression", "shape"))
        shifts = {
            own.id: _alignment(session, home, judgement, own)
            for own in (cycle, reference, other)
            if own
        }
        # The model's own inputs, which differ from today's while a change of roles is analysed.
        fitted_inputs = [session.get_one(Channel, fitted[at]) for at in model.get("inputs", [])]

    whole: dict[tuple[int, int], Line] = {}

    def on_its_clock(reference_s: np.ndarray) -> np.ndarray:
        """Everything is drawn aligned with the chosen cycle, as it was compared."""
        return shifts[cycle.id][0] + shifts[cycle.id][1] * reference_s

    def traces(own: Cycle, drawn: list[Channel], with_estimate: bool = False) -> CycleTraces:
        source = cycle_file(home, own)
        file = SampleFile(source.path)
        offset_s, stretch = shifts[own.id]
        time_s, found = (
            on_its_clock((elapsed(file.time_s()) - offset_s) / stretch),
            CycleTraces(own.number),
        )
        for channel, values in zip(drawn, file.numbers([c.key for c in drawn]), strict=True):
            if values is not None and channel.key not in source.left_out:
                whole[own.id, channel.id] = time_s, usable(values)
                found.readings[channel.id] = _within(*whole[own.id, channel.id], window_s)
        estimated = [c.id for c in channels if with_estimate and model and c.id in fitted]
        if estimated:
            given = bench_for(home, dataset.id, fitted_inputs).load(source, file)
            try:
                lines = estimate(model, given, [fitted.index(own_id) for own_id in estimated])
            except CannotMeasure:
                return found
            for channel_id, line in zip(estimated, lines, strict=True):
                found.estimates[channel_id] = _within(time_s, line, window_s)
        return found

    bands, step_s = {}, (cycle.duration_s or cycle.samples) / cycle.samples
    for channel in (own for own in channels if shape and own.id in fitted):
        low, high = (shape[name][fitted.index(channel.id)] for name in ("band_low", "band_high"))
        edges_s = on_its_clock(np.linspace(0, float(shape["duration_s"]), len(low) + 1))
        times_s, inside = (edges_s[:-1] + edges_s[1:] - step_s) / 2, ~np.isnan(low)
        bands[channel.id] = times_s[inside], low[inside], high[inside]
    inputs = inputs[:MOST_INPUTS_DRAWN]
    chosen = traces(cycle, channels + inputs, with_estimate=True)
    healthy = traces(reference, channels, with_estimate=True) if reference else None
    differences = {
        own.id: _within(*_less(whole[cycle.id, own.id], whole[reference.id, own.id]), window_s)
        for own in channels
        if reference and (cycle.id, own.id) in whole and (reference.id, own.id) in whole
    }
    overlay = traces(other, channels) if other else None
    return Comparison(
        channels,
        inputs,
        cycle.duration_s,
        shifts[cycle.id] != (0, 1),
        chosen,
        healthy,
        overlay,
        differences,
        bands,
    )


def _less(line: Line, other: Line) -> Line:
    return line[0], line[1] - np.interp(line[0], *other, left=np.nan, right=np.nan)


def _model(session: Session, home: Home, judgement: Judgement | None, key: str) -> Arrays:
    """Empty if there is none that this release can read."""
    row = session.get(Model, judgement.models.get(key, 0)) if judgement else None
    if row is None or row.problem or row.format != DETECTORS[key].format:
        return {}
    return load_arrays(home.arrays(row.dataset_id), StoredArrays(row.inline, row.file))


def _alignment(
    session: Session, home: Home, judgement: Judgement | None, cycle: Cycle
) -> tuple[float, float]:
    found = (
        results.evidence(session, judgement.models.get("shape", 0), cycle.id) if judgement else None
    )
    if found is None or found.problem:
        return 0.0, 1.0
    offset_s, stretch = load_arrays(home.arrays(cycle.dataset_id), StoredArrays(*found[:2]))[
        "alignment"
    ]
    return float(offset_s), float(stretch)


def _within(time_s: np.ndarray, values: np.ndarray, window_s: tuple[float, float] | None) -> Line:
    if window_s is not None:
        first, last = np.searchsorted(time_s, window_s)
        # One sample beyond each end, so that the line reaches the edges of the plot.
        inside = slice(max(0, first - 1), last + 1)
        time_s, values = time_s[inside], values[inside]
    return thin(time_s, values)
