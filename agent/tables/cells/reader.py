"""Finds the tables that share a question's rarer words, and answers when the cells of one stand out."""

from dataclasses import dataclass
from datetime import date

from ....core.store.quoting import quoted
from ....core.text.normal import language_of
from ....tools.catalog import Catalog
from .choice import choose
from .labels import Question, label
from .operations import Choice
from .report import Report
from .writing import restate, write

# A longer table holds records.
MOST_ROWS = 300
# So many tables are fetched and read for a question.
CANDIDATES = 8
# Longer texts are pasted prose.
LONGEST_QUESTION = 250
# The share of the question that must be explained, and the lead in words over any other table's cells.
LEAST_CONFIDENCE, LEAD = 0.6, 0.1


@dataclass(frozen=True, slots=True)
class Reading:
    sql: str
    table: str
    restatement: str
    confidence: float
    """About the share of the question's words that the table explains."""
    by_category: bool
    """Its row was found by some other cell than the first, as a filter over records finds one."""


class CellReader:
    """Keep it as long as the catalog: it remembers the labels of the caller's small tables."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._reports: dict[str, Report | None] = {}

    def read(self, question: str, today: date) -> Reading | None:
        if len(question) > LONGEST_QUESTION:
            return None
        asked = Question(question, today)
        small = [name for name in self._catalog.bearing_on(question) if self._catalog.views[name].rows <= MOST_ROWS]
        reports = filter(None, map(self._report, small[:CANDIDATES]))
        found = sorted(filter(None, (choose(asked, report) for report in reports)), key=lambda each: -each.score)
        if not found or (best := found[0]).confidence < LEAST_CONFIDENCE:
            return None
        if any(best.score - other.score < LEAD and _cells(other) != _cells(best) for other in found):
            return None
        if best.lines and all(cell is None for cell in _cells(best)):
            return None
        language = language_of(question)
        by_category = bool(best.naming) and 0 not in best.naming and not best.report.periodic
        name, restatement = best.report.view.name, restate(best, language)
        return Reading(write(best, language), name, restatement, best.confidence, by_category)

    def has_unlike_rows(self, table: str) -> bool:
        """Whether its rows are different things under headings, as in a statement, and so must not be added up."""
        dated = any(label(column.name).periods for column in self._catalog.views[table].columns)
        return bool(dated and (report := self._report(table)) and report.is_mixed)

    def _report(self, table: str) -> Report | None:
        if table not in self._reports:
            view = self._catalog.views[table]
            result = self._catalog.run(f"SELECT * FROM {quoted(table)}", MOST_ROWS) if view.rows <= MOST_ROWS else None
            self._reports[table] = (
                Report(view, result.rows) if result and result.rows and not result.truncated else None
            )
        return self._reports[table]


def _cells(choice: Choice) -> list[object]:
    return [line.cells[at] for line in choice.lines for at in choice.columns]
