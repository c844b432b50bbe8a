"""What a passage or a query's result can vouch for."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import sqlglot
from sqlglot import exp

from ..core.passages import Passage
from ..core.records import Cell, QueryResult
from ..core.store.guard import tables_read
from .claims import unsupported_figures
from .toolbox import Toolbox

Evidence = Passage | QueryResult
# Constants of arithmetic itself, which a sum over quoted figures may use: percentages, rounding, the calendar.
_NEUTRAL = "0 1 2 7 12 24 60 100 365 1000"


def vouched(box: Toolbox, cited: Sequence[Evidence]) -> list[str]:
    """A query vouches for what it read or computed, never for a constant that its author wrote into it."""
    texts = [
        " ".join([each.source, each.shown, *map(str, filter(None, box.edition_of(each.source).values()))])
        for each in cited
        if isinstance(each, Passage)
    ]
    queries = [(each, tables_read(each.sql, box.catalog.views)) for each in cited if isinstance(each, QueryResult)]
    texts += [" | ".join(_read(box, result, tables)) for result, tables in queries if tables]
    return texts + [
        " | ".join(_text(cell) for row in result.rows for cell in row)
        for result, tables in queries
        if not tables and texts and not unsupported_figures(result.sql, [*texts, _NEUTRAL])
    ]


def _read(box: Toolbox, result: QueryResult, tables: Sequence[str]) -> Iterator[str]:
    tree = sqlglot.parse_one(result.sql.rstrip("; \n"), read="duckdb")
    literals = list(tree.find_all(exp.Literal))
    tested = {each.name for each in literals if _tests_a_column(each)}
    # LIMIT 3 is what "the top 3" rests on.
    yield from tested | {each.name for each in literals if isinstance(each.parent, exp.Limit)}
    constants = {_text(each.to_py()) for each in literals if _is_output(each)} - tested
    yield from (text for row in result.rows for cell in row if (text := _text(cell)) not in constants)
    yield from [str(result.total_rows)] if result.total_rows != 1 else []
    for view in (box.catalog.views[name] for name in tables):
        yield from (view.name, view.source, view.caption, *(f"{c.name} {c.unit or ''}" for c in view.columns))


def _tests_a_column(literal: exp.Literal) -> bool:
    test = literal.find_ancestor(exp.Predicate)
    return bool(test and test.find(exp.Column, exp.Star))


def _is_output(literal: exp.Literal) -> bool:
    """Whether it is selected as it stands, rather than used in a computation over columns."""
    node: exp.Expr = literal
    while node.parent and not isinstance(node.parent, exp.Select | exp.Values):
        node = node.parent
    return node.arg_key == "expressions" and not node.find(exp.Column, exp.Star)


def _text(cell: Cell | Decimal) -> str:
    return f"{Decimal(str(cell)).normalize():f}" if isinstance(cell, float | Decimal) else str(cell)
