"""Ollama's own API, which unlike its OpenAI-compatible one lets a request set the size of the context."""

import ollama
from llama_index.llms.ollama import Ollama

from ..settings import LlmSettings
from .provider import Provider, Request, Response, exchange, key_for

ADDRESS = "http://127.0.0.1:11434"


def connect(name: str, settings: LlmSettings) -> Provider:
    headers = {"authorization": f"Bearer {key_for(settings, None)}"}

    def send(request: Request) -> Response:
        with ollama.Client(
            settings.url or ADDRESS, timeout=request.seconds, headers=headers, follow_redirects=False
        ) as client:
            llm = Ollama(
                name,
                client=client,
                temperature=request.temperature,
                context_window=settings.context_tokens,
                additional_kwargs={"num_predict": settings.reply_tokens},
            )
            tools = [{"type": "function", "function": tool} for tool in request.tools] or None
            return exchange(
                llm,
                request,
                lambda raw: raw.get("usage", {}).get("total_tokens", 0),
                tools=tools,
                format=request.schema,
            )

    return send
