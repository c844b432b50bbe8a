"""Requests to one site, within its robots.txt and within limits of size and time. No redirect is followed here."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

import httpx
from protego import Protego

from ..entries import Unreachable

AGENT = "groundwell"
MAX_BYTES = 20 << 20
CONNECT_SECONDS = 5
SILENCE_SECONDS = 20
PAGE_SECONDS = 60
MAX_DELAY_SECONDS = 10
# As RFC 9309 asks for robots.txt.
MAX_REDIRECTS = 5
_PASSING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}


class Down(Unreachable):
    """The site as a whole seems not to be answering."""


@dataclass(frozen=True)
class Reply:
    response: httpx.Response
    body: bytes
    """Cut off once it is past the limit."""


class Site:
    def __init__(self, start: httpx.URL, client: httpx.Client) -> None:
        self._start, self._client = start, client
        self._robots, self._next_request = Protego.parse(""), 0.0

    @staticmethod
    def client() -> httpx.Client:
        headers = {"User-Agent": AGENT, "Accept-Encoding": "gzip"}
        return httpx.Client(headers=headers, timeout=httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS))

    def address(self, base: str, link: str) -> str | None:
        """Where a link leads, unless that is another site. HTTP may give way to HTTPS, and never the reverse."""
        try:
            url = httpx.URL(base).join(link.strip()).copy_with(fragment=None)
            if url.scheme not in ("http", "https") or url.userinfo:
                return None
            if (url.host, url.port) != (self._start.host, self._start.port):
                return None
            url = url.copy_with(raw_path=url.raw_path)
            return str(url.copy_with(scheme="https") if self._start.scheme == "https" else url)
        except (httpx.InvalidURL, ValueError):
            return None

    def read_robots(self) -> None:
        """A site that fails to give its robots.txt is not crawled. One that has none allows everything."""
        url = str(self._start.join("/robots.txt"))
        for _ in range(MAX_REDIRECTS + 1):
            reply = self.get(url, {})
            if not reply.response.has_redirect_location:
                break
            if not (target := self.address(url, reply.response.headers["location"])):
                raise Unreachable(self.elsewhere(url, reply))
            url = target
        if reply.response.is_success:
            self._robots = Protego.parse(reply.body.decode("utf-8-sig", errors="replace"))

    def allows(self, url: str) -> bool:
        return self._robots.can_fetch(url, AGENT)

    @staticmethod
    def elsewhere(url: str, reply: Reply) -> str:
        target = reply.response.headers["location"].partition("?")[0][:200]
        return f"{url} redirects to another site, {target}. If that is the site to read, give it as the url."

    def get(self, url: str, headers: Mapping[str, str]) -> Reply:
        time.sleep(max(0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + min(self._robots.crawl_delay(AGENT) or 0, MAX_DELAY_SECONDS)
        deadline, body = time.monotonic() + PAGE_SECONDS, bytearray()
        try:
            with self._client.stream("GET", url, headers=headers) as response:
                if response.is_server_error or response.status_code in _PASSING:
                    failure = Unreachable if response.status_code == HTTPStatus.INTERNAL_SERVER_ERROR else Down
                    raise failure(f"The site answered {response.status_code} {response.reason_phrase}.")
                for chunk in response.iter_bytes() if response.is_success else ():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        break
                    if time.monotonic() > deadline:
                        raise Down(f"The site took over {PAGE_SECONDS} seconds to send a page.")
                return Reply(response, bytes(body))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Down(f"The site does not answer ({type(error).__name__}: {str(error)[:200]}).") from None
