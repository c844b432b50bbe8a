"""A database server as a connector: one source, read whole in one read-only transaction."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ...core.documents import Document, ForeignKey, ReadOptions, ReadTable
from ...core.errors import UsageError
from ...core.origins import Origin
from ...core.progress import Progress
from ..entries import Entry, Listing, Run, Unreachable
from ..parsing import is_disk_fault
from ..tables.header import distinct
from .columns import Watched, write_rows
from .dialect import Dialect
from .row_text import row_text

# The module for each scheme of a URL.
_DIALECTS = {"postgresql": "postgresql", "postgres": "postgresql", "mysql": "mysql", "mariadb": "mysql"}
# Cells fetched from the server at a time.
BATCH_CELLS = 50_000

log = logging.getLogger("groundwell")

Table = tuple[str | None, str]
"""Its schema, or None for the default one, and its name."""


def list_database(origin: Origin, run: Run) -> Listing:
    try:
        url = sa.make_url(origin.database or "")
        module = _DIALECTS[url.get_backend_name()]
    except (KeyError, ValueError, sa.exc.ArgumentError):
        schemes = ", ".join(f"{scheme}://" for scheme in _DIALECTS)
        raise UsageError(f"The database of '{origin.name}' must be a URL that starts with one of {schemes}.") from None
    dialect: Dialect = import_module(f".{module}", __package__).DIALECT
    shown = sa.URL.create(url.get_backend_name(), host=url.host, port=url.port, database=url.database)
    now = datetime.now(UTC)
    read = partial(_read, origin, url.set(drivername=dialect.driver), dialect, run.progress)
    # A row that says "valid until" speaks for itself, not for the database.
    return Listing([Entry(origin.name, now.isoformat(), str(shown), read, dated=False)], fetched=now)


def _read(origin: Origin, url: sa.URL, dialect: Dialect, progress: Progress, options: ReadOptions) -> Document:
    with _connect(origin, url, dialect) as connection, warnings.catch_warnings():
        # SQLAlchemy warns of each type that it does not know. Those are read as text.
        warnings.simplefilter("ignore", sa.exc.SAWarning)
        try:
            tables, notes = _Snapshot(connection, dialect, options.scratch, origin.name, progress).of(origin.tables)
        except Exception as error:
            if is_disk_fault(error):
                raise
            # The server's words may name a table or quote a value, and every user of the source sees the reason.
            cause = getattr(error, "orig", error)
            log.warning("Reading %s failed: %s", origin.name, str(cause).partition("\n")[0])
            raise Unreachable(f"Reading it failed part of the way ({type(cause).__name__}).") from None
    blocks, more_notes = row_text(tables, origin.text_columns)
    return Document(blocks=tuple(blocks), tables=tuple(tables), notes=(*notes, *more_notes))


def _connect(origin: Origin, url: sa.URL, dialect: Dialect) -> sa.Connection:
    password = os.environ.get(origin.password_env) if origin.password_env else None
    if origin.password_env and password is None:
        # The setting is not quoted: someone may have put the password itself there.
        raise Unreachable("The environment variable that its password_env names is not set.")
    arguments = {key: value for key, value in dialect.connect_args.items() if key not in url.query}
    if password:
        arguments["password"] = password
    try:
        return sa.create_engine(url, connect_args=arguments, poolclass=sa.NullPool).connect()
    except (sa.exc.SQLAlchemyError, OSError, TypeError, ValueError, RuntimeError) as error:
        said = str(getattr(error, "orig", error))
        said = (said.replace(password, "…") if password else said).partition("\n")[0]
        raise Unreachable(f"No connection could be made ({said[:300]}).") from None


class _Snapshot:
    def __init__(
        self, connection: sa.Connection, dialect: Dialect, scratch: Path, name: str, progress: Progress
    ) -> None:
        self._connection, self._dialect, self._scratch = connection, dialect, scratch
        self._report = partial(progress, f"Reading {name}")
        self._quote = connection.dialect.identifier_preparer.quote_identifier
        for statement in dialect.begin:
            connection.exec_driver_sql(statement)
        self._inspector = sa.inspect(connection)

    def of(self, wanted: Sequence[str] | None) -> tuple[list[ReadTable], list[str]]:
        """The tables, and notes on those that are missing."""
        found = {name: self._find(name) for name in wanted} if wanted is not None else self._all()
        notes = [f'Table "{name}" does not exist, or may not be read.' for name, table in found.items() if not table]
        chosen, tables = list(dict.fromkeys(filter(None, found.values()))), []
        for done, table in enumerate(chosen):
            try:
                with self._connection.begin_nested():
                    tables.append(self._table(table, partial(self._report, done, len(chosen))))
            except (sa.exc.DBAPIError, sa.exc.UnreflectableTableError) as error:
                if isinstance(error, sa.exc.DBAPIError) and not self._dialect.is_denial(error.orig):
                    raise
                notes.append(f'Table "{self._part(*table)}" may not be read by this database user.')
        self._report(len(chosen), len(chosen))
        return [table for table in tables if table], notes

    def _all(self) -> dict[str, Table | None]:
        query = self._dialect.duplicates
        duplicates = set(self._connection.exec_driver_sql(query).scalars()) if query else set()
        return {name: (None, name) for name in sorted(self._inspector.get_table_names()) if name not in duplicates}

    def _find(self, name: str) -> Table | None:
        schema, _, rest = name.partition(".")
        choices: list[Table] = [(None, name)]
        if rest and schema in self._inspector.get_schema_names():
            choices.append((None if schema == self._inspector.default_schema_name else schema, rest))
        return next((table for table in choices if table[1] in self._names(table[0])), None)

    def _names(self, schema: str | None) -> list[str]:
        names = self._inspector.get_table_names(schema) + self._inspector.get_view_names(schema)
        with suppress(NotImplementedError):
            names += self._inspector.get_materialized_view_names(schema)
        return names

    def _part(self, schema: str | None, name: str) -> str:
        return name if schema in (None, self._inspector.default_schema_name) else f"{schema}.{name}"

    def _table(self, table: Table, report: Callable[[], None]) -> ReadTable | None:
        if not (declared := self._dialect.columns(self._connection, *table)):
            return None
        names = dict(zip(declared, distinct([name.strip() for name in declared]), strict=True))
        selected, columns = [], []
        for name, kind in declared.items():
            text, family = self._dialect.as_text(self._quote(name), kind)
            selected.append("NULL" if family == "binary" else text)
            columns.append(Watched(names[name], family, max(0, getattr(kind, "scale", 0) or 0)))
        query = f"SELECT {', '.join(selected)} FROM {'.'.join(self._quote(part) for part in table if part)}"
        read = write_rows(columns, self._batches(query, len(columns), report), self._scratch)
        keys = self._keys(*table, names) if table[1] in self._inspector.get_table_names(table[0]) else {}
        return replace(read, shape=read.shape.model_copy(update={"part": self._part(*table), **keys}))

    def _keys(self, schema: str | None, table: str, names: Mapping[str, str]) -> dict[str, object]:
        primary = self._inspector.get_pk_constraint(table, schema)["constrained_columns"]
        foreign = [
            ForeignKey(column=names[column], table=self._part(key["referred_schema"], key["referred_table"]), to=to)
            for key in self._inspector.get_foreign_keys(table, schema)
            # One column of a key of several would join rows that do not belong together.
            if len(key["constrained_columns"]) == 1
            for column, to in zip(key["constrained_columns"], key["referred_columns"], strict=True)
        ]
        return {"primary_key": tuple(names[column] for column in primary), "foreign_keys": tuple(foreign)}

    def _batches(self, query: str, width: int, report: Callable[[], None]) -> Iterator[Sequence[Sequence[Any]]]:
        with self._connection.exec_driver_sql(query, execution_options={"stream_results": True}) as result:
            for rows in result.partitions(max(1, BATCH_CELLS // width)):
                report()
                yield rows
