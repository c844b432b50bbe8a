"""The `tables` tool: what a model needs to write right SQL the first time."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from ..core.documents import ForeignKey
from ..core.errors import UsageError
from ..core.records import Cell, Record
from ..core.store.quoting import quoted
from ..core.store.views import TableView
from ..core.text.normal import fold, width
from ..core.text.terms import query_terms, terms
from ..core.text.voice import ENGLISH
from .catalog import Catalog
from .caveats import joined
from .toolbox import RESULT_WIDTH, Tool, ToolArguments, Toolbox, offset_of

# A column with no more values than this lists them all, so that a filter can be spelled right.
ALL_VALUES = 12
SAMPLES = 3
SAMPLE_LENGTH = 60
OVERVIEW_WIDTH, DETAILS_WIDTH, COLUMNS_NAMED = 2_500, 5_000, 10
# A table bears on a query with this share of the best score in words, or else with a cosine this high and near the
# best.
SHARE_OF_BEST, NEAR_IN_MEANING, NEARLY_BEST = 0.25, 0.25, 0.1


class TablesArguments(ToolArguments):
    name: str | None = None
    """One table's name."""
    query: str | None = None
    """Words or a question: lists the tables that bear on it, best first."""
    cursor: str | None = None


class ColumnInfo(Record):
    name: str
    type: str
    unit: str | None = None
    description: str | None = None
    values: list[Cell] | None = None
    """Every value that it holds, when they are few."""
    samples: list[Cell] | None = None
    range: tuple[Cell, Cell] | None = None


class TableInfo(Record):
    name: str
    source: str
    sheet: str | None = None
    page: int | None = None
    description: str | None = None
    rows: int
    columns: list[ColumnInfo]
    primary_key: list[str] | None = None
    foreign_keys: list[ForeignKey] | None = None
    notes: list[str] | None = None


class TablesResult(Record):
    overview: list[str] | None = None
    """A line for each table, sheets first. Give a `name` for more of one."""
    tables: list[TableInfo]
    next_cursor: str | None = None
    notes: list[str] | None = None


def list_tables(box: Toolbox, arguments: TablesArguments) -> TablesResult:
    views, notes = _sheets_first(box), box.notes_of_store()
    if arguments.name is not None:
        views = _named(views, arguments.name)
    if arguments.query and views and not (views := _relevant(box, views, arguments.query)):
        notes.append("No table bears on that. Leave the query out to list them all.")
    start = offset_of(arguments.cursor)
    page = _described(box, views[start:], DETAILS_WIDTH)
    is_cut = start + len(page) < len(views)
    overview = (
        list(_overview(views))
        if not start and (is_cut or (views[1:] and not (arguments.name or arguments.query)))
        else None
    )
    return TablesResult(
        overview=overview, tables=page, next_cursor=str(start + len(page)) if is_cut else None, notes=notes or None
    )


def likeliest_tables(box: Toolbox, question: str) -> TablesResult:
    """For a prompt: those that bear on the question, those that they join, and then the other sheets."""
    views = _sheets_first(box)
    best = _relevant(box, views, question)
    joined = {key.table for view in best for key in view.foreign_keys or ()}
    rest = sorted(
        (view for view in views if view not in best and not view.in_document), key=lambda v: v.name not in joined
    )
    return TablesResult(tables=_described(box, [*best, *rest], RESULT_WIDTH))


def _sheets_first(box: Toolbox) -> list[TableView]:
    return sorted(box.catalog.tables.values(), key=lambda view: view.in_document)


def _described(box: Toolbox, views: Sequence[TableView], room: int) -> list[TableInfo]:
    page: list[TableInfo] = []
    for view in views:
        info = _describe(box.catalog, view)
        room -= width(info.model_dump_json(exclude_none=True))
        if page and room < 0:
            break
        page.append(info)
    return page


def _overview(views: Sequence[TableView]) -> Iterator[str]:
    room = OVERVIEW_WIDTH
    for place, view in enumerate(views):
        columns = ENGLISH.some_of([column.name for column in view.columns], COLUMNS_NAMED)
        # Under a row filter only a query can count the rows.
        facts = [f"in {view.source}"] if view.in_document else [] if view.row_filters else [f"{view.rows:,} rows"]
        line = f"{view.name}{''.join(f' ({fact})' for fact in facts)}: {columns}"
        if (room := room - width(line)) < 0:
            yield f"… and {len(views) - place:,} more. Find one with `query`."
            return
        yield line


