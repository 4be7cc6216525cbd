"""Cycles' profiles on disk. They are a cache: one that is lost is made again from the samples."""

import os
import zipfile
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.profile import FORMAT, Profile

# A smaller cycle is read as quickly as its profile would be.
LEAST_VALUES = 100_000


def profile_path(arrays: Path, samples: Path, left_out: Collection[str]) -> Path:
    variant = zlib.crc32(repr(sorted(left_out)).encode())
    return arrays / "profiles" / f"{samples.stem}-{FORMAT}-{variant}.npz"


def read_profile(path: Path, layout: Layout, keys: Sequence[str]) -> Profile | None:
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
        row_of = {key: row for row, key in enumerate(arrays["keys"].tolist())}
        return Profile.from_arrays(layout, arrays, [row_of[key] for key in keys])
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        return None


def write_profile(path: Path, profile: Profile, keys: Sequence[str]) -> None:
    if profile.samples * len(keys) >= LEAST_VALUES:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(unfinished, allow_pickle=False, keys=np.array(keys), **profile.arrays())
        unfinished.replace(path)
