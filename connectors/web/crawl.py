"""A site as a connector: the pages that its start page leads to, or that its sitemap lists."""

import mimetypes
import posixpath
import unicodedata
from collections import deque
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote, urlsplit
from uuid import uuid4

import httpx
from pydantic import TypeAdapter

from ...core.documents import Document, ReadOptions
from ...core.errors import UsageError
from ...core.origins import Origin
from ..entries import Entry, Gap, Listing, Run, Unreachable, refused
from ..reading import Recipe
from .pages import Page, content_of, read_page, suffix_of
from .site import MAX_BYTES, Down, Reply, Site

# Redirects, broken links and duplicates cost requests too.
REQUESTS_PER_PAGE = 4
MAX_FAILURES_IN_A_ROW = 3
_MEDIA = ("image/", "audio/", "video/", "font/", "text/css", "text/javascript", "application/javascript")
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".exe", ".dmg", ".iso", ".deb", ".rpm", ".whl", ".jar", ".apk")
_MEMO = TypeAdapter(dict[str, Page])


def list_site(origin: Origin, run: Run) -> Listing:
    try:
        start = httpx.URL(origin.url or "")
    except httpx.InvalidURL as error:
        raise UsageError(f"The url of '{origin.name}' is not valid: {error}.") from None
    with Site.client() as client:
        return _Crawl(origin, run, Site(start, client)).of(str(start))


