"""The `ask` tool, and the table of all tools."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import Field

from ..core.records import Answer, Record, Turn
from ..tools.fetch import FETCH
from ..tools.search.tool import SEARCH
from ..tools.sql import SQL
from ..tools.status import STATUS
from ..tools.tables import TABLES
from ..tools.toolbox import AsOf, Tool, Toolbox, Wording
from .inquiry import Inquiry


class AskArguments(Record):
    question: Wording
    as_of: AsOf = None
    history: list[Turn] = Field(default_factory=list, max_length=1000)
    """Earlier messages, oldest first, so that a follow-up can be understood."""


def ask(box: Toolbox, arguments: AskArguments) -> Answer:
    from .judges.local import LocalJudge
    from .loop import Loop

    async def run() -> Answer:
        inquiry = Inquiry(box, arguments.question, arguments.history)
        answer: Answer = await Loop(inquiry, LocalJudge(inquiry)).run()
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

TOOLS: Mapping[str, Tool[Any, Any]] = {tool.name: tool for tool in (ASK, SEARCH, FETCH, TABLES, SQL, STATUS)}
