import shutil

import duckdb
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from rigwatch.core.actions.site import open_site
from rigwatch.core.errors import StorageError
from rigwatch.core.home import Home
from rigwatch.db.tables import Base, Dataset
from rigwatch.db.upgrade import MIGRATIONS, upgrade

HEAD = max(path.name[:4] for path in MIGRATIONS.glob("versions/0*.py"))


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "it's 100% home")
    with open_site(home) as site, site.database.write() as session:
        session.add(Dataset(name="rig"))
    return home


def with_next_migration(tmp_path, last_step="pass"):
    folder = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    (folder / "versions" / "9999_next.py").write_text(
        "from alembic import op\n"
        f"revision, down_revision = '9999', '{HEAD}'\n"
        "def upgrade():\n"
        "    op.execute('ALTER TABLE datasets ADD COLUMN team INTEGER DEFAULT 7')\n"
        f"    {last_step}\n"
    )
    return folder


def query(path, sql):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.sql(sql).fetchall()


def contents(home):
    return {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file()}


def test_the_migrations_make_the_tables_that_the_code_declares(home):
    with open_site(home) as site, site.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
    assert not home.backups.exists()


def test_a_migration_follows_a_backup_that_opens(home, tmp_path):
    upgrade(home, with_next_migration(tmp_path))
    assert query(home.database, "SELECT name, team FROM datasets") == [("rig", 7)]
    [backup] = home.backups.iterdir()
    backup.replace(home.database)
    with open_site(home) as site, site.database.write() as session:
        session.add(Dataset(name="second"))
    assert query(home.database, "SELECT name FROM datasets ORDER BY id") == [("rig",), ("second",)]


def test_a_migration_that_fails_changes_nothing(home, tmp_path):
    with pytest.raises(ZeroDivisionError):
        upgrade(home, with_next_migration(tmp_path, "1 / 0"))
    assert query(home.database, "FROM alembic_version") == [(HEAD,)]
    assert ("team",) not in query(home.database, "SELECT column_name FROM (DESCRIBE datasets)")


@pytest.mark.parametrize("fault", ["newer Rigwatch", "cannot be opened"])
def test_a_newer_or_damaged_home_is_refused_untouched(home, tmp_path, fault):
    if fault == "newer Rigwatch":
        upgrade(home, with_next_migration(tmp_path))
    else:
        home.database.write_bytes(b"not a database" * 1000)
    before = contents(home)
    with pytest.raises(StorageError, match=fault), open_site(home):
        pass
    assert contents(home) == before
