"""A question that names a past date or year may be about the version that was in force then."""

import calendar
import re
from contextlib import suppress
from dataclasses import replace
from datetime import date

from ..core.text.days import days
from ..core.text.normal import fold
from ..core.validity import in_force
from ..tools.search.cascade import retrieve
from ..tools.toolbox import Toolbox

_YEAR = re.compile(r"(?<![\w$£€¥.,-])((?:19|20)\d\d)(?![\d,.]\d|\d|[a-z元%-])", re.A)
_LAST_YEAR = re.compile(r"\blast year\b|去年")


def earlier_view(box: Toolbox, question: str) -> Toolbox | None:
    """The view on the day named, if what best answers the question there is no longer in force."""
    today, validity = box.scope.day, box.visible.validity
    if not (day := _day_named(fold(question), today)) or day >= today:
        return None
    lapsed = {name for name, own in validity.items() if in_force(own, day) and not in_force(own, today)}
    if not lapsed & box.visible.permitted.keys():
        return None
    then = replace(box.at(day), page_url=box.page_url, on_step=box.on_step, progress=box.progress)
    return then if any(each.passage.source in lapsed for each in retrieve(then, question, 5).candidates[:1]) else None


def _day_named(question: str, today: date) -> date | None:
    """The last day of the one period that it names."""
    found, rest = days(question)
    periods = {each.readings[0] for each in found if len(each.readings) == 1 and each.readings[0][0]}
    periods |= {(int(year), 12, 31) for year in _YEAR.findall(rest)}
    periods |= {(today.year - 1, 12, 31)} if _LAST_YEAR.search(rest) else set()
    if len(periods) == 1:
        year, month, day = periods.pop()
        with suppress(ValueError):
            return date(year or 0, month, day or calendar.monthrange(year or 0, month)[1])
    return None
