"""The one loop.

decide ── none ──────────────────────────────────► reply
   │ documents, tables or both
   ▼
  act ► grade ► enough? ── no, and a new lead ───► act again
                   │ yes, or a   no lead left ───► decline
                   │ budget is spent
                   ▼
                compose ► check ► answer, repair once, or decline
"""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from pydantic import SkipValidation
from workflows import Workflow, step
from workflows.events import Event, StartEvent, StopEvent

from ..core.records import Answer, Route
from . import answers
from .inquiry import Action, Finding, Inquiry
from .judges.judge import Claim, Judge


class Act(Event):
    actions: SkipValidation[Sequence[Action]]


class Found(Event):
    findings: SkipValidation[dict[Action, Finding]]


class Compose(Event):
    faults: Sequence[str] = ()


class Drafted(Event):
    claims: SkipValidation[Sequence[Claim]]
    repaired: bool


class Decline(Event):
    pass


class Loop(Workflow):
    """Answers one inquiry. Its result is an Answer."""

    def __init__(self, inquiry: Inquiry, judge: Judge) -> None:
        super().__init__(timeout=None)
        self.inquiry, self.judge = inquiry, judge
        self.route: Route = "none"
        self.rounds = 0
        self.done: set[Action] = set()

    @step
    async def decide(self, event: StartEvent) -> Act | StopEvent:
        decision = self.judge.decide()
        self.route = decision.route
        self.inquiry.note("decide", f"{decision.route}: {decision.why}")
        if decision.route == "none":
            return StopEvent(answers.reply(self.inquiry, decision.reply))
        return Act(actions=decision.actions)

    @step
    async def act(self, event: Act) -> Found:
        self.rounds += 1
        self.done.update(event.actions)
        return Found(findings={action: self.inquiry.perform(action) for action in event.actions})

    @step
    async def grade(self, event: Found) -> Compose | Act | Decline:
        grade = self.judge.grade(event.findings)
        self.inquiry.note("grade", grade.why)
        if not grade.enough and not grade.leads:
            return Decline()
        if grade.enough or not (leads := [action for action in grade.leads if action not in self.done]):
            return Compose()
        if budget := self.judge.out_of(self.rounds):
            self.inquiry.remarks.append(self.inquiry.voice.say(f"out_of_{budget}"))
            return Compose()
        return Act(actions=leads)

    @step
    async def compose(self, event: Compose) -> Drafted:
        claims = self.judge.compose(event.faults)
        self.inquiry.note("compose", f"claims: {len(claims)}")
        return Drafted(claims=claims, repaired=bool(event.faults))

    @step
    async def check(self, event: Drafted) -> StopEvent | Compose | Decline:
        verdicts = [(claim, answers.fault_in(claim, self.inquiry)) for claim in event.claims]
        passed = [claim for claim, fault in verdicts if not fault]
        doubts = self.judge.doubts(passed) if passed else {}
        sound = [claim for place, claim in enumerate(passed) if place not in doubts]
        verdicts += [(passed[place], doubt) for place, doubt in doubts.items()]
        faults = [f"“{claim.text}”: {fault}" for claim, fault in verdicts if fault]
        self.inquiry.note("check", f"{len(sound)} of {len(event.claims)} claims are supported by what they cite")
        if faults and not event.repaired:
            return Compose(faults=faults)
        return StopEvent(answers.answered(self.inquiry, sound)) if sound else Decline()

    @step
    async def decline(self, event: Decline) -> StopEvent:
        return StopEvent(answers.declined(self.inquiry, self.route, self.judge.missing()))


def run_loop(inquiry: Inquiry, judge: Judge) -> Answer:
    async def run() -> Answer:
        answer: Answer = await Loop(inquiry, judge).run()
        return answer

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # The caller's own event loop is running, as in a notebook, and a thread can have only one.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, run()).result()
    return asyncio.run(run())
