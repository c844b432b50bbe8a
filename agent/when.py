"""A question that names a past date or year may be about the version that was in force then."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from ..core.text.days import days
from ..core.text.normal import fold, plain
from ..core.validity import in_force
from ..tools.search.cascade import retrieve
from ..tools.toolbox import Toolbox

_YEAR = re.compile(r"(?<![\w$£€¥.,-])((?:19|20)\d\d)(?![\d,.]\d|\d|[a-z元%-])", re.A)
_LAST_YEAR = re.compile(r"\blast year\b|去年")
# In logits. A current document this much better is about that period: a report on 2022, written in 2023.
CLEARLY_BETTER = 3


@dataclass(frozen=True)
class Period:
    day: date
    """Its last."""
    written: str

    def removed_from(self, query: str) -> str:
        """Once it has chosen the version, it is no word to look for there."""
        pattern = rf"(?:\b(?:back in|as of|in|on|during|for) |在)?{re.escape(self.written)}年?(?:的时候|时|的)?"
        return re.sub(pattern, "", plain(query), flags=re.I).strip() or query


def looking_back(box: Toolbox, question: str) -> tuple[Toolbox, Period] | None:
    """With the documents of the period named, if what best answers the question there has since lapsed.

    Today's date and tables stay, so that "last year" still means the same.
    """
    today, validity = box.scope.day, box.visible.validity
    if not (period := _period_named(fold(question), today)) or period.day >= today:
        return None
    lapsed = {name for name, own in validity.items() if in_force(own, period.day) and not in_force(own, today)}
    if not lapsed & box.visible.permitted.keys():
        return None
    then = box.at(period.day)
    best = retrieve(then, period.removed_from(question), 5).candidates[:1]
    if not best or best[0].passage.source not in lapsed:
        return None
    current = max((each.rerank for each in retrieve(box, question, 5).candidates if each.rerank), default=None)
    if current is not None and current > (best[0].rerank or 0) + CLEARLY_BETTER:
        return None
    return replace(box, visible=then.visible, reader=then.reader), period


def _period_named(question: str, today: date) -> Period | None:
    found, rest = days(question)
    periods = {each.readings[0]: each.written for each in found if len(each.readings) == 1 and each.readings[0][0]}
    periods |= {(int(year), 12, 31): year for year in _YEAR.findall(rest)}
    periods |= {(today.year - 1, 12, 31): said[0]} if (said := _LAST_YEAR.search(rest)) else {}
    if len(periods) == 1:
        (year, month, day), written = periods.popitem()
        with suppress(ValueError):
            return Period(date(year or 0, month, day or calendar.monthrange(year or 0, month)[1]), written)
    return None
