"""The `ask` tool, and the table of all tools."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ..core.llm.chat import Chat, LlmFailure
from ..core.records import Answer, Turn
from ..tools.explore import EXPLORE
from ..tools.fetch import FETCH
from ..tools.search.tool import SEARCH
from ..tools.sql import SQL
from ..tools.status import STATUS
from ..tools.tables import TABLES
from ..tools.toolbox import AsOf, Tool, ToolArguments, Toolbox, Wording
from ..tools.verify import VERIFY
from .answers import reply
from .inquiry import Inquiry
from .survey import survey_of
from .when import looking_back

# How much of a conversation the chat doors pass on.
CHAT_TURNS = 40


class AskArguments(ToolArguments):
    question: Wording
    as_of: AsOf = None
    history: list[Turn] = Field(default_factory=list, max_length=1000)
    """Earlier messages, oldest first, so that a follow-up can be understood."""


def ask(box: Toolbox, arguments: AskArguments) -> Answer:
    from .judges.followup import completed
    from .judges.local import LocalJudge
    from .loop import run_loop

    past = None if arguments.as_of else looking_back(box, completed(box, arguments.question, arguments.history))
    box, period = past or (box, None)
    inquiry = Inquiry(box, arguments.question, arguments.history, period)
    if box.chat:
        try:
            return _with_llm(inquiry, box.chat)
        except LlmFailure as error:
            inquiry.surveyed = 0
            inquiry.note("fallback", f"the LLM failed: {error}")
            inquiry.remarks = [inquiry.voice.say("no_llm", reason=error)]
    return run_loop(inquiry, LocalJudge(inquiry))


def _with_llm(inquiry: Inquiry, chat: Chat) -> Answer:
    from .judges.llm.judge import LlmJudge
    from .judges.llm.surveying import SurveyJudge
    from .loop import run_loop

    if survey := survey_of(inquiry.box, inquiry.question):
        return run_loop(inquiry, SurveyJudge(inquiry, chat, survey))
    judge = LlmJudge(inquiry, chat)
    answer = run_loop(inquiry, judge)
    return reply(inquiry, inquiry.voice.say("recalled", text=judge.recalled)) if judge.recalled else answer


ASK = Tool(
    "ask",
    "Answer a question from the folder in one call. It chooses between documents and tables, follows leads, and "
    "returns checked quotes or SQL results with citations, or declines when the sources do not hold the answer. "
    "Start here for a direct question. If it declines, or the task needs reasoning, use `search` and `sql` yourself.",
    AskArguments,
    Answer,
    ask,
    searches=True,
)

TOOLS: Mapping[str, Tool[Any, Any]] = {
    tool.name: tool for tool in (ASK, SEARCH, FETCH, TABLES, SQL, VERIFY, EXPLORE, STATUS)
}
