"""The contract that every detector keeps. `tests/test_detector_checks.py` holds each to it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from rigwatch.core.samples.arrays import Arrays

if TYPE_CHECKING:
    from rigwatch.core.cycles.cycle import Cycle


class CannotMeasure(Exception):
    """The detector does not apply to this reference or cycle; the message says why."""


@dataclass(frozen=True)
class Measurement:
    """How far one cycle is from the reference.

    `departure` has one unitless value a channel: zero or more, higher is stranger, and NaN
    where the detector has nothing to say. `details` are further values a channel, in real
    units. `evidence` is whatever a page needs to draw the result.
    """

    departure: np.ndarray
    details: Arrays = field(default_factory=dict)
    evidence: Arrays = field(default_factory=dict)


class Detector(ABC):
    """Fits on the reference, then measures one cycle with no memory of others.

    A detector holds no state: digests and models are plain arrays, so that they can be stored.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    question: ClassVar[str]
    """What the detector asks of a cycle, in an engineer's words."""
    format: ClassVar[int] = 1
    """Raise this when stored models or measurements no longer mean the same; they are redone."""

    @abstractmethod
    def digest(self, cycle: "Cycle", reference_size: int) -> Arrays:
        """What `fit` needs of one reference cycle. All digests are in memory at once."""

    @abstractmethod
    def fit(self, digests: Sequence[Arrays]) -> Arrays:
        """The model. Raises `CannotMeasure` if this reference does not allow one."""

    @abstractmethod
    def measure(self, model: Arrays, cycle: "Cycle") -> Measurement:
        """Raises `CannotMeasure` if the cycle lacks what the detector needs."""
