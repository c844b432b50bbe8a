"""Binding the names in a row filter, so that none can come to mean something else when a table changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from ..errors import RuleFault
from ..store.quoting import FILTERED
from ..store.views import TableView


@dataclass(frozen=True)
class BoundFilter:
    condition: str
    tables: tuple[TableView, ...]
    parameters: frozenset[str]


def bind(condition: str, own_names: set[str], table_named: Callable[[str], TableView]) -> BoundFilter:
    """`own_names` are those, in lower case, by which it may speak of the table that it filters.

    In SQL a column that a subquery's table lacks is taken from the outer table, and `id IN (SELECT id FROM other)` is
    then true of every row. So here an outer column must carry its table's name.
    """
    try:
        query = exp.select("1").where(sqlglot.condition(condition, dialect="duckdb"))
        scopes = traverse_scope(query)
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise RuleFault("its row filter is not one SQL condition") from None
    tables: dict[str, TableView] = {}
    is_rewritten = False
    for scope in scopes:
        held = set(_columns_held(scope, table_named, tables))
        for column in scope.find_all(exp.Column):
            name, table = column.name.casefold(), column.table.casefold()
            if table and not _is_declared(table, scope):
                if table not in own_names:
                    raise RuleFault(f"its row filter speaks of {column.table} without reading it")
                column.set("table", exp.to_identifier(FILTERED, quoted=True))
                is_rewritten = True
            elif not table and scope.expression is not query and name not in held:
                raise RuleFault(f"its row filter reads the column '{column.name}' from a table that lacks or hides it")
    parameters = frozenset(each.name for each in query.find_all(exp.Placeholder))
    text = query.args["where"].this.sql(dialect="duckdb") if is_rewritten else condition
    return BoundFilter(text, tuple(tables.values()), parameters)


def _columns_held(scope: Scope, table_named: Callable[[str], TableView], read: dict[str, TableView]) -> Iterator[str]:
    for alias, source in scope.sources.items():
        if isinstance(source, Scope):
            query = source.expression
            names = [*source.outer_columns, *(query.named_selects if isinstance(query, exp.Query) else [alias])]
            if "*" in names:
                names += _columns_held(source, table_named, read)
        elif isinstance(source.this, exp.Identifier) and not source.db:
            view = read.setdefault(source.name.casefold(), table_named(source.name))
            names = [column.name for column in view.columns]
        else:
            raise RuleFault("its row filter reads something other than a table")
        yield from map(str.casefold, names)


def _is_declared(table: str, scope: Scope | None) -> bool:
    return bool(scope and (table in map(str.casefold, scope.sources) or _is_declared(table, scope.parent)))
