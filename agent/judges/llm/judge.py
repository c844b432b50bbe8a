"""The model chooses each move. One call both grades the evidence and takes the next step, so a simple question costs
three: look, answer, review."""

import re
import time
from collections.abc import Mapping, Sequence

from ....core.llm.chat import Chat, Meter, Overflow
from ....core.llm.moves import Move, Moves
from ....core.records import Route
from ....core.text.normal import fold, width
from ....core.text.terms import content_words
from ....tools.checking import review
from ....tools.tables import TablesArguments, list_tables
from ....tools.toolbox import MAX_QUESTION_LENGTH
from ... import answers
from ...inquiry import Action, Fetch, Finding, Inquiry, Search, Sql, Tables
from .. import smalltalk
from ..judge import Claim, Decision, Grade, Support
from . import moves
from .desk import Desk, say

# A token is at least this wide in either language, and the instructions and tools take about this many.
TOKEN_WIDTH, FIXED_TOKENS = 2.5, 1200
LEAST_ROOM = 600
# A collection goes in whole if it takes no more than this share of the room.
WHOLE_SHARE = 0.6
# Looking stops at this share of the time, which leaves the rest for answering and checking.
LOOKING_SHARE = 0.5
ACTIONS_AT_ONCE = 6
_MARKS = re.compile(r" ?[\[(（【](?:E\d+(?:, ?)?)+[\])）】]| ?\[\d+\]")