def _named(views: Sequence[TableView], name: str) -> list[TableView]:
    if found := [view for view in views if fold(name) in (fold(view.name), fold(view.source))]:
        return found
    close = get_close_matches(name, [view.name for view in views], n=1, cutoff=0.5)
    hint = f"Did you mean {close[0]}?" if close else "Leave the name out to list them all."
    raise UsageError(f"There is no table named {name}. {hint}")


def _relevant(box: Toolbox, views: Sequence[TableView], query: str) -> list[TableView]:
    """By the query's words in each table's names and cells, the rarer the better; by meaning if none has any."""
    bearing, wanted = box.catalog.bearing_on(query), set(query_terms(query))
    scores = [bearing.get(view.name, 0) * (1 + len(wanted.intersection(terms(view.name)))) for view in views]
    least = SHARE_OF_BEST * max(scores, default=0)
    if not least:
        vectors = box.models.embed_words([query, *(_card(view)[:200] for view in views)])
        scores = [0] * len(views) if vectors is None else list(vectors[1:] @ vectors[0])
        least = max([NEAR_IN_MEANING, *(score - NEARLY_BEST for score in scores)])
    return [
        views[place] for place in sorted(range(len(views)), key=lambda each: -scores[each]) if scores[place] >= least
    ]


def _card(view: TableView) -> str:
    meanings = (text for _, text in view.column_descriptions)
    return " ".join(
        [view.name, view.description, *(c.name for c in view.columns), *meanings, view.caption, view.source]
    )


def _describe(catalog: Catalog, view: TableView) -> TableInfo:
    ordered = [column for column in view.columns if column.type not in ("VARCHAR", "BOOLEAN", "BLOB")]
    bounds = "".join(f", min({quoted(column.name)}), max({quoted(column.name)})" for column in ordered)
    rows, *ends = catalog.run(f"SELECT count(*){bounds} FROM {quoted(view.name)}").rows[0]
    ranges = {column.name: (ends[2 * index], ends[2 * index + 1]) for index, column in enumerate(ordered)}
    meanings = dict(view.column_descriptions)
    columns = [
        ColumnInfo.model_validate(
            dict(column)
            | {"description": meanings.get(column.name)}
            | ({"range": ranges[column.name]} if column.name in ranges else _examples(catalog, view, column.name))
        )
        for column in view.columns
    ]
    limited = ["Only the rows that you may see are counted and queried."] if view.row_filters else []
    return TableInfo(
        name=view.name,
        source=view.source,
        sheet=view.sheet,
        page=view.page,
        description=view.description or view.caption or None,
        rows=int(rows or 0),
        columns=columns,
        primary_key=list(view.primary_key) or None,
        foreign_keys=list(view.foreign_keys) or None,
        notes=[*limited, *joined(view), *view.notes] or None,
    )


def _examples(catalog: Catalog, view: TableView, column: str) -> dict[str, list[Cell]]:
    values: Sequence[Cell] | None = catalog.values(view.name, column)
    filled = f"FROM {quoted(view.name)} WHERE {quoted(column)} IS NOT NULL"
    if values and len(values) <= ALL_VALUES:
        longest = catalog.run(f"SELECT max(length(CAST({quoted(column)} AS VARCHAR))) {filled}").rows[0][0]
        if int(longest or 0) <= SAMPLE_LENGTH:
            return {"values": list(values)}
    values = values or [row[0] for row in catalog.run(f"SELECT {quoted(column)} {filled} LIMIT {SAMPLES}").rows]
    return {"samples": [str(value)[:SAMPLE_LENGTH] for value in values[:SAMPLES]]}


TABLES = Tool(
    "tables",
    "List the tables that `sql` can query, with their row counts, column types, values or ranges, and join keys. "
    "Call it before writing SQL. With many tables, pass `query` to get those that bear on your question.",
    TablesArguments,
    TablesResult,
    list_tables,
)
