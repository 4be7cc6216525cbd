"""What commands print: results to standard output, and all else to standard error."""

import sys
from datetime import UTC, datetime
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from rigwatch.core.errors import RigwatchError
from rigwatch.core.words import ago, quantity
from rigwatch.server.connection import Connection

_LIGHT_STYLES = {"red": "bold red", "amber": "yellow", "green": "green", "grey": "dim"}


def follow(connection: Connection, job_id: int) -> dict[str, Any]:
    """Wait for a job, with a progress bar on a terminal. Ctrl-C cancels it."""
    job = connection.call("get_job", job_id=job_id)
    connection.see_to(job)
    console = Console(stderr=True)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        try:
            while not job["finished"]:
                bar.update(task, completed=job["progress"], description=job["message"])
                job = connection.call("get_job", job_id=job_id, wait_s=0.25)
        except KeyboardInterrupt:
            connection.call("cancel_job", job_id=job_id)
            raise
    if job["state"] == "cancelled":
        raise RigwatchError("The job was cancelled.")
    return job


def write_bytes(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def print_status(tests: list[dict[str, Any]]) -> None:
    if not tests:
        print("There are no tests yet; try `rigwatch demo` or `rigwatch import`.", file=sys.stderr)
    rows = [
        [
            Text(test["name"]),
            Text(test["light"], _LIGHT_STYLES[test["light"]]),
            Text(_reason(test)),
            Text(f"{test['cycles']:,}"),
            Text(quantity(test["hours"]) if test["hours"] else ""),
            Text(_age(test["newest_data"])),
        ]
        for test in tests
    ]
    print_table(["name", "light", "reason", "cycles", "hours", "newest data"], rows)


def print_table(headers: list[str], rows: list[list[Text]]) -> None:
    table = Table(*headers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    # Into a pipe, each row stays on one line.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def _reason(test: dict[str, Any]) -> str:
    notes = [
        *(f"{name} is left out" for name in test["left_out"].values()),
        test["activity"],
        "Simulated" if test["simulated"] else None,
    ]
    return " ".join([test["reason"], *(f"{note}." for note in notes if note)])


def _age(moment: str | None) -> str:
    return (
        ago((datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds()) if moment else ""
    )
