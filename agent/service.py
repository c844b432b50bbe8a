"""Builds the parts for one folder, keeps its store current, and runs tools within a Scope."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

from cachetools import LRUCache

from ..connectors.sources import sync_sources
from ..connectors.spaces import roll_back, switch
from ..connectors.vectors import fill_vectors
from ..core.access import Access
from ..core.errors import ModelUnavailable, UsageError
from ..core.llm.chat import Chat
from ..core.models.library import Models
from ..core.progress import Progress, silent
from ..core.scope import Scope, Visible, resolve
from ..core.settings import Choices, Settings, load_settings, settings_files
from ..core.state.log import QueryLog
from ..core.state.tokens import Tokens
from ..core.store.manifest import Manifest, Space
from ..core.store.reader import Reader
from ..core.store.sql import SqlRunner
from ..core.store.store import Store, default_location
from ..core.text.voice import ENGLISH
from ..tools.catalog import Catalog
from ..tools.status import STATUS, StatusArguments, StatusResult
from ..tools.toolbox import Arguments, Result, Tool, Toolbox
from .calls import run_logged

# About eight seconds of embedding on two cores. With more pending, a one-shot call answers from keywords.
INLINE_WIDTH = 120_000
SCOPES_KEPT = 64


@dataclass(frozen=True)
class _View:
    manifest: Manifest
    settings: Settings
    visible: Visible
    reader: Reader
    catalog: Catalog
    memory: dict[object, Any]


class Service:
    """Thread-safe. Nothing is read or loaded until it is needed."""

    def __init__(
        self,
        folder: Path,
        store: Path | str | None = None,
        config: Path | None = None,
        progress: Progress = silent,
        choices: Choices | None = None,
    ) -> None:
        self._choices = choices or Choices()
        self.folder = folder.expanduser().resolve()
        if not self.folder.is_dir():
            raise UsageError(f"{folder} is not a folder. Name one that holds documents or tables.")
        self._config = config and config.expanduser().resolve()
        self.settings_files = settings_files(self.folder, self._config)
        self._settings: tuple[object, Settings] | None = None
        settings = self.settings()
        self.chat = Chat(settings.llm) if settings.llm else None
        location = Path(store or settings.store or default_location(self.folder)).expanduser().resolve()
        if self.folder.is_relative_to(location):
            raise UsageError(f"The store {location} would hold the folder itself. Give --store a folder of its own.")
        self.store = Store(location)
        self.log, self.tokens = QueryLog(location / "state"), Tokens(location / "state")
        self.models = Models(settings.models, progress)
        self.progress = progress
        self._sql = SqlRunner()
        self._syncing = threading.Lock()
        self._lock = threading.Lock()
        self._views: LRUCache[Scope, _View] = LRUCache(SCOPES_KEPT)

    def settings(self) -> Settings:
        """As the files stand now, so a changed rule holds from the next request."""
        stamp = [path.read_bytes() if path.is_file() else None for path in self.settings_files]
        if not self._settings or self._settings[0] != stamp:
            self._settings = stamp, self._choices.over(load_settings(self.folder, self._config))
        return self._settings[1]

    def check_user(self, user: str | None) -> None:
        Access(self.settings(), user)

    def sync(self, progress: Progress) -> int:
        """Pick up added, changed and deleted files. Gives how many there are."""
        with self._syncing:
            private = [self.store.location, *self.settings_files]
            return sync_sources(self.folder, private, self.store, self.settings(), self.models, progress)

    def embed(self, progress: Progress) -> None:
        """Complete the vectors, and have the rerankers ready for the first question."""
        fill_vectors(self.store, self.models, progress)
        if (manifest := self.store.manifest()).sources:
            self.models.prepare(rerankers=manifest.vectors is not None)

    def index(self, user: str | None, change: Literal["reembed", "rollback"] | None = None) -> StatusResult:
        self.check_user(user)
        self.sync(self.progress)
        if change == "reembed":
            switch(self.store, self.models, Space.of(self.models.embedder), self.progress)
        elif change == "rollback":
            roll_back(self.store, self.models, self.progress)
        elif (stored := self.store.manifest().space_in_use(self.models.embedder).base) != self.models.embedder:
            raise UsageError(ENGLISH.say("other_embedder", stored=stored, named=self.models.embedder))
        self.embed(self.progress)
        return STATUS.run(self.toolbox(user), StatusArguments())

    def refresh(self, *, vectors: bool) -> None:
        """What a one-shot call does first: sync, and embed if that is quick and the tool can use it."""
        self.sync(self.progress)
        if vectors:
            try:
                fill_vectors(self.store, self.models, self.progress, at_most=INLINE_WIDTH)
            except ModelUnavailable:
                # The result's notes say why, and keywords answer meanwhile.
                return

    def toolbox(
        self, user: str | None, day: date | None = None, progress: Progress = silent, *, reading: bool = False
    ) -> Toolbox:
        scope = Scope(user, day or date.today())
        view = self._view(scope)
        if not view.manifest.sources and not reading:
            raise UsageError(f"{self.folder} holds no files to read. Add some, or name another folder.")
        return Toolbox(
            scope=scope,
            visible=view.visible,
            reader=view.reader,
            catalog=view.catalog,
            models=self.models,
            settings=view.settings,
            progress=progress,
            memory=view.memory,
            at=lambda other: self.toolbox(user, other, progress, reading=reading),
            chat=self.chat,
            short_answers=bool(self._choices.reader),
            reading=reading,
        )

    def call(self, tool: Tool[Arguments, Result], given: Mapping[str, Any], user: str | None, door: str) -> Result:
        """A one-shot call: check it, pick up changed files, and run it."""
        arguments = tool.parse(given)
        self.check_user(user)
        self.refresh(vectors=tool.searches)
        box = self.toolbox(user, getattr(arguments, "as_of", None), self.progress)
        return run_logged(self.log, door, tool, box, arguments)

    def close(self) -> None:
        self._sql.close()

    def _view(self, scope: Scope) -> _View:
        manifest, settings = self.store.manifest(), self.settings()
        with self._lock:
            old = self._views.get(scope)
            if old and old.manifest is manifest and old.settings is settings:
                return old
            visible = resolve(scope, manifest, settings, self.store.tables_folder)
            if old and old.visible.tables == visible.tables and old.settings is settings:
                catalog, memory = old.catalog, old.memory
            else:
                catalog, memory = Catalog(visible.tables, self._sql), {}
            view = _View(manifest, settings, visible, Reader(self.store, manifest, visible.texts), catalog, memory)
            self._views[scope] = view
            return view
