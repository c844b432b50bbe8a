"""The first line of defence for SQL: one query, over named tables only. sql_worker.py is the second."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

import sqlglot
from sqlglot import exp

from ..errors import UsageError

MAX_SQL_LENGTH = 200_000
_QUERIES = (exp.Query, exp.Pivot, exp.Values, exp.Describe, exp.Summarize)
_WRITES = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Drop, exp.Alter, exp.Set, exp.Pragma)
# Table functions that make rows from their arguments alone.
_ROW_MAKERS = (exp.Unnest, exp.Explode, exp.GenerateSeries)
# Scalar functions that show or change the engine's state. The rest only compute.
_STATEFUL = ("current_setting", "getenv", "getvariable", "nextval", "write_log", "json_serialize_plan", "stats")


def tables_read(sql: str, known: Iterable[str]) -> list[str]:
    """The known tables that a query names. Anything but one read-only query over them is refused."""
    by_key = {name.casefold(): name for name in known}
    named, defined = _names_in(sql)
    for name in named:
        if name.casefold() not in by_key and name.casefold() not in defined:
            close = get_close_matches(name.casefold(), by_key, n=1, cutoff=0.5)
            hint = f" Did you mean {by_key[close[0]]}?" if close else ""
            raise UsageError(f"There is no table named {name}.{hint} `tables` lists them; files cannot be read.")
    return list(dict.fromkeys(by_key[name.casefold()] for name in named if name.casefold() in by_key))


@lru_cache(maxsize=256)
def _names_in(sql: str) -> tuple[tuple[str, ...], frozenset[str]]:
    """The tables named, and those that the query defines itself."""
    tree = _parse(sql)
    named = []
    for node in tree.walk():
        if isinstance(node, _WRITES):
            raise UsageError("SQL here is read-only. Send one SELECT query.")
        if isinstance(node, exp.Anonymous) and node.name.casefold() in _STATEFUL:
            raise UsageError(f"The function {node.name} is not available.")
        if isinstance(node, exp.Lateral) and not isinstance(node.this, (exp.Subquery, *_ROW_MAKERS)):
            raise UsageError("Table functions are not available. Name a table that `tables` lists.")
        if isinstance(node, exp.Table) and not isinstance(node.this, _ROW_MAKERS):
            if not isinstance(node.this, exp.Identifier):
                raise UsageError("Table functions and files are not available. Name a table that `tables` lists.")
            named.append(".".join(part.name for part in node.parts))
    return tuple(named), frozenset(_defined(tree))


def _defined(tree: exp.Expr) -> set[str]:
    """Names of WITH clauses, less any that is also used where its clause does not reach."""
    names = {cte.alias.casefold() for cte in tree.find_all(exp.CTE)}
    return names - {table.name.casefold() for table in tree.find_all(exp.Table) if not _in_reach(table)}


def _in_reach(table: exp.Table) -> bool:
    node: exp.Expr = table
    while parent := node.parent:
        clauses = []
        if isinstance(parent, exp.With):
            clauses = parent.expressions[: (node.index or 0) + bool(parent.args.get("recursive"))]
        elif (own := parent.args.get("with_")) and own is not node:
            clauses = own.expressions
        if any(clause.alias.casefold() == table.name.casefold() for clause in clauses):
            return True
        node = parent
    return False


def _parse(sql: str) -> exp.Expr:
    if len(sql) > MAX_SQL_LENGTH:
        raise UsageError(f"The query is longer than {MAX_SQL_LENGTH:,} characters.")
    try:
        trees = [tree for tree in sqlglot.parse(sql, read="duckdb") if tree and not isinstance(tree, exp.Semicolon)]
    except sqlglot.errors.ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        raise UsageError(f"The SQL does not parse{f' near {near!r}' if near else ''}. Use DuckDB's dialect.") from None
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise UsageError("The SQL does not parse: look for an unclosed quote, or nesting too deep.") from None
    if len(trees) != 1 or not isinstance(trees[0], _QUERIES):
        raise UsageError("SQL here is read-only. Send one SELECT query.")
    return trees[0]
