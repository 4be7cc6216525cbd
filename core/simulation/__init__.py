"""A seeded engine on a test bed, for the demo, the tests and the benchmarks."""

from rigwatch.core.simulation.engine import Rig, SimulatedCycle
from rigwatch.core.simulation.faults import DeadSensor, Fault, Rise

__all__ = ["DeadSensor", "Fault", "Rig", "Rise", "SimulatedCycle"]
