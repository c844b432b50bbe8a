"""The `sql` tool."""

from pydantic import Field

from ..core.records import QueryResult
from ..core.store.guard import tables_read
from ..core.text.voice import ENGLISH
from .toolbox import RESULT_WIDTH, AsOf, Tool, ToolArguments, Toolbox

DEFAULT_ROWS = 50


class SqlArguments(ToolArguments):
    query: str
    """One SELECT in DuckDB's dialect. Put column names in double quotes."""
    limit: int = Field(DEFAULT_ROWS, ge=1, le=1000)
    """The most rows to return. Aggregates always cover every row."""
    as_of: AsOf = None


def run_sql(box: Toolbox, arguments: SqlArguments) -> QueryResult:
    result = _rows(box, arguments)
    views = [box.catalog.views[name] for name in tables_read(result.sql, box.catalog.views)]
    notes = [note for source in dict.fromkeys(view.source for view in views) for note in box.age_of(source)]
    notes += [ENGLISH.say("your_rows")] if any(view.row_filters for view in views) else []
    return result.model_copy(update={"notes": notes or None})


def _rows(box: Toolbox, arguments: SqlArguments) -> QueryResult:
    """Unless the caller chose a limit, wide rows are cut off sooner so that the result stays small."""
    if "limit" in arguments.model_fields_set:
        return box.catalog.run(arguments.query, arguments.limit)
    result = box.catalog.run(arguments.query, arguments.limit, RESULT_WIDTH)
    return result if result.rows or not result.truncated else box.catalog.run(arguments.query, 1)


SQL = Tool(
    "sql",
    "Run one read-only DuckDB query over the folder's tables (CSV, Excel, SQLite, tables in documents). Use it for "
    "every count, sum, ranking, filter or look-up by id: it covers all rows, and `search` does not search table files. "
    "Call `tables` first for the names. `total_rows` is the true count when `truncated` is set.",
    SqlArguments,
    QueryResult,
    run_sql,
)
