"""Excel and OpenDocument workbooks: every sheet, with the values that were last computed."""

from datetime import datetime, time
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from ...core.documents import Block, Document, ReadOptions, ReadTable
from ...core.errors import Unreadable
from ..tables.cells import kind_of
from ..tables.grid import described, named, read_grid
from ..tables.header import distinct
from ..tables.numbers import MAX_DIGITS, STORED


def read(path: Path, options: ReadOptions) -> Document:
    blocks: list[Block] = []
    tables: list[ReadTable] = []
    try:
        # Given a stream, calamine goes by the content, so a wrong suffix does no harm.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for name in workbook.sheet_names:
                sheet = read_grid(_grid(workbook.get_sheet_by_name(name)), options)
                tables += [described(table, sheet=name) for table in named(sheet.tables, name)]
                if sheet.blocks:
                    blocks += [Block(name, "heading", 1), *sheet.blocks]
    except PasswordError as error:
        raise Unreadable("It is encrypted. Save a copy without the password.") from error
    except CalamineError as error:
        raise Unreadable(f"It is damaged, or is not a workbook ({error}). Open it and save it again.") from error
    parts = distinct([table.shape.part or "" for table in tables])
    return Document(
        blocks=tuple(blocks),
        tables=tuple(described(table, part=part) for table, part in zip(tables, parts, strict=True)),
    )


def _grid(sheet: CalamineSheet) -> list[list[str]]:
    rows = [[_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        # A label merged downward holds for each row. A merged amount does not: it would be summed twice.
        if top < len(rows) and left < len(rows[top]) and kind_of(rows[top][left]) != "number":
            for row in rows[top + 1 : bottom + 1]:
                if any(row):
                    row[left] = rows[top][left]
    return rows


def _text(value: object) -> str:
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value))
        # A spreadsheet shows 15 digits; the rest is the noise of binary arithmetic.
        text = f"{value:.{MAX_DIGITS}g}"
        return text + STORED if text[-4:-3] == "." else text
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
