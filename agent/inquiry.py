"""One question's run: what was asked, and the evidence gathered for it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.errors import UsageError
from ..core.passages import Passage
from ..core.records import QueryResult, Step, Turn
from ..core.text.voice import Voice
from ..tools.evidence import Evidence
from ..tools.fetch import passages_named
from ..tools.search.cascade import Retrieval, retrieve
from ..tools.sql import DEFAULT_ROWS
from ..tools.tables import TablesArguments, TablesResult, list_tables
from ..tools.toolbox import RESULT_WIDTH, Toolbox
from .survey import Excerpt, Survey, excerpts
from .when import Period

PASSAGES_WANTED = 5


@dataclass(frozen=True)
class Search:
    query: str
    source: str | None = None


@dataclass(frozen=True)
class Sql:
    query: str


@dataclass(frozen=True)
class Fetch:
    id: str
    cursor: str | None = None


@dataclass(frozen=True)
class Tables:
    query: str


@dataclass(frozen=True)
class Surveyed:
    excerpts: list[Excerpt]


Action = Search | Sql | Fetch | Tables | Survey
Finding = Retrieval | QueryResult | list[Passage] | TablesResult | Surveyed | UsageError
"""An action that was refused finds the reason, from which a judge may repair it."""


@dataclass
class Inquiry:
    box: Toolbox
    question: str
    history: Sequence[Turn]
    period: Period | None = None
    """A past one that the question names, whose documents are the ones searched."""
    evidence: dict[str, Evidence] = field(default_factory=dict)
    """By id: a passage's own, or a query's SQL. Only what is here can be cited."""
    steps: list[Step] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What the answer or decline must say of how it came about."""
    searched: bool = False
    surveyed: int = 0
    """For a question about many documents, how many belong."""
    tokens: int = 0
    """Spent since the last step."""

    def __post_init__(self) -> None:
        self.voice = Voice.of(self.question)
        self._last_step = time.monotonic()

    def note(self, kind: str, detail: str) -> None:
        """Records a step, which took the time and tokens since the one before."""
        now = time.monotonic()
        ms = round(1000 * (now - self._last_step))
        self.steps.append(Step(kind=kind, detail=detail, ms=ms, tokens=self.tokens or None))
        self._last_step, self.tokens = now, 0
        self.box.progress(kind.capitalize(), len(self.steps), None)
        self.box.on_step(self.steps[-1])

    def gather(self, passages: Sequence[Passage]) -> None:
        self.evidence |= {passage.id: passage for passage in passages}

    def perform(self, action: Action) -> Finding:
        kind = type(action).__name__.lower()
        asked = action.id if isinstance(action, Fetch) else action.query
        finding: Finding
        try:
            finding, outcome = self._outcome(action)
        except UsageError as error:
            finding, outcome = error, str(error)
        self.note(kind, f"{asked} → {outcome or 'nothing'}")
        return finding

    def _outcome(self, action: Action) -> tuple[Finding, str]:
        match action:
            case Sql(query):
                result = self.evidence[query] = self.box.catalog.run(query, DEFAULT_ROWS, RESULT_WIDTH)
                return result, f"rows: {result.total_rows}"
            case Search(query, source):
                query = self.period.removed_from(query) if self.period else query
                found = retrieve(self.box, query, PASSAGES_WANTED, source)
                self.gather([each.passage for each in found.candidates])
                self.searched = True
                return found, ", ".join(dict.fromkeys(each.passage.source for each in found.candidates[:3]))
            case Fetch(wanted, cursor):
                self.gather(passages := passages_named(self.box, wanted, cursor))
                return passages, f"passages: {len(passages)}"
            case Survey(_, sources):
                chosen = excerpts(self.box, action)
                self.gather([each.passage for each in chosen])
                self.surveyed = len(sources)
                return Surveyed(chosen), f"{len(chosen)} of {len(sources)} sources"
            case Tables(query):
                listed = list_tables(self.box, TablesArguments(query=query))
                return listed, ", ".join(table.name for table in listed.tables)
