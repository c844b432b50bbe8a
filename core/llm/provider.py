"""What a provider's module offers: `connect(name, settings)`, which gives a Provider."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import UsageError
from ..settings import LlmSettings

OWN_KEY = "GROUNDWELL_LLM_KEY"
Schema = Mapping[str, Any]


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


@dataclass(frozen=True)
class Response:
    text: str
    calls: Sequence[tuple[str, object]] = ()
    """Tools' names, each with its arguments as the model wrote them."""
    tokens: int = 0


Provider = Callable[[Request], Response]


def key_for(settings: LlmSettings, variable: str | None) -> str:
    """A provider's own key goes to its own address alone. Some key is always given, or the library would find one."""
    if settings.url or not variable:
        return os.environ.get(OWN_KEY) or "none"
    if key := os.environ.get(variable) or os.environ.get(OWN_KEY):
        return key
    raise UsageError(f"{settings.model} needs a key. Set {variable}, or name a server with --llm-url.")


def exchange(llm: Any, request: Request, tokens: Callable[[Any], int], **options: Any) -> Response:
    """One call of a llama-index LLM. `tokens` reads the count from the provider's raw reply."""
    from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock

    messages = [ChatMessage(role="system", content=request.system), ChatMessage(role="user", content=request.prompt)]
    reply = llm.chat(messages, **options)
    blocks = reply.message.blocks
    return Response(
        "".join(block.text for block in blocks if isinstance(block, TextBlock)),
        [(block.tool_name, block.tool_kwargs) for block in blocks if isinstance(block, ToolCallBlock)],
        tokens(reply.raw),
    )
