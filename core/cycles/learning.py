"""Fitting detectors on a reference, and measuring cycles with them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detector import CannotMeasure, Detector, Measurement, ProfileDetector
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.profile import Profile
from rigwatch.core.samples.arrays import Arrays

MAX_FOLDS = 10

Outcome = Measurement | str
"""A measurement, or the reason that there is none."""


@dataclass
class Learned:
    """`model` is the reason instead, if the detector does not apply to this reference."""

    model: Arrays | str
    held_out: dict[int, Outcome] = field(default_factory=dict)


def measure(detector: Detector, model: Arrays | str, cycle: Cycle | Profile) -> Outcome:
    """A profile will do for the detectors that need no more."""
    if isinstance(model, str):
        return model
    try:
        if isinstance(cycle, Cycle):
            return detector.measure(model, cycle)
        assert isinstance(detector, ProfileDetector)
        return detector.measure_profile(model, cycle)
    except CannotMeasure as reason:
        return str(reason)


def learn(
    detectors: Iterable[Detector], reference: Sequence[Callable[[], Cycle | Profile]]
) -> dict[str, Learned]:
    """Fit each detector, and measure each reference cycle with a model that has not seen it.

    Those measurements show what a healthy new cycle will measure, and so calibrate the scale.
    `reference` loads its cycles, because only one at a time fits in memory.
    """
    digests: dict[Detector, list[Arrays]] = {detector: [] for detector in detectors}
    for load in reference:
        cycle = load()
        layout = cycle.layout
        for detector, own in digests.items():
            own.append(
                detector.digest(cycle, len(reference))
                if isinstance(cycle, Cycle)
                else cycle.arrays()
            )
        del cycle
    learned = {
        detector.key: Learned(_fit(detector, own, layout)) for detector, own in digests.items()
    }

    folds = min(MAX_FOLDS, len(reference))
    for fold in range(folds):
        models = {
            # A reference of one has nothing to hold out; the next cycle is its baseline.
            detector: _fit(
                detector, [d for at, d in enumerate(own) if at % folds != fold] or own, layout
            )
            for detector, own in digests.items()
        }
        for at in range(fold, len(reference), folds):
            cycle = reference[at]()
            for detector, model in models.items():
                learned[detector.key].held_out[at] = measure(detector, model, cycle)
            del cycle
    return learned


def _fit(detector: Detector, digests: list[Arrays], layout: Layout) -> Arrays | str:
    try:
        return detector.fit(digests, layout)
    except CannotMeasure as reason:
        return str(reason)
