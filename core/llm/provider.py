"""What a provider's module offers: `connect(name, settings)`, which gives a Provider."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import dataclass
from threading import Thread
from typing import Any, Literal, TypeVar

from ..errors import UsageError
from ..settings import LlmSettings

OWN_KEY = "GROUNDWELL_LLM_KEY"
KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
Schema = Mapping[str, Any]
# What a request may use, and a server may refuse.
Feature = Literal["thinking", "max_tokens", "temperature", "forcing", "tools", "schema"]
T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    tools: Sequence[Schema]
    """Each with its `name`, `description` and `parameters`. None are offered when `schema` is."""
    schema: Schema | None
    forced: bool
    """Whether the model must call a tool."""
    temperature: float | None
    seconds: float
    """For the whole call."""
    reply_tokens: int
    lacks: frozenset[Feature]
    """What the server has refused so far."""


@dataclass(frozen=True)
class Response:
    text: str
    calls: Sequence[tuple[str, object]] = ()
    """Tools' names, each with its arguments as the model wrote them."""
    tokens: int = 0
    cut_off: bool = False
    """Whether it stopped at the limit on its tokens."""


Provider = Callable[[Request], Response]


def provider_variable(settings: LlmSettings) -> str | None:
    """That of the provider's own key, which goes to the provider's own address alone."""
    return None if settings.url else KEY_VARIABLES.get(settings.model.partition(":")[0])


def key_variable(settings: LlmSettings) -> str:
    """The environment variable that holds the key. That for a named server never stands in for a provider's."""
    return provider_variable(settings) or OWN_KEY


def key_for(settings: LlmSettings) -> str:
    """Some key is always given, or the library would find one."""
    variable = key_variable(settings)
    if not (key := os.environ.get(variable, "").strip()) and provider_variable(settings):
        raise UsageError(f"{settings.model} needs a key. Set {variable}, or name a server with --llm-url.")
    return key or "none"


def exchange(llm: Any, request: Request, ending: Callable[[Any], tuple[int, bool]], **options: Any) -> Response:
    """One call of a llama-index LLM. `ending` reads the raw reply for its tokens, and whether it was cut off.

    The caller closes its HTTP client afterwards, which ends a call that has outlasted `request.seconds`.
    """
    from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock

    messages = [ChatMessage(role="system", content=request.system), ChatMessage(role="user", content=request.prompt)]
    reply = _within(request.seconds, lambda: llm.chat(messages, **options))
    blocks = reply.message.blocks
    return Response(
        "".join(block.text for block in blocks if isinstance(block, TextBlock)),
        [(block.tool_name, block.tool_kwargs) for block in blocks if isinstance(block, ToolCallBlock)],
        *ending(reply.raw),
    )


def _within(seconds: float, call: Callable[[], T]) -> T:
    """Raises TimeoutError. The libraries' time-outs are for each read, so a server that drips bytes never meets one."""
    outcome = Future[T]()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    # An executor's thread would hold up the exit of the process.
    Thread(target=copy_context().run, args=[run], name="groundwell-llm", daemon=True).start()
    return outcome.result(seconds)
