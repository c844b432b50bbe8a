"""The judge that needs no LLM. It quotes documents, and computes over tables with the planner's SQL."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...connectors.formats import is_code
from ...core.errors import UsageError
from ...core.passages import Passage
from ...core.records import QueryResult, Route
from ...core.text.names import unqualified
from ...core.text.normal import fold, one_line
from ...core.text.sentences import Span
from ...tools.search.cascade import Retrieval
from ...tools.toolbox import Toolbox
from ..inquiry import Action, Finding, Inquiry, Search, Sql, Surveyed
from ..planner import Planned, Planner, Unclear
from ..survey import survey_of
from . import records, results, rules, smalltalk
from .definitions import as_block, definition_asked
from .followup import completed
from .judge import Claim, Decision, Grade, Support
from .quoting import Quote, choose_quotes
from .short import short_answer
from .support import Assessment, assess

Findings = Mapping[Action, Finding]

# A question that asks for a computation over a table needs this much from a document instead.
CONFIDENT_DESPITE_TABLES = 0.85
STATES_FOLLOWED = 5
# MCP clients give up on a call at about a minute.
MAX_SECONDS = 45


def _planner(box: Toolbox) -> Planner:
    """Indexing the tables' names and values takes a while, so a planner lasts as long as the view that it reads."""
    if Planner not in box.memory:
        box.memory[Planner] = Planner(box.catalog, box.models.embed_words, box.settings.synonyms, box.scope.day)
    planner: Planner = box.memory[Planner]
    return planner


