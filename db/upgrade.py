"""Bringing a home's database to this release's schema."""

import time
from pathlib import Path

from sqlalchemy import Connection, NullPool, text
from sqlalchemy.exc import DBAPIError

from rigwatch.core.errors import StorageError
from rigwatch.core.home import Home
from rigwatch.db.database import connect

MIGRATIONS = Path(__file__).parents[1] / "migrations"


def upgrade(home: Home, migrations: Path = MIGRATIONS) -> None:
    """Migrate after a backup. A database from a newer release is refused, and not written to."""
    # The file names give the revisions, which spares most starts the import of Alembic.
    known = sorted(path.name[:4] for path in migrations.glob("versions/[0-9]*.py"))
    revision = _revision(home)
    if revision == known[-1]:
        return
    if revision is not None and revision not in known:
        raise StorageError(
            f"{home.root} was written by a newer Rigwatch (schema {revision}); "
            "upgrade Rigwatch to open it. Nothing was changed."
        )
    from alembic import command
    from alembic.config import Config

    with connect(home.database, poolclass=NullPool).connect() as connection:
        if revision is not None:
            stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
            back_up(connection, home.backups / f"schema-{revision}-{stamp}.duckdb")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations).replace("%", "%%"))
        with connection.begin():
            command.upgrade(config, "head")
        connection.exec_driver_sql("CHECKPOINT")
        connection.commit()


def back_up(connection: Connection, target: Path) -> None:
    """Through DuckDB itself, because copying the file would drop this process's lock on it."""
    target.parent.mkdir(exist_ok=True)
    unfinished = target.with_suffix(".part")
    unfinished.unlink(missing_ok=True)
    quoted = str(unfinished).replace("'", "''")
    for statement in (
        f"ATTACH '{quoted}' AS backup",
        "COPY FROM DATABASE rigwatch TO backup",
        "DETACH backup",
    ):
        connection.exec_driver_sql(statement)
        connection.commit()
    unfinished.replace(target)


def _revision(home: Home) -> str | None:
    if not home.database.exists():
        return None
    versioned = "SELECT count(*) FROM duckdb_tables() WHERE table_name = 'alembic_version'"
    try:
        with connect(home.database, read_only=True, poolclass=NullPool).connect() as connection:
            if not connection.scalar(text(versioned)):
                return None
            return connection.scalar(text("SELECT version_num FROM alembic_version"))
    except DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        raise StorageError(
            f"{home.database} cannot be opened, and was not changed: {cause}"
        ) from error
