"""Tables inside documents: Markdown, HTML, PDF."""

from collections.abc import Sequence

from ...core.documents import Block, ReadOptions, ReadTable
from ...core.text.normal import one_line
from .cells import Row, filled
from .grid import MAX_CAPTION, described, read_grid


def is_data(rows: Sequence[Row]) -> bool:
    """A header and a record, in two columns at least. Less than that is a way of placing text on a page."""
    return sum(len(filled(row)) > 1 for row in rows) > 1


def read_embedded(
    rows: Sequence[Row], options: ReadOptions, caption: str, page: int | None = None, marked: bool = False
) -> list[ReadTable]:
    tables = read_grid([row for row in rows if filled(row)], options, marked=marked).tables
    return [
        described(table, page=page, caption=" ".join(filter(None, (caption, table.shape.caption))))
        for table in tables
        if table.shape.rows
    ]


def numbered(tables: Sequence[ReadTable]) -> tuple[ReadTable, ...]:
    """Names a document's tables by their place in it. An only table needs no name of its own."""
    if len(tables) == 1:
        return tuple(tables)
    return tuple(described(table, part=f"table {place}") for place, table in enumerate(tables, 1))


def caption_from(before: Sequence[Block]) -> str:
    """What introduces a table: the short line just above it, or else the heading that it is under."""
    if before and before[-1].kind == "paragraph" and len(before[-1].text) <= MAX_CAPTION:
        return one_line(before[-1].text)
    return next((block.text for block in reversed(before) if block.kind == "heading"), "")
