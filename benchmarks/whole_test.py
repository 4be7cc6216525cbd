"""Whole simulated tests through the command line: time, and the memory of a worker.

python benchmarks/whole_test.py FOLDER [full|long|many]...

The files, and a home for each size, stay in FOLDER, where `clicks.py` uses them.
"""

import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from measuring import print_table, run_command

from rigwatch.core.simulation import Rig, Rise

# Cycles, channels, samples, and cycles a file.
SIZES = {
    "full": (30, 480, 84_000, 5),
    "long": (860, 480, 2_000, 1),
    "many": (10_000, 16, 100, 1_000),
}


def write_file(folder: Path, size: str, first: int) -> None:
    cycles, channels, samples, in_file = SIZES[size]
    rig = Rig(channels, samples, seed=7, faults=(Rise("T_bearing_3", cycles * 6 // 10),))
    writer = None
    for number in range(first, first + in_file):
        table = rig.cycle(number).table().append_column("cycle", pa.array(np.full(samples, number)))
        writer = writer or pq.ParquetWriter(folder / f"from_{first}.parquet", table.schema)
        writer.write_table(table)
    if writer:
        writer.close()


def steps(folder: Path, size: str) -> Iterator[tuple[str, float, float]]:
    cycles, _, _, in_file = SIZES[size]
    files, home = folder / f"{size}-files", folder / f"{size}-home"
    if not files.exists():
        files.mkdir(parents=True)
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(write_file, files, size), range(1, cycles + 1, in_file)))
    shutil.rmtree(home, ignore_errors=True)
    for step, arguments in {
        "import": ("import", size, files, "--cycle-column", "cycle"),
        "import again": ("import", size, files),
        "analyse": ("analyse", size),
        "analyse again": ("analyse", size),
        "status": ("status",),
        "export scores": ("export", size, "scores"),
        "--help": ("status", "--help"),
    }.items():
        yield step, *run_command(home, *arguments)


if __name__ == "__main__":
    for size in sys.argv[2:] or SIZES:
        title = "{:,} cycles × {} channels × {:,} samples".format(*SIZES[size])
        print_table(
            title, ["Command", "Seconds", "Largest worker, MB"], steps(Path(sys.argv[1]), size)
        )
