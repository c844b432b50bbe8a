import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from groundwell.connectors.web import site as site_module
from groundwell.core.store.store import Store


class Site(ThreadingHTTPServer):
    """`pages` maps a path to HTML, to a status, or to a status, headers and a body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.served = {}, []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def settings(self, start="/", more=""):
        return f'[[sources]]\nname = "wiki"\nurl = "{self.url}{start}"\nrefresh_minutes = 0\n{more}\n'

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path, 404)
        if isinstance(page, str):
            page = 200, {"Content-Type": "text/html; charset=utf-8"}, page.encode()
        status, headers, body = (page, {}, b"") if isinstance(page, int) else page
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        if status == 200 and self.headers["If-None-Match"] == tag:
            status, body = 304, b""
        self.server.served.append((self.path, status))
        self.send_response(status)
        for name, value in (headers | {"ETag": tag, "Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *given):
        pass


def page(text, *links):
    return f"<p>{text}</p>" + "".join(f'<p><a href="{link}">more</a></p>' for link in links)


def moved(target):
    return 302, {"Location": target}, b""


def sitemap(kind, item, *places):
    items = "".join(f"<{item}><loc>{place}</loc></{item}>" for place in places)
    return f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{kind}>'.encode()


@pytest.fixture
def sites(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    pair = Site(), Site()
    yield pair
    for each in pair:
        each.close()


@pytest.fixture
def site(sites):
    sites[0].pages = {
        "/": page("Welcome.", "guide/", "/fees#top"),
        "/guide/": page("The guide.", "leave", "../"),
        "/guide/leave": page("Leave is 20 days."),
        "/fees": page("The fee is 5."),
    }
    return sites[0]


@pytest.fixture
def indexed(tmp_path):
    def names(assistant):
        assistant.status()
        return sorted(name for name, s in Store(tmp_path / "store").manifest().sources.items() if not s.skipped)

    return names


PAGES = ["wiki/fees", "wiki/guide/index.html", "wiki/guide/leave", "wiki/index.html"]


def test_pages_are_named_under_the_origin_and_cited_by_their_address(site, assistant_with, indexed):
    assistant = assistant_with(site.settings())
    assert indexed(assistant) == PAGES
    hit = assistant.search("leave days").results[0]
    assert (hit.source, hit.url) == ("wiki/guide/leave", f"{site.url}/guide/leave")


def test_unchanged_pages_are_not_sent_again_and_changes_are_followed(site, assistant_with, indexed, found):
    assistant = assistant_with(site.settings())
    assistant.status()
    site.served.clear()
    site.pages["/guide/leave"] = page("Leave is 25 days.")
    assert "25" in found(assistant, "leave days")["wiki/guide/leave"]
    assert [path for path, status in site.served if status == 200] == ["/guide/leave"]
    site.pages |= {"/fees": 404, "/guide/": page("The guide is empty.")}
    assert indexed(assistant) == ["wiki/guide/index.html", "wiki/index.html"]


def test_another_way_of_chunking_fetches_the_pages_again(site, assistant_with, remarks):
    assistant_with(site.settings()).status()
    assert remarks(assistant_with(site.settings(more='[search]\nchunking = "fixed"'))) == {}


def test_a_site_is_left_alone_until_it_is_due(site, assistant_with):
    assistant = assistant_with(site.settings().replace("refresh_minutes = 0", ""))
    assistant.status()
    site.served.clear()
    assistant.status()
    assert site.served == []


def test_no_link_redirect_or_sitemap_leads_to_another_site(site, sites, assistant_with, indexed, remarks):
    other = sites[1]
    site.pages |= {"/fees": page("Fee.", f"{other.url}/a", "/out", "/in", "/loop", "file:///x", "http://[")}
    site.pages |= {"/out": moved(f"{other.url}/b"), "/in": moved("/new"), "/new": page("New."), "/loop": moved("/loop")}
    site.pages["/map.xml"] = 200, {}, sitemap("sitemapindex", "sitemap", f"{other.url}/map.xml")
    assert indexed(assistant_with(site.settings())) == [*PAGES, "wiki/new"]
    assert "another site" in remarks(assistant_with(site.settings("/out")))["wiki/"]
    assert indexed(assistant_with(site.settings("/map.xml"))) == []
    assert other.served == []


def test_robots_txt_and_the_wishes_of_pages_are_obeyed(site, assistant_with, indexed):
    site.pages["/robots.txt"] = 200, {}, b"User-agent: *\nDisallow: /guide/l*e$\n"
    site.pages["/fees"] = '<meta name="robots" content="noindex"><a href="/to">a</a><a rel="nofollow" href="/no">b</a>'
    site.pages["/to"] = moved("/guide/leave")
    site.pages["/"] += '<meta name="robots" content="max-image-preview:none">'
    assert indexed(assistant_with(site.settings())) == ["wiki/guide/index.html", "wiki/index.html"]
    assert not {"/guide/leave", "/no"} & {path for path, _ in site.served}


def test_a_sitemap_gives_exactly_its_pages(site, assistant_with, indexed):
    site.pages["/map.xml"] = 200, {}, sitemap("sitemapindex", "sitemap", f"{site.url}/part.xml.gz")
    site.pages["/part.xml.gz"] = 200, {}, gzip.compress(sitemap("urlset", "url", f"{site.url}/guide/"))
    assistant = assistant_with(site.settings("/map.xml"))
    assert indexed(assistant) == indexed(assistant) == ["wiki/guide/index.html"]


def test_within_and_exclude_narrow_it(site, assistant_with, indexed):
    settings = 'exclude = ["wiki/guide/leave"]\n' + site.settings(more='within = "/guide/"')
    assert indexed(assistant_with(settings)) == ["wiki/guide/index.html"]
    assert not {"/fees", "/guide/leave"} & {path for path, _ in site.served}


def test_it_is_bounded_in_pages_and_in_size(site, assistant_with, indexed, remarks, monkeypatch):
    monkeypatch.setattr("groundwell.connectors.web.crawl.MAX_BYTES", 1 << 20)
    monkeypatch.setattr(site_module, "MAX_BYTES", 1 << 20)
    site.pages["/fees"] = (
        200,
        {"Content-Type": "text/html", "Content-Encoding": "gzip"},
        gzip.compress(b"a" * 9_000_000),
    )
    assistant = assistant_with(site.settings(more="max_pages = 3"))
    assert indexed(assistant) == ["wiki/guide/index.html", "wiki/index.html"]
    assert "larger than the limit" in remarks(assistant)["wiki/fees"]
    assert "max_pages" in remarks(assistant)["wiki/"]


def test_files_encodings_and_odd_addresses(site, assistant_with, found, indexed):
    site.pages = {
        "/": page("Start.", "/年假", "/a.csv", "/logo.png", "/?print=1", "/%2e%2e/%2e%2e/hr/pay"),
        "/%E5%B9%B4%E5%81%87": (200, {"Content-Type": "text/html; charset=gbk"}, page("年假").encode("gbk")),
        "/a.csv": (200, {"Content-Type": "text/plain"}, b"item,stock\nlamp,3\nrug,4\n"),
        "/%2e%2e/%2e%2e/hr/pay": page("Not the folder's."),
    }
    site.pages["/?print=1"] = site.pages["/"]
    assistant = assistant_with(site.settings())
    assert indexed(assistant) == ["wiki/a.csv", "wiki/hr/pay", "wiki/index.html", "wiki/年假"]
    assert found(assistant, "年假")["wiki/年假"] == "年假"
    assert assistant.sql("SELECT sum(stock) FROM a").rows == [[7]]


def test_a_failing_page_is_kept_with_the_pages_behind_it(site, assistant_with, indexed, remarks):
    assistant = assistant_with(site.settings())
    assistant.status()
    guide, site.pages["/guide/"] = site.pages["/guide/"], 503
    assert indexed(assistant) == PAGES
    assert list(remarks(assistant)) == ["wiki/guide/index.html"]
    site.pages["/guide/"] = guide
    assert remarks(assistant) == {}


@pytest.mark.parametrize("fault", [{"/robots.txt": 500}, {"/": 404}, {"/": 401}, None])
def test_a_site_that_is_down_keeps_its_pages_as_stale(fault, site, assistant_with, indexed, remarks):
    assistant = assistant_with(site.settings())
    assistant.status()
    site.pages.update(fault) if fault else site.close()
    assert indexed(assistant) == PAGES
    assert [name for name, said in sorted(remarks(assistant).items()) if "Stale" in said] == PAGES
