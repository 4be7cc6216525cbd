"""Which reader takes which file."""

from pathlib import Path

from rigwatch.core.errors import InputError
from rigwatch.core.ingest.delimited import read_delimited
from rigwatch.core.ingest.parquet import read_parquet
from rigwatch.core.ingest.reader import Reader

READERS: dict[str, Reader] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".csv.gz": read_delimited,
    ".parquet": read_parquet,
}


def is_readable(path: Path) -> bool:
    return path.name.lower().endswith(tuple(READERS))


def reader_for(path: Path) -> Reader:
    for ending, reader in READERS.items():
        if path.name.lower().endswith(ending):
            return reader
    raise InputError(f"its type is not one of {', '.join(READERS)}")
