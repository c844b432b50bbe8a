"""Reads the numbers, periods and quotations of a question. Each is yielded with its span of characters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from .plan import Period
from .tokens import Token
from .vocabulary import split, vocabulary

_DIGITS = dict(zip("零一二三四五六七八九两", (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 2), strict=True))
_PLACES = {"十": 10, "百": 100, "千": 1000}
_CHINESE_NUMBER = re.compile("[一二三四五六七八九两十][零一二三四五六七八九两十百千]*")
_NUMBER = re.compile(r"(?:(?<![0-9a-z年月日号])-)?(?<![a-z\d.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?", re.ASCII)
_QUOTATION = re.compile(r"""``(.+?)''|["“](.+?)["”]|[「『](.+?)[」』]|(?<![A-Za-z])['‘](.+?)'(?![A-Za-z])""")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_MONTHS_OF_PART = {"m": 1, "q": 3, "h": 6}
# Stands for a year that the question does not give. It is a leap year, so that February keeps its last day.
NO_YEAR = 4


@dataclass(frozen=True, slots=True)
class Part:
    """A year (y), or a half (h), quarter (q) or month (m) of any year."""

    kind: str
    number: int

    @property
    def sense(self) -> str:
        return f"#{self.kind}{self.number}"


def quotations(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _QUOTATION.finditer(text):
        yield match.start(), match.end(), next(filter(None, match.groups())).strip()


def numbers(text: str, tokens: Sequence[Token]) -> Iterator[tuple[int, int, Decimal]]:
    """`text` is in lower case."""
    found = [(*match.span(), Decimal(match[0].replace(",", ""))) for match in _NUMBER.finditer(text)]
    found += [(*match.span(), Decimal(_chinese(match[0]))) for match in _CHINESE_NUMBER.finditer(text)]
    for words, number in vocabulary().numbers.items():
        for at, token in enumerate(tokens):
            if token.text == words[0] and tuple(t.text for t in tokens[at : at + len(words)]) == words:
                found.append((token.start, tokens[at + len(words) - 1].end, Decimal(number)))
    for start, end, value in found:
        yield start, end, value
        for word, factor in vocabulary().multipliers.items():
            if text[end:].lstrip().startswith(word):
                yield start, text.index(word, end) + len(word), value * factor


def _chinese(numeral: str) -> int:
    total, digit, place = 0, 0, 10
    for character in numeral:
        if character in _PLACES:
            place = _PLACES[character]
            total, digit = total + (digit or 1) * place, 0
        elif character == "零":
            place = 10
        else:
            digit = digit * 10 + _DIGITS[character]
    # A last digit with no place of its own takes the next one down: 一千五 is 1,500.
    return total + digit * place // 10


def periods(text: str, today: date) -> Iterator[tuple[int, int, Period]]:
    """`text` is in lower case."""
    calendar = vocabulary().calendar
    near = {
        word: _near(today, unit, int(offset))
        for unit, offsets in calendar["near"].items()
        for offset, words in offsets.items()
        for word in split(words)
    }
    for match in re.finditer("|".join(near), text):
        yield match.start(), match.end(), near[match[0]]
    for form in vocabulary().date_forms:
        for match in re.finditer(form, text):
            written = {name: part for name, part in match.groupdict().items() if part}
            parts = {"y": near[written.pop("near")].first.year} if "near" in written else {}
            parts |= {name: _ordinal(part) for name, part in written.items()}
            try:
                yield match.start(), match.end(), _period(parts, today)
            except (ValueError, OverflowError):
                continue  # No such day: its words stay unexplained.


def period_parts(text: str, today: date | None = None) -> list[tuple[int, int, Part]]:
    """Each year, half, quarter and month on its own, in order. `text` is in lower case."""
    found: dict[int, tuple[int, int, Part]] = {}
    for form in vocabulary().part_forms:
        for match in re.finditer(form, text):
            ((kind, written),) = match.groupdict().items()
            number = _ordinal(written)
            found.setdefault(match.start(), (*match.span(), Part(kind, number + 2000 * (kind == "y" and number < 100))))
    for offset, words in vocabulary().calendar["near"]["year"].items():
        for match in re.finditer(words, text):
            found |= {match.start(): (*match.span(), Part("y", today.year + int(offset)))} if today else {}
    return [found[start] for start in sorted(found)]


def yearless(part: Part) -> Period:
    return _period({"y": NO_YEAR, part.kind: part.number}, date.min)


def in_year(period: Period, year: int) -> Period:
    """A run of whole months, moved to another year."""
    return _months(period.first.replace(year=year), period.last.month - period.first.month + 1)


def _ordinal(written: str) -> int:
    return int(written) if written.isdigit() else vocabulary().ordinals.get(written) or _chinese(written)


def _period(parts: dict[str, int], today: date) -> Period:
    if "days" in parts:
        return Period(today - timedelta(parts["days"] - 1), today)
    if "d" in parts:
        day = date(parts["y"], parts["m"], parts["d"])
        return Period(day, day)
    for name, months in _MONTHS_OF_PART.items():
        if name in parts:
            return _months(date(parts["y"], (parts[name] - 1) * months + 1, 1), months)
    return _months(date(parts["y"], 1, 1), 12)


def _near(today: date, unit: str, offset: int) -> Period:
    if unit == "day":
        return Period(today + timedelta(offset), today + timedelta(offset))
    if unit == "week":
        monday = today + timedelta(7 * offset - today.weekday())
        return Period(monday, monday + timedelta(6))
    months = _MONTHS_IN[unit]
    year, month = divmod(((today.year * 12 + today.month - 1) // months + offset) * months, 12)
    return _months(date(year, month + 1, 1), months)


def _months(first: date, count: int) -> Period:
    year, month = divmod(first.year * 12 + first.month - 1 + count, 12)
    return Period(first, date(year, month + 1, 1) - timedelta(1))
