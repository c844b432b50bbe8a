"""A query's result as CSV."""

import csv
import io

from ..core.records import Cell, QueryResult
from ..tools.sql import SQL
from ..tools.toolbox import AsOf, Tool, ToolArguments, Toolbox

MAX_ROWS = 1_000_000
MAX_CHARACTERS = 100_000_000
# A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA = tuple("=+-@\t\r＝＋－＠")


class ExportArguments(ToolArguments):
    query: str
    as_of: AsOf = None


def _export(box: Toolbox, arguments: ExportArguments) -> QueryResult:
    return box.catalog.run(arguments.query, MAX_ROWS, MAX_CHARACTERS)


EXPORT = Tool(SQL.name, "Every row of a query.", ExportArguments, QueryResult, _export)


def as_csv(result: QueryResult) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in [list[Cell](result.columns), *result.rows])
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" \n").startswith(_FORMULA) else cell
