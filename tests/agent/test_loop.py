"""The loop's control flow, under a scripted judge."""

import asyncio
from dataclasses import replace

import pytest

from groundwell.agent.inquiry import Inquiry, Search, Sql
from groundwell.agent.judges.judge import Claim, Decision, Grade, Support
from groundwell.agent.loop import Loop

COUNT = "SELECT count(*) FROM orders"
MAX_ROUNDS = 4


class Scripted:
    def __init__(self, drafts=(), leads=None):
        self.drafts, self.leads, self.faults = list(drafts), leads, []

    def decide(self):
        return Decision("both", "scripted", [Search("gift wrapping"), Sql(COUNT)])

    def grade(self, findings):
        return Grade(False, "more", [next(self.leads)]) if self.leads else Grade(True, "enough")

    def compose(self, faults):
        self.faults.append(list(faults))
        return [replace(claim, written=True) for claim in self.drafts.pop(0)] if self.drafts else []

    def doubts(self, claims):
        return {}

    def out_of(self, rounds):
        return "hops" if rounds >= MAX_ROUNDS else None

    def missing(self):
        return "Nothing."


@pytest.fixture
def run(shop):
    async def answer(judge):
        return await Loop(Inquiry(shop._service.toolbox(None), "question", []), judge).run()

    return lambda judge: asyncio.run(answer(judge))


@pytest.fixture
def wrapping(shop):
    return shop.search("gift wrapping").results[0].id


def test_sound_claims_become_an_answer(run, wrapping):
    claims = [Claim("It costs £2.", [Support(wrapping, "£2 an item")]), Claim("120 orders.", [Support(COUNT)])]
    answer = run(Scripted([claims]))
    assert (answer.status, answer.route, answer.text) == ("answered", "both", "It costs £2. [1]\n\n120 orders. [2]")
    assert [(c.source, c.quote) for c in answer.citations] == [
        ("policies/shipping.md", "£2 an item"),
        ("data/orders.csv", COUNT),
    ]


@pytest.mark.parametrize("lie", ["uncited", "not gathered", "misquoted", "wrong figure", "wrong count"])
def test_a_false_claim_is_sent_back_once_and_then_declined(run, wrapping, lie):
    claim = {
        "uncited": Claim("It is free.", []),
        "not gathered": Claim("It is free.", [Support("policies/other.md#0-0000", "free")]),
        "misquoted": Claim("It is free.", [Support(wrapping, "Gift wrapping is free")]),
        "wrong figure": Claim("It costs £9.", [Support(wrapping, "£2 an item")]),
        "wrong count": Claim("121 orders.", [Support(COUNT)]),
    }[lie]
    judge = Scripted([[claim], [claim]])
    answer = run(judge)
    assert (answer.status, answer.text, answer.citations) == ("declined", "Nothing.", [])
    assert [len(faults) for faults in judge.faults] == [0, 1]


def test_what_cannot_be_repaired_is_dropped(run):
    draft = [Claim("120 orders.", [Support(COUNT)]), Claim("7 shops.", [Support(COUNT)])]
    assert run(Scripted([draft, draft])).text == "120 orders. [1]"


def test_leads_are_followed_a_bounded_number_of_times_and_never_twice(run):
    endless = run(Scripted(leads=(Sql(f"SELECT {n}") for n in range(99))))
    assert [step.kind for step in endless.steps].count("grade") == MAX_ROUNDS
    assert "limit of hops" in endless.text
    repeated = run(Scripted(leads=iter([Sql(COUNT)])))
    assert [step.kind for step in repeated.steps] == ["decide", "search", "sql", "grade", "compose", "check", "decline"]
