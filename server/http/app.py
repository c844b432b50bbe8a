"""The routes, put together and served."""

import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import anyio.to_thread
import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from ...app.live import LiveService
from ...core.errors import GroundwellError, UsageError
from ...core.slots import Busy
from ...core.state.sessions import Sessions
from ...core.store.engine import load_engine
from ..dispatcher import Caller, Dispatcher
from ..mcp_server import Context, build_server
from . import completions, condition, conversations, rest, sessions
from .bodies import LimitBody
from .gate import Gate, failure
from .leaving import CancelOnDisconnect
from .place import Place

WEB = Path(__file__).parent.parent / "web"
# On SIGTERM, requests in flight get this long.
GRACE_SECONDS = 10
RETRY_SECONDS = 5


def build_app(live: LiveService, place: Place) -> ASGIApp:
    dispatcher, signed_in = Dispatcher(live), Sessions(live.service.store)
    # The gate checks Host and Origin for every route. Without sessions, each request stands on its own token.
    mcp = build_server(dispatcher, _caller_of).streamable_http_app(
        stateless_http=True, transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False)
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        live.start()
        try:
            async with mcp.router.lifespan_context(mcp):
                yield
        finally:
            live.stop()

    app = FastAPI(title="groundwell", version=version("groundwell"), lifespan=lifespan, docs_url=None, redoc_url=None)
    for router in (rest.routes(dispatcher), completions.routes(dispatcher)):
        # The dependency only tells OpenAPI of the token. The gate enforces it.
        app.include_router(router, dependencies=[Depends(HTTPBearer(auto_error=False))])
    for router in (sessions.routes(signed_in, place), conversations.routes(dispatcher), condition.routes(live)):
        app.include_router(router, include_in_schema=False)
    app.router.routes.extend(mcp.routes)
    app.mount("/static", StaticFiles(directory=WEB))
    for kind in (GroundwellError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _failed)

    gate = Gate(CancelOnDisconnect(LimitBody(app)), live.service, place, signed_in)
    # Threads of its own, so that it never queues behind requests.
    probing = anyio.CapacityLimiter(2)

    @app.get("/healthz")
    async def health() -> Response:
        if reason := await anyio.to_thread.run_sync(lambda: live.health() or gate.fault(), limiter=probing):
            return JSONResponse({"status": "unavailable", "reason": reason}, 503)
        return JSONResponse({"status": "ok"})

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(WEB / "index.html")

    return gate


def _caller_of(context: Context) -> Caller:
    assert context.request
    caller: Caller = context.request.state.caller
    return caller


async def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (f"'{'.'.join(map(str, each['loc'][1:])) or 'body'}': {each['msg']}" for each in error.errors()[:5])
        return failure(422, "; ".join(faults).encode(errors="replace").decode()[:1000])
    if isinstance(error, HTTPException):
        return failure(error.status_code, error.detail)
    if isinstance(error, Busy):
        return failure(503, str(error), {"Retry-After": str(RETRY_SECONDS)})
    return failure(422 if isinstance(error, UsageError) else 503, str(error))


def serve_http(live: LiveService, host: str, port: int, url: str | None) -> None:
    if url and not (url.startswith(("http://", "https://")) and urlsplit(url).hostname):
        raise UsageError("--url must be the address that callers use, such as https://ask.example.com.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UsageError(f"Cannot listen on {host}, port {port} ({error}). Choose another --host or --port.") from None
    # Without it, a small reply waits 40 ms for the client's acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    place = Place(host, url and url.rstrip("/"), listener.getsockname()[1])
    load_engine()
    config = uvicorn.Config(
        build_app(live, place), log_level="warning", timeout_graceful_shutdown=GRACE_SECONDS, ws="none"
    )
    # Uvicorn raises the signal again once it has stopped, which would make a clean stop look like a kill.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    served = live.service.store.address if live.service.store.replica else live.service.folder
    print(f"Serving {served} at {place.listening}", file=sys.stderr, flush=True)
    settings = live.service.settings()
    if (not place.private or settings.closed) and not settings.oidc and not live.service.tokens.listed().tokens:
        print("Callers need a token, and there is none yet. Make one with `groundwell token USER`.", file=sys.stderr)
    uvicorn.Server(config).run([listener])
