"""The few tables that a question may be about, with the keys between them and what each calls its rows."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from ....core.store.quoting import quoted
from ....core.store.views import TableView
from .algebra import Column, Field, Key
from .names import Names, parts
from .profile import Tables, fields_of
from .tokens import key
from .vocabulary import vocabulary

# The share of a column's values that another table must hold for it to be a key to there. Exports are seldom complete.
KEY_OVERLAP = 0.8
LONGEST_PATH = 2


class Table:
    """Keep it as long as the catalog."""

    def __init__(self, catalog: Tables, view: TableView) -> None:
        self.view, self.name = view, view.name
        self.fields = fields_of(catalog, view)

    @cached_property
    def names(self) -> Names:
        return Names(self.view, self.fields)

    @cached_property
    def identity(self) -> Field | None:
        """The column that tells its rows apart."""
        declared = [field for field in self.fields if (field.name,) == self.view.primary_key]
        coded = [field for field in self.fields if field.role == "id" and field.unique and not field.has_blanks]
        return next(iter(declared + coded), None)

    @cached_property
    def label(self) -> tuple[Field, ...]:
        """The columns that hold what a row is called."""
        named = [field for field in self.fields if field.role == "name"]
        halves = [[field for field in named if half in field.concepts][:1] for half in ("first_name", "last_name")]
        if all(halves):
            return tuple(dict.fromkeys(halves[0] + halves[1]))
        telling = [
            field
            for field in sorted(self.fields, key=lambda field: field.role != "name")
            if (field.role in ("name", "person", "text", "category") or "description" in field.concepts)
            and field.distinct > 0.7 * field.rows
            and (field.role == "name" or field.position < 3 or not self.identity)
        ]
        return tuple(telling[:1] or filter(None, [self.identity]))

    @cached_property
    def is_of_people(self) -> bool:
        concepts = {
            each for part in (*parts(self.name), self.name) for each in vocabulary().concepts.get(key([part]), ())
        }
        return bool(vocabulary().roles["person"] & concepts.union(*(field.concepts for field in self.label)))


class Schema:
    def __init__(self, catalog: Tables, tables: Sequence[Table]) -> None:
        self.tables = {table.name: table for table in tables}
        declared = [each for table in tables for each in self._declared(table)]
        free = [field for table in tables for field in table.fields if not any(k.source is field for k in declared)]
        self.keys = declared + [each for field in free for each in self._inferred(catalog, field)]
        self.keys = [each for each in self.keys if not self._is_reverse(each)]
        self._columns: dict[str, dict[Field, list[Column]]] = {}

    def parent(self, field: Field) -> Key | None:
        return next((each for each in self.keys if each.source is field), None)

    def has_twin(self, step: Key) -> bool:
        """Whether the same parent can be reached some other way, so that the key must be named."""
        ends = step.source.table, step.target.table
        return ends[0] == ends[1] or sum((k.source.table, k.target.table) == ends for k in self.keys) > 1

    def paths(self, table: str, path: tuple[Key, ...] = ()) -> Iterator[tuple[Key, ...]]:
        yield path
        for step in self.keys if len(path) < LONGEST_PATH else ():
            if step.source.table == table and step not in path:
                yield from self.paths(step.target.table, (*path, step))

    def columns(self, table: str) -> dict[Field, list[Column]]:
        """Every way to each field that has one value for each of the table's rows."""
        if table not in self._columns:
            found = self._columns[table] = {}
            for path in self.paths(table):
                for field in self.tables[path[-1].target.table if path else table].fields:
                    found.setdefault(field, []).append(Column(path, field))
        return self._columns[table]

    def _declared(self, table: Table) -> Iterator[Key]:
        for each in dict.fromkeys(table.view.foreign_keys):
            sources = [field for field in table.fields if field.name == each.column]
            targets = (
                [f for f in self.tables[each.table].fields if f.name == each.to] if each.table in self.tables else []
            )
            yield from (Key(*pair) for pair in zip(sources, targets, strict=False) if pair[1].unique)

    def _inferred(self, catalog: Tables, field: Field) -> list[Key]:
        """To a column that names its table's rows. Text is known by its values; a number needs a like name too."""
        own = self.tables[field.table]
        if field.role in ("flag", "date", "note") or not field.filled:
            return []
        found = [
            Key(field, target)
            for table in self.tables.values()
            for target in dict.fromkeys(filter(None, (table.identity, table.fields[0], *table.label[:1])))
            if target is not field and target.unique and target.kind == field.kind and target.stored == field.stored
            if table is own or table.view.members[0].columns != own.view.members[0].columns
            if (field.values and target.values and field.kind == "text") or _is_named_for(field, target, table is own)
            if _held(catalog, field, target) > (0 if table.view.row_filters else KEY_OVERLAP)
        ]
        return sorted(found, key=lambda each: (each.target.name != field.name, each.target.position))[:1]

    def _is_reverse(self, step: Key) -> bool:
        """Of two tables that refer to each other row for row, the parent has more rows, or has the key first."""

        def standing(field: Field) -> tuple[int, int, str]:
            return field.rows, -field.position, field.table

        return Key(step.target, step.source) in self.keys and standing(step.source) > standing(step.target)


def _is_named_for(field: Field, target: Field, same_table: bool) -> bool:
    own, other = (tuple(key([part]) for part in parts(each.name)) for each in (field, target))
    if field.role != "id" or target.role != "id" or (own == other == ("id",)):
        return False
    table = tuple(key([part]) for part in parts(re.sub(r"_all$", "", target.table)))
    wanted = (*table[-1:], *other) if other == ("id",) else other
    return own[-len(wanted) :] == wanted and not (same_table and field.unique)


def _held(catalog: Tables, field: Field, target: Field) -> float:
    if field.values and target.values:
        return len(set(field.values).intersection(target.values)) / len(field.values)
    held = f"CAST({quoted(field.name)} IN (SELECT {quoted(target.name)} FROM {quoted(target.table)}) AS INT)"
    return float(catalog.run(f"SELECT avg({held}) FROM {quoted(field.table)}").rows[0][0] or 0)
