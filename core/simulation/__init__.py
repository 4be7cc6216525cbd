"""A seeded engine on a test bed, for the demo, the tests and the benchmarks."""

from rigwatch.core.simulation.engine import Rig, SimulatedCycle
from rigwatch.core.simulation.faults import (
    BrokenRelation,
    DeadSensor,
    Fault,
    HighLoadLoss,
    NoiseOnly,
    Recurring,
    Rise,
    StuckSensor,
)

__all__ = [
    "BrokenRelation",
    "DeadSensor",
    "Fault",
    "HighLoadLoss",
    "NoiseOnly",
    "Recurring",
    "Rig",
    "Rise",
    "SimulatedCycle",
    "StuckSensor",
]