class LocalJudge:
    """Tries in turn: a query that explains the whole question, a survey, a record with its rule, and the documents."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._box, self._voice = inquiry, inquiry.box, inquiry.voice
        self._question = inquiry.question
        self._deadline = time.monotonic() + MAX_SECONDS
        self._grade: Callable[[Findings], Grade] = self._grade_passages
        self._claims: list[Claim] = []
        self._fallback: list[Claim] = []
        self._reading: Planned | Unclear | None = None
        self._selections: list[records.Selection] = []
        self._states: dict[Search, records.State] = {}
        self._nearest: list[str] = []
        self._assessment: Assessment | None = None

    @property
    def confidence(self) -> float:
        """In the quotes that it weighed, if it weighed any."""
        return self._assessment.confidence if self._assessment else 1

    def decide(self) -> Decision:
        if reply := smalltalk.reply_to(self._question, self._inquiry):
            return Decision("none", "small talk or arithmetic", reply=reply)
        box = self._box
        self._question = completed(box, self._question, self._inquiry.history)
        if box.catalog.views:
            self._reading = _planner(box).read(self._question)
        if isinstance(self._reading, Planned):
            self._grade = self._grade_computation
            return Decision("tables", self._reading.restatement, [Sql(self._reading.sql)])
        if survey := survey_of(box, self._question):
            self._grade = self._grade_survey
            return Decision("documents", f"it asks about {len(survey.sources)} sources", [survey])
        if box.catalog.views and box.reader.passage_count:
            self._selections = records.selections(box.catalog, self._question)
        if self._selections:
            self._grade = self._grade_records
            names = ", ".join(self._selections[0].named)
            return Decision("both", f"it names the record {names}", [Sql(each.sql) for each in self._selections])
        route: Route = "documents" if box.reader.passage_count or not box.catalog.views else "tables"
        return Decision(route, "no table explains the whole question", [Search(self._question)])

    def grade(self, findings: Findings) -> Grade:
        for finding in findings.values():
            if isinstance(finding, UsageError):
                raise finding
        return self._grade(findings)

    def compose(self, faults: Sequence[str]) -> Sequence[Claim]:
        return self._claims

    def doubts(self, claims: Sequence[Claim]) -> Mapping[int, str]:
        """Its claims are copies of their evidence, whose use was judged when it was graded."""
        return {}

    def out_of(self, rounds: int) -> str | None:
        return "time" if time.monotonic() > self._deadline else None

    def missing(self) -> str:
        say, listed = self._voice.say, self._voice.listed
        reading, assessment = self._reading, self._assessment
        parts = [say("declined")]
        if isinstance(reading, Planned):
            parts.append(say("no_rows", what=reading.restatement))
        elif reading and reading.missing:
            parts.append(say("no_record", codes=listed(reading.missing)))
        elif self._selections:
            parts.append(say("record_alone", table=self._selections[0].table, names=listed(self._selections[0].named)))
        elif reading and reading.tables and (reading.computes or not self._nearest):
            parts.append(say("considered", tables=listed(reading.tables), reason=reading.reason))
        elif assessment and (lacking := assessment.absent_names or assessment.unmatched):
            parts.append(say("lacking", words=listed(say("quoted", text=word) for word in lacking)))
        return " ".join([*parts, *([say("nearest", sources=listed(self._nearest))] if self._nearest else [])])

    def _to_documents(self, why: str) -> Grade:
        self._grade = self._grade_passages
        return Grade(False, why, [Search(self._question)])

    def _grade_computation(self, findings: Findings) -> Grade:
        (result,) = findings.values()
        assert isinstance(result, QueryResult)
        assert isinstance(self._reading, Planned)
        if all(cell is None for row in result.rows for cell in row):
            return self._to_documents("the query found no value")
        claims = [self._stating(result, self._reading.restatement)]
        if self._reading.implied and result.total_rows == 1 and self._box.reader.passage_count:
            self._fallback = claims
            return self._to_documents("no word asks for a total, so the documents may answer more directly")
        self._claims = claims
        return Grade(True, "the query explains the whole question")

    def _grade_survey(self, findings: Findings) -> Grade:
        (found,) = findings.values()
        assert isinstance(found, Surveyed)
        self._claims = [
            self._excerpting(each.passage, each.span, self._voice.say("colon", label=self._box.title_of(each.passage)))
            for each in found.excerpts
        ]
        return Grade(True, "each source is quoted")

    def _grade_records(self, findings: Findings) -> Grade:
        found = [
            state
            for selection, rows in zip(self._selections, findings.values(), strict=True)
            if isinstance(rows, QueryResult)
            for state in records.states(self._box.catalog, selection, rows)
        ]
        likeliest = sorted(found, key=lambda state: -state.prior)[:STATES_FOLLOWED]
        for state in likeliest:
            self._states.setdefault(Search(rules.query_for(state, self._question)), state)
        if not self._states:
            return self._to_documents("the record has no state to follow")
        self._grade = self._grade_rules
        return Grade(False, f"leads: {', '.join(state.value for state in likeliest)}", list(self._states))

    def _grade_rules(self, findings: Findings) -> Grade:
        searched = [
            (state, found) for search, state in self._states.items() if isinstance(found := findings[search], Retrieval)
        ]
        rule = rules.best_rule(self._box, self._question, searched)
        if not rule:
            return self._to_documents("no rule for the record's state speaks to the question")
        state, say = rule.state, self._voice.say
        claims = [
            self._stating(state.rows, say("record", table=state.selection.table)),
            self._quoting(rule.quote, say("rule", state=state.value)),
        ]
        if not state.stately:
            self._fallback = claims
            return self._to_documents(f"{state.column} is no state, so the documents may answer more directly")
        self._claims = claims
        return Grade(True, f"{state.column} is {state.value}, and {rule.quote.candidate.passage.source} has its rule")

    def _grade_passages(self, findings: Findings) -> Grade:
        (found,) = findings.values()
        assert isinstance(found, Retrieval)
        grade = self._grade_quotes(found)
        if not grade.enough and self._fallback:
            self._claims = self._fallback
            return Grade(True, f"{grade.why}, so what the tables gave stands")
        return grade

    def _grade_quotes(self, found: Retrieval) -> Grade:
        if definition := definition_asked(found):
            self._claims = [self._excerpting(*definition, self._voice.say("sources_say"))]
            return Grade(True, "a definition's name and code hold the question's words")
        if not (quotes := choose_quotes(self._box.models, found)):
            return Grade(False, "no passage matches")
        self._nearest = list(dict.fromkeys(each.passage.source for each in found.candidates[:3]))
        self._assessment = assessment = assess(self._box, found, quotes)
        if assessment.absent_names:
            return Grade(False, f"the best sources do not name {', '.join(assessment.absent_names)}")
        reading = self._reading
        computes = not reading.implied if isinstance(reading, Planned) else bool(reading and reading.computes)
        needed = self._box.settings.search.confidence
        if enough := assessment.confidence >= (max(needed, CONFIDENT_DESPITE_TABLES) if computes else needed):
            self._claims = [self._attributed(quote, self._label(quote, quotes)) for quote in quotes]
            if self._box.short_answers:
                self._claims[:0] = short_answer(self._inquiry, self._question, found, quotes)
        return Grade(enough, f"confidence {assessment.confidence:.2f} in the quotes")

    def _label(self, quote: Quote, quotes: Sequence[Quote]) -> str:
        if quote is quotes[0]:
            return self._voice.say("sources_say")
        candidate = quote.candidate
        name = candidate.link.name if candidate.link and candidate.reached > candidate.relevance else candidate.name
        return self._voice.say("linked", name=name) if name and name not in quote.text else ""

    def _attributed(self, quote: Quote, label: str) -> Claim:
        """A quote such as "Result: pass" means little without the title of its document."""
        claim, title = self._quoting(quote, label), "".join(quote.candidate.passage.headings[:1])
        if "\n" in claim.text or fold(unqualified(title)) in fold(label + claim.text):
            return claim
        return replace(claim, text=claim.text + self._voice.say("titled", title=title))

    def _quoting(self, quote: Quote, label: str) -> Claim:
        return self._excerpting(quote.candidate.passage, quote.span, label)

    def _excerpting(self, passage: Passage, span: Span, label: str) -> Claim:
        quote = passage.text[slice(*span)]
        if "\n" in quote and is_code(passage.source):
            return Claim(as_block(quote), [Support(passage.id, quote)], label)
        rows = quote.split("\n") if passage.header else [quote]
        text = self._voice.say("quoted", text="; ".join(one_line(row) for row in rows if row.strip()))
        return Claim(text, [Support(passage.id, quote)], label)

    def _stating(self, result: QueryResult, what: str) -> Claim:
        label = self._voice.say("colon", label=what.rstrip(".。"))
        return Claim(results.as_text(result, self._voice), [Support(result.sql)], label)
