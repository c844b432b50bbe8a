"""Dates as they are written in prose, whole or in part: 2026-03-01, 1 March, March 2026, 二〇二六年三月."""

import re
from dataclasses import dataclass
from functools import cache

from .numerals import spelled
from .words import values

Parts = tuple[int | None, int, int | None]
"""Year, month and day."""


@dataclass(frozen=True)
class Day:
    written: str
    readings: tuple[Parts, ...]
    """Two for 01/02/2026."""


@cache
def _forms() -> list[re.Pattern[str]]:
    names = sorted(values("months"), key=len, reverse=True)
    month, day, year = rf"\b(?P<m>{'|'.join(names)})\b\.?", r"(?P<d>[0-3]?\d)(?:st|nd|rd|th)?", r"(?P<y>[12]\d{3})"
    alone = "|".join(name for name in names if len(name) > 4 and name != "march")
    han = r"(?:\d{1,2}|[一二三四五六七八九十]{1,3})"
    forms = (
        rf"{year}(?P<s>[-/.])(?P<m>[01]?\d)(?P=s)(?P<d>[0-3]?\d)",
        rf"(?P<d>[0-3]?\d)(?P<either>[-/.])(?P<m>[0-3]?\d)(?P=either){year}",
        rf"{year}-(?P<m>0[1-9]|1[0-2])(?!-)",
        rf"(?:(?P<y>\d{{4}}|[〇零一二三四五六七八九]{{4}}) ?年 ?)?(?P<m>{han}) ?月(?: ?(?P<d>{han}) ?[日号])?",
        rf"{day}(?: of)?[ -]{month}(?:,?[ -]{year})?",
        rf"{month} {day}\b(?:,? {year})?",
        rf"{month},? (?:of )?{year}",
        rf"\b(?P<m>{alone}|(?<=\bin )(?:may|march|june|july))\b",
    )
    return [re.compile(rf"(?<!\d){form}(?!\d)") for form in forms]


def days(folded: str) -> tuple[list[Day], str]:
    """The dates of a text, and the text without them."""
    found: list[Day] = []

    def take(match: re.Match[str]) -> str:
        said = match.groupdict()
        year, day = (int(spelled(said[part])) if said.get(part) else None for part in "yd")
        month = values("months").get(said["m"]) or int(spelled(said["m"]))
        orders = [(year, month, day), *([(year, day, month)] if said.get("either") and day else [])]
        readings = tuple(each for each in orders if 1 <= each[1] <= 12 and (each[2] is None or 1 <= each[2] <= 31))
        found.extend([Day(match[0], readings)] if readings else [])
        return " " if readings else match[0]

    for form in _forms():
        folded = form.sub(take, folded)
    return found, folded
