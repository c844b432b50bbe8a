"""Runs guarded SQL in warm worker processes. One is killed when its query passes a limit or is cancelled."""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import GroundwellError, RuleFault, UsageError
from ..pool import Pool
from ..records import QueryResult
from ..request import current_request
from ..slots import Busy
from ..text.normal import fold
from ..worker import Crashed, OutOfMemory, OutOfTime, module_command
from .guard import tables_read
from .quoting import FILTERED, literal, quoted
from .views import TableView

# MCP clients give up on a call at about a minute.
MAX_SECONDS = 30.0
MAX_MEMORY = 2 << 30
MAX_CHARACTERS = 4_000_000
# The fewest that leave a caller a second query, and two more callers one each. Each may grow to MAX_MEMORY.
WORKERS = 4
# With MAX_SECONDS, this is still within that minute.
WAIT_SECONDS = 20.0


class SqlRunner:
    """Thread-safe. A few queries run at once, at most half of them for one caller, and the others wait their turn."""

    def __init__(self, seconds: float = MAX_SECONDS, memory: int = MAX_MEMORY) -> None:
        self._seconds, self._memory = seconds, memory
        self._pool = Pool[dict[str, Any]](module_command(f"{__package__}.sql_worker"), WORKERS)

    def run(
        self, sql: str, tables: Mapping[str, TableView], limit: int, characters: int = MAX_CHARACTERS
    ) -> QueryResult:
        """At most `limit` rows, and fewer if they would pass so many characters."""
        read = [_request(tables[name]) for name in tables_read(sql, tables)]
        reply = self._exchange({"sql": sql, "tables": read, "limit": limit, "characters": characters})
        if "error" in reply:
            kind = RuleFault if reply.get("of_rule") else UsageError
            raise kind(" ".join(re.split(r"\n\s*LINE \d+:", reply["error"])[0].split())[:600])
        return QueryResult(sql=sql, **reply)

    def warm(self) -> None:
        self._pool.warm({"sql": "SELECT 1", "tables": [], "limit": 1, "characters": MAX_CHARACTERS})

    def close(self) -> None:
        self._pool.close()

    def _exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        asking = current_request()
        try:
            with self._pool.lent(asking, WAIT_SECONDS) as worker:
                return worker.call(request, seconds=self._seconds, memory=self._memory, check=asking.check)
        except Busy:
            raise Busy(
                f"The query waited {WAIT_SECONDS:g} seconds for others to end, and was not run. "
                "Try again, with fewer at once."
            ) from None
        except OutOfTime:
            fault = f"The query ran past the limit of {self._seconds:g} seconds."
        except OutOfMemory:
            fault = f"The query needs over {self._memory >> 20:,} MB of memory."
        except Crashed:
            raise GroundwellError("The SQL engine stopped during this query. Try a simpler one.") from None
        raise UsageError(f"{fault} Filter or aggregate more.")


def _request(view: TableView) -> dict[str, Any]:
    """Tells the worker how to cut one table, and the tables that its row filters read."""
    columns = [column.name for column in view.columns]
    request: dict[str, Any] = {"name": view.name, "file": str(view.file), "columns": columns, "select": None}
    if view.parts:
        return request | _of_union(view)
    if view.row_filters:
        conditions = " AND ".join(f"({condition}\n)" for condition in view.row_filters)
        request |= {
            "select": f"SELECT {', '.join(map(quoted, columns))} FROM {quoted(FILTERED)} WHERE {conditions}",
            "parameters": dict(view.attributes),
            "uses": [_request(used) for used in view.filter_tables],
        }
    return request


def _of_union(union: TableView) -> dict[str, Any]:
    selects, uses = [], list[dict[str, Any]]()
    for label, part in union.parts:
        uses.append(_request(part) | {"name": f"{union.name} {len(uses)}"})
        own = {fold(column.name): column.name for column in part.columns}
        cells = [literal(label), *(quoted(own[fold(column.name)]) for column in union.columns[1:])]
        typed = (f"CAST({cell} AS {c.type}) AS {quoted(c.name)}" for cell, c in zip(cells, union.columns, strict=True))
        selects.append(f"SELECT {', '.join(typed)} FROM {quoted(uses[-1]['name'])}")
    return {"union": " UNION ALL ".join(selects), "uses": uses}
