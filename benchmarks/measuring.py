"""Timing, memory and printing, shared by the benchmarks."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil

Result = TypeVar("Result")

RIGWATCH = [sys.executable, "-P", "-m", "rigwatch"]


def cpu_seconds(work: Callable[[], Result], repeats: int = 5) -> tuple[float, Result]:
    """The least CPU time of several runs, and the last result."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        times.append(time.process_time() - started)
    return min(times), result


def run_command(home: Path, *arguments: object) -> tuple[float, float]:
    """Wall seconds, and the largest resident size of any worker in MB."""
    started, peak = time.perf_counter(), 0
    command = [*RIGWATCH, *map(str, arguments), "--home", str(home)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                workers = psutil.Process(process.pid).children()
                peak = max([peak, *(worker.memory_info().rss for worker in workers)])
            time.sleep(0.03)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, peak / 1e6


def print_table(title: str, headers: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}")
    for row in rows:
        cells = [
            (f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3g}")
            if isinstance(cell, float)
            else str(cell)
            for cell in row
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