class LlmJudge:
    def __init__(self, inquiry: Inquiry, chat: Chat) -> None:
        self._inquiry, self._box, self._chat, self._settings = inquiry, inquiry.box, chat, chat.settings
        self._meter = Meter(time.monotonic() + self._settings.max_seconds)
        self._desk = Desk(inquiry)
        tokens = self._settings.context_tokens - min(self._settings.reply_tokens, self._settings.context_tokens // 4)
        self._room = max(LEAST_ROOM, int(TOKEN_WIDTH * (tokens - FIXED_TOKENS)))
        self._ending: Move | None = None
        """The answer or decline that the model has already given."""

    @property
    def recalled(self) -> str | None:
        """What the model said from its own knowledge, where the settings allow it."""
        return self._ending.text if isinstance(self._ending, moves.Recall) else None

    def decide(self) -> Decision:
        if reply := smalltalk.reply_to(self._inquiry.question, self._inquiry):
            return Decision("none", "small talk or arithmetic", reply=reply)
        self._set_out()
        chosen = self._choose([*self._lookups(), *(self._endings() if self._desk.whole else []), moves.Reply])
        if isinstance(chosen[0], moves.Reply):
            return Decision("none", "nothing to look up", reply=smalltalk.stock_reply(chosen[0].kind, self._inquiry))
        actions = self._actions(chosen)
        kinds = {isinstance(action, Sql | Tables) for action in actions}
        route: Route = "both" if len(kinds) > 1 else "tables" if True in kinds else "documents"
        return Decision(route, "the LLM looks it up" if actions else "the whole collection was read", actions)

    def grade(self, findings: Mapping[Action, Finding]) -> Grade:
        for action, finding in findings.items():
            self._desk.take(action, finding)
        if not self._ending and (leads := self._actions(self._choose([*self._lookups(), *self._endings()]))):
            return Grade(False, "the LLM looks further", leads)
        enough = isinstance(self._ending, moves.Answer)
        return Grade(enough, f"the LLM finds the evidence {'enough' if enough else 'lacking'}")

    def compose(self, faults: Sequence[str]) -> Sequence[Claim]:
        if faults or not self._ending:
            self._ending = self._choose(self._endings(), [say("last")], faults)[0]
        return [self._claim(each) for each in self._ending.claims] if isinstance(self._ending, moves.Answer) else []

    def doubts(self, claims: Sequence[Claim]) -> Mapping[int, str]:
        before, asked = self._meter.tokens, [turn.content for turn in self._inquiry.history if turn.role == "user"][-2:]
        question = " / ".join([*(each[:300] for each in asked), self._inquiry.question])
        verdicts = review(
            self._box, self._chat, [answers.cited(c, self._inquiry) for c in claims], question, self._meter
        )
        self._inquiry.tokens += self._meter.tokens - before
        return {
            place: "It does not answer the question."
            if place + 1 in verdicts.supported
            else "Its evidence does not say so."
            for place in range(len(claims))
            if not verdicts.useful or place + 1 not in verdicts.supported
        }

    def out_of(self, rounds: int) -> str | None:
        spent = {
            "hops": rounds >= self._settings.max_hops,
            "tokens": self._meter.tokens >= self._settings.max_tokens,
            "time": self._meter.seconds_left < (1 - LOOKING_SHARE) * self._settings.max_seconds,
        }
        return next((budget for budget, gone in spent.items() if gone), None)

    def missing(self) -> str:
        """Of the model's own words, which nothing has checked, only those of the question are repeated."""
        voice, parts = self._inquiry.voice, [self._inquiry.voice.say("declined")]
        said = self._ending.missing if isinstance(self._ending, moves.Decline) else ""
        if words := [word.text for word in content_words(said) if fold(word.text) in fold(self._inquiry.question)]:
            parts.append(voice.say("lacking", words=voice.listed(voice.say("quoted", text=word) for word in words[:5])))
        if not self._desk.whole and (nearest := self._desk.sources()[:3]):
            parts.append(voice.say("nearest", sources=voice.listed(nearest)))
        return " ".join(parts)

    def _set_out(self) -> None:
        """The likeliest tables, so that the first SQL can be right, and every document if they are few."""
        reader, room = self._box.reader, WHOLE_SHARE * self._room
        if self._box.catalog.views:
            about = " ".join([*(turn.content[:200] for turn in self._inquiry.history[-2:]), self._inquiry.question])
            self._desk.describe(list_tables(self._box, TablesArguments(query=about)))
        # A passage's label and source alone are this wide.
        if 0 < reader.passage_count * 100 <= room:
            passages = [passage for source in sorted(reader.sources) for passage in reader.passages(source)]
            if sum(width(passage.shown) + 100 for passage in passages) <= room:
                self._inquiry.gather(passages)
                self._desk.lay_out(passages)
                self._desk.whole = True

    def _lookups(self) -> list[type[Move]]:
        documents: list[type[Move]] = [moves.Search, moves.Fetch] if self._box.reader.passage_count else []
        return [*documents, *([moves.Tables] if self._box.catalog.views else []), moves.Sql]

    def _endings(self) -> list[type[Move]]:
        return [moves.Answer, moves.Decline, *([moves.Recall] if self._settings.own_knowledge else [])]

    def _choose(self, offered: Moves, closing: Sequence[str] = (), faults: Sequence[str] = ()) -> list[Move]:
        before = self._meter.tokens
        while True:
            prompt = self._desk.prompt(self._room, closing, faults)
            try:
                return self._chat.choose(self._desk.system, prompt, offered, self._meter)
            except Overflow:
                if self._room <= LEAST_ROOM:
                    raise
                self._room = max(LEAST_ROOM, min(self._room, width(prompt)) // 2)
            finally:
                self._inquiry.tokens, before = self._inquiry.tokens + self._meter.tokens - before, self._meter.tokens

    def _actions(self, chosen: Sequence[Move]) -> list[Action]:
        """What to look up. With nothing to look up, the first move is the ending."""
        lookups = [move for move in chosen if isinstance(move, moves.Lookup)][:ACTIONS_AT_ONCE]
        self._desk.put_away(label for move in lookups for label in move.irrelevant)
        self._ending = None if lookups else chosen[0]
        return list(dict.fromkeys(map(self._action, lookups)))

    def _action(self, move: moves.Lookup) -> Action:
        match move:
            case moves.Search():
                return Search(move.query[:MAX_QUESTION_LENGTH], move.source or None)
            case moves.Fetch():
                known = self._desk.id_of(move.id)
                return Fetch(known if known in self._inquiry.evidence else move.id, move.cursor or None)
            case moves.Tables():
                return Tables(move.query)
        assert isinstance(move, moves.Sql)
        return Sql(move.query)

    def _claim(self, statement: moves.Statement) -> Claim:
        supports = [Support(self._desk.id_of(each.id), each.quote) for each in statement.evidence]
        # What only looks like a citation, such as the [1] of argv[1], is also in the evidence.
        quoted = " ".join(each.quote or "" for each in supports)
        text = _MARKS.sub(lambda mark: mark[0] if mark[0] in quoted else "", statement.text)
        return Claim(text.strip(), supports, written=True)
