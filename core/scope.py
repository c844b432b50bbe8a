"""The Scope of a read: who asks, as of when, and so what exists for them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from .access import Access, Grant
from .documents import Validity
from .errors import UsageError
from .patterns import matches, matches_table
from .settings import Settings, User
from .store.manifest import Manifest, Source, StoredTable
from .store.table_names import table_names
from .store.views import TableView
from .text.normal import fold
from .validity import in_force, later_editions, validities

# A quoted string, or a $parameter outside one.
_PARAMETER = re.compile(r"""'[^']*'|"[^"]*"|\$(\w+)""")
_HARMLESS = {"key", "url", "fetched", "stale"}


@dataclass(frozen=True)
class Scope:
    user: str | None
    """None is the owner."""
    day: date


@dataclass(frozen=True)
class Visible:
    """All that exists for a Scope."""

    permitted: Mapping[str, Source]
    """What the caller may know of, on any date."""
    texts: Mapping[str, Source]
    """The sources in force whose text they may read."""
    tables: Mapping[str, TableView]
    validity: Mapping[str, Validity]

    @cached_property
    def later(self) -> Mapping[str, str]:
        """Readable sources that nothing has ended, each with a later edition that is in force beside it."""
        return later_editions({name: each for name, each in self.validity.items() if name in self.texts})


def resolve(scope: Scope, manifest: Manifest, settings: Settings, folder: Path) -> Visible:
    """`folder` holds the tables' files."""
    access = Access(settings, scope.user)
    validity = validities({name: source.validity for name, source in manifest.sources.items()}, settings.dates)
    permitted: dict[str, Source] = {}
    texts: dict[str, Source] = {}
    tables = []
    for name, stored in manifest.sources.items():
        if not (own := access.to_source(name)):
            continue
        grants = [(table, access.to_table(name, table)) for table in stored.tables]
        whole = own.whole and all(grant and grant.whole for _, grant in grants)
        # A title or a note may quote what a row or column rule hides.
        permitted[name] = stored if whole else Source(revision="", **stored.model_dump(include=_HARMLESS))
        if in_force(validity.get(name), scope.day):
            texts |= {name: stored} if whole else {}
            tables += [(name, table, grant) for table, grant in grants if grant]
    names = table_names([(source, table) for source, table, _ in tables])
    by_part = {(source, fold(table.part or "")): name for (source, table, _), name in zip(tables, names, strict=True)}
    views = {}
    for name, (source, table, grant) in zip(names, tables, strict=True):
        shape = table if source in texts else table.model_copy(update={"caption": "", "notes": ()})
        known = {"name": name, "source": source, "url": manifest.sources[source].url, "file": folder / table.file}
        view = TableView.model_validate(dict(shape) | known | _described(source, table, settings))
        _require_columns(grant, manifest.sources[source], name)
        if (view := _restricted(view, grant, access.user)).columns:
            views[name] = view
    return Visible(permitted, texts, {name: _keyed(view, views, by_part) for name, view in views.items()}, validity)


def _described(source: str, table: StoredTable, settings: Settings) -> dict[str, object]:
    rules = [
        rule
        for rule in settings.tables
        if matches(rule.match, source) or matches_table(rule.match, source, table.part, table.sheet)
    ]
    meanings = {fold(column): text for rule in rules for column, text in rule.columns.items()}
    return {
        "description": " ".join(rule.description for rule in rules).strip(),
        "column_descriptions": [(c.name, meanings[fold(c.name)]) for c in table.columns if fold(c.name) in meanings],
    }


def _require_columns(grant: Grant, source: Source, table: str) -> None:
    """A hidden column that the source lacks was misspelt or renamed, and its values may be showing under another."""
    present = {fold(column.name) for table in source.tables for column in table.columns}
    if any(fold(column) not in present for column in grant.hidden_columns):
        raise UsageError(f"A rule hides a column that {table} does not have. Ask its owner to correct the rule.")


def _restricted(view: TableView, grant: Grant, user: User) -> TableView:
    hidden = {fold(column) for column in grant.hidden_columns}
    attributes = user.model_dump(mode="json", exclude={"groups"})
    needed = sorted({name for condition in grant.row_filters for name in _PARAMETER.findall(condition) if name})
    if missing := [name for name in needed if name not in attributes]:
        raise UsageError(f"A row rule needs the user attribute '{missing[0]}'. Add it under [users] in the settings.")
    return view.model_copy(
        update={
            "columns": tuple(column for column in view.columns if fold(column.name) not in hidden),
            "column_descriptions": tuple(pair for pair in view.column_descriptions if fold(pair[0]) not in hidden),
            "primary_key": () if hidden & set(map(fold, view.primary_key)) else view.primary_key,
            "rows": 0 if grant.row_filters else view.rows,
            "row_filters": grant.row_filters,
            "attributes": tuple((name, attributes[name]) for name in needed),
        }
    )


def _keyed(view: TableView, views: Mapping[str, TableView], by_part: Mapping[tuple[str, str], str]) -> TableView:
    """With its foreign keys naming views, and without those that touch anything hidden."""
    keys = []
    for key in view.foreign_keys:
        target = views.get(by_part.get((view.source, fold(key.table)), ""))
        if target and (column := view.column(key.column)) and (to := target.column(key.to)):
            keys.append(key.model_copy(update={"column": column.name, "table": target.name, "to": to.name}))
    return view.model_copy(update={"foreign_keys": tuple(keys)})
