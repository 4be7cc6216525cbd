"""The one open database, with many readers and one writer at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, Row, create_engine
from sqlalchemy.orm import Session

__all__ = ["AnyRow", "Database", "Session", "connect"]

AnyRow = Row[*tuple[Any, ...]]

_SETTINGS = {
    "memory_limit": "1GB",
    # Extensions would be fetched from the internet.
    "autoinstall_known_extensions": False,
    # With zstd, reading one BLOB unpacks two thousand: 15 ms in place of 0.4.
    "zstd_min_string_length": 2**30,
}


def connect(path: Path, read_only: bool = False, **options: Any) -> Engine:
    return create_engine(
        URL.create("duckdb", database=str(path)),
        connect_args={"config": dict(_SETTINGS), "read_only": read_only},
        **options,
    )


class Database:
    def __init__(self, path: Path) -> None:
        self.engine = connect(path, max_overflow=-1)
        # DuckDB fails concurrent updates of one row instead of queueing them.
        self._write_lock = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent snapshot. The rows that it loads stay usable afterwards."""
        with Session(self.engine, autoflush=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, committed if the block ends without an error."""
        with self._write_lock, Session(self.engine, expire_on_commit=False) as session:
            yield session
            session.commit()

    def close(self) -> None:
        with self._write_lock:
            self.engine.dispose()
