"""What differs from one kind of database server to another. Each kind is a module with a DIALECT."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, inspect, types

# How long a server may take to accept a connection, and to give way when a table is locked.
CONNECT_SECONDS = 5
LOCK_SECONDS = 30

Family = Literal["exact", "float", "date", "timestamp", "boolean", "binary", "text"]


def reflected_columns(connection: Connection, schema: str | None, table: str) -> dict[str, Any]:
    return {column["name"]: column["type"] for column in inspect(connection).get_columns(table, schema)}


@dataclass(frozen=True)
class Dialect:
    driver: str
    """As SQLAlchemy names it."""
    connect_args: Mapping[str, object]
    begin: tuple[str, ...]
    """Statements that open one read-only transaction, in which every table is as of one moment."""
    as_text: Callable[[str, Any], tuple[str, Family]]
    """Given a quoted column and its SQLAlchemy type: SQL for its values as text, and what that text stands for."""
    is_denial: Callable[[Any], bool]
    """Whether a driver's error says that the user may not read a table."""
    columns: Callable[[Connection, str | None, str], dict[str, Any]] = reflected_columns
    """Given a schema and a table: its columns' names, each with its SQLAlchemy type."""
    duplicates: str | None = None
    """A query for the tables whose rows another table shows too."""


def family_of(declared: Any) -> Family:
    families: dict[Family, Any] = {
        "boolean": types.Boolean,
        "float": types.Float,
        "exact": (types.Integer, types.Numeric),
        "timestamp": types.DateTime,
        "date": types.Date,
        "binary": (types.LargeBinary, types.BINARY, types.VARBINARY),
    }
    return next((family for family, classes in families.items() if isinstance(declared, classes)), "text")
