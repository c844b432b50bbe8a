"""What one cell says as a number."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from . import words

# Longer runs of digits are identifiers, and no spreadsheet holds them exactly.
MAX_DIGITS = 15
# Follows a number that its source stores as a number, so that 1.234 is never taken for a thousand.
STORED = "\u2060"
_STORED = re.compile(rf"(-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{{1,3}})?){STORED}(%)?")


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. At least one is given."""

    point: Decimal | None
    comma: Decimal | None
    unit: str | None = None
    fractional: bool = False


def _any_of(options: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(options, key=len, reverse=True)))


@cache
def _written() -> re.Pattern[str]:
    before, after = _any_of(words.CURRENCIES), _any_of(words.CURRENCIES + words.SUFFIXES)
    return re.compile(
        rf"(?:[-+(] ?)?(?P<before>{before})? ?(?:[-+(] ?)?"
        r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)(?P<exponent>e[-+]?[0-9]{1,3})? ?"
        rf"(?P<magnitude>{_any_of(words.MAGNITUDES)})? ?\)? ?(?P<after>{after})? ?\)?"
    )


@cache
def _digits(mark: str) -> re.Pattern[str]:
    group = "[,' ]" if mark == "." else "[.' ]"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return re.compile(rf"(0|[1-9]\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+{lakhs})?(?:[{mark}](\d+))?")


def _value(digits: str, mark: str) -> Decimal | None:
    match = _digits(mark).fullmatch(digits)
    if not match:
        return None
    whole = re.sub(r"\D", "", match[1] or "0")
    if len(whole) > MAX_DIGITS:
        return None
    return Decimal(f"{whole}.{match[2]}" if match[2] else whole)


def _normal(cell: str) -> str:
    if not cell.isascii():
        # NFKC would turn a raised footnote mark into one more digit.
        cell = "".join(c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in cell)
        cell = cell.replace("−", "-").replace("–", "-").replace("’", "'")
    return " ".join(cell.lower().split())


def is_nil(cell: str) -> bool:
    return _normal(cell).strip("$¥€£% ") in words.NIL


def read_number(cell: str) -> Number | None:
    """None for anything else, identifiers such as 007 included."""
    if stored := _STORED.fullmatch(cell):
        return Number(Decimal(stored[1]), Decimal(stored[1]), stored[2], fractional=True)
    if re.search(r"\d\s*\n\s*\d", cell):
        return None  # two figures on two lines
    text = _normal(cell)
    if text.endswith("-") and text[-2:-1].isdigit() and not text.startswith("-"):
        text = f"-{text[:-1]}"  # as ledgers print a credit
    match = _written().fullmatch(text)
    if not match or text.count("(") != text.count(")") or text.count("(") > 1:
        return None
    digits, exponent, sign = match["digits"], match["exponent"], match["before"] or match["after"]
    if exponent and not re.search(r"[-+.,]", digits + exponent):
        return None  # 12E3 is more often a code
    if re.fullmatch(r"\+[\d ]{8,}", text):
        return None  # a telephone number
    power = int(exponent[1:] if exponent else 0) + words.MAGNITUDES.get(match["magnitude"], 0)
    negative = re.search("[-(]", text[: match.start("digits")])
    point, comma = (
        None if value is None else (-value if negative else value).scaleb(power)
        for value in (_value(digits, "."), _value(digits, ","))
    )
    if point is None and comma is None:
        return None
    decimals = (point is None and "," in digits) or (comma is None and "." in digits)
    unit = words.SAME_UNIT.get(sign, sign.upper()) if sign else None
    return Number(point, comma, unit, fractional=bool(exponent) or (decimals and not match["magnitude"]))
