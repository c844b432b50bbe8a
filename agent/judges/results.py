"""A query's result, as part of an answer's text."""

from decimal import Decimal
from fractions import Fraction

from ...core.records import Cell, QueryResult
from ...core.text.voice import Voice

ROWS_SHOWN = 20


def number(value: float | Fraction) -> str:
    """To two decimals, unless that would show a small number as none at all."""
    if value == int(value):
        return str(int(value))
    exact = Decimal(value.numerator) / value.denominator if isinstance(value, Fraction) else Decimal(value)
    return f"{exact:.2f}" if abs(exact) >= Decimal("0.1") else f"{exact:.{2 - exact.adjusted()}f}".rstrip("0")


def _cell(value: Cell, voice: Voice) -> str:
    if value is None:
        return voice.say("empty_cell")
    return number(value) if isinstance(value, float) else " ".join(str(value).split())


def as_text(result: QueryResult, voice: Voice) -> str:
    """One value alone, one row as a list, and more as a Markdown table."""
    rows = [[_cell(value, voice) for value in row] for row in result.rows[:ROWS_SHOWN]]
    if result.total_rows == 1 and len(result.columns) == 1:
        return rows[0][0]
    if result.total_rows == 1:
        return voice.listed(f"{column} = {value}" for column, value in zip(result.columns, rows[0], strict=True))
    lines = [result.columns, ["---"] * len(result.columns), *rows]
    table = "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
    return table + ("\n\n" + voice.say("all_rows", total=result.total_rows) if result.total_rows > len(rows) else "")
