"""One question's run: what was asked, and the evidence gathered for it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.passages import Passage
from ..core.records import QueryResult, Step, Turn
from ..core.text.voice import Voice
from ..tools.search.cascade import Retrieval, retrieve
from ..tools.sql import DEFAULT_ROWS
from ..tools.toolbox import RESULT_WIDTH, Toolbox

PASSAGES_WANTED = 5


@dataclass(frozen=True)
class Search:
    query: str


@dataclass(frozen=True)
class Sql:
    query: str


Action = Search | Sql
Finding = Retrieval | QueryResult


@dataclass
class Inquiry:
    box: Toolbox
    question: str
    history: Sequence[Turn]
    evidence: dict[str, Passage | QueryResult] = field(default_factory=dict)
    """By id: a passage's own, or a query's SQL. Only what is here can be cited."""
    steps: list[Step] = field(default_factory=list)
    searched: bool = False

    def __post_init__(self) -> None:
        self.voice = Voice.of(self.question)
        self._started = self._last_step = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def note(self, kind: str, detail: str) -> None:
        """Records a step, which took the time since the one before."""
        now = time.monotonic()
        self.steps.append(Step(kind=kind, detail=detail, ms=round(1000 * (now - self._last_step))))
        self._last_step = now
        self.box.progress(kind.capitalize(), len(self.steps), None)

    def perform(self, action: Action) -> Finding:
        if isinstance(action, Sql):
            result = self.box.catalog.run(action.query, DEFAULT_ROWS, RESULT_WIDTH)
            self.evidence[result.sql] = result
            self.note("sql", f"{result.sql} → {result.total_rows} rows")
            return result
        found = retrieve(self.box, action.query, PASSAGES_WANTED)
        self.evidence |= {each.passage.id: each.passage for each in found.candidates}
        self.searched = True
        sources = dict.fromkeys(each.passage.source for each in found.candidates[:3])
        self.note("search", f"{found.query.text} → {', '.join(sources) or 'nothing'}")
        return found
