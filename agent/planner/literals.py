"""Reads the numbers, periods and quotations of a question. Each is yielded with its span of characters."""

import re
from collections.abc import Iterator, Sequence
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
    named = {name: n for n, names in enumerate(split(calendar["months"]), 1) for name in names.split()}
    near = {
        word: _near(today, unit, int(offset))
        for unit, offsets in calendar["near"].items()
        for offset, words in offsets.items()
        for word in split(words)
    }
    for match in re.finditer("|".join(near), text):
        yield match.start(), match.end(), near[match[0]]
    for form in calendar["forms"]:
        for match in re.finditer(form.replace("{month}", "|".join(named)), text):
            written = {name: part for name, part in match.groupdict().items() if part}
            parts = {"y": near[written.pop("near")].first.year} if "near" in written else {}
            for name, part in written.items():
                parts[name] = (
                    int(part) if part.isdigit() else (named | calendar["ordinals"]).get(part) or _chinese(part)
                )
            try:
                yield match.start(), match.end(), _period(parts, today)
            except (ValueError, OverflowError):
                continue  # No such day: its words stay unexplained.


def _period(parts: dict[str, int], today: date) -> Period:
    if "days" in parts:
        return Period(today - timedelta(parts["days"] - 1), today)
    if "d" in parts:
        day = date(parts["y"], parts["m"], parts["d"])
        return Period(day, day)
    for name, months in (("m", 1), ("q", 3), ("h", 6)):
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
