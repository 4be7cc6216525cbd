"""Where a site keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import BaseFileLock, FileLock

from rigwatch.core.errors import StorageError

HOME_VARIABLE = "RIGWATCH_HOME"


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls, folder: Path | str | None = None) -> "Home":
        """The given folder, else `RIGWATCH_HOME`, else the platform's user data folder."""
        chosen = (
            folder
            or os.environ.get(HOME_VARIABLE)
            or platformdirs.user_data_dir("rigwatch", appauthor=False)
        )
        return cls(Path(chosen).expanduser().resolve())

    def owner_lock(self) -> BaseFileLock:
        """DuckDB lets one process open the file. Whoever holds this lock is that process."""
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.root / "owner.lock").open("a").close()
        except OSError as error:
            raise StorageError(f"{self.root} cannot be a home folder: {error.strerror}.") from error
        # One lock a process, so that a command can go on holding it while it opens the site.
        return FileLock(self.root / "owner.lock", is_singleton=True, thread_local=False)

    @property
    def database(self) -> Path:
        return self.root / "rigwatch.duckdb"

    @property
    def address(self) -> Path:
        """The running site's URL and token, readable by its owner only."""
        return self.root / "site.json"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def uploads(self) -> Path:
        """Uploaded files that wait for their import."""
        return self.root / "uploads"

    @property
    def staging(self) -> Path:
        """Sample files that workers have written and no row points to yet."""
        return self.root / "staging"

    # Folders are named by id, so that nothing a user types becomes part of a path.
    def samples(self, dataset_id: int) -> Path:
        return self.root / "samples" / str(dataset_id)

    def arrays(self, dataset_id: int) -> Path:
        return self.root / "arrays" / str(dataset_id)
