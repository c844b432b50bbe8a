"""The `sql` tool."""

from pydantic import Field

from ..core.records import QueryResult, Record
from ..core.store.sql import MAX_CHARACTERS
from .toolbox import RESULT_WIDTH, AsOf, Tool, Toolbox

DEFAULT_ROWS = 50


class SqlArguments(Record):
    query: str
    """One SELECT in DuckDB's dialect. Put column names in double quotes."""
    limit: int = Field(DEFAULT_ROWS, ge=1, le=1000)
    """The most rows to return. Aggregates always cover every row."""
    as_of: AsOf = None


def run_sql(box: Toolbox, arguments: SqlArguments) -> QueryResult:
    """Unless the caller chose a limit, wide rows are cut off sooner so that the result stays small."""
    if "limit" not in arguments.model_fields_set:
        result = box.catalog.run(arguments.query, arguments.limit, RESULT_WIDTH)
        if result.rows or not result.truncated:
            return result
    return box.catalog.run(
        arguments.query, arguments.limit if "limit" in arguments.model_fields_set else 1, MAX_CHARACTERS
    )


SQL = Tool(
    "sql",
    "Run one read-only DuckDB query over the folder's tables (CSV, Excel, SQLite, tables in documents). Use it for "
    "every count, sum, ranking, filter or look-up by id: it covers all rows, and `search` does not search table files. "
    "Call `tables` first for the names. `total_rows` is the true count when `truncated` is set.",
    SqlArguments,
    QueryResult,
    run_sql,
)
