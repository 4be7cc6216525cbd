"""One load programme, run again and again with the small differences that real cycles have."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rigwatch.core.simulation.faults import Fault
from rigwatch.core.simulation.sensors import Sensor, sensors

MAX_SPEED_RPM = 5600.0
MAX_TORQUE_NM = 400.0
OPERATING_POINTS = 28

# Standard deviations from one cycle to the next.
AMBIENT_SPREAD_C = 0.5
OWN_SPREAD_C = 0.15
GAIN_SPREAD = 0.003


def _steady(number: int) -> float:
    return 0.0


@dataclass(frozen=True)
class SimulatedCycle:
    time_s: np.ndarray
    channels: dict[str, np.ndarray]
    units: dict[str, str]

    def table(self) -> pa.Table:
        """As a logger would write it, with the units in the header."""
        headers = {name: f"{name} [{unit}]" if unit else name for name, unit in self.units.items()}
        return pa.table(
            {"time_s": self.time_s} | {headers[name]: self.channels[name] for name in headers}
        )


@dataclass(frozen=True)
class Rig:
    """`channels` counts the two inputs, `Speed` and `Torque`, and `T_ambient`.

    >>> cycle = Rig(channels=8, samples=100).cycle(1)
    >>> list(cycle.channels)[:4], len(cycle.time_s)
    (['Speed', 'Torque', 'T_ambient', 'T_bearing_3'], 100)
    """

    channels: int = 48
    samples: int = 2100
    duration_s: float = 8400.0
    seed: int = 0
    faults: tuple[Fault, ...] = ()
    weather_c: Callable[[int], float] = _steady
    """A lasting change of the ambient temperature, by cycle number."""

    def cycle(self, number: int) -> SimulatedCycle:
        """The same rig and number always give the same readings, to three decimals."""
        random = np.random.default_rng([self.seed, number])
        time_s = np.round(np.arange(self.samples) * (self.duration_s / self.samples), 6)
        speed, load = self._programme(time_s)
        speed += random.normal(0, 0.0008, self.samples)
        load += random.normal(0, 0.002, self.samples)
        ambient = random.normal(0, AMBIENT_SPREAD_C) + self.weather_c(number)
        channels = {
            "Speed": speed * MAX_SPEED_RPM,
            "Torque": load * MAX_TORQUE_NM,
            "T_ambient": 23 + ambient + random.normal(0, 0.03, self.samples),
        }
        units = {"Speed": "rpm", "Torque": "Nm", "T_ambient": "°C"}
        for sensor in sensors(self.channels - len(channels)):
            channels[sensor.name] = self._readings(sensor, speed, load, ambient, random)
            units[sensor.name] = sensor.unit
        for fault in self.faults:
            if number >= fault.first_cycle:
                channels[fault.channel] = fault.apply(channels[fault.channel], number, speed * load)
        for values in channels.values():
            np.round(values, 3, out=values)
        return SimulatedCycle(time_s, channels, units)

    def _programme(self, time_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Operating points joined by ramps, from idle to idle, as shares of the maximum."""
        random = np.random.default_rng([self.seed])
        speed = random.uniform(0.25, 1, OPERATING_POINTS)
        load = random.uniform(0.1, 0.95, OPERATING_POINTS)
        speed[[0, -1]], load[[0, -1]] = 0.15, 0.03
        dwell = random.uniform(0.4, 1.6, OPERATING_POINTS)
        ends = np.cumsum(dwell) * self.duration_s / dwell.sum()
        ramp_s = 0.12 * self.duration_s / OPERATING_POINTS
        corners = np.column_stack([np.concatenate([[0], ends[:-1] + ramp_s]), ends]).ravel()
        return (
            np.interp(time_s, corners, np.repeat(speed, 2)),
            np.interp(time_s, corners, np.repeat(load, 2)),
        )

    def _readings(
        self,
        sensor: Sensor,
        speed: np.ndarray,
        load: np.ndarray,
        ambient: float,
        random: np.random.Generator,
    ) -> np.ndarray:
        settled = sensor.by_speed * speed + (sensor.by_load + sensor.by_power * speed) * load
        response = _lagged(settled, sensor.lag_s * self.samples / self.duration_s)
        if sensor.follows_ambient:
            response += ambient + random.normal(0, OWN_SPREAD_C)
        else:
            response *= 1 + random.normal(0, GAIN_SPREAD)
        return sensor.idle + response + sensor.noise * random.standard_normal(self.samples)


def _lagged(settled: np.ndarray, lag_steps: float) -> np.ndarray:
    """A first-order lag that starts as warm as the cycle before it ended."""
    from scipy.signal import lfilter  # slow to import, and only workers simulate

    keep = np.exp(-1 / lag_steps)
    _, warm = lfilter([1 - keep], [1, -keep], settled[-int(8 * lag_steps) - 1 :], zi=[0.0])
    return lfilter([1 - keep], [1, -keep], settled, zi=warm)[0]
