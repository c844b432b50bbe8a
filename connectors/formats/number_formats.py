"""Stored numbers as text, following their format where it changes what they say: 12%, or the code 00123."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from lxml import etree

from ..tables.numbers import MAX_DIGITS, STORED
from .office import Package, attribute, whole

Formats = dict[tuple[int, int], str]
"""Format codes by row and column, from 0."""

_BUILT_IN = {"9": "0%", "10": "0%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_FIRST_DAY = date(1899, 12, 30)


def written(value: float, code: str = "") -> str:
    """`code` is one that `_telling` gives."""
    if code == "%":
        value *= 100
    # A spreadsheet shows 15 digits; the rest is the noise of binary arithmetic.
    text = str(int(value)) if value.is_integer() else f"{value:.{MAX_DIGITS}g}"
    if code == "%":
        return text + STORED * (text[-4:-3] == ".") + "%"
    return text.zfill(len(code)) if text.isdigit() else text + STORED * (text[-4:-3] == ".")


def shown_as(stored: str, code: str) -> str:
    """A chart's value, which is a serial number if its format is that of a date."""
    try:
        if re.search("[yd]", _LITERAL.sub("", code.lower())):
            return str(_FIRST_DAY + timedelta(float(stored)))
        return written(float(stored), _telling(code))
    except (ValueError, OverflowError):
        return stored


def _telling(code: str) -> str:
    """% for a percentage, the zeros of a padded code, and else nothing."""
    bare = _LITERAL.sub("", code).partition(";")[0]
    return "%" if "%" in bare else bare if re.fullmatch("00+", bare) else ""


def sheet_formats(package: Package, sheet: str) -> Formats:
    """The cells of a sheet whose format tells. Calamine gives none, so they are looked up in the file's XML."""
    if package.name("content.xml"):
        return dict.fromkeys(_open_document_percentages(package, sheet), "%")
    book = package.linked("", "officeDocument")
    if not book.endswith(".xml"):
        return {}
    styles = package.xml(package.linked(book, "styles"))
    codes = _BUILT_IN | {own.get("numFmtId"): own.get("formatCode", "") for own in styles.iterfind("numFmts/numFmt")}
    used = (_telling(codes.get(style.get("numFmtId", ""), "")) for style in styles.iterfind("cellXfs/xf"))
    telling = {str(place): code for place, code in enumerate(used) if code}
    ids = {entry.get("name"): attribute(entry, "id") for entry in package.xml(book).iter("sheet")}
    link = package.links(book).get(ids.get(sheet, ""))
    if not telling or not link or not (part := package.name(link.target)):
        return {}
    formats, top = {}, -1
    with package.archive.open(part) as file:
        for _, row in etree.iterparse(file, tag="{*}row", resolve_entities=False):
            top, left = whole(row.get("r"), top + 2) - 1, -1
            for cell in row:
                left = _column(reference) if (reference := cell.get("r")) else left + 1
                if code := telling.get(cell.get("s")):
                    formats[top, left] = code
            row.clear()
    return formats


def _column(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789"):
        number = 26 * number + ord(letter) - ord("@")
    return number - 1


def _open_document_percentages(package: Package, sheet: str) -> Iterator[tuple[int, int]]:
    top = 0
    with package.archive.open("content.xml") as file:
        for _, row in etree.iterparse(file, tag="{*}table-row", resolve_entities=False):
            if attribute(next(row.iterancestors("{*}table"), None), "name") == sheet:
                height, left = whole(attribute(row, "number-rows-repeated"), 1), 0
                for cell in row:
                    width = whole(attribute(cell, "number-columns-repeated"), 1)
                    if attribute(cell, "value-type") == "percentage":
                        yield from ((top + down, left + across) for down in range(height) for across in range(width))
                    left += width
                top += height
            row.clear()
