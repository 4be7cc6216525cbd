"""Named plain arrays, kept in their row when small and as a file when large. Never pickles."""

import io
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rigwatch.core.errors import StorageError
from rigwatch.core.samples.files import write_immutable

Arrays = dict[str, np.ndarray]

# Large BLOBs make the database slow to write and to back up.
MAX_INLINE_BYTES = 16_384


class StoredArrays(NamedTuple):
    """Exactly one of the two is set."""

    inline: bytes | None
    file: str | None


def save_arrays(folder: Path, arrays: Arrays) -> StoredArrays:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    if buffer.tell() <= MAX_INLINE_BYTES:
        return StoredArrays(buffer.getvalue(), None)
    return StoredArrays(None, write_immutable(folder, buffer.getbuffer(), ".npz"))


def load_arrays(folder: Path, stored: StoredArrays) -> Arrays:
    return (
        _load_file(folder / stored.file) if stored.file else _load(io.BytesIO(stored.inline or b""))
    )


@lru_cache(maxsize=16)
def _load_file(path: Path) -> Arrays:
    try:
        return _load(path)
    except (OSError, EOFError, ValueError, zipfile.BadZipFile) as error:
        raise StorageError(f"The result file {path} is missing or damaged.") from error


def _load(source: Path | io.BytesIO) -> Arrays:
    with np.load(source, allow_pickle=False) as archive:
        return {name: archive[name] for name in archive.files}
