"""OpenAI, and any server that speaks its chat completions."""

from typing import Any

import openai
from llama_index.llms.openai_like import OpenAILike

from ..settings import LlmSettings
from .provider import Provider, Request, Response, exchange, key_for

ADDRESS = "https://api.openai.com/v1"


def connect(name: str, settings: LlmSettings) -> Provider:
    key, address = key_for(settings, "OPENAI_API_KEY"), settings.url or ADDRESS
    http = openai.DefaultHttpxClient(follow_redirects=False)
    # The library reads these from the environment, and they are no business of another server.
    account = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit) if settings.url else {}
    client = openai.OpenAI(api_key=key, base_url=address, max_retries=0, http_client=http)
    llm = OpenAILike(model=name, api_key=key, api_base=address, is_chat_model=True, max_retries=0, openai_client=client)

    def send(request: Request) -> Response:
        options: dict[str, Any] = {
            "timeout": request.seconds,
            "extra_headers": account,
            "temperature": openai.omit if request.temperature is None else request.temperature,
            # OpenAI's reasoning models refuse the older name, and several other servers know only that one.
            "max_tokens" if settings.url else "max_completion_tokens": settings.reply_tokens,
        }
        if request.tools:
            options["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
            options |= {"tool_choice": "required"} if request.forced else {}
        if request.schema:
            options["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "step", "schema": request.schema},
            }
        return exchange(llm, request, lambda raw: raw.usage.total_tokens or 0 if raw.usage else 0, **options)

    return send
