"""A sitemap as a source, against a site on loopback."""

import base64
import datetime
import gzip
import time
from itertools import pairwise

import pytest
from support.loopback import Response, serve
from support.newsroom import CHARTER, by_name

ADMIT_ALL = CHARTER + "rules:\n- {id: all, path: '**', action: admit}\n"
XMLNS = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


class Site:
    def __init__(self):
        self.files, self.requests, self.times = {}, [], []

    def __call__(self, request):
        self.requests.append(request)
        self.times.append(time.monotonic())
        found = self.files.get(request.path, Response(status=404))
        if not isinstance(found, Response):
            return Response(found if isinstance(found, bytes) else found.encode())
        is_fresh = request.headers.get("If-None-Match", "") == found.headers.get("ETag")
        return Response(status=304) if is_fresh else found

    def listing(self, lastmods, root="urlset", item="url"):
        """Paths that it has no file for get a page."""
        entries = ""
        for path, lastmod in lastmods.items():
            self.files.setdefault(path, page(f"This is all about {path}."))
            url = self.url + path if path.startswith("/") else path
            entries += f"<{item}><loc>\n{url}\n</loc><lastmod>{lastmod}</lastmod></{item}>"
        return f'\n<?xml version="1.0" encoding="UTF-8"?><{root} {XMLNS}>{entries}</{root}>'

    def lists(self, *paths, **lastmods):
        dated = {f"/{name}": day for name, day in lastmods.items()}
        self.files["/sitemap.xml"] = self.listing(dict.fromkeys(paths, "2026-01-01") | dated)

    def index(self, *paths):
        return self.listing(dict.fromkeys(paths, ""), "sitemapindex", "sitemap")

    def pages_asked(self):
        """Since the last call."""
        paths = [r.path for r in self.requests if "." not in r.path]
        self.requests.clear()
        return sorted(paths)


def page(text, **headers):
    return Response(
        f"# Page\n\n{text}".encode(), headers={"Content-Type": "text/markdown"} | headers
    )


@pytest.fixture
def site(room):
    room.settings = {"fetch": {"delay": 0, "retries": 0}, "readers": {"workers": 1}}
    (room.root / "charter.yaml").write_text(ADMIT_ALL)
    site = Site()
    with serve(site) as site.url:
        site.sweep = lambda **how: room.propose(f"{site.url}/sitemap.xml", mode="auto", **how)
        yield site


def test_pages_are_fetched_by_lastmod_and_one_that_leaves_is_put_to_a_person(room, site):
    today = datetime.date.today()
    site.files |= {"/undated": page("No date.", ETag='"1"'), "/today": page("Now.", ETag='"1"')}
    site.lists("/a", "/b", undated="", today=today)
    assert site.sweep().applied == {"admit": 4}
    site.pages_asked()
    assert site.sweep().header.counts.unchanged == 4
    assert site.pages_asked() == ["/today", "/undated"]
    site.files["/a"] = page("It has changed.")
    site.lists(a="2026-02-01T10:00:00Z", undated="", today=today)
    report = site.sweep()
    changes = {name: (line.change, line.applied) for name, line in by_name(report).items()}
    assert changes == {"a": ("changed", "admit"), "b": ("missing", None)}
    assert "about /b" in room.text()
    site.lists("/b", a="2026-02-01T10:00:00Z", undated="", today=today)
    assert site.sweep().pending == 0
    site.lists(a="2026-02-01T10:00:00Z", undated="", today=today)
    room.review(site.sweep(), {"b": "discard"})
    assert "about /b" not in room.text() and site.sweep().entries == []


def test_an_index_is_followed_and_a_broken_part_makes_no_page_missing(room, site):
    site.files["/b"] = page("Bee.")
    site.files["/one.xml.gz"] = gzip.compress(site.listing({"/a": ""}).encode("utf-16"))
    site.files["/two.txt"] = f"\ufeff{site.url}/b\r\n{site.url}/a#top\r\n"
    site.files["/sitemap.xml"] = site.index("/one.xml.gz", "/two.txt", "/sitemap.xml")
    assert sorted(by_name(site.sweep())) == ["a", "b"]
    read = room.project.read(f"{site.url}/sitemap.xml")
    assert [reading.source_uri for reading in read] == [f"{site.url}/a", f"{site.url}/b"]
    room.settings["fetch"]["max_mb"] = 0.1
    for broken, cause in [
        (Response(status=500), "answered 500"),
        (site.listing({"/a": "", "/b": ""})[:-30], "not well-formed"),
        (gzip.compress(b" " * 200_000), "unpacks to more than 0.1 MB"),
        (gzip.compress(b"<urlset/>")[:-9], "cannot be unpacked"),
        ("<html><p>Welcome</p></html>", "no sitemap"),
    ]:
        site.files["/two.txt"] = broken
        report = site.sweep()
        assert report.entries == [] and cause in report.failures[0]


