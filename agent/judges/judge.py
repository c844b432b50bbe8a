"""What the loop asks of a judge: Self-RAG's four decisions, and IRCoT's next query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from ...core.records import Route
from ..inquiry import Action, Finding


@dataclass(frozen=True)
class Decision:
    route: Route
    why: str
    actions: Sequence[Action] = ()
    reply: str = ""
    """The whole answer, when the route is none."""


@dataclass(frozen=True)
class Grade:
    enough: bool
    why: str
    leads: Sequence[Action] = ()
    """What to do next, when it is not enough."""


@dataclass(frozen=True)
class Support:
    id: str
    """Of evidence in the inquiry."""
    quote: str = ""
    """A passage's own words. A query needs none: its SQL is shown."""


@dataclass(frozen=True)
class Claim:
    text: str
    supports: Sequence[Support]
    label: str = ""
    """Put before the text. Code writes it, to say what a quote or a figure is."""
    written: bool = False
    """Whether a model wrote the text. Otherwise code copied it from the evidence."""


class Judge(Protocol):
    """One judge serves one inquiry, and may remember what it has seen of it."""

    def decide(self) -> Decision:
        """Is anything to be retrieved, and from where?"""

    def grade(self, findings: Mapping[Action, Finding]) -> Grade:
        """Which of the new findings are relevant, and do they settle the question?"""

    def compose(self, faults: Sequence[str]) -> Sequence[Claim]:
        """The answer. `faults` are what the check found in the last one."""

    def doubts(self, claims: Sequence[Claim]) -> Mapping[int, str]:
        """Of claims that code has passed, the places of those that are unsupported or useless, with the reasons."""

    def out_of(self, rounds: int) -> str | None:
        """The budget that is spent after so many rounds, if any is: hops, tokens or time."""

    def missing(self) -> str:
        """For a decline: what was lacking, and where the nearest sources are."""
