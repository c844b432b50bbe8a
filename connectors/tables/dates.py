"""What one cell says as a date."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from . import words

# Two-digit years below this are in the 2000s, as in POSIX.
CENTURY_PIVOT = 69


class Moment(NamedTuple):
    """A cell's value if the day comes first, and if the month does. At least one is given."""

    dmy: datetime | None
    mdy: datetime | None
    zoned: bool = False
    """It named an offset, and was moved to UTC."""


@cache
def _forms() -> tuple[re.Pattern[str], ...]:
    year, month, day = words.YEAR_MONTH_DAY
    half = "|".join(words.MORNING + words.AFTERNOON)
    clock = (
        rf"(?:(?:,? |t|(?<=[{day}]))(?P<early>{half})? ?(?P<hour>\d\d?):(?P<minute>\d\d)"
        rf"(?::(?P<second>\d\d)(?:\.(?P<fraction>\d{{1,6}})0*)?)? ?(?P<late>{half})?"
        r" ?(?P<zone>z|utc|[-+]\d\d(?::?\d\d)?)?)?"
    )
    weekday, nth = r"(?:[a-z]{3,9}, )?", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
    days = (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<year>\d{{4}}) ?{year} ?(?P<month>\d\d?) ?{month} ?(?P<day>\d\d?) ?[{day}]?",
        r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<next>\d\d?)(?P=mark)(?P<year>\d{4})",
        r"(?P<first>\d\d?)/(?P<next>\d\d?)/(?P<year>\d\d)",
        r"(?P<first>\d\d)(?P<mark>[-.])(?P<next>\d\d)(?P=mark)(?P<year>\d\d)",
        rf"{weekday}{nth}[-/. ]*(?P<name>[a-z]{{3,9}})[-/., ]*(?P<year>\d{{4}}|\d\d)",
        rf"{weekday}(?P<name>[a-z]{{3,9}})[-. ]+{nth}[-, ]+(?P<year>\d{{4}})",
    )
    return tuple(re.compile(form + clock) for form in days)


def read_date(cell: str) -> Moment | None:
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    match = next(filter(None, (form.fullmatch(text) for form in _forms())), None)
    if not match:
        return None
    parts = {name: value for name, value in match.groupdict().items() if value}
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["next"])
        dmy, mdy = _moment(parts, second, first), _moment(parts, first, second)
    else:
        month = _month(parts["name"]) if "name" in parts else int(parts["month"])
        dmy = mdy = _moment(parts, month, int(parts["day"]))
    return Moment(dmy, mdy, "zone" in parts) if dmy or mdy else None


def days_meant(text: str, order: str | None) -> list[date]:
    """The day as written, whatever time and zone follow it. Two, if day and month are unclear; none for no date."""
    moment = read_date(re.sub(r"(?i)(?<=\d)[ T]\d\d?:\d\d[\d:.+\- zutcapm]*$", "", text))
    readings = {"dmy": moment.dmy, "mdy": moment.mdy} if moment else {}
    chosen = readings.get(order or "")
    return [chosen.date()] if chosen else sorted({day.date() for day in readings.values() if day})


def _month(name: str) -> int:
    return next((number for number, full in enumerate(words.MONTHS, 1) if full.startswith(name)), 0)


def _moment(parts: dict[str, str], month: int, day: int) -> datetime | None:
    year, hour, minute, second = (int(parts.get(name, 0)) for name in ("year", "hour", "minute", "second"))
    if len(parts["year"]) == 2:
        year += 2000 if year < CENTURY_PIVOT else 1900
    if half := parts.get("early") or parts.get("late"):
        hour = hour % 12 + (12 if half in words.AFTERNOON else 0)
    zone = re.sub(r"[^-+\d]", "", parts.get("zone", "")).ljust(5, "0")
    offset = timedelta(hours=int(zone[1:3]), minutes=int(zone[3:])) * (-1 if zone[0] == "-" else 1)
    try:
        return datetime(year, month, day, hour, minute, second, int(parts.get("fraction", "").ljust(6, "0"))) - offset
    except (ValueError, OverflowError):
        return None
