"""Tells a row that sums up other rows from a record."""

import re
from collections import deque
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import accumulate, islice

from . import words
from .cells import Kind, Row, filled, kind_of
from .numbers import read_number

# Printed figures are rounded, so their sum may miss the printed total by this share of it.
ROUNDING = Decimal("0.002")


@cache
def summary_word() -> re.Pattern[str]:
    """Finds, in lower case, a word that may label such a row."""
    spelt = (rf"\b{word}\b" if word.isascii() else r"\s*".join(word) for word in words.TOTALS + words.AVERAGES)
    return re.compile("|".join(spelt))


def is_total(row: Row, above: deque[Row], kinds: dict[int, Kind], last: bool) -> bool:
    """A bare "Total" is believed. "Total assets", or no label at all, must also add up: it may be a record."""
    labels = [row[index].strip().lower() for index in filled(row) if kind_of(row[index]) == "text"]
    figures = [index for index in filled(row) if kind_of(row[index]) in ("number", "year")]
    if not figures or not above:
        return False
    if not labels:
        unlabelled = not row[min(kinds)].strip() and bool(above[-1][min(kinds)].strip())
        return last and unlabelled and _adds_up(row, figures, above)
    names = [_without_remarks(label) for label in labels[:2]]
    # A summary leaves empty the cells that describe a record.
    bare = _described(row) < max(map(_described, islice(reversed(above), 5)))
    if any(name in words.AVERAGES for name in names):
        return bare or (last and _averages(row, figures, above))
    if any(name in words.TOTALS for name in names):
        return bare or (last and len(labels) == 1) or _adds_up(row, figures, above)
    if not any(_names_total(name) for name in names) or not (bare or _described(row) == 1):
        return False
    place = next(index for index in filled(row) if kind_of(row[index]) == "text")
    if not bare and any(other[place].strip() == row[place].strip() for other in above):
        return False  # a name, such as Total Wine, that records above have too
    # A sum over more rows than are remembered cannot be checked.
    return (last and bare and len(above) == above.maxlen) or _adds_up(row, figures, above)


def is_named_total(row: Row) -> bool:
    """A row of figures whose only label says "total", whether or not it adds up."""
    labels = [cell.strip().lower() for cell in row if kind_of(cell) == "text"]
    return len(labels) == 1 and "number" in map(kind_of, row) and _names_total(_without_remarks(labels[0]))


def _without_remarks(label: str) -> str:
    label = re.sub(r"[(（].*[)）]|[:：*]", "", label).strip()
    return label if label.isascii() else "".join(label.split())


def _described(row: Row) -> int:
    return sum(kind_of(cell) in ("text", "date") for cell in row)


def _names_total(label: str) -> bool:
    return any(
        re.search(rf"^{word}\b|\b{word}$" if word.isascii() else f"^{word}|{word}$", label) for word in words.TOTALS
    )


def _value(cell: str) -> Decimal:
    number = read_number(cell.strip())
    return (number.point or number.comma or Decimal()) if number else Decimal()


def _averages(row: Row, figures: list[int], above: Sequence[Row]) -> bool:
    """It may be rounded to a whole number."""
    columns = [([_value(other[index]) for other in above], _value(row[index])) for index in figures]
    return all(abs(sum(values, Decimal()) / len(values) - value) <= 1 for values, value in columns)


def _adds_up(row: Row, figures: list[int], above: Sequence[Row]) -> bool:
    """Whether some run of rows just above sums to this one in at least half its columns; the rest may be rates."""
    agreeing = [0] * len(above)
    for index in figures:
        total = _value(row[index])
        # An amount in cents misses by no more than half a cent for each row.
        step = Decimal("0.005") if total.as_tuple().exponent == -2 else abs(total)
        for length, running in enumerate(accumulate(_value(other[index]) for other in reversed(above))):
            agreeing[length] += bool(total) and abs(running - total) <= min(abs(total) * ROUNDING, step * (length + 2))
    return any(2 * count >= len(figures) for count in agreeing[1:])
