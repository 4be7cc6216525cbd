"""Runs on the connection that `db.upgrade` passes, or for `alembic` itself on `RIGWATCH_HOME`."""

from contextlib import nullcontext

from alembic import context

from rigwatch.core.home import Home
from rigwatch.db.database import connect
from rigwatch.db.tables import Base

given = context.config.attributes.get("connection")
with nullcontext(given) if given else connect(Home.locate().database).begin() as connection:
    context.configure(connection=connection, target_metadata=Base.metadata)
    context.run_migrations()
