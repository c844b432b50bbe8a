"""A Service kept current in the background, for servers."""

import logging
import threading
import time
from collections.abc import Mapping
from datetime import date
from typing import Any

from ..core.errors import GroundwellError
from ..core.progress import Progress, silent
from ..tools.toolbox import Arguments, Result, Tool, Toolbox
from .service import Service

# How long a request waits for the first reading of the folder, and then for a model. Clients give up at 60 seconds.
READING_PATIENCE = 25.0
MODEL_PATIENCE = 20.0
# A folder this small is walked on every request, in a few milliseconds, so no answer lags behind an edit.
WALKED_EACH_TIME = 300
# Some file systems send no events, so the folder is also walked this often.
RESCAN_MS = 60_000

log = logging.getLogger("groundwell")


class _Stopped(Exception):
    pass


class LiveService:
    """One thread follows the folder and another fills in vectors, so an edit never waits for embedding."""

    def __init__(self, service: Service) -> None:
        self.service = service
        service.models.patience = MODEL_PATIENCE
        self._stop, self._read_once, self._changed = threading.Event(), threading.Event(), threading.Event()
        self._stage: tuple[str, int, int | None] = ("Reading files", 0, None)
        self._files: int | None = None
        self._seen: object = None
        self._failure: GroundwellError | None = None
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._follow, self._embed)]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._changed.set()
        for thread in self._threads:
            thread.join(timeout=1)
        self.service.close()

    def call(
        self, tool: Tool[Arguments, Result], given: Mapping[str, Any], user: str | None, progress: Progress = silent
    ) -> Result:
        arguments = tool.parse(given)
        return tool.run(self.toolbox(user, getattr(arguments, "as_of", None), progress), arguments)

    def toolbox(self, user: str | None, day: date | None = None, progress: Progress = silent) -> Toolbox:
        deadline = time.monotonic() + READING_PATIENCE
        while not self._read_once.wait(0.25) and time.monotonic() < deadline:
            progress(*self._stage)
        if self._failure or (self._files is not None and self._files <= WALKED_EACH_TIME):
            self._sync()
        if self._failure:
            raise self._failure
        return self.service.toolbox(user, day, progress, reading=not self._read_once.is_set())

    def _report(self, stage: str, done: int, total: int | None) -> None:
        if self._stop.is_set():
            raise _Stopped
        self._stage = (stage, done, total)

    def _sync(self) -> None:
        try:
            self._files, self._failure = self.service.sync(self._report), None
            if (manifest := self.service.store.manifest()) is not self._seen:
                self._seen = manifest
                self._changed.set()
        except GroundwellError as error:
            self._failure = error

    def _follow(self) -> None:
        from watchfiles import watch

        store = str(self.service.store.location)
        polling = False
        while not self._stop.is_set():
            try:
                self._sync()
                self._read_once.set()
                for _ in watch(
                    self.service.folder,
                    watch_filter=lambda change, path: not path.startswith(store),
                    stop_event=self._stop,
                    rust_timeout=RESCAN_MS,
                    yield_on_timeout=True,
                    force_polling=polling or None,
                    poll_delay_ms=5_000,
                    ignore_permission_denied=True,
                ):
                    self._sync()
            except _Stopped:
                return
            except Exception as error:
                log.warning("Following the folder failed, and goes on by polling: %s", error)
                self._read_once.set()
                polling = True
                self._stop.wait(5)

    def _embed(self) -> None:
        while self._changed.wait() and not self._stop.is_set():
            self._changed.clear()
            try:
                self.service.embed(self._report)
            except _Stopped:
                return
            except Exception as error:
                log.warning("Vectors are incomplete: %s", error)
