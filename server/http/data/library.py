"""The lists of documents and tables. A search takes words in any order, and parts of words."""

import re
from collections.abc import Sequence
from typing import TypeVar

from pydantic import Field

from ....core.records import Record
from ....core.store.quoting import quoted
from ....core.store.views import TableView
from ....core.text.normal import fold
from ....tools.toolbox import AsOf, Tool, ToolArguments, Toolbox, offset_of

T = TypeVar("T")
DOCUMENTS_PER_PAGE, TABLES_PER_PAGE = 200, 40
# By how DuckDB's name for a type starts. Any other type is a number.
KINDS = {"VARCHAR": "text", "BLOB": "text", "BOOL": "yesNo", "DATE": "date", "TIMESTAMP": "moment", "TIME": "time"}


class FindArguments(ToolArguments):
    words: str = Field("", max_length=1000)
    cursor: str | None = None
    as_of: AsOf = None


class DocumentEntry(Record):
    source: str
    title: str
    version: str | None = None
    effective_from: str | None = None


class ColumnEntry(Record):
    name: str
    kind: str
    unit: str | None
    description: str | None


class TableEntry(Record):
    name: str
    source: str
    sheet: str | None
    page: int | None
    description: str
    rows: int
    columns: list[ColumnEntry]


class Found(Record):
    sources: list[DocumentEntry] | None = None
    tables: list[TableEntry] | None = None
    folders: list[str] | None = None
    """Those of all the documents found, the outermost first."""
    total: int
    next_cursor: str | None


def find_documents(box: Toolbox, arguments: FindArguments) -> Found:
    words = _words(arguments.words)
    texts = sorted((name, source.title) for name, source in box.visible.texts.items() if source.passages)
    found = [pair for pair in texts if _holds(words, *pair)]
    page, cursor = _page(found, arguments.cursor, DOCUMENTS_PER_PAGE)
    entries = [DocumentEntry(source=name, title=title, **box.edition_of(name)) for name, title in page]
    folders = {name[: slash.end()] for name, _ in found for slash in re.finditer("/", name)}
    outermost = sorted(folders, key=lambda folder: (folder.count("/"), folder))[:DOCUMENTS_PER_PAGE]
    return Found(sources=entries, folders=outermost, total=len(found), next_cursor=cursor)


def find_tables(box: Toolbox, arguments: FindArguments) -> Found:
    """Those with the words in their own names come first. If none has them even in a header, cells are tried."""
    words, views = _words(arguments.words), box.catalog.views
    found = [view for view in views.values() if _holds(words, *_names(view), *_subjects(view))]
    found.sort(key=lambda view: (not _holds(words, *_names(view)), view.in_document))
    if words and not found:
        bearing = [box.catalog.bearing_on(word) for word in words[:10]]
        found = [views[name] for name in bearing[0] if all(name in each for each in bearing)]
    page, cursor = _page(found, arguments.cursor, TABLES_PER_PAGE)
    return Found(tables=[_entry(box, view) for view in page], total=len(found), next_cursor=cursor)


def _words(typed: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\s_/\\,，、-]+", fold(typed))))


def _holds(words: Sequence[str], *texts: str) -> bool:
    text = fold(" ".join(texts)) if words else ""
    return all(word in text for word in words)


def _page(found: Sequence[T], cursor: str | None, size: int) -> tuple[Sequence[T], str | None]:
    start = offset_of(cursor)
    return found[start : start + size], str(start + size) if start + size < len(found) else None


def _names(view: TableView) -> list[str]:
    return [view.name, view.source, view.sheet or ""]


def _subjects(view: TableView) -> list[str]:
    meanings = (text for _, text in view.column_descriptions)
    return [view.caption, view.description, *(column.name for column in view.columns), *meanings]


def _entry(box: Toolbox, view: TableView) -> TableEntry:
    # Under a row filter only a query can count the rows.
    is_filtered = any(each.row_filters for each in view.members)
    rows = box.catalog.run(f"SELECT count(*) FROM {quoted(view.name)}").rows[0][0] if is_filtered else view.rows
    meanings = dict(view.column_descriptions)
    return TableEntry(
        name=view.name,
        source=view.members[0].source,
        sheet=view.sheet,
        page=view.page,
        description=view.description or view.caption,
        rows=int(rows or 0),
        columns=[
            ColumnEntry(name=each.name, kind=_kind_of(each.type), unit=each.unit, description=meanings.get(each.name))
            for each in view.columns
        ],
    )


def _kind_of(sql_type: str) -> str:
    return next((kind for start, kind in KINDS.items() if sql_type.startswith(start)), "number")


FIND_DOCUMENTS = Tool(
    "sources", "The documents whose paths and titles hold the words.", FindArguments, Found, find_documents
)
FIND_TABLES = Tool("tables", "The tables whose names or headers hold the words.", FindArguments, Found, find_tables)
