"""How well faults are found and how seldom health is taken for one, with the default settings.

python benchmarks/accuracy.py [hydraulic|wear|planted|healthy|nuisance]...

`hydraulic` and `wear` read public data from the folder in RIGWATCH_DATA. The rest is simulated.
"""

import sys

import public_data
import simulated_rigs

PARTS = {
    "hydraulic": public_data.hydraulic,
    "wear": public_data.wear,
    "planted": simulated_rigs.planted,
    "healthy": simulated_rigs.healthy,
    "nuisance": simulated_rigs.nuisance,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
