"""Faults to plant in a simulated rig."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Fault(ABC):
    channel: str
    first_cycle: int

    @abstractmethod
    def apply(self, values: np.ndarray, cycle: int) -> np.ndarray:
        """The channel's readings in `cycle`, which is `first_cycle` or later."""


@dataclass(frozen=True)
class Rise(Fault):
    """The paper's incident: one temperature creeps up, here by `size` over `cycles` cycles."""

    size: float = 8.0
    cycles: int = 60

    def size_at(self, cycle: int) -> float:
        return self.size * min(1.0, max(0, cycle - self.first_cycle + 1) / self.cycles)

    def apply(self, values: np.ndarray, cycle: int) -> np.ndarray:
        return values + self.size_at(cycle)


@dataclass(frozen=True)
class DeadSensor(Fault):
    reading: float = 0.0

    def apply(self, values: np.ndarray, cycle: int) -> np.ndarray:
        return np.full_like(values, self.reading)
