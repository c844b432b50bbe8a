"""Runs guarded SQL in a warm worker process, which is killed when it passes a limit."""

import json
import re
import subprocess
import threading
import time
import weakref
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import psutil

from ..errors import GroundwellError, UsageError
from ..processes import module_command
from ..records import QueryResult
from .guard import tables_read
from .views import TableView, quoted

# MCP clients give up on a call at about a minute.
MAX_SECONDS = 30.0
MAX_MEMORY = 2 << 30
MAX_CHARACTERS = 4_000_000


class SqlRunner:
    """One query at a time; others wait their turn."""

    def __init__(self, seconds: float = MAX_SECONDS, memory: int = MAX_MEMORY) -> None:
        self._seconds, self._memory = seconds, memory
        self._lock = threading.Lock()
        self._worker: subprocess.Popen[bytes] | None = None

    def run(
        self, sql: str, tables: Mapping[str, TableView], limit: int, characters: int = MAX_CHARACTERS
    ) -> QueryResult:
        """At most `limit` rows, and fewer if they would pass so many characters."""
        read = [_request(tables[name], tables) for name in tables_read(sql, tables)]
        with self._lock:
            reply = self._exchange({"sql": sql, "tables": read, "limit": limit, "characters": characters})
        if "error" in reply:
            raise UsageError(" ".join(re.split(r"\n\s*LINE \d+:", reply["error"])[0].split())[:600])
        return QueryResult(sql=sql, **reply)

    def close(self) -> None:
        if self._worker:
            _stop(self._worker)
        self._worker = None

    def _exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        if not self._worker or self._worker.poll() is not None:
            command = module_command(f"{__package__}.sql_worker")
            self._worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            weakref.finalize(self, _stop, self._worker)
        worker = self._worker
        deadline = time.monotonic() + self._seconds
        with ThreadPoolExecutor(1) as pool:
            line = pool.submit(_send, worker, request)
            try:
                while not wait([line], timeout=0.02).done:
                    self._enforce_limits(worker, deadline)
            except BaseException:
                self.close()
                raise
        if not line.result():
            self.close()
            raise GroundwellError("The SQL engine stopped during this query. Try a simpler one.")
        reply: dict[str, Any] = json.loads(line.result())
        return reply

    def _enforce_limits(self, worker: subprocess.Popen[bytes], deadline: float) -> None:
        if time.monotonic() > deadline:
            raise UsageError(f"The query ran past the limit of {self._seconds:g} seconds. Filter or aggregate more.")
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(worker.pid).memory_info().rss > self._memory:
                raise UsageError(f"The query needs over {self._memory >> 20:,} MB of memory. Filter or aggregate more.")


def _send(worker: subprocess.Popen[bytes], request: dict[str, Any]) -> bytes:
    """The reply, or nothing if the worker died."""
    assert worker.stdin
    assert worker.stdout
    with suppress(OSError, ValueError):
        worker.stdin.write(json.dumps(request).encode() + b"\n")
        worker.stdin.flush()
        return worker.stdout.readline()
    return b""


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), worker:
        worker.kill()


def _request(view: TableView, tables: Mapping[str, TableView], outer: tuple[str, ...] = ()) -> dict[str, Any]:
    """Tells the worker how to cut one table, and the tables that its row filters read."""
    if view.name in outer:
        raise UsageError(f"The row rules of {' and '.join(outer)} depend on each other. Tell their owner.")
    columns = [column.name for column in view.columns]
    request: dict[str, Any] = {"name": view.name, "file": str(view.file), "columns": columns, "select": None}
    if view.row_filters:
        conditions = " AND ".join(f"({condition}\n)" for condition in view.row_filters)
        try:
            uses = tables_read(f"SELECT 1 WHERE {conditions}", tables)
        except UsageError:
            raise UsageError(f"The row rule of {view.name} cannot be applied. Tell its owner.") from None
        request |= {
            "select": f"SELECT {', '.join(map(quoted, columns))} FROM {quoted(view.name)} WHERE {conditions}",
            "parameters": dict(view.attributes),
            "uses": [_request(tables[name], tables, (*outer, view.name)) for name in uses],
        }
    return request
