"""The demo's three rigs."""

from rigwatch.core.simulation.engine import Rig
from rigwatch.core.simulation.faults import DeadSensor, Rise

DEMO_CYCLES = 120
DEMO_TARGET_HOURS = 500.0
DEMO_RIGS = {
    "Demo rig A": Rig(seed=1),
    "Demo rig B": Rig(seed=2, faults=(Rise("T_bearing_3", first_cycle=61),)),
    "Demo rig C": Rig(seed=3, faults=(DeadSensor("P_oil", first_cycle=97),)),
}
