"""Builds the parts for one folder, keeps its store current, and runs tools within a Scope."""

import threading
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

from cachetools import LRUCache

from ..connectors.crew import LOCAL_CREW, Crew
from ..connectors.sources import LOCAL, REMOTE, require_rules, sync_sources
from ..connectors.spaces import roll_back, switch
from ..connectors.vectors import fill_vectors
from ..core.access import Access
from ..core.errors import ModelUnavailable, UsageError
from ..core.llm.chat import Chat
from ..core.models.library import Models
from ..core.origins import Kind
from ..core.progress import Progress, silent
from ..core.scope import Scope, Visible, resolve
from ..core.settings import Choices, Settings, SharedSettings, load_settings, settings_files
from ..core.state.log import QueryLog
from ..core.state.tokens import Tokens
from ..core.store.manifest import Manifest, Space
from ..core.store.opening import open_store
from ..core.store.reader import Reader
from ..core.store.sql import SqlRunner
from ..core.store.writer import Writer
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
        self._walked_under: Settings | None = None
        self._as_replica: tuple[Settings, SharedSettings, Settings] | None = None
        settings = self._own_settings()
        self.chat = Chat(settings.llm) if settings.llm else None
        self.store = open_store(store or settings.store, self.folder)
        self.log, self.tokens = QueryLog(self.store.state_folder), Tokens(self.store)
        self.crew: Crew = LOCAL_CREW
        self.models = Models(settings.models, progress)
        self.progress = progress
        self._sql = SqlRunner()
        self._syncing = threading.Lock()
        self._lock = threading.Lock()
        self._views: LRUCache[Scope, _View] = LRUCache(SCOPES_KEPT)

    def settings(self) -> Settings:
        """As the files stand now, so a changed rule holds from the next request."""
        return self._settings_with(self.store.manifest()) if self.store.replica else self._own_settings()

    def indexing(self) -> AbstractContextManager[None]:
        """Inside it, this process is a bucket's one indexer."""
        return self.store.indexing(self._rules_to_publish)

    def check_user(self, user: str | None) -> None:
        Access(self.settings(), user)

    def sync(self, progress: Progress) -> int:
        """Pick up added, changed and deleted sources. Gives how many files there are."""
        with self._syncing:
            return self.visit((*LOCAL, *REMOTE), progress)

    def visit(self, kinds: Collection[Kind], progress: Progress) -> int:
        """The same for some kinds of origin, which one thread at a time may visit."""
        if self.store.replica:
            return 0
        private, settings = [self.store.location, *self.settings_files], self.settings()
        Writer(self.store).commit_rules()
        files = sync_sources(self.folder, private, self.store, settings, self.models, progress, kinds, self.crew)
        if "path" in kinds:
            self._walked_under = settings
            Writer(self.store).commit_rules()
        return files

    def embed(self, progress: Progress) -> None:
        """Complete the vectors, and have the rerankers ready for the first question."""
        if not self.store.replica:
            fill_vectors(self.store, self.models, progress, self.crew)
        if (manifest := self.store.manifest()).sources:
            self.models.prepare(rerankers=manifest.vectors is not None)

    def index(self, user: str | None, change: Literal["reembed", "rollback"] | None = None) -> StatusResult:
        with self.indexing():
            self.check_user(user)
            self.sync(self.progress)
            if change == "reembed":
                switch(self.store, self.models, Space.of(self.models.embedder), self.progress, self.crew)
            elif change == "rollback":
                roll_back(self.store, self.models, self.progress, self.crew)
            elif (stored := self.store.manifest().space_in_use(self.models.embedder).base) != self.models.embedder:
                raise UsageError(ENGLISH.say("other_embedder", stored=stored, named=self.models.embedder))
            self.embed(self.progress)
            return STATUS.run(self.toolbox(user), StatusArguments())

    def refresh(self, *, vectors: bool) -> None:
        """What a one-shot call does first: sync, and embed if that is quick and the tool can use it."""
        self.sync(self.progress)
        if vectors and not self.store.replica:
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
        self.store.require_published(view.manifest)
        self.store.bring(table.file for table in view.visible.tables.values())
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

    def _own_settings(self) -> Settings:
        stamp = [path.read_bytes() if path.is_file() else None for path in self.settings_files]
        if not self._settings or self._settings[0] != stamp:
            self._settings = stamp, self._choices.over(load_settings(self.folder, self._config))
        return self._settings[1]

    def _rules_to_publish(self, manifest: Manifest) -> SharedSettings:
        """A rule that is taken away holds until the folder has been walked, since its files may have gone with it."""
        require_rules(self.folder, self.store)
        own = self._own_settings()
        is_settled = own is self._walked_under
        return own.shared() if is_settled or not manifest.rules else own.shared().restricted_by(manifest.rules)

    def _settings_with(self, manifest: Manifest) -> Settings:
        """The same object for as long as nothing in it changes."""
        own = self._own_settings()
        if not self.store.replica or not manifest.rules:
            return own
        if not (known := self._as_replica) or known[0] is not own or known[1] != manifest.rules:
            known = self._as_replica = own, manifest.rules, own.under(manifest.rules)
        return known[2]

    def _view(self, scope: Scope) -> _View:
        settings = self._settings_with(manifest := self.store.manifest())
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
