"""The contract that every detector keeps. `tests/test_detector_checks.py` holds each to it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.profile import Profile, without_dead_sensors
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.calibration import UNIT_SCALE, Scale, calibrate, known_mean
from rigwatch.core.words import Kind

# Fewer reference cycles do not show how a channel varies from one healthy cycle to the next.
LEAST_FOR_VARIATION = 3


class CannotMeasure(Exception):
    """The detector does not apply to this reference or cycle; the message says why."""


@dataclass(frozen=True)
class Measurement:
    """How far one cycle is from the reference.

    `departure` has one unitless value a channel: zero or more, higher is stranger, and NaN
    where the detector has nothing to say. `details` are further values a channel; one called
    `size` is the departure in the channel's unit. `evidence` is whatever a page needs to draw.
    """

    departure: np.ndarray
    details: Arrays = field(default_factory=dict)
    evidence: Arrays = field(default_factory=dict)

    @property
    def fields(self) -> Arrays:
        """As they are stored."""
        named = {"departure": self.departure, **self.details}
        return {name: np.clip(own, -1e38, 1e38).astype(np.float32) for name, own in named.items()}


@dataclass(frozen=True)
class History:
    """One detector's measurements of a whole test: `departure` and each detail, cycles × channels.

    They are NaN where there is none, or where the sensor is not to be trusted. The `healthy`
    rows were measured by models that had not seen them.
    """

    layout: Layout
    fields: Arrays
    healthy: list[int]
    taken_out: np.ndarray | None = None
    """The departures of the sensors that are not trusted, if there are any; else NaN."""
    distrusted: np.ndarray | None = None


@dataclass(frozen=True)
class Weighed:
    """Cycles × channels on the unified scale, and what they rest on."""

    scores: np.ndarray
    details: Arrays
    """With `size`, signed and in the channel's unit, and whatever `describe` needs. A `variant`
    numbers ways of departing that differ in kind, so that a tag on one does not cover another."""
    overall: np.ndarray | None = None
    """One departure a cycle, on `scale`; by default the worst channel's score."""
    scale: Scale = UNIT_SCALE
    kinds: np.ndarray | None = None
    """The kind of finding that each score speaks for, where it is not the detector's own:
    a position in `KINDS`."""
    shared: np.ndarray | None = None
    """Scores of a shift that many channels share, which is a matter of conditions."""


@dataclass(frozen=True)
class Setting:
    """What words need: the channel's unit, the reference's duration and all channels' names."""

    unit: str
    duration_s: float | None
    names: Sequence[str]


class Detector(ABC):
    """Fits on the reference, then measures one cycle with no memory of others.

    A detector holds no state: digests and models are plain arrays, so that they can be stored.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    question: ClassVar[str]
    """What the detector asks of a cycle, in an engineer's words."""
    kind: ClassVar[Kind | None] = Kind.MACHINE
    """What its findings are. None keeps it out of the severity, unless no other applies."""
    format: ClassVar[int] = 1
    """Raise this when stored models or measurements no longer mean the same; they are redone."""

    @abstractmethod
    def digest(self, cycle: Cycle, reference_size: int) -> Arrays:
        """What `fit` needs of one reference cycle. All digests are in memory at once."""

    @abstractmethod
    def fit(self, digests: Sequence[Arrays], layout: Layout) -> Arrays:
        """The model. Raises `CannotMeasure` if this reference does not allow one."""

    @abstractmethod
    def measure(self, model: Arrays, cycle: Cycle) -> Measurement:
        """Raises `CannotMeasure` if the cycle lacks what the detector needs."""

    def weigh(self, history: History) -> Weighed:
        """Measurements to scores. A cycle's may depend on earlier cycles, never on later ones.

        By default each channel is held against its own healthy departures, and the cycle's
        score is the paper's: the mean departure over all channels.
        """
        departure = history.fields["departure"]
        overall = known_mean(departure, axis=1)
        scores = calibrate(departure[history.healthy]).score(departure)
        return Weighed(
            scores,
            {"size": departure} | history.fields,
            overall,
            calibrate(overall[history.healthy]),
        )

    def describe(self, details: dict[str, float], setting: Setting) -> str:
        """What a channel with these details does, to follow its name."""
        return f"departs from the reference in its {self.title.lower()}"


class ProfileDetector(Detector):
    """A detector that needs only a cycle's profile, and so answers quickly to a new reference."""

    def digest(self, cycle: Cycle, reference_size: int) -> Arrays:
        return cycle.profile.arrays()

    def fit(self, digests: Sequence[Arrays], layout: Layout) -> Arrays:
        return self.fit_profiles(
            without_dead_sensors([Profile.from_arrays(layout, own) for own in digests])
        )

    def measure(self, model: Arrays, cycle: Cycle) -> Measurement:
        return self.measure_profile(model, cycle.profile)

    @abstractmethod
    def fit_profiles(self, profiles: Sequence[Profile]) -> Arrays: ...

    @abstractmethod
    def measure_profile(self, model: Arrays, profile: Profile) -> Measurement: ...
