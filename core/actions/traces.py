"""Readings to plot, thinned to what a screen can show."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rigwatch.core.actions.lookup import Test, find_channel, find_cycle, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.cycles.detector import CannotMeasure
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.detectors.regression import estimate
from rigwatch.core.jobs.planning import bench_for, cycle_file
from rigwatch.core.samples.arrays import Arrays, StoredArrays, load_arrays
from rigwatch.core.samples.store import SampleFile
from rigwatch.core.signals.readings import elapsed, usable
from rigwatch.core.signals.thinning import thin
from rigwatch.core.words import Role
from rigwatch.db import datasets, results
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
    cycle: CycleTraces
    reference: CycleTraces | None
    """The most typical cycle of the reference."""
    other: CycleTraces | None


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
        row = session.get(Model, judgement.models.get("regression", 0)) if judgement else None
        model: Arrays = {}
        if row and not row.problem and row.format == DETECTORS["regression"].format:
            model = load_arrays(home.arrays(dataset.id), StoredArrays(row.inline, row.file))
        # The model's own inputs, which differ from today's while a change of roles is analysed.
        fitted_inputs = [session.get_one(Channel, fitted[at]) for at in model.get("inputs", [])]

    def traces(own: Cycle, drawn: list[Channel], with_estimate: bool = False) -> CycleTraces:
        source = cycle_file(home, own)
        file = SampleFile(source.path)
        time_s, found = elapsed(file.time_s()), CycleTraces(own.number)
        for channel, values in zip(drawn, file.numbers([c.key for c in drawn]), strict=True):
            if values is not None and channel.key not in source.left_out:
                found.readings[channel.id] = _within(time_s, usable(values), window_s)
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

    inputs = inputs[:MOST_INPUTS_DRAWN]
    return Comparison(
        channels,
        inputs,
        cycle.duration_s,
        traces(cycle, channels + inputs, with_estimate=True),
        traces(reference, channels, with_estimate=True) if reference else None,
        traces(other, channels) if other else None,
    )


def _within(time_s: np.ndarray, values: np.ndarray, window_s: tuple[float, float] | None) -> Line:
    if window_s is not None:
        first, last = np.searchsorted(time_s, window_s)
        # One sample beyond each end, so that the line reaches the edges of the plot.
        inside = slice(max(0, first - 1), last + 1)
        time_s, values = time_s[inside], values[inside]
    return thin(time_s, values)
