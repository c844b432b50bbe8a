"""The caller's tables, and what can be learned of them.

Everything here is found by guarded SQL over the caller's own rows and columns, so a sample, a range or an inferred
key cannot show what a rule hides.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from ..core.documents import ForeignKey
from ..core.records import QueryResult
from ..core.store.guard import tables_read
from ..core.store.quoting import quoted
from ..core.store.result_units import units_of
from ..core.store.sql import MAX_CHARACTERS, SqlRunner
from ..core.store.unions import unions
from ..core.store.views import TableView
from ..core.text.names import name_key
from ..core.text.signature import MAX_VALUE_LENGTH, hashed, signature
from ..core.text.terms import query_terms, stem

MAX_VALUES = 20_000
# The share of a column's values that another table must hold for a join to be offered. Exports are seldom complete.
KEY_OVERLAP = 0.8
_KEY_NAME = re.compile(r"(?:(?:^|[\W_])(?i:id|no|code|number|key|sku|ref)|[a-z]I[dD]|(?i:id)$|[号號码碼])\.?$")


class Catalog:
    """It lasts as long as the store's version, the settings and the Scope do, and so may remember what it learns."""

    def __init__(self, views: Mapping[str, TableView], runner: SqlRunner, dated: Collection[str] = ()) -> None:
        """`dated` are the sources that say when they are in force."""
        self.stored = views
        self.views: Mapping[str, TableView] = {**views, **unions(views, dated)}
        """With unions, and with declared keys only."""
        self._runner, self._dated = runner, dated
        self._values: dict[tuple[str, str], tuple[str, ...] | None] = {}
        self._unique: dict[tuple[str, str], bool] = {}
        self._signatures: dict[str, str] = {}

    def run(self, sql: str, limit: int = 50, characters: int = MAX_CHARACTERS) -> QueryResult:
        return self._runner.run(sql, self.views, limit, characters)

    def result(self, sql: str, limit: int, characters: int = MAX_CHARACTERS) -> QueryResult:
        """As `run`, with the units that a reader needs."""
        result = self.run(sql, limit, characters)
        return result.model_copy(update={"units": units_of(sql, self.read_by(sql), result.columns)})

    @cached_property
    def apart(self) -> "Catalog":
        """Without unions."""
        return self._of(self.stored)

    @cached_property
    def joined(self) -> "Catalog":
        """With each union in place of its parts."""
        parts = {part.name for view in self.views.values() for _, part in view.parts}
        return self._of({name: view for name, view in self.views.items() if name not in parts})

    def _of(self, views: Mapping[str, TableView]) -> "Catalog":
        if len(views) == len(self.views):
            return self
        narrowed = Catalog({}, self._runner)
        narrowed.stored = narrowed.views = views
        narrowed._values, narrowed._unique, narrowed._signatures = self._values, self._unique, self._signatures
        return narrowed

    def without(self, sources: Collection[str]) -> "Catalog":
        kept = {name: view for name, view in self.stored.items() if view.source not in sources}
        keyed = {n: tuple(key for key in view.foreign_keys if key.table in kept) for n, view in kept.items()}
        views = {n: view.model_copy(update={"foreign_keys": keyed[n]}) for n, view in kept.items()}
        return Catalog(views, self._runner, self._dated)

    def read_by(self, sql: str) -> list[TableView]:
        """The tables that a query names, and after a union its parts."""
        named = (self.views[name] for name in tables_read(sql, self.views))
        return list(dict.fromkeys(each for view in named for each in (view, *view.members)))

    def names_from(self, source: str) -> list[str]:
        """Of the tables that hold any of its rows."""
        return [view.name for view in self.views.values() if any(each.source == source for each in view.members)]

    def values(self, table: str, column: str) -> tuple[str, ...] | None:
        """A column's distinct values as text, most frequent first; None when there are too many."""
        if (table, column) not in self._values:
            cell = f"CAST({quoted(column)} AS VARCHAR)"
            short = f"FROM {quoted(table)} WHERE length({cell}) <= {MAX_VALUE_LENGTH}"
            # Counting roughly first spares a large table the grouping of a column of ids.
            size = self.views[table].rows
            many = (
                size > 10 * MAX_VALUES and self._one(f"SELECT approx_count_distinct({cell}) {short}") > 2 * MAX_VALUES
            )
            found = (
                None if many else self.run(f"SELECT {cell} {short} GROUP BY 1 ORDER BY count(*) DESC, 1", MAX_VALUES)
            )
            self._values[table, column] = (
                tuple(str(r[0]) for r in found.rows) if found and not found.truncated else None
            )
        return self._values[table, column]

    def bearing_on(self, text: str) -> dict[str, float]:
        """The tables whose names, headers or cells have words of the text, best first. Rare words count for more."""
        held = {name: self._signature(view) for name, view in self.views.items()}
        scores: dict[str, float] = defaultdict(float)
        for word in sorted(hashed(query_terms(text))):
            holders = [name for name, words in held.items() if word in words]
            for name in holders:
                scores[name] += math.log(1 + len(held) / len(holders))
        return dict(sorted(scores.items(), key=lambda pair: -pair[1]))

    def _signature(self, view: TableView) -> str:
        """Made when the table was indexed, unless it is long or the caller may see only some of its rows."""
        if view.name not in self._signatures:
            names = [view.name, view.source, view.part or "", view.caption, view.description]
            names += [*(column.name for column in view.columns), *(text for _, text in view.column_descriptions)]
            cells = [
                "".join(words for _, words in each.signatures)
                if each.signatures is not None
                else signature(
                    v for c in each.columns if c.type == "VARCHAR" for v in self.values(each.name, c.name) or ()
                )
                for each in ([view] if any(each.signatures is None for each in view.members) else view.members)
            ]
            spelt = (name[at : at + MAX_VALUE_LENGTH] for name in names for at in range(0, len(name), MAX_VALUE_LENGTH))
            self._signatures[view.name] = "".join([signature([*spelt, *(label for label, _ in view.parts)]), *cells])
        return self._signatures[view.name]

    def is_unique(self, table: str, column: str) -> bool:
        if (table, column) not in self._unique:
            distinct = f"SELECT count(DISTINCT {quoted(column)}) = count(*) AND count(*) > 0 FROM {quoted(table)}"
            self._unique[table, column] = self.views[table].primary_key == (column,) or bool(self._one(distinct))
        return self._unique[table, column]

    @cached_property
    def tables(self) -> Mapping[str, TableView]:
        """With inferred keys too."""
        holders = defaultdict(list)
        for view in self.views.values():
            for column in view.columns:
                if _KEY_NAME.search(column.name):
                    own_id = column.name.casefold() == "id"
                    holders[name_key(stem(view.name.casefold()) + "id" if own_id else column.name)].append(
                        (view, column.name)
                    )
        inferred = defaultdict(list)
        for columns in holders.values():
            for view, key in self._keys_among(columns):
                inferred[view.name].append(key)
        return {
            name: view.model_copy(update={"foreign_keys": (*view.foreign_keys, *inferred[name])})
            for name, view in self.views.items()
        }

    def _keys_among(self, columns: list[tuple[TableView, str]]) -> Iterator[tuple[TableView, ForeignKey]]:
        """Among columns of one name, the parent is the one that is unique: by preference its table's first column."""
        if len({view.columns for view, _ in columns}) < 2:
            return
        columns = sorted(columns, key=lambda pair: (pair[0].columns[0].name != pair[1], -pair[0].rows))
        declared = {(view.name, key.column) for view, _ in columns for key in view.foreign_keys}
        free = [(view, column) for view, column in columns if (view.name, column) not in declared]
        parent, to = next(((view, c) for view, c in free if self.is_unique(view.name, c)), (None, ""))
        for view, column in free:
            if (
                parent
                and view.members[0].columns != parent.members[0].columns
                and self._refers(view, column, parent, to)
            ):
                yield view, ForeignKey(column=column, table=parent.name, to=to)

    def _refers(self, child: TableView, column: str, parent: TableView, to: str) -> bool:
        if (own := child.column(column)) and (other := parent.column(to)) and own.type != other.type:
            return False
        held = f"CAST({quoted(column)} IN (SELECT {quoted(to)} FROM {quoted(parent.name)}) AS INT)"
        share = self._one(f"SELECT avg({held}) FROM {quoted(child.name)}")
        return share > (0 if parent.row_filters else KEY_OVERLAP)

    def _one(self, sql: str) -> float:
        return float(self.run(sql).rows[0][0] or 0)
