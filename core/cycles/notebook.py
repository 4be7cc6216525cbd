"""Scoring a test from Python, with no database."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.learning import Outcome, learn, measure
from rigwatch.core.cycles.scoring import Scores, score
from rigwatch.core.samples.arrays import Arrays


def measure_test(
    load: Callable[[int], Cycle],
    cycles: int,
    reference: Sequence[int],
    detectors: Iterable[str] = DETECTORS,
) -> dict[str, Arrays]:
    """Each detector's fields as cycles × channels. `load` gives the cycle of a row, from 0."""
    learned = learn(
        [DETECTORS[key] for key in detectors], [partial(load, row) for row in reference]
    )
    outcomes: dict[str, dict[int, Outcome]] = {
        key: {reference[at]: outcome for at, outcome in own.held_out.items()}
        for key, own in learned.items()
    }
    for row in set(range(cycles)) - set(reference):
        cycle = load(row)
        for key, own in learned.items():
            outcomes[key][row] = measure(DETECTORS[key], own.model, cycle)
    blank = np.full((cycles, len(load(reference[0]).layout.channels)), np.nan, dtype=np.float32)
    measured = {key: {"departure": blank.copy()} for key in learned}
    for key, fields in measured.items():
        for row, outcome in outcomes[key].items():
            for name, values in {} if isinstance(outcome, str) else outcome.fields.items():
                fields[name] = fields[name] if name in fields else blank.copy()
                fields[name][row] = values
    return measured


def score_test(
    load: Callable[[int], Cycle], cycles: int, reference: Sequence[int] = range(10)
) -> Scores:
    """
    >>> from rigwatch.core.cycles.layout import Layout
    >>> from rigwatch.core.simulation import Rig, Rise
    >>> rig = Rig(channels=16, samples=400, faults=(Rise("T_oil", first_cycle=14, cycles=1),))
    >>> layout = Layout(tuple(rig.cycle(1).channels), inputs=("Speed", "Torque"))
    >>> def load(row):
    ...     simulated = rig.cycle(row + 1)
    ...     return Cycle.from_mapping(layout, simulated.time_s, simulated.channels)
    >>> scores = score_test(load, cycles=14)
    >>> (scores.severity[10:] >= 1).tolist()
    [False, False, False, True]
    >>> layout.channels[np.nanargmax(scores.channel_severity[-1])]
    'T_oil'
    """
    return score(load(reference[0]).layout, measure_test(load, cycles, reference), reference)
