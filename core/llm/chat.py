"""Getting a valid move out of a model, whatever its server can do and however it fails."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from time import monotonic, sleep
from typing import Any

from ..errors import GroundwellError, UsageError
from ..settings import LlmSettings
from .moves import Malformed, Move, Moves, as_instructions, as_schema, as_tools, read_moves
from .provider import OWN_KEY, Provider, Request, Response

# Each is a module beside this one.
PROVIDERS = ("anthropic", "ollama", "openai")
ATTEMPTS = 3
FIRST_PAUSE = 0.5
# Low, but not so low that a retry repeats a malformed reply.
TEMPERATURE = 0.1

# As OpenAI, Anthropic, vLLM and llama.cpp word it.
_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|prompt is too long|too many tokens", re.I)
_NO_MODEL = re.compile(r"model.{0,120}(?:not (?:found|exist)|does not exist)|(?:invalid|unknown) model", re.I)
# What a server may lack, and how it says so. The first that matches is done without.
_FEATURES = {
    "temperature": "temperature",
    "forcing": "tool[ _]choice",
    "tools": "tools?\\b|function.call",
    "schema": "response_format|schema|grammar",
}


class LlmFailure(GroundwellError):
    """The model gave nothing usable. The message is a short reason, which never quotes the server."""


class Overflow(LlmFailure):
    """The prompt is too long for the model."""


@dataclass
class Meter:
    """What one question has spent."""

    deadline: float
    """On the monotonic clock."""
    tokens: int = 0

    @property
    def seconds_left(self) -> float:
        return self.deadline - monotonic()


class Chat:
    """Thread-safe. It remembers what its server cannot do."""

    def __init__(self, settings: LlmSettings) -> None:
        self.settings = settings
        self._provider, _, self._name = settings.model.partition(":")
        if self._provider not in PROVIDERS or not self._name:
            raise UsageError(f"Name the LLM as PROVIDER:MODEL, where the provider is one of {', '.join(PROVIDERS)}.")
        self._lacks = set() if settings.tool_calls else {"tools"}
        self._has_called = False

    @cached_property
    def send(self) -> Provider:
        provider: Provider = import_module(f".{self._provider}", __package__).connect(self._name, self.settings)
        return provider

    def choose(self, system: str, prompt: str, moves: Moves, meter: Meter) -> list[Move]:
        """One or more of the moves, valid. Raises LlmFailure, or UsageError for a wrong key or model name."""
        fault, failures = "", 0
        while failures < ATTEMPTS:
            request = self._request(system, f"{prompt}\n\n{fault}".rstrip(), moves, meter)
            if (response := self._delivered(request, meter)) is None:
                continue
            meter.tokens += response.tokens
            self._has_called |= bool(response.calls)
            try:
                return read_moves(response, moves)
            except Malformed as error:
                if request.tools and not self._has_called:
                    self._lacks.add("tools")
                else:
                    fault, failures = f"Your last reply could not be used. {error}", failures + 1
        raise LlmFailure("its replies were malformed")

    def _request(self, system: str, prompt: str, moves: Moves, meter: Meter) -> Request:
        native = "tools" not in self._lacks
        return Request(
            # What never changes comes first, where a server can cache it.
            system=system if native else f"{as_instructions(moves)}\n\n{system}",
            prompt=prompt,
            tools=as_tools(moves) if native else (),
            schema=None if native or "schema" in self._lacks else as_schema(moves),
            forced=native and "forcing" not in self._lacks,
            temperature=None if "temperature" in self._lacks else TEMPERATURE,
            seconds=meter.seconds_left,
        )

    def _delivered(self, request: Request, meter: Meter) -> Response | None:
        """None when the server lacks something that the request used, so that it must be made anew."""
        send, reason = self.send, "it ran out of time"
        for attempt in range(ATTEMPTS):
            if meter.seconds_left <= 0:
                break
            try:
                return send(replace(request, seconds=meter.seconds_left))
            except Exception as error:
                # The libraries share no error class, and a reply that is not the provider's format can raise anything.
                status = getattr(error, "status_code", None)
                if self._done_without(status, str(error), request):
                    return None
                reason, pause = self._reason(status, error), _retry_after(error) or FIRST_PAUSE * 2**attempt
            if attempt + 1 == ATTEMPTS or pause >= meter.seconds_left:
                break
            sleep(pause)
        raise LlmFailure(reason)

    def _done_without(self, status: int | None, message: str, request: Request) -> bool:
        if status not in (400, 422, 500, 501) or _OVERFLOW.search(message):
            return False
        used = {
            "temperature": request.temperature is not None,
            "forcing": request.forced,
            "tools": bool(request.tools) and not self._has_called,
            "schema": bool(request.schema),
        }
        lacking = [name for name, said in _FEATURES.items() if used[name] and re.search(said, message, re.I)]
        self._lacks.update(lacking[:1])
        return bool(lacking)

    def _reason(self, status: int | None, error: Exception) -> str:
        """Why a call failed, if trying again may help. Otherwise it raises."""
        model, message = self.settings.model, str(error)
        if status in (401, 403):
            variable = (
                OWN_KEY if self.settings.url or self._provider == "ollama" else f"{self._provider.upper()}_API_KEY"
            )
            raise UsageError(f"The server of {model} refused the key (HTTP {status}). Check {variable}.") from None
        if status == 404 or (status == 400 and _NO_MODEL.search(message)):
            raise UsageError(f"The server has no model {self._name}. Check its name, and the server's URL.") from None
        if status == 413 or (status and _OVERFLOW.search(message)):
            raise Overflow("the prompt does not fit its context") from None
        if status == 429 and "insufficient_quota" in message:
            raise LlmFailure("its quota is used up") from None
        if status and status < 500 and status not in (408, 409, 429):
            raise LlmFailure(f"its server answered HTTP {status}") from None
        if status:
            return f"its server answered HTTP {status}"
        return "it ran out of time" if "timeout" in type(error).__name__.lower() else "its server gave no whole reply"


def _retry_after(error: Any) -> float | None:
    with suppress(AttributeError, KeyError, ValueError):
        return max(0, float(error.response.headers["retry-after"]))
    return None
