"""The correlation-difference matrix (Suschnigg et al. 2020, section 6.2)."""

from collections.abc import Callable

from rigwatch.core.actions.matrix import CorrelationMatrix
from rigwatch.ui.components import mount, packed


def difference_matrix(
    matrix: CorrelationMatrix,
    names: dict[int, str],
    chosen: list[int],
    on_choose: Callable[[list[int]], None],
) -> None:
    data = {
        "ids": matrix.channel_ids,
        "names": [names.get(channel_id, "") for channel_id in matrix.channel_ids],
        "reference": packed(matrix.reference, "f4"),
        "cycle": packed(matrix.cycle, "f4"),
        "chosen": chosen,
    }
    mount("matrix", "matrix", data, choose=on_choose)
