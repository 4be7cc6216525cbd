"""Moving many rows at once, as Arrow tables."""

import warnings
from typing import TYPE_CHECKING, Any

from duckdb_sqlalchemy.bulk import insert_from_arrow
from sqlalchemy import Select, Table
from sqlalchemy.orm import Session

if TYPE_CHECKING:
    import pyarrow as pa

# The way that avoids the copy cannot take SQLAlchemy's queries, and the copy is small.
warnings.filterwarnings("ignore", "Arrow output on a DB-API result makes an extra copy")


def insert_all(session: Session, table: Table, rows: "pa.Table") -> None:
    if len(rows):
        insert_from_arrow(session.connection(), table, rows)


def fetch_all(session: Session, query: Select[*tuple[Any, ...]]) -> "pa.Table":
    result: Any = session.connection().execute(query, execution_options={"duckdb_arrow": True})
    return result.arrow
