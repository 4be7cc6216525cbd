"""The workers' part of an analysis."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detector import ProfileDetector
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.learning import Outcome, learn, measure
from rigwatch.core.cycles.profile import Profile
from rigwatch.core.errors import StorageError
from rigwatch.core.jobs.profile_files import profile_path, read_profile, write_profile
from rigwatch.core.samples.arrays import StoredArrays, load_arrays, save_arrays
from rigwatch.core.samples.store import SampleFile


def needs_no_samples(detector: str) -> bool:
    return isinstance(DETECTORS[detector], ProfileDetector)


@dataclass(frozen=True)
class CycleFile:
    id: int
    revision: int
    path: Path
    left_out: frozenset[str]


@dataclass(frozen=True)
class Measured:
    """One detector's result for one cycle, ready for its row."""

    detector: str
    cycle: CycleFile
    fields: str = ""
    values: bytes = b""
    evidence: StoredArrays | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Bench:
    """What every task of one analysis shares. `keys` are the layout's columns in the files."""

    layout: Layout
    keys: tuple[str, ...]
    arrays: Path

    def load(self, cycle: CycleFile, opened: SampleFile | None = None) -> Cycle:
        file = opened or SampleFile(cycle.path)
        keys = ["" if key in cycle.left_out else key for key in self.keys]
        return Cycle.from_columns(self.layout, file.time_s(), file.numbers(keys))

    def load_for(self, detectors: list[str], cycle: CycleFile) -> Cycle | Profile:
        """The stored profile if these detectors need no more, else the samples."""
        path = profile_path(self.arrays, cycle.path, cycle.left_out)
        profile = read_profile(path, self.layout, self.keys)
        if profile is not None and all(map(needs_no_samples, detectors)):
            return profile
        loaded = self.load(cycle)
        if profile is None:
            write_profile(path, loaded.profile, self.keys)
        return loaded

    def record(self, detector: str, cycle: CycleFile, outcome: Outcome) -> Measured:
        if isinstance(outcome, str):
            return Measured(detector, cycle, problem=outcome)
        fields = outcome.fields
        return Measured(
            detector,
            cycle,
            ",".join(fields),
            np.array(list(fields.values()), dtype=np.float32).tobytes(),
            save_arrays(self.arrays, outcome.evidence) if outcome.evidence else None,
        )


@dataclass(frozen=True)
class FitTask:
    bench: Bench
    detectors: list[str]
    reference: list[CycleFile]


@dataclass(frozen=True)
class MeasureTask:
    bench: Bench
    models: dict[str, StoredArrays]
    cycles: list[tuple[CycleFile, list[str]]]
    """Each cycle, with the detectors that have not measured it."""


def fit_models(task: FitTask) -> tuple[dict[str, StoredArrays | str], list[Measured]]:
    bench = task.bench
    learned = learn(
        [DETECTORS[key] for key in task.detectors],
        [partial(bench.load_for, task.detectors, cycle) for cycle in task.reference],
    )
    models = {
        key: own.model if isinstance(own.model, str) else save_arrays(bench.arrays, own.model)
        for key, own in learned.items()
    }
    return models, [
        bench.record(key, task.reference[at], outcome)
        for key, own in learned.items()
        if not isinstance(own.model, str)
        for at, outcome in own.held_out.items()
    ]


def measure_cycles(task: MeasureTask) -> tuple[list[Measured], list[str]]:
    """The results, and a message for each sample file that could not be read."""
    models = {key: load_arrays(task.bench.arrays, stored) for key, stored in task.models.items()}
    measured, failures = [], []
    for file, detectors in task.cycles:
        try:
            cycle = task.bench.load_for(detectors, file)
        except StorageError as error:
            failures.append(str(error))
            continue
        for key in detectors:
            measured.append(
                task.bench.record(key, file, measure(DETECTORS[key], models[key], cycle))
            )
        del cycle
    return measured, failures