class _Crawl:
    def __init__(self, origin: Origin, run: Run, site: Site) -> None:
        self._origin, self._run, self._site = origin, run, site
        self._prefix, self._memo_file = f"{origin.name}/", run.store.memos_folder / origin.identity
        try:
            self._remembered = _MEMO.validate_json(self._memo_file.read_bytes())
        except (OSError, ValueError):
            self._remembered = {}
        self._pages: dict[str, Page] = {}
        self._entries: dict[str, Entry] = {}
        self._digests: set[str] = set()
        # Addresses with a query come last: on a wiki most are views of a page that is there anyway.
        self._plain, self._queried, self._seen = deque[str](), deque[str](), set[str]()
        self._roots: set[str] = set()
        """The start and the sitemaps. Without one of them, nothing can be said of the pages that it leads to."""
        self._by_sitemap, self._failures = False, 0

    def of(self, start: str) -> Listing:
        listing = Listing(fetched=datetime.now(UTC))
        try:
            self._site.read_robots()
            self._enqueue(self._site.address(start, start), root=True)
            if reason := self._visit_all() or ("" if self._entries else "No page was found that may be indexed."):
                listing.entries.append(refused(self._prefix, start, reason))
        except Unreachable as error:
            listing.gaps.append(Gap(self._prefix, start, str(error)))
            self._pages = self._remembered | self._pages
        listing.entries += self._entries.values()
        if self._pages != self._remembered:
            (draft := self._run.scratch() / uuid4().hex).write_bytes(
                _MEMO.dump_json(self._pages, exclude_defaults=True)
            )
            draft.replace(self._memo_file)
        return listing

    def _visit_all(self) -> str | None:
        """Gives the reason, if it stops short."""
        most, requests = self._origin.max_pages, 0
        while queue := self._plain or self._queried:
            if len(self._entries) >= most or requests > REQUESTS_PER_PAGE * (most + 2):
                return f"The site has more than max_pages ({most:,}); the rest is not read. Raise it, or set `within`."
            self._run.progress(f"Reading {self._origin.name}", len(self._entries), None)
            self._visit(queue.popleft())
            requests += 1
        return None

    def _enqueue(self, url: str | None, *, root: bool = False) -> None:
        if url and url not in self._seen and self._site.allows(url) and (root or self._is_wanted(url)):
            self._seen.add(url)
            self._roots |= {url} if root else set()
            (self._queried if "?" in url and not root else self._plain).append(url)

    def _is_wanted(self, url: str) -> bool:
        path = _path_of(url)
        if (mimetypes.guess_type(f"/{path}")[0] or "").startswith(_MEDIA) or path.lower().endswith(_ARCHIVES):
            return False
        return path.startswith(self._origin.within) and not self._run.exclusions.verdict(self._name_of(url))

    def _name_of(self, url: str) -> str:
        path, query = _path_of(url), unquote(urlsplit(url).query).replace("/", "%2F")
        name = self._origin.name + path + "index.html" * path.endswith("/") + (f"?{query}" if query else "")
        return unicodedata.normalize("NFC", "".join(filter(str.isprintable, name)))

    def _visit(self, url: str) -> None:
        name, known = self._name_of(url), self._remembered.get(url)
        try:
            reply = self._site.get(url, known.conditions if known and self._is_stored(name, url, known) else {})
        except Unreachable as error:
            self._failures += isinstance(error, Down)
            if url in self._roots or self._failures >= MAX_FAILURES_IN_A_ROW:
                raise
            return self._failed(name, url, known, str(error))
        self._failures, response = 0, reply.response
        if response.status_code == HTTPStatus.NOT_MODIFIED and known:
            self._take(name, url, known, None)
        elif response.has_redirect_location:
            self._redirect(url, reply)
        elif len(reply.body) > MAX_BYTES:
            self._entries[name] = refused(name, url, f"It is larger than the limit of {MAX_BYTES >> 20} MB for a page.")
        elif response.is_success:
            page = read_page(reply)
            links = dict.fromkeys(filter(None, (self._site.address(url, link) for link in page.links)))
            self._take(name, url, page.model_copy(update={"links": tuple(links)}), reply)
        elif url in self._roots:
            raise Unreachable(f"{url} answered {response.status_code} {response.reason_phrase}.")
        return None

    def _is_stored(self, name: str, url: str, page: Page) -> bool:
        """Whether the store needs nothing more if the page is unchanged."""
        if not page.digest:
            return True
        stored, entry = self._run.store.manifest().sources.get(name), self._entry(name, url, page.digest, None)
        return stored is not None and stored.revision == Recipe.of(name, self._run.settings).revision(entry)

    def _redirect(self, url: str, reply: Reply) -> None:
        target = self._site.address(url, reply.response.headers["location"])
        if url in self._roots and (not target or target in self._roots):
            raise Unreachable(f"{url} redirects in a circle." if target else self._site.elsewhere(url, reply))
        self._pages[url] = Page(links=(target,) if target else ())
        self._enqueue(target, root=url in self._roots)

    def _failed(self, name: str, url: str, known: Page | None, reason: str) -> None:
        """The store keeps the page, and its old links still lead on."""
        self._entries.setdefault(name, Entry(name, "", url, partial(_unreachable, reason)))
        if known:
            self._pages[url] = known
            self._follow(known)

    def _take(self, name: str, url: str, page: Page, reply: Reply | None) -> None:
        self._pages[url] = page
        if page.digest in self._digests:
            return
        if page.digest and name not in self._entries and self._is_wanted(url):
            self._digests.add(page.digest)
            self._entries[name] = self._entry(name, url, page.digest, self._saved(reply) if reply else None)
        self._by_sitemap |= bool(page.sitemap) and url in self._roots
        if not page.sitemap or url in self._roots:
            self._follow(page)

    def _saved(self, reply: Reply) -> Path:
        file = self._run.scratch() / f"{uuid4().hex}{suffix_of(reply)}"
        file.write_bytes(content_of(reply))
        return file

    def _follow(self, page: Page) -> None:
        for link in page.links if page.sitemap or not self._by_sitemap else ():
            self._enqueue(link, root=page.sitemap == "sitemapindex")

    def _entry(self, name: str, url: str, digest: str, file: Path | None) -> Entry:
        # With no file the page is unchanged, and is read only if another process has just dropped it.
        read = partial(self._read, url, file) if file else partial(_unreachable, "It will be fetched again.")
        return Entry(name, digest, url, read)

    def _read(self, url: str, file: Path, options: ReadOptions) -> Document:
        """With its links naming sources, so that search can follow them."""
        document = self._run.parser.read(file, options)
        blocks = []
        for block in document.blocks:
            targets = filter(None, (self._site.address(url, link) for link in block.links))
            blocks.append(replace(block, links=tuple(f"/{self._name_of(target)}" for target in targets)))
        return replace(document, blocks=tuple(blocks))


def _path_of(url: str) -> str:
    """Decoded, and with no way up out of the site."""
    path = unquote(urlsplit(url).path).replace("\\", "/")
    normal = posixpath.normpath(f"/{path.lstrip('/')}")
    return normal + "/" * (path.endswith("/") and normal != "/")


def _unreachable(reason: str, options: ReadOptions) -> Document:
    raise Unreachable(reason)
