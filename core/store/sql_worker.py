"""The process that runs SQL. It answers each request with rows or an error, as plain values.

DuckDB here has no file access and locked settings. Each query gets a connection of its own, which holds only Arrow
datasets that are already cut to the caller's rows and columns.
"""

import json
import math
from datetime import date, time
from decimal import Decimal
from typing import Any

import duckdb
import pyarrow.dataset
from cachetools import LRUCache

from ..errors import RuleFault
from ..worker import serve
from .quoting import FILTERED, quoted

ENGINE_MEMORY = "1GB"
FILTERED_BYTES_KEPT = 256 << 20


class Engine:
    def __init__(self) -> None:
        self._database = duckdb.connect(
            config={
                "memory_limit": ENGINE_MEMORY,
                "temp_directory": "",
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "allow_community_extensions": False,
                "python_enable_replacements": False,
            }
        )
        self._database.execute("SET enable_external_access = false; SET lock_configuration = true")
        self._filtered: LRUCache[str, Any] = LRUCache(FILTERED_BYTES_KEPT, getsizeof=lambda rows: rows.nbytes + 1)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return self._run(request)
        except RuleFault as error:
            return {"error": str(error), "of_rule": True}
        except (duckdb.Error, ValueError, OverflowError) as error:
            return {"error": str(error)}
        except OSError:
            return {"error": "A table's data is no longer in the store. Ask again, or run `groundwell index`."}

    def _run(self, request: dict[str, Any]) -> dict[str, Any]:
        with self._connection(request["tables"]) as connection:
            result = connection.execute(request["sql"])
            columns = [column[0] for column in result.description]
            rows, room = [], request["characters"]
            fetched = result.fetchmany(request["limit"])
            for row in fetched:
                cells = [_cell(value) for value in row]
                room -= len(json.dumps(cells, ensure_ascii=False))
                if room < 0:
                    break
                rows.append(cells)
            total = len(fetched)
            more = total == request["limit"] and result.fetchone()
        if more:
            with self._connection(request["tables"]) as connection:
                total = connection.sql(request["sql"]).count("*").fetchall()[0][0]
        return {"columns": columns, "rows": rows, "total_rows": total, "truncated": total > len(rows)}

    def _connection(self, tables: list[dict[str, Any]]) -> duckdb.DuckDBPyConnection:
        connection = self._database.cursor()
        for table in tables:
            for each in table["uses"] if "union" in table else [table]:
                connection.register(each["name"], self._cut(each))
            if "union" in table:
                connection.execute(f"CREATE TEMP VIEW {quoted(table['name'])} AS {table['union']}")
        return connection

    def _cut(self, table: dict[str, Any]) -> Any:
        whole = pyarrow.dataset.dataset(table["file"], format="parquet")
        if not table["select"]:
            return whole.replace_schema(pyarrow.schema([whole.schema.field(name) for name in table["columns"]]))
        key = json.dumps(table)
        rows: Any = self._filtered.get(key)
        if rows is None:
            with self._connection(table["uses"]) as connection:
                connection.register(FILTERED, whole)
                try:
                    rows = connection.sql(table["select"], params=table["parameters"]).to_arrow_table()
                except duckdb.Error:
                    # DuckDB's own message could quote a hidden row or column.
                    raise RuleFault(f"The row rule of {table['name']} cannot be applied. Tell its owner.") from None
            if rows.nbytes < FILTERED_BYTES_KEPT:
                self._filtered[key] = rows
        return rows


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, date | time):
        return str(value)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.hex() if isinstance(value, bytes) else str(value)


if __name__ == "__main__":
    serve(Engine().answer)
