"""For a question about many documents: the model summarises each source, then combines the summaries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....core.llm.chat import Chat
from ....core.text.normal import width
from ....tools.checking import shown
from ... import answers
from ...inquiry import Action, Finding, Inquiry, Surveyed
from ...survey import Excerpt, Survey
from ..judge import Claim, Decision, Grade
from . import moves
from .desk import Desk, say
from .judge import LlmJudge

# So many summaries fit in one reply.
SOURCES_AT_ONCE = 8


class SurveyJudge(LlmJudge):
    def __init__(self, inquiry: Inquiry, chat: Chat, survey: Survey) -> None:
        super().__init__(inquiry, chat)
        self._survey = survey
        self._unread: list[Excerpt] = []
        self._summaries: list[Claim] = []
        self._overall: list[Claim] = []
        self._doubted: dict[str, str | None] = {}

    def decide(self) -> Decision:
        return Decision("documents", f"it asks about {len(self._survey.sources)} sources", [self._survey])

    def grade(self, findings: Mapping[Action, Finding]) -> Grade:
        (found,) = findings.values()
        assert isinstance(found, Surveyed)
        self._unread = found.excerpts
        return Grade(True, "each source is summarised")

    def compose(self, faults: Sequence[str]) -> Sequence[Claim]:
        """A repair keeps the summaries that held, and asks again for the others."""
        self._summaries = [claim for claim in self._summaries if self._holds(claim)]
        done = {support.id for claim in self._summaries for support in claim.supports}
        waiting = [each for each in self._unread if each.passage.id not in done]
        while waiting and not self._spent():
            size = self._fitting(waiting)
            self._summaries += self._summarised(waiting[:size], faults)
            waiting = waiting[size:]
        if not self._overall or not all(map(self._holds, self._overall)):
            self._overall = [] if self._spent() else self._combined([c for c in self._summaries if self._holds(c)])
        return [*self._overall, *self._summaries]

    def doubts(self, claims: Sequence[Claim]) -> Mapping[int, str]:
        fresh = [claim for claim in claims if _key(claim) not in self._doubted]
        for start in range(0, len(fresh), SOURCES_AT_ONCE):
            some = fresh[start : start + SOURCES_AT_ONCE]
            doubts = super().doubts(some)
            self._doubted |= {_key(claim): doubts.get(place) for place, claim in enumerate(some)}
        return {place: doubt for place, claim in enumerate(claims) if (doubt := self._doubted[_key(claim)])}

    def _holds(self, claim: Claim) -> bool:
        return not answers.fault_in(claim, self._inquiry) and not self._doubted.get(_key(claim))

    def _spent(self) -> bool:
        budget = self.out_of(0)
        if budget and (remark := self._inquiry.voice.say(f"out_of_{budget}")) not in self._inquiry.remarks:
            self._inquiry.remarks.append(remark)
        return bool(budget)

    def _fitting(self, waiting: Sequence[Excerpt]) -> int:
        widths = [width(shown(self._box, each.passage)) for each in waiting[:SOURCES_AT_ONCE]]
        return max(1, sum(sum(widths[: count + 1]) <= self._room // 2 for count in range(len(widths))))

    def _summarised(self, some: Sequence[Excerpt], faults: Sequence[str]) -> list[Claim]:
        self._desk = Desk(self._inquiry)
        self._desk.lay_out([each.passage for each in some])
        reply = self._choose([moves.Answer, moves.Decline], [say("each")], faults[:SOURCES_AT_ONCE])[0]
        claims = [self._claim(each) for each in reply.claims] if isinstance(reply, moves.Answer) else []
        titles = {each.passage.id: self._box.title_of(each.passage) for each in some}
        return [
            replace(claim, label=self._inquiry.voice.say("colon", label=titles.get(claim.supports[0].id, "")))
            for claim in claims
            if claim.supports
        ]

    def _combined(self, summaries: Sequence[Claim]) -> list[Claim]:
        """Each of its claims rests on the evidence of the summaries that it cites."""
        if len(summaries) < 2:
            return []
        self._desk, by_label = Desk(self._inquiry), {f"E{number}": each for number, each in enumerate(summaries, 1)}
        share = self._room // len(summaries)
        listed = [self._desk.fence(f"{each.label}{each.text}"[:share], label) for label, each in by_label.items()]
        reply = self._choose([moves.Answer, moves.Decline], [*listed, say("combine")])[0]
        return [
            replace(
                self._claim(statement),
                supports=[s for each in statement.evidence if each.id in by_label for s in by_label[each.id].supports],
            )
            for statement in (reply.claims if isinstance(reply, moves.Answer) else [])
        ]


def _key(claim: Claim) -> str:
    return repr((claim.text, claim.supports))
