"""What an analysis works from: the reference, the channels, and a fingerprint of both."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np

from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.home import Home
from rigwatch.core.ingest.headers import unit_key
from rigwatch.core.ingest.roles import is_running_total
from rigwatch.core.jobs.analysis_tasks import Bench, CycleFile
from rigwatch.core.words import DEFAULT_REFERENCE_CYCLES, Role
from rigwatch.db import datasets
from rigwatch.db.database import Session
from rigwatch.db.tables import Channel, Cycle, Dataset

# A cycle shorter than this share of the usual one was aborted.
ABORTED_SHARE = 0.7


@dataclass(frozen=True)
class Plan:
    version: int
    reference: list[int]
    channel_ids: list[int]
    bench: Bench
    cycles: dict[int, CycleFile]
    samples: dict[int, int]
    fingerprints: dict[str, str]
    """By detector; empty while there is nothing to fit."""


def cycle_file(home: Home, cycle: Cycle) -> CycleFile:
    path = home.samples(cycle.dataset_id) / cycle.file
    return CycleFile(cycle.id, cycle.revision, path, frozenset(cycle.other_units))


def layout_of(channels: list[Channel]) -> Layout:
    return Layout(
        tuple(channel.name for channel in channels),
        tuple(channel.name for channel in channels if channel.role == Role.INPUT),
        tuple(channel.name for channel in channels if channel.role == Role.AMBIENT),
        tuple(unit_key(channel.unit) for channel in channels),
    )


def bench_for(home: Home, dataset_id: int, channels: list[Channel]) -> Bench:
    return Bench(
        layout_of(channels), tuple(channel.key for channel in channels), home.arrays(dataset_id)
    )


def make_plan(session: Session, dataset: Dataset, home: Home) -> Plan:
    """Freezes the default reference, the first time that there are cycles enough."""
    cycles = datasets.cycles(session, dataset.id)
    dataset.reference = dataset.reference or _default_reference(cycles)
    channels = datasets.channels(session, dataset.id)
    # Only channels that the reference has, so that one that appears later refits nothing.
    recorded = datasets.summaries_of(session, dataset.id, cycle_ids=dataset.reference)
    present = set(recorded["channel_id"].to_pylist())
    if dataset.reference:
        _find_running_totals(session, dataset, channels, [cycle.id for cycle in cycles])
    scored = [c for c in channels if c.id in present and c.role not in (Role.COUNTER, Role.IGNORED)]
    files = {cycle.id: cycle_file(home, cycle) for cycle in cycles}
    basis = json.dumps(
        [
            [(channel.id, channel.role) for channel in scored],
            [(cycle_id, files[cycle_id].revision) for cycle_id in dataset.reference],
        ]
    )
    return Plan(
        version=dataset.version,
        reference=list(dataset.reference),
        channel_ids=[channel.id for channel in scored],
        bench=bench_for(home, dataset.id, scored),
        cycles=files,
        samples={cycle.id: cycle.samples for cycle in cycles},
        fingerprints={
            key: hashlib.sha256(f"{key}:{detector.format}:{basis}".encode()).hexdigest()[:32]
            for key, detector in DETECTORS.items()
            if any(channel.role != Role.AMBIENT for channel in scored)
        },
    )


def _default_reference(cycles: list[Cycle]) -> list[int]:
    """The first ten that were not aborted, once there are ten."""
    lengths = [cycle.duration_s or cycle.samples for cycle in cycles]
    least = ABORTED_SHARE * np.median(lengths[:DEFAULT_REFERENCE_CYCLES] or [0])
    whole = [cycle.id for cycle, length in zip(cycles, lengths, strict=True) if length >= least]
    return whole[:DEFAULT_REFERENCE_CYCLES] if len(whole) >= DEFAULT_REFERENCE_CYCLES else []


def _find_running_totals(
    session: Session, dataset: Dataset, channels: list[Channel], cycle_ids: list[int]
) -> None:
    """A total under an unfamiliar name shows only across cycles, so no single file reveals it."""
    first = cycle_ids[:DEFAULT_REFERENCE_CYCLES]
    rows = datasets.summaries_of(session, dataset.id, cycle_ids=first)
    order = np.argsort([first.index(cycle_id) for cycle_id in rows["cycle_id"].to_pylist()])
    ids, lows, highs, rising = (
        rows[name].to_numpy()[order] for name in ("channel_id", "minimum", "maximum", "rising")
    )
    for channel in channels:
        own = ids == channel.id
        suggested = channel.role == Role.MEASURED and not channel.role_chosen
        if suggested and is_running_total(lows[own], highs[own], rising[own], channel.unit):
            channel.role = Role.COUNTER
