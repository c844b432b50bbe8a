"""Cutting the stored tables to what one caller may see."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import RuleFault
from ..patterns import matches, matches_table
from ..settings import Settings, User
from ..store.manifest import Source, StoredTable
from ..store.quoting import quoted
from ..store.table_names import name_choices, table_names
from ..store.views import TableView
from ..text.normal import fold
from .columns import hidden_in, require_columns
from .derived import parent_of
from .grants import Grant
from .row_filters import bind

Place = tuple[str, StoredTable]
"""A table, with the name of its source."""
PARENT = "parent rows"
WITHHELD_NOTE = "Some of it could not be read as it stands. Its owner's `status` says what."


@dataclass(frozen=True)
class Cutter:
    sources: Mapping[str, Source]
    grants: Mapping[Place, Grant]
    """For the tables that the caller is let into."""
    current: Sequence[Place]
    """Every table in force, whoever may see it."""
    whole: frozenset[str]
    """The sources whose text the caller may read."""
    settings: Settings
    user: User
    folder: Path

    def views(self) -> tuple[dict[str, TableView], dict[str, str]]:
        """The views by name, and the sources that are withheld because a rule cannot be applied, with the fault."""
        cut: dict[Place, TableView] = {}
        faults: dict[str, str] = {}
        for place in self.grants:
            try:
                cut[place] = self._cut(place, ())
            except RuleFault as fault:
                faults.setdefault(place[0], str(fault))
        places = [place for place, view in cut.items() if place[0] not in faults and view.columns]
        names = self._names(places)
        views = {name: cut[place].model_copy(update={"name": name}) for name, place in zip(names, places, strict=True)}
        by_part = {(view.source, fold(view.part or "")): view for view in views.values()}
        return {name: _keyed(view, by_part) for name, view in views.items()}, faults

    def _names(self, places: Sequence[Place]) -> list[str]:
        return table_names(places, [self.sources[source].arrival for source, _ in places])

    def _cut(self, place: Place, outer: tuple[Place, ...]) -> TableView:
        (source, table), grant = place, self.grants[place]
        require_columns(grant.hidden_columns, self.sources[source].tables)
        hidden = hidden_in(table, grant.hidden_columns) | grant.withheld_columns
        columns = tuple(column for column in table.columns if column.name not in hidden)
        rules = [
            rule
            for rule in self.settings.tables
            if matches(rule.match, source) or matches_table(rule.match, source, table.part, table.sheet)
        ]
        meanings = {fold(column): text for rule in rules for column, text in rule.columns.items()}
        fields = {
            "name": name_choices(source, table)[0],
            "source": source,
            "url": self.sources[source].url,
            "file": self.folder / table.file,
            "columns": columns,
            "hidden_columns": (),
            "signatures": table.signatures and [each for each in table.signatures if each[0] not in hidden],
            "text_columns": [name for name in table.text_columns if name not in hidden],
            "primary_key": () if hidden & set(table.primary_key) else table.primary_key,
            "description": " ".join(rule.description for rule in rules).strip(),
            "column_descriptions": [(c.name, meanings[fold(c.name)]) for c in columns if fold(c.name) in meanings],
        }
        # A caption or a note may quote what a rule hides.
        quoting = {} if source in self.whole else {"caption": "", "notes": (WITHHELD_NOTE,) if table.notes else ()}
        view = TableView.model_validate(dict(table) | fields | quoting | self._filters(place, outer))
        parent = parent_of(table, self.sources[source].tables)
        return self._under(view, (source, parent), (*outer, place)) if parent else view

    def _under(self, child: TableView, parent: Place, outer: tuple[Place, ...]) -> TableView:
        """With only the rows of the parent's permitted records."""
        if not (above := self._cut(parent, outer)).row_filters:
            return child
        key = child.foreign_keys[0]
        held = tuple(column for column in parent[1].columns if column.name == key.to)
        keys = above.model_copy(update={"name": PARENT, "columns": held})
        condition = f"{quoted(key.column)} IN (SELECT {quoted(key.to)} FROM {quoted(PARENT)})"
        filters = {"row_filters": (*child.row_filters, condition), "filter_tables": (*child.filter_tables, keys)}
        return child.model_copy(update={"rows": 0, "signatures": None, **filters})

    def _filters(self, place: Place, outer: tuple[Place, ...]) -> dict[str, object]:
        def table_named(name: str) -> TableView:
            used = self._meant(name, place[0])
            if used in (*outer, place):
                raise RuleFault(f"its row filter and that of {name} depend on each other")
            if used not in self.grants:
                raise RuleFault(f"its row filter reads {name}, which no rule opens to this user")
            try:
                return self._cut(used, (*outer, place)).model_copy(update={"name": name})
            except RuleFault as fault:
                raise RuleFault(f"its row filter reads {name}, where {fault}") from None

        if not (conditions := self.grants[place].row_filters):
            return {}
        own_names = {name.casefold() for name in name_choices(*place)}
        bound = [bind(condition, own_names, table_named) for condition in conditions]
        attributes = self.user.model_dump(mode="json", exclude={"groups"})
        needed = sorted({name for each in bound for name in each.parameters})
        if missing := [name for name in needed if name not in attributes]:
            raise RuleFault(f"its row filter needs the user attribute '{missing[0]}'")
        return {
            "rows": 0,
            "signatures": None,
            "row_filters": [each.condition for each in bound],
            "filter_tables": [table for each in bound for table in each.tables],
            "attributes": [(name, attributes[name]) for name in needed],
        }

    def _meant(self, name: str, source: str) -> Place:
        """A filter was written by the owner, so hiding a table from its user must not turn it to a namesake."""
        fitting = [place for place in self.current if name.casefold() in map(str.casefold, name_choices(*place))]
        owners = zip(self.current, self._names(self.current), strict=True)
        for likely in (
            [place for place in fitting if place[0] == source],
            [place for place in fitting if posixpath.dirname(place[0]) == posixpath.dirname(source)],
            [place for place, own in owners if own.casefold() == name.casefold()],
        ):
            if len(likely) == 1:
                return likely[0]
        raise RuleFault(
            f"its row filter reads {name}, and {'several tables have' if fitting else 'no table has'} that name"
        )


def _keyed(view: TableView, by_part: Mapping[tuple[str, str], TableView]) -> TableView:
    """With its foreign keys naming views, and without those that touch anything hidden."""
    keys = []
    for key in view.foreign_keys:
        target = by_part.get((view.source, fold(key.table)))
        if target and (column := view.column(key.column)) and (to := target.column(key.to)):
            keys.append(key.model_copy(update={"column": column.name, "table": target.name, "to": to.name}))
    return view.model_copy(update={"foreign_keys": tuple(keys)})
