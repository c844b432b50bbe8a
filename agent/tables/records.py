"""Rows as evidence and as leads: the record that a question names, those tied to it by keys, and their states."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.records import QueryResult
from ...core.store.quoting import literal, quoted
from ...core.store.views import TableView
from ...core.text.names import CODE, spaced
from ...core.text.normal import fold, has_chinese
from ...core.text.terms import terms
from ...core.text.words import words
from ...tools.catalog import Catalog

# A question that fits more rows than this is about a set, not a record.
MAX_ROWS = 3
MAX_TABLES = 6
# A column with more values than this holds names or ids, not states.
MAX_STATES = 30


@dataclass(frozen=True)
class Selection:
    """The rows of one table that a question is about."""

    table: str
    condition: str
    named: tuple[str, ...]
    """The values in the question that led here."""

    @property
    def sql(self) -> str:
        return f"SELECT * FROM {self.table} WHERE {self.condition}"


@dataclass(frozen=True)
class State:
    selection: Selection
    rows: QueryResult
    column: str
    value: str
    stately: bool
    """Its column is one like `status`."""
    uncommon: bool

    @property
    def prior(self) -> float:
        """How likely a rule hangs on it."""
        return self.stately + 0.5 * self.uncommon


def selections(catalog: Catalog, question: str) -> list[Selection]:
    """The records that the question names, then those one key away."""
    # A column of codes may be too long to have its words known.
    long = [name for name, view in catalog.views.items() if view.signatures is None and CODE.search(question)]
    likely = {*list(catalog.bearing_on(question))[: 2 * MAX_TABLES], *long}
    named = [
        each for name, view in catalog.views.items() if name in likely and (each := _named_in(catalog, view, question))
    ]
    named = [each for each in named if 0 < catalog.run(each.sql, 1).total_rows <= MAX_ROWS][:MAX_TABLES]
    found = {each.table: each for each in named}
    for origin in named:
        for each in _tied_to(catalog, origin):
            found.setdefault(each.table, each)
    return list(found.values())[:MAX_TABLES]


def _named_in(catalog: Catalog, view: TableView, question: str) -> Selection | None:
    asked, said = fold(question), spaced(question)
    codes = CODE.findall(asked)
    conditions, named, identified = [], [], False
    for column in (column.name for column in view.columns if column.type == "VARCHAR"):
        values = catalog.values(view.name, column)
        if values is None and codes:
            wanted = f"lower({quoted(column)}) IN ({', '.join(map(literal, codes))})"
            rows = catalog.run(f"SELECT DISTINCT {quoted(column)} FROM {view.name} WHERE {wanted}").rows
            values = tuple(str(row[0]) for row in rows)
            many = True
        else:
            many = values is not None and (len(values) > MAX_STATES // 3 or catalog.is_unique(view.name, column))
        hits = [v for v in values or () if fold(v) in asked and _telling(v) and spaced(v) in said]
        if hits:
            meant = [hit for hit in hits if not any(hit != other and spaced(hit) in spaced(other) for other in hits)]
            meant = meant if many and len(meant) > 1 else [max(hits, key=len)]
            wanted = f"IN ({', '.join(map(literal, meant))})" if meant[1:] else f"= {literal(meant[0])}"
            conditions.append((many and CODE.fullmatch(meant[0]), f"{quoted(column)} {wanted}"))
            named += meant
            identified |= many
    if not identified:
        return None
    # An id settles the row. Other words of the question may be guesses at its state ("was A1042 paid?").
    by_code = [condition for coded, condition in conditions if coded]
    return Selection(view.name, " AND ".join(by_code or [condition for _, condition in conditions]), tuple(named))


def _telling(value: str) -> bool:
    return (
        len(value) >= (2 if has_chinese(value) else 3) and fold(value) not in words("function") and not value.isdigit()
    )


def _tied_to(catalog: Catalog, origin: Selection) -> Iterator[Selection]:
    own = catalog.tables[origin.table]
    children = [
        (view.name, key.column, key.to)
        for view in catalog.tables.values()
        for key in view.foreign_keys
        if key.table == own.name
    ]
    for table, column, through in [*children, *((key.table, key.to, key.column) for key in own.foreign_keys)]:
        keys = f"SELECT {quoted(through)} FROM {own.name} WHERE {origin.condition}"
        yield Selection(table, f"{quoted(column)} IN ({keys})", origin.named)


def states(catalog: Catalog, selection: Selection, rows: QueryResult) -> Iterator[State]:
    """The categories that all of the selected rows are in."""
    if not 0 < rows.total_rows <= MAX_ROWS:
        return
    for index, column in enumerate(rows.columns):
        cells = {row[index] for row in rows.rows}
        value = cells.pop()
        if cells or not isinstance(value, str) or re.search(r"\d{3}", value):
            continue
        values: Sequence[str] = catalog.values(selection.table, column) or ()
        stately = bool(set(terms(column)) & set(terms(" ".join(words("states")))) - set(column))
        if value not in values or len(values) > MAX_STATES:
            continue
        if stately or not (value in selection.named or catalog.is_unique(selection.table, column)):
            yield State(selection, rows, column, value, stately, values.index(value) > 0)
