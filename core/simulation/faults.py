"""Faults to plant in a simulated rig."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Fault(ABC):
    channel: str
    first_cycle: int

    @abstractmethod
    def apply(self, values: np.ndarray, cycle: int, load: np.ndarray) -> np.ndarray:
        """The channel's readings in `cycle`, which is `first_cycle` or later."""


@dataclass(frozen=True)
class Rise(Fault):
    """The paper's incident: one temperature creeps up, here by `size` over `cycles` cycles."""

    size: float = 8.0
    cycles: int = 60

    def size_at(self, cycle: int) -> float:
        return self.size * min(1.0, max(0, cycle - self.first_cycle + 1) / self.cycles)

    def apply(self, values: np.ndarray, cycle: int, load: np.ndarray) -> np.ndarray:
        return values + self.size_at(cycle)


@dataclass(frozen=True)
class DeadSensor(Fault):
    reading: float = 0.0

    def apply(self, values: np.ndarray, cycle: int, load: np.ndarray) -> np.ndarray:
        return np.full_like(values, self.reading)


@dataclass(frozen=True)
class StuckSensor(Fault):
    """Holds the reading that it had at the start of the cycle."""

    def apply(self, values: np.ndarray, cycle: int, load: np.ndarray) -> np.ndarray:
        return np.full_like(values, values[0])


@dataclass(frozen=True)
class NoiseOnly(Fault):
    """Reads its usual mean with noise, `size` times as wide as the signal was."""

    size: float = 0.2

    def apply(self, values: np.ndarray, cycle: int, load: np.ndarray) -> np.ndarray:
        noise = np.random.default_rng(cycle).standard_normal(len(values))
        return values.mean() + self.size * values.std() * noise


@dataclass(frozen=True)
class HighLoadLoss(Fault):
    """Loses `share` of its reading, in the quarter of the cycle with the highest load."""

    share: float = 0.03

    def apply(self, values: np.ndarray, cycle: int, load: np.ndarray) -> np.ndarray:
        return np.where(load > np.quantile(load, 0.75), values * (1 - self.share), values)


@dataclass(frozen=True)
class BrokenRelation(Fault):
    """Keeps its level and its range, but no longer moves with the others."""

    def apply(self, values: np.ndarray, cycle: int, load: np.ndarray) -> np.ndarray:
        return np.roll(values, len(values) // 3)


@dataclass(frozen=True)
class Recurring(Fault):
    """A bump of `size` that lasts `cycles` cycles, and comes back `every` so many."""

    size: float = 4.0
    cycles: int = 2
    every: int = 15

    def apply(self, values: np.ndarray, cycle: int, load: np.ndarray) -> np.ndarray:
        is_on = (cycle - self.first_cycle) % self.every < self.cycles
        varied = np.random.default_rng((cycle - self.first_cycle) // self.every).uniform(0.8, 1.2)
        return values + is_on * varied * self.size
