"""Tables inside documents: Markdown, HTML, PDF."""

from collections.abc import Sequence

from ...core.documents import Block, ReadOptions, ReadTable
from ...core.text.normal import one_line, width
from .cells import Row, filled, kind_of, line_of
from .grid import HEAD_ROWS, MAX_CAPTION, Sheet, described, read_grid
from .header import find_header

# Cells as wide as this on average are paragraphs laid out in a grid.
MAX_MEAN_CELL = 100


def read_embedded(
    rows: Sequence[Row],
    options: ReadOptions,
    caption: str,
    *,
    marked: bool = False,
    pages: Sequence[int] = (),
    links: Sequence[tuple[str, ...]] = (),
) -> Sheet:
    """A block for each row, and the typed table too if the rows are data. `pages` and `links` go with `rows`."""
    header = find_header(rows[:HEAD_ROWS], marked) if _is_data(rows, marked) else None
    labels = line_of(header.names) if header else ""
    sheet = Sheet()
    for place, row in enumerate(rows):
        page, targets = pages[place] if pages else None, links[place] if links else ()
        if header is None or place < header.start:
            sheet.blocks += [Block(text, page=page, links=targets) for text in _as_prose(row)]
        elif place >= header.end and filled(row):
            sheet.blocks.append(Block(line_of(row), "row", page=page, header=labels, links=targets))
    if header:
        for table in read_grid([row for row in rows if filled(row)], options, marked=marked).tables:
            full_caption = " ".join(filter(None, (caption, table.shape.caption)))
            sheet.tables.append(described(table, page=pages[0] if pages else None, caption=full_caption))
    return sheet


def _is_data(rows: Sequence[Row], marked: bool) -> bool:
    """A header and a record, in two columns at least. Less than that is a way of placing text on a page."""
    wide = [row for row in rows if len(filled(row)) > 1]
    if marked or len(wide) < 2:
        return len(wide) > 1
    cells = [row[index] for row in wide for index in filled(row)]
    bulleted = all(len(filled(row)) == 2 and len(row[filled(row)[0]]) == 1 for row in wide)
    if bulleted or sum(map(width, cells)) > MAX_MEAN_CELL * len(cells):
        return False
    return len(wide) > 2 or any(kind_of(cell) == "number" for cell in cells)


def _as_prose(row: Row) -> list[str]:
    cells = [row[index] for index in filled(row)]
    return cells if sum(width(cell) > MAX_MEAN_CELL for cell in cells) > 1 or not cells else [" ".join(cells)]


def numbered(tables: Sequence[ReadTable]) -> tuple[ReadTable, ...]:
    """Names a document's tables by their place in it. An only table needs no name of its own."""
    if len(tables) == 1:
        return (described(tables[0], part=None),)
    return tuple(described(table, part=f"table {place}") for place, table in enumerate(tables, 1))


def caption_from(before: Sequence[Block]) -> str:
    """What introduces a table: the short line just above it, or else the heading that it is under."""
    if before and before[-1].kind == "paragraph" and len(before[-1].text) <= MAX_CAPTION:
        return one_line(before[-1].text)
    return next((block.text for block in reversed(before) if block.kind == "heading"), "")
