"""From a file's blocks to its cycles, holding only one cycle at a time."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.reader import MAX_VALUES_PER_CYCLE, Rows


def split_cycles(
    blocks: Iterator[Rows], cycle_column: int | None
) -> Iterator[tuple[str | None, Rows]]:
    """Each cycle's label in the cycle column, and its rows; without one, the file is a cycle."""
    label: str | None = None
    pieces: list[Rows] = []
    ended: set[str | None] = set()
    values = 0
    for block in blocks:
        for own_label, piece in _runs(block, cycle_column):
            if pieces and own_label != label:
                ended.add(label)
                yield label, _joined(pieces)
                values = 0
            if own_label in ended:
                raise InputError(
                    f"cycle {own_label} starts a second time at row {piece.numbers[0]}; "
                    "give each cycle its own number, and keep its rows together"
                )
            label = own_label
            pieces.append(piece)
            values += piece.table.num_rows * piece.table.num_columns
            if values > MAX_VALUES_PER_CYCLE:
                raise InputError(
                    f"a cycle has more than {MAX_VALUES_PER_CYCLE:,} values; "
                    "if the file holds many cycles, name their column with --cycle-column"
                )
    if pieces:
        yield label, _joined(pieces)


def _runs(block: Rows, cycle_column: int | None) -> Iterator[tuple[str | None, Rows]]:
    if not len(block.table):
        return
    if cycle_column is None:
        yield None, block
        return
    labels = block.table.column(cycle_column).combine_chunks()
    if (at := pc.index(pc.is_null(labels, nan_is_null=True), True).as_py()) >= 0:
        raise InputError(f"row {block.numbers[at]} has no value in the cycle column")
    changes = np.flatnonzero(pc.not_equal(labels[1:], labels[:-1]).to_numpy(zero_copy_only=False))
    for start, stop in pairwise([0, *(changes + 1).tolist(), len(labels)]):
        label = labels[start].as_py()
        if isinstance(label, float) and not label.is_integer():
            raise InputError(
                f"row {block.numbers[start]} has {label} in the cycle column, "
                "which should hold whole numbers or names"
            )
        yield str(int(label) if isinstance(label, float) else label), block.slice(start, stop)


def _joined(pieces: list[Rows]) -> Rows:
    """Empties `pieces`, so that the rows are not held twice."""
    table = pa.concat_tables([piece.table for piece in pieces], promote_options="permissive")
    numbers = np.concatenate([piece.numbers for piece in pieces])
    pieces.clear()
    return Rows(table, numbers)
