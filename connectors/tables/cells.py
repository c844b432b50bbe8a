"""A first look at cells and rows: enough to tell a header from the data under it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from ...core.text.normal import one_line
from .dates import read_date
from .numbers import STORED, is_nil, read_number

Row = Sequence[str]
Kind = Literal["empty", "text", "number", "year", "date"]


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> Kind:
    cell = cell.strip()
    if not cell or is_nil(cell):
        return "empty"
    if re.fullmatch(r"(19|20)\d\d", cell):
        return "year"
    if cell.isdigit() or read_number(cell):
        return "number"
    return "date" if read_date(cell) else "text"


def filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell.strip()]


def shown(cell: str) -> str:
    return one_line(cell.replace(STORED, ""))


def line_of(row: Row) -> str:
    """A row as it is quoted. Empty cells keep their place, so that it lines up with its header."""
    return " | ".join(map(shown, row)).rstrip(" |").strip()


def column_kinds(rows: Sequence[Row]) -> dict[int, Kind]:
    """The usual kind of each column that is in use."""
    counts: dict[int, Counter[Kind]] = {}
    for row in rows:
        for index in filled(row):
            counts.setdefault(index, Counter())[kind_of(row[index])] += 1
    order: tuple[Kind, ...] = ("number", "date", "year", "text")
    return {
        index: max(order, key=count.__getitem__) if count.keys() - {"empty"} else "empty"
        for index, count in counts.items()
    }


def fit(row: Row, kinds: dict[int, Kind]) -> tuple[int, int]:
    """How many of a row's cells are figures like those of their column, and how many are labels over figures."""
    alike = unlike = 0
    for index, cell in enumerate(row):
        usual, kind = kinds.get(index, "empty"), kind_of(cell)
        if usual not in ("empty", "text") and kind != "empty":
            same = kind == usual or (kind, usual) == ("number", "year")
            alike, unlike = alike + same, unlike + (not same)
    return alike, unlike
