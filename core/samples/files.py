"""Writing a file so that it is whole on disk before any row points to it."""

import hashlib
import os
from pathlib import Path


def write_immutable(folder: Path, content: bytes | memoryview, suffix: str) -> str:
    """Store `content` under a name made from it, so that writing it twice is harmless."""
    name = hashlib.sha256(content).hexdigest()[:32] + suffix
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = folder / f"{name}.{os.getpid()}.part"
    with unfinished.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(folder / name)
    return name


def sync_folder(folder: Path) -> None:
    """Make new names in `folder` survive a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
