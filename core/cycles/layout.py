"""The channels of a test, as the detectors see them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Layout:
    """The channels that a model covers, in order. `units` follows that order, if given."""

    channels: tuple[str, ...]
    inputs: tuple[str, ...] = ()
    ambient: tuple[str, ...] = ()
    units: tuple[str, ...] = ()

    @property
    def is_input(self) -> np.ndarray:
        return np.array([name in self.inputs for name in self.channels], dtype=bool)

    @property
    def is_ambient(self) -> np.ndarray:
        return np.array([name in self.ambient for name in self.channels], dtype=bool)

    @property
    def families(self) -> list[np.ndarray]:
        """The positions of the channels of each unit."""
        units = np.array(self.units or [""] * len(self.channels))
        return [np.flatnonzero(units == unit) for unit in np.unique(units)]
