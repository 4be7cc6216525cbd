"""Moving many rows at once, as Arrow tables."""

from typing import TYPE_CHECKING, Any

from duckdb_sqlalchemy.bulk import insert_from_arrow
from sqlalchemy import Select, Table
from sqlalchemy.orm import Session

if TYPE_CHECKING:
    import pyarrow as pa


def insert_all(session: Session, table: Table, rows: "pa.Table") -> None:
    if len(rows):
        insert_from_arrow(session.connection(), table, rows)


def fetch_all(session: Session, query: Select[Any]) -> "pa.Table":
    result: Any = session.connection().execute(query, execution_options={"duckdb_arrow": True})
    return result.arrow
