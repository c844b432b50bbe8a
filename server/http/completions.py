"""OpenAI's chat completions, so that a chat client can use groundwell as a model."""

import json
import re
import secrets
import textwrap
import time
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from ...agent.ask import ASK, CHAT_TURNS
from ...core.errors import GroundwellError, UsageError
from ...core.records import Answer, Citation, Partial, Step
from ...core.text.layout import fenced
from ...core.text.normal import one_line
from ...tools.toolbox import AsOf, SourceGlob
from ..dispatcher import Dispatcher
from ..markdown import inert
from .client_prompts import canned_reply, users_words
from .streams import Item, asking

MODEL = {"id": "groundwell", "object": "model", "created": 0, "owned_by": "groundwell"}
# What follows the last one in a reply is its sources, which are no part of the conversation.
RULE = "\n\n---\n\n"


class Message(BaseModel):
    role: str
    content: str | list[dict[str, Any]] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(str(part["text"]) for part in self.content if part.get("text"))
        return self.content or ""

    @property
    def turn(self) -> dict[str, str]:
        said = self.text.rsplit(RULE, 1)[0] if self.role == "assistant" else users_words(self.text)
        return {"role": self.role, "content": said}


class Completion(BaseModel):
    """Sampling parameters and tools are accepted, and mean nothing here."""

    model: str = "groundwell"
    messages: list[Message] = Field(min_length=1)
    stream: bool | None = False
    stream_options: dict[str, Any] | None = None
    as_of: AsOf = None
    source: SourceGlob = None


def routes(dispatcher: Dispatcher) -> APIRouter:
    router = APIRouter(prefix="/v1")

    @router.get("/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [MODEL]}

    @router.post("/chat/completions")
    async def complete(request: Request, body: Completion) -> Response:
        canned, caller = _canned(body), request.state.caller
        given = {} if canned else _arguments(body)
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": body.model}
        if body.stream:
            items = _at_once(canned) if canned else await asking(dispatcher, caller, "chat", given)
            events = _events(head, body, items, slow=bool(dispatcher.live.service.chat))
            return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
        answer = canned or await dispatcher.call(caller, "chat", ASK, given)
        choice = {"index": 0, "message": {"role": "assistant", "content": _markdown(answer)}, "finish_reason": "stop"}
        return JSONResponse(
            head | {"object": "chat.completion", "choices": [choice], "usage": _usage(answer)} | _beside(answer)
        )

    return router


def _canned(body: Completion) -> Answer | None:
    """A client's own prompt is neither looked up nor logged."""
    if (text := canned_reply(body.messages[0].text, body.messages[-1].text)) is None:
        return None
    return Answer(status="answered", route="none", text=text, citations=[], queries=[], steps=[])


def _arguments(body: Completion) -> dict[str, Any]:
    turns = [each for each in body.messages if each.role in ("user", "assistant")]
    if not turns or turns[-1].role != "user":
        raise UsageError("The last message must be the user's question.")
    if not (question := users_words(turns[-1].text)).strip():
        raise UsageError("The last message holds no question. Ask in words: pictures and attachments are not read.")
    history = [each.turn for each in turns[:-1][-CHAT_TURNS:]]
    given = {"question": question, "history": history, "as_of": body.as_of, "source": body.source}
    ASK.parse(given)
    return given


async def _at_once(answer: Answer) -> AsyncIterator[Answer]:
    yield answer


async def _events(head: dict[str, Any], body: Completion, items: AsyncIterator[Item], slow: bool) -> AsyncIterator[str]:
    """Text comes only once it has been checked.

    Until then an LLM's steps come as reasoning, which clients fold away.
    """

    def chunk(delta: dict[str, str] | None, finish: str | None = None, **more: object) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        return f"data: {json.dumps(head | {'object': 'chat.completion.chunk', 'choices': choices} | more)}\n\n"

    yield chunk({"role": "assistant", "content": ""})
    text = ""
    async for item in items:
        sent = len(inert(text))
        if isinstance(item, Step):
            line = inert(one_line(f"{item.kind}: {item.detail}"))
            yield chunk({"reasoning_content": f"{line}\n\n"}) if slow and not text else f": {item.kind}\n\n"
        elif isinstance(item, Partial):
            text += item.text
            yield chunk({"content": inert(text)[sent:]})
        elif isinstance(item, GroundwellError):
            yield f"data: {json.dumps({'error': {'message': str(item), 'type': 'server_error'}})}\n\n"
        else:
            yield chunk({"content": _markdown(item)[sent:]})
            yield chunk({}, "stop", **_beside(item))
            if (body.stream_options or {}).get("include_usage"):
                yield chunk(None, usage=_usage(item))
    yield "data: [DONE]\n\n"


def _beside(answer: Answer) -> dict[str, Any]:
    fields = {"status", "citations", "queries", "nearest", "suggestions", "notes", "other_date"}
    return answer.model_dump(mode="json", include=fields, exclude_none=True)


def _usage(answer: Answer) -> dict[str, int]:
    """The LLM's tokens, if one was used. They are not counted apart."""
    spent = sum(step.tokens or 0 for step in answer.steps)
    return {"prompt_tokens": spent, "completion_tokens": 0, "total_tokens": spent}


def _markdown(answer: Answer) -> str:
    sources = [
        "\n".join(f"{number}. {_link(citation)}" for number, citation in enumerate(answer.citations, 1)),
        *(fenced(query.sql, "sql") for query in answer.queries),
        *(f"{_link(each)}\n\n{_quoted(each.quote)}" for each in answer.nearest or []),
        *(f"{inert(each.question)}\n\n{fenced(each.sql, 'sql')}" for each in answer.suggestions or []),
    ]
    return RULE.join(filter(None, [inert(answer.text), "\n\n".join(filter(None, sources))]))


def _link(citation: Citation) -> str:
    place = citation.source + (f", p. {citation.page}" if citation.page else "")
    label = re.sub(r"[\\\[\]<>*_`]", lambda mark: "\\" + mark[0], " ".join(place.split()))
    return f"[{label}](<{re.sub(r'[<> ]', '', citation.url)}>)"


def _quoted(text: str) -> str:
    return textwrap.indent(inert(text), "> ", lambda line: True)
