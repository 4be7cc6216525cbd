"""The simulated engine's sensors."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np


@dataclass(frozen=True)
class Sensor:
    """Settles at `idle` plus each gain times speed, load and power as shares of their maximum."""

    name: str
    unit: str
    idle: float
    by_speed: float
    by_load: float
    by_power: float
    lag_s: float
    noise: float

    @property
    def follows_ambient(self) -> bool:
        return self.unit == "°C" and self.lag_s >= 20


_ENGINE = [
    Sensor("T_bearing_3", "°C", 88, 11, 4, 5, 150, 0.06),
    Sensor("P_oil", "bar", 1.6, 3.4, -0.2, -0.3, 1.5, 0.015),
    Sensor("T_oil", "°C", 86, 9, 6, 16, 280, 0.05),
    Sensor("T_coolant_out", "°C", 84, 2, 5, 8, 70, 0.06),
    Sensor("P_boost", "kPa", 38, 12, 150, 30, 2, 0.6),
    Sensor("T_exhaust_1", "°C", 330, 170, 330, 90, 12, 1.2),
    Sensor("Fuel_flow", "kg/h", 0.6, 3, 1.5, 46, 1, 0.08),
    Sensor("Vib_block", "mm/s", 1.2, 7, 1.5, 1, 0.3, 0.12),
    Sensor("T_bearing_1", "°C", 87, 12, 3, 5, 140, 0.06),
    Sensor("T_bearing_2", "°C", 89, 10, 4, 6, 160, 0.06),
    Sensor("T_bearing_4", "°C", 88, 11, 5, 4, 170, 0.06),
    Sensor("T_coolant_in", "°C", 80, 1, 3, 6, 90, 0.06),
    Sensor("T_exhaust_2", "°C", 338, 165, 335, 85, 12, 1.2),
    Sensor("T_exhaust_3", "°C", 335, 172, 322, 95, 13, 1.2),
    Sensor("T_exhaust_4", "°C", 326, 168, 328, 88, 11, 1.2),
    Sensor("T_head", "°C", 92, 6, 24, 14, 45, 0.08),
    Sensor("T_intake", "°C", 28, 2, 9, 14, 35, 0.05),
    Sensor("T_turbine_out", "°C", 290, 140, 250, 70, 18, 1.0),
    Sensor("T_compressor_out", "°C", 34, 8, 70, 50, 22, 0.15),
    Sensor("T_catalyst", "°C", 380, 130, 240, 60, 60, 0.9),
    Sensor("T_fuel", "°C", 27, 3, 2, 7, 320, 0.03),
    Sensor("T_gearbox", "°C", 62, 16, 7, 11, 420, 0.04),
    Sensor("P_coolant", "bar", 1.1, 1.2, 0.05, 0.1, 2, 0.006),
    Sensor("P_rail", "bar", 60, 40, 150, 30, 0.5, 0.9),
    Sensor("P_exhaust", "kPa", 102, 8, 25, 95, 1, 0.5),
    Sensor("P_crankcase", "mbar", -14, 3, 9, 7, 3, 0.15),
    Sensor("P_cylinder_1", "bar", 18, 4, 88, 8, 0.3, 0.7),
    Sensor("P_cylinder_2", "bar", 19, 3, 87, 9, 0.3, 0.7),
    Sensor("P_cylinder_3", "bar", 18, 5, 89, 7, 0.3, 0.7),
    Sensor("P_cylinder_4", "bar", 17, 4, 90, 8, 0.3, 0.7),
    Sensor("Air_flow", "kg/h", 9, 45, 20, 620, 1, 1.4),
    Sensor("Coolant_flow", "l/min", 18, 165, 0, 4, 2, 0.5),
    Sensor("Oil_flow", "l/min", 6, 38, 0, 2, 2, 0.15),
    Sensor("Blow_by", "l/min", 9, 8, 34, 18, 6, 0.35),
    Sensor("N_turbo", "krpm", 14, 28, 110, 50, 2.5, 0.5),
    Sensor("Power", "kW", 0, 0, 0, 235, 0.2, 0.3),
    Sensor("Lambda", "", 1.01, 0, -0.02, -0.16, 1, 0.003),
    Sensor("NOx", "ppm", 120, 260, 1700, -300, 5, 14),
    Sensor("CO2", "%", 13.9, 0.2, 0.5, -1.6, 6, 0.03),
    Sensor("HC", "ppm", 900, -380, -300, 160, 6, 9),
    Sensor("Vib_head", "mm/s", 0.9, 5.5, 2.2, 0.8, 0.3, 0.1),
    Sensor("Vib_dyno", "mm/s", 0.4, 2.8, 0.3, 0.5, 0.3, 0.06),
    Sensor("Ignition_angle", "°CA", 14, 22, -19, 2, 0.4, 0.25),
    Sensor("Wastegate", "%", 96, -8, -52, 12, 1, 0.5),
    Sensor("U_battery", "V", 13.7, 0.5, 0, 0, 4, 0.02),
]


def sensors(number: int) -> list[Sensor]:
    """The first `number` sensors; past the engine's own, like ones at further positions."""
    chosen = _ENGINE[:number]
    random = np.random.default_rng(0)
    for position in count(2):
        if len(chosen) == number:
            break
        for sensor in _ENGINE[: number - len(chosen)]:
            speed, load, power, lag, noise = random.lognormal(0, 0.3, 5)
            chosen.append(
                replace(
                    sensor,
                    name=f"{sensor.name}_pos{position}",
                    by_speed=sensor.by_speed * speed,
                    by_load=sensor.by_load * load,
                    by_power=sensor.by_power * power,
                    lag_s=sensor.lag_s * lag,
                    noise=sensor.noise * noise,
                )
            )
    return chosen
