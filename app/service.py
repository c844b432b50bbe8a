"""Builds the parts for one folder, and runs tools within a Scope."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from ..connectors.sources import require_rules
from ..core.access.grants import Access
from ..core.errors import Unavailable, UsageError
from ..core.llm.chat import Chat
from ..core.models.library import Models
from ..core.progress import Progress, silent
from ..core.records import Watcher
from ..core.scope import Scope
from ..core.settings import Choices, Settings
from ..core.state.log import QueryLog
from ..core.state.tokens import Tokens
from ..core.store.opening import open_store
from ..core.text.normal import language_of
from ..core.text.voice import ENGLISH
from ..tools.status import STATUS, StatusArguments, StatusResult
from ..tools.toolbox import Arguments, OwnersView, Result, Tool, Toolbox
from .calls import run_logged
from .indexer import Change, Indexer
from .settings import SettingsFiles
from .views import Views


class Service:
    """Thread-safe. Nothing is read or loaded until it is needed. Several may share one `models`."""

    def __init__(
        self,
        folder: Path,
        store: Path | str | None = None,
        config: Path | None = None,
        progress: Progress = silent,
        choices: Choices | None = None,
        models: Models | None = None,
        *,
        any_home: bool = False,
    ) -> None:
        """With `any_home`, it opens a store that was built from another folder or with other settings."""
        self.folder = folder.expanduser().resolve()
        if not self.folder.is_dir() and not any_home:
            raise UsageError(f"{folder} is not a folder. Name one that holds documents or tables.")
        self._files = SettingsFiles(self.folder, config, choices or Choices())
        self.settings_files = self._files.paths
        settings = self._files.own()
        self.chat = Chat(settings.llm) if settings.llm else None
        self.store = open_store(store or settings.store, self.folder)
        self.log, self.tokens = QueryLog(self.store.state_folder), Tokens(self.store)
        self.models = models or Models(settings.models, progress)
        self.indexer = Indexer(self.folder, self.store, self._files, self.models)
        self.progress = progress
        self._views = Views(self.store, self._files, self.indexer.withdrawals)
        self._short_answers = bool(choices and choices.reader)
        if not any_home:
            self.indexer.require_home()

    def settings(self) -> Settings:
        """As the files stand now, so a changed rule holds from the next request."""
        if self.store.replica:
            return self._files.under(self.store.manifest().rules)
        require_rules(self.folder, self.store)
        return self._files.own()

    def rule_warnings(self) -> list[str]:
        return self._views.rule_warnings()

    def check_user(self, user: str | None) -> None:
        Access(self.settings(), user)

    def index(self, user: str | None, change: Change | None = None) -> StatusResult:
        with self.indexer.exclusive():
            self.check_user(user)
            self.indexer.complete(self.progress, change)
            return STATUS.run(self.toolbox(user), StatusArguments())

    def toolbox(
        self,
        user: str | None,
        day: date | None = None,
        progress: Progress = silent,
        groups: frozenset[str] = frozenset(),
        *,
        reading: bool = False,
    ) -> Toolbox:
        scope = Scope(user, day or date.today(), groups)
        self.indexer.withdraw_unruled(for_user=user is not None)
        view = self._views.of(scope)
        self.store.require_published(view.manifest)
        self.store.bring(file for table in view.visible.tables.values() for file in table.files)
        left_out = {name: why for visit in view.manifest.visits.values() for name, why in visit.left_out.items()}
        if not (view.manifest.sources or left_out or reading or user):
            raise UsageError(ENGLISH.say("no_files"))
        return Toolbox(
            scope=scope,
            visible=view.visible,
            reader=view.reader,
            catalog=view.catalog,
            models=self.models,
            settings=view.settings,
            progress=progress,
            memory=view.memory,
            at=lambda other: self.toolbox(user, other, progress, groups, reading=reading),
            chat=self.chat,
            short_answers=self._short_answers,
            reading=reading,
            behind=self.indexer.is_behind,
            owners=None if user else OwnersView(left_out, self.rule_warnings),
        )

    def call(
        self,
        tool: Tool[Arguments, Result],
        given: Mapping[str, Any],
        user: str | None,
        door: str,
        watch: Watcher = lambda event: None,
    ) -> Result:
        """A one-shot call: check it, pick up changed files, and run it."""
        arguments = tool.parse(given)
        self.check_user(user)
        if tool.searches:
            self._start_loading(" ".join(value for value in given.values() if isinstance(value, str)))
        self.indexer.sync_briefly(self.progress)
        if tool.searches:
            self.indexer.embed_briefly(self.progress)
        box = self.toolbox(user, getattr(arguments, "as_of", None), self.progress)
        return run_logged(self.log, door, tool, replace(box, watch=watch), arguments)

    def _start_loading(self, asked: str) -> None:
        """The models and the SQL process start on other cores while this thread imports LanceDB."""
        with suppress(Unavailable):
            manifest = self.store.manifest()
            if manifest.vectors:
                own = manifest.by_language.get(language := language_of(asked))
                stronger = [own.embedder] if own and own.version else []
                quick = self.store.model(manifest.space_in_use(self.models.embedder).queries)
                self.models.start_loading([quick, *stronger], [language])
            if any(source.tables for source in manifest.sources.values()):
                self._views.start_sql()

    def close(self) -> None:
        self._views.close()