def test_it_stays_on_the_host_within_robots_and_keeps_the_crawl_delay(site):
    elsewhere = Site()
    with serve(elsewhere) as other:
        site.files["/robots.txt"] = "User-agent: *\nDisallow: /*/private\nCrawl-delay: 0.15\n"
        site.files["/away"] = Response(status=302, headers={"Location": f"{other}/x"})
        site.files["/around"] = Response(status=302, headers={"Location": "/b/private"})
        site.files["/moved"] = Response(status=301, headers={"Location": "/a"})
        site.lists("/a", "/away", "/around", "/moved", "/a/private", f"{other}/y", "ftp://x")
        report = site.sweep()
    assert elsewhere.requests == [] and not report.failures
    assert min(later - first for first, later in pairwise(site.times[1:])) > 0.1
    assert site.pages_asked() == ["/a", "/a", "/around", "/away", "/moved"]
    assert "another host" in by_name(report)["away"].error.message
    assert [warning.partition("left out ")[2] for warning in report.warnings] == [
        "1 page(s) that robots.txt forbids",
        "1 page(s) on another host",
        "1 page(s) with no valid http or https address",
    ]


@pytest.mark.parametrize(
    ("path", "answer", "cause"),
    [
        ("/robots.txt", Response(status=503), "robots.txt cannot be read"),
        ("/robots.txt", "User-agent: copydesk\nCrawl-delay: 86400", "86400 s between pages"),
        ("/sitemap.xml", "<html><p>Welcome</p></html>", "no sitemap"),
    ],
)
def test_a_site_that_cannot_be_listed_fails_until_it_can(room, site, path, answer, cause):
    site.lists("/a")
    site.files[path] = answer
    (line,) = site.sweep().entries
    assert cause in line.error.message and site.pages_asked() == []
    del site.files[path]
    site.lists("/a")
    assert site.sweep().applied == {"admit": 1}
    assert not room.project.status().failed


def test_the_page_limit_goes_to_known_pages_and_last_to_what_a_rule_discards(room, site):
    blog = "rules:\n- {id: blog, path: '127.0.0.1/blog/**', action: discard}\n"
    (room.root / "charter.yaml").write_text(ADMIT_ALL.replace("rules:\n", blog))
    room.settings["fetch"]["max_pages"] = 2
    site.lists("/blog/x", "/a", "/b", "/c")
    assert "took 2 of its 4 pages" in site.sweep().warnings[0]
    assert site.pages_asked() == ["/a", "/b"]
    site.lists("/new", "/blog/x", "/a", "/b")
    assert site.sweep().entries == []
    room.settings["fetch"]["max_pages"] = 4
    assert by_name(site.sweep())["x"].reason.startswith("blog:")


def test_the_sitemaps_login_is_used_for_its_pages_and_stored_nowhere(room, site):
    site.lists("/a")
    room.propose(site.url.replace("//", "//ines:Tourmalin7@") + "/sitemap.xml", mode="auto")
    sent = {request.headers["Authorization"] for request in site.requests}
    assert sent == {"Basic " + base64.b64encode(b"ines:Tourmalin7").decode()}
    assert "about /a" in room.text() and not room.files_with("Tourmalin7")


def test_a_page_is_missing_only_once_it_has_left_every_sitemap(room, site):
    site.lists("/a")
    site.files["/news.xml"] = site.files["/sitemap.xml"]
    site.sweep()
    room.propose(f"{site.url}/news.xml")
    site.lists()
    assert site.sweep().entries == []
    site.files["/news.xml"] = site.files["/sitemap.xml"]
    assert [line.change for line in room.propose(f"{site.url}/news.xml").entries] == ["missing"]


def test_an_article_about_sitemaps_is_one_document(room, site):
    site.files["/why-a-sitemap"] = page("It lists pages.")
    assert list(by_name(room.propose(f"{site.url}/why-a-sitemap"))) == ["why-a-sitemap"]


def test_a_schedule_sweeps_a_site(room, site):
    site.lists("/a")
    (room.root / "copydesk.toml").write_text(
        f'[schedules.docs]\nsources = ["{site.url}/sitemap.xml"]\ncron = "0 2 * * *"\n'
    )
    room.run("schedule", "--run", "docs")
    assert "about /a" in room.text()
