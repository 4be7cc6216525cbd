"""Loading slow libraries and compiled kernels before the first click needs them."""

import gc

import numpy as np

from rigwatch.core.cycles import forest
from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.ordering import worst_in_order


def warm_up() -> None:
    worst_in_order(np.eye(3), most=3)
    time_s = np.arange(3.0)
    Cycle.from_columns(Layout(("any",)), time_s, [time_s])
    forest.leaves(forest.single_leaf(), np.zeros((1, 1), dtype=np.float32))
    # The libraries stay for good, and walking their objects would stall a click now and then.
    gc.freeze()
