"""SQLite databases: every table, with its keys."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.documents import Document, ForeignKey, ReadOptions, ReadTable
from ...core.errors import Unreadable
from ..tables.grid import described
from ..tables.stored import write_stored


def read(path: Path, options: ReadOptions) -> Document:
    tables: list[ReadTable] = []
    notes: list[str] = []
    try:
        with _opened(path, options.scratch) as database:
            listed = database.execute("PRAGMA main.table_list").fetchall()
            names = sorted(row[1] for row in listed if row[2] in ("table", "virtual") and row[1][:7] != "sqlite_")
            for name in names:
                try:
                    tables.append(_table(database, name, names, options))
                except sqlite3.OperationalError as error:
                    notes.append(f'Table "{name}" cannot be read ({error}).')
    except sqlite3.Error as error:
        raise Unreadable(
            f"It is damaged, locked, encrypted or not an SQLite database ({error}). Save a plain copy, or exclude it."
        ) from error
    return Document(tables=tuple(tables), notes=tuple(notes))


@contextmanager
def _opened(path: Path, scratch: Path) -> Iterator[sqlite3.Connection]:
    """Even a reader of a write-ahead database makes files beside it, so that kind is read as fixed, or as a copy."""
    with path.open("rb") as file:
        write_ahead = file.read(20)[18:] == b"\2\2"
    log = path.with_name(f"{path.name}-wal")
    with TemporaryDirectory(dir=scratch) as folder:
        mode = "immutable=1" if write_ahead else "mode=ro"
        if write_ahead and log.exists():
            shutil.copyfile(log, Path(folder, "copy-wal"))
            path, mode = shutil.copyfile(path, Path(folder, "copy")), "mode=ro"
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")  # all tables as of one moment
            yield database


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _columns(database: sqlite3.Connection, table: str) -> list[tuple[str, str, int]]:
    """Each column's name, declared type and place in the primary key."""
    return database.execute("SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1", [table]).fetchall()


def _primary_key(database: sqlite3.Connection, table: str) -> tuple[str, ...]:
    return tuple(name.strip() for name, _, place in sorted(_columns(database, table), key=lambda c: c[2]) if place)


def _table(database: sqlite3.Connection, name: str, names: list[str], options: ReadOptions) -> ReadTable:
    columns = {column: declared for column, declared, _ in _columns(database, name)}
    query = f"SELECT {', '.join(map(_quoted, columns))} FROM {_quoted(name)}"
    table = write_stored(columns, lambda: database.execute(query), options.scratch)
    keys = tuple(_foreign_keys(database, name, names))
    return described(table, part=name, primary_key=_primary_key(database, name), foreign_keys=keys)


def _foreign_keys(database: sqlite3.Connection, name: str, names: list[str]) -> Iterator[ForeignKey]:
    """A declaration may spell names in another case, leave the column out, or name a table that is gone."""
    tables = {table.lower(): table for table in names}
    # One column of a key of several would join rows that do not belong together.
    query = 'SELECT "table", "from", "to" FROM pragma_foreign_key_list(?) GROUP BY id HAVING count(*) = 1 ORDER BY -id'
    for parent, column, to in database.execute(query, [name]).fetchall():
        if table := tables.get(parent.lower()):
            spelt = [other.strip() for other, _, _ in _columns(database, table) if to and other.lower() == to.lower()]
            for target in spelt if to else _primary_key(database, table)[:1]:
                yield ForeignKey(column=column.strip(), table=table, to=target)
