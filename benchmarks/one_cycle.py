"""Fitting and scoring one simulated cycle of 480 channels × 84,000 samples, on one thread.

python benchmarks/one_cycle.py [SEED]
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from measuring import cpu_seconds, print_table
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.features import PAPER_WINDOW, input_features, windows_for
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.jobs.analysis_tasks import (
    Bench,
    CycleFile,
    FitTask,
    MeasureTask,
    fit_models,
    measure_cycles,
)
from rigwatch.core.samples.store import write_samples
from rigwatch.core.simulation import Rig

INPUTS = np.array([0, 1])
PAPER_TREES, TIMED_TREES = 100, 10
# Models that take one channel at a time run on every 30th, and their time is scaled up.
SOME = np.arange(3, 480, 30)


def floor(path: Path) -> None:
    columns = pq.read_table(path, use_threads=False).columns
    values = np.array([column.to_numpy() for column in columns])
    values @ values.T


def score_whole(folder: Path, rig: Rig, layout: Layout) -> float:
    """As a worker does it: read, run every detector, and write what is kept."""
    bench, files = Bench(layout, layout.channels, folder), []
    for number in range(1, 5):
        cycle = rig.cycle(number)
        columns = {name: pa.chunked_array([own]) for name, own in cycle.channels.items()}
        files.append(
            CycleFile(number, 1, folder / write_samples(folder, cycle.time_s, columns), frozenset())
        )
    models, _ = fit_models(FitTask(bench, list(DETECTORS), files[:3]))
    stored = {key: own for key, own in models.items() if not isinstance(own, str)}
    assert list(stored) == list(DETECTORS)
    return cpu_seconds(
        lambda: measure_cycles(MeasureTask(bench, stored, [(files[3], list(stored))]))
    )[0]


class Contest:
    """Stock models get the cycles in memory, with their targets scaled free of charge."""

    def __init__(self, reference: Cycle, unseen: Cycle) -> None:
        self.cycles = reference, unseen
        readings = [cycle.readings(np.arange(len(cycle.mean))) for cycle in self.cycles]
        low, self.span = readings[0].min(axis=1), np.ptp(readings[0], axis=1)
        self.targets = [np.ascontiguousarray((own.T - low) / self.span, "f4") for own in readings]

    def run(
        self, make: Callable[[], Any], windows: np.ndarray, step: int, each: bool
    ) -> tuple[float, float, float]:
        """CPU seconds to fit on every `step`-th sample and to score, and the error on `SOME`."""
        rows = np.arange(0, len(self.targets[0]), step)
        parts: list[Any] = list(SOME) if each else [slice(None)]

        def fit() -> list[Any]:
            features = input_features(self.cycles[0], INPUTS, windows, rows).reshape(len(rows), -1)
            return [make().fit(features, self.targets[0][::step, part]) for part in parts]

        def score() -> np.ndarray:
            features = input_features(self.cycles[1], INPUTS, windows).reshape(
                len(self.targets[1]), -1
            )
            pairs = zip(models, parts, strict=True)
            return np.array(
                [
                    np.abs(model.predict(features) - self.targets[1][:, part]).mean(axis=0)
                    for model, part in pairs
                ]
            )

        repeats, scale = (1, 478 / len(SOME)) if each else (3, 1)
        fit_s, models = cpu_seconds(fit, repeats)
        score_s, errors = cpu_seconds(score, repeats)
        return fit_s * scale, score_s * scale, float((errors if each else errors[0, SOME]).mean())

    def stock_ways(self) -> Iterator[tuple[str, float, float, float]]:
        lags = windows_for(8400)
        for trees, step in ((1, 80), (1, 20), (2, 20), (4, 20), (1, 5), (8, 10)):
            make = partial(ExtraTreesRegressor, trees, min_samples_leaf=2, random_state=0)
            yield (
                f"Multi-output extra trees: {trees}, every {step}th sample",
                *self.run(make, lags, step, False),
            )
        make = partial(RandomForestRegressor, 4, min_samples_leaf=2, random_state=0)
        yield "Multi-output random forest: 4, every 20th sample", *self.run(make, lags, 20, False)
        make = partial(
            lightgbm.LGBMRegressor, n_estimators=20, learning_rate=0.3, n_jobs=1, verbose=-1
        )
        yield "LightGBM for each channel: 20, every 20th sample", *self.run(make, lags, 20, True)
        yield "Ridge, every 20th sample", *self.run(partial(Ridge, solver="svd"), lags, 20, False)


def main(seed: int) -> None:
    threadpool_limits(1)
    pa.set_cpu_count(1)
    rig = Rig(channels=480, samples=84_000, seed=seed)
    simulated = [rig.cycle(1), rig.cycle(2)]
    layout = Layout(tuple(simulated[0].channels), ("Speed", "Torque"))
    reference, unseen = (Cycle.from_mapping(layout, own.time_s, own.channels) for own in simulated)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "floor.parquet")
        table = pa.table({name: own.astype("f4") for name, own in simulated[1].channels.items()})
        pq.write_table(
            table, path, compression="zstd", use_dictionary=False, use_byte_stream_split=True
        )
        floor_s, _ = cpu_seconds(lambda: floor(path))
        whole_s = score_whole(Path(folder), rig, layout)

    contest, regression = Contest(reference, unseen), DETECTORS["regression"]
    fit_s, model = cpu_seconds(lambda: regression.fit([regression.digest(reference, 1)], layout))
    score_s, measured = cpu_seconds(lambda: regression.measure(model, unseen))
    error = float((measured.details["error"] / contest.span)[SOME].mean())
    make = partial(RandomForestRegressor, TIMED_TREES, random_state=0)
    paper = contest.run(make, np.array([PAPER_WINDOW]), 1, each=True)
    paper_fit_s, paper_score_s = (own * PAPER_TREES / TIMED_TREES for own in paper[:2])
    print_table(
        "Scoring, all detectors, reading included",
        ["Way", "CPU seconds", "Times Rigwatch"],
        [
            (way, own, own / whole_s)
            for way, own in (
                ("Floor", floor_s),
                ("Rigwatch", whole_s),
                ("The paper's forests alone", paper_score_s),
            )
        ],
    )
    ways = [
        ("Rigwatch", fit_s, score_s, error),
        ("The paper's forests", paper_fit_s, paper_score_s, paper[2]),
        *contest.stock_ways(),
    ]
    print_table(
        "Regression, cycles in memory",
        [
            "Way",
            "Fit, s",
            "Score, s",
            "Mean error, share of range",
            "Fit, times ours",
            "Score, times ours",
        ],
        [(*way, way[1] / fit_s, way[2] / score_s) for way in ways],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 11)
