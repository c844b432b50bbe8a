"""One page of a table, sorted and filtered by SQL over the caller's own rows and columns."""

import re

from pydantic import Field

from ....core.errors import UsageError
from ....core.records import QueryResult
from ....core.store.quoting import literal, quoted
from ....core.store.views import TableView
from ....tools.caveats import of_source, of_tables
from ....tools.toolbox import AsOf, Tool, ToolArguments, Toolbox

ROWS_PER_PAGE = 50
# A figure as the page writes it, with separators and perhaps a unit. It is stored without them.
_FIGURE = re.compile(r"(-?)[$€£¥￥]?(\d[\d,]*(?:\.\d+)?)%?")


class RowsArguments(ToolArguments):
    name: str
    words: str = Field("", max_length=200)
    """A row must hold each of them, in any of its cells."""
    sort: str | None = None
    descending: bool = False
    offset: int = Field(0, ge=0, le=10**12)
    as_of: AsOf = None


def rows(box: Toolbox, arguments: RowsArguments) -> QueryResult:
    """Its `sql` and `total_rows` are of all the pages."""
    if not (view := box.catalog.views.get(arguments.name)):
        raise UsageError(f"There is no table named {arguments.name}.")
    matching = f"FROM {quoted(view.name)}{_filter(view, arguments.words)}"
    sql = f"SELECT * {matching}{_order(view, arguments)}"
    total = int(box.catalog.run(f"SELECT count(*) {matching}").rows[0][0] or 0)
    page = box.catalog.run(f"{sql} LIMIT {ROWS_PER_PAGE} OFFSET {arguments.offset}", ROWS_PER_PAGE)
    sources = dict.fromkeys(each.source for each in view.members)
    notes = [*of_tables(box.catalog.read_by(sql)), *(note for source in sources for note in of_source(box, source))]
    return QueryResult(
        sql=sql,
        columns=page.columns,
        rows=page.rows,
        total_rows=total,
        truncated=total > len(page.rows),
        units=[column.unit for column in view.columns],
        notes=list(dict.fromkeys(notes)) or None,
    )


def _filter(view: TableView, typed: str) -> str:
    cells = ", ".join(f"CAST({quoted(column.name)} AS VARCHAR)" for column in view.columns)
    tests = [
        " OR ".join(
            f"contains(strip_accents(lower(concat_ws(' ', {cells}, ''))), strip_accents(lower({literal(form)})))"
            for form in _forms(word)
        )
        for word in dict.fromkeys(typed.replace("\0", " ").split())
    ]
    return " WHERE " + " AND ".join(f"({test})" for test in tests) if tests else ""


def _forms(word: str) -> list[str]:
    """As typed and, for a figure, as stored. Without its last zeros it must end its cell: 1.50 is not in 1.59."""
    if not (figure := _FIGURE.fullmatch(word)):
        return [word]
    bare = figure[1] + figure[2].replace(",", "")
    short = [f"{bare.rstrip('0').ljust(bare.index('.') + 2, '0')} "] if "." in bare and bare.endswith("0") else []
    return list(dict.fromkeys([word, bare, *short]))


def _order(view: TableView, arguments: RowsArguments) -> str:
    """The other columns settle ties, so that no row is on two pages or on none."""
    if arguments.sort is None:
        return ""
    if not (column := view.column(arguments.sort)):
        raise UsageError(f"{view.name} has no column {arguments.sort}.")
    key = f"strip_accents(lower({quoted(column.name)}))" if column.type == "VARCHAR" else quoted(column.name)
    ties = ", ".join(quoted(each.name) for each in view.columns)
    return f" ORDER BY {key}{' DESC' * arguments.descending} NULLS LAST, {ties}"


ROWS = Tool("fetch", "One page of a table.", RowsArguments, QueryResult, rows)
