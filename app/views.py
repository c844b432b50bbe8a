"""What each Scope sees of the store, kept until the store or the settings change."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from cachetools import LRUCache

from ..core.access.audit import rule_warnings
from ..core.errors import GroundwellError, RuleFault
from ..core.scope import Scope, Visible, resolve
from ..core.settings import Settings
from ..core.store.manifest import Manifest
from ..core.store.quoting import quoted
from ..core.store.reader import Reader
from ..core.store.sql import SqlRunner
from ..core.store.store import Store
from ..core.store.user_reader import UserReader
from ..core.store.views import TableView
from ..tools.catalog import Catalog
from .cut_rows import cut_rows
from .settings import SettingsFiles
from .withdrawals import Withdrawals

SCOPES_KEPT, FILTERS_KEPT = 64, 10_000
USERS_NAMED = 3


@dataclass(frozen=True)
class View:
    manifest: Manifest
    settings: Settings
    withdrawn: object
    visible: Visible
    reader: Reader
    catalog: Catalog
    memory: dict[object, Any]


class Views:
    def __init__(self, store: Store, files: SettingsFiles, withdrawals: Withdrawals) -> None:
        self._store, self._files, self._withdrawals = store, files, withdrawals
        self._sql = SqlRunner()
        self._lock = threading.Lock()
        self._views: LRUCache[Scope, View] = LRUCache(SCOPES_KEPT)
        self._runs: LRUCache[TableView, bool] = LRUCache(FILTERS_KEPT)
        self._warned: tuple[object, object, list[str]] = (None, None, [])

    def of(self, scope: Scope) -> View:
        withdrawn, (manifest, settings) = self._withdrawals.readings, self._latest()
        with self._lock:
            old = self._views.get(scope)
        if old and old.manifest is manifest and old.settings is settings and old.withdrawn is withdrawn:
            return old
        visible = self._resolved(scope, manifest, settings, withdrawn)
        if old and old.visible.tables == visible.tables and old.settings is settings:
            catalog, memory = old.catalog, old.memory
        else:
            catalog, memory = Catalog(visible.tables, self._sql, frozenset(visible.validity)), {}
        if scope.user is None:
            reader = Reader(self._store, manifest, visible.texts)
        else:
            if cut_rows not in memory:
                self._store.bring(file for view in visible.tables.values() for file in view.files)
                memory[cut_rows] = cut_rows(visible, catalog)
            reader = UserReader(self._store, manifest, visible.texts, memory[cut_rows])
        with self._lock:
            view = self._views[scope] = View(manifest, settings, withdrawn, visible, reader, catalog, memory)
        return view

    def rule_warnings(self) -> list[str]:
        """For the owner."""
        manifest, settings = self._latest()
        facts = manifest.sources, manifest.visits
        if self._warned[0] != facts or self._warned[1] is not settings:
            self._warned = facts, settings, [*self._faults(manifest, settings), *rule_warnings(settings, manifest)]
        return self._warned[2]

    def start_sql(self) -> None:
        self._sql.warm()

    def close(self) -> None:
        self._sql.close()

    def _latest(self) -> tuple[Manifest, Settings]:
        manifest = self._store.manifest()
        return manifest, self._files.under(manifest.rules if self._store.replica else None)

    def _resolved(
        self, scope: Scope, manifest: Manifest, settings: Settings, withdrawn: frozenset[tuple[str, str]]
    ) -> Visible:
        """Only the engine can tell whether a row filter fits its table's names and types, so each is tried once."""
        visible = resolve(scope, manifest, settings, self._store.tables_folder, withdrawn)
        failing = (view.source for view in visible.tables.values() if view.row_filters and not self._can_run(view))
        if failed := dict.fromkeys(failing, "its row filter does not fit its columns or their types"):
            return resolve(scope, manifest, settings, self._store.tables_folder, withdrawn, failed)
        return visible

    def _can_run(self, view: TableView) -> bool:
        """After any other fault it is not known yet. The filter still holds, so no query can get past it."""
        with self._lock:
            if view in self._runs:
                return self._runs[view]
        with suppress(GroundwellError):
            self._store.bring(view.files)
            try:
                runs = bool(self._sql.run(f"SELECT count(*) FROM {quoted(view.name)}", {view.name: view}, 1))
            except RuleFault:
                runs = False
            with self._lock:
                self._runs[view] = runs
            return runs
        return True

    def _faults(self, manifest: Manifest, settings: Settings) -> Iterator[str]:
        """Users with the same groups and attributes, and no rule that names them, fare alike."""
        rules = [rule for own in settings.rule_sets for rule in own]
        named, paths = {role for rule in rules for role in rule.allow}, {rule.match.partition("#")[0] for rule in rules}
        tabled = {name: each for name, each in manifest.sources.items() if each.tables or name in paths}
        alike: dict[object, list[str]] = {}
        for name, user in settings.users.items():
            alike.setdefault((name in named and name, user.groups, *sorted(user.model_extra or ())), []).append(name)
        victims: dict[tuple[str, str], list[str]] = {}
        for users in alike.values():
            scope, cut = Scope(users[0], date.today()), manifest.model_copy(update={"sources": tabled})
            for fault in self._resolved(scope, cut, settings, frozenset()).faults.items():
                victims.setdefault(fault, []).extend(users)
        for (source, reason), users in victims.items():
            more = f" and {len(users) - USERS_NAMED:,} more" if len(users) > USERS_NAMED else ""
            whom = ", ".join(users[:USERS_NAMED]) + more
            yield f"{source} is withheld from {whom}: {reason}. Correct the rule or the file."
