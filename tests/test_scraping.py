"""Every request goes to a mirror on loopback."""

import gzip
import hashlib
import json
import re
import socket
import threading
import time
from collections import Counter
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

import pytest
from conftest import assert_refused, run

from stoicgen import Corpus, limits, scrape
from stoicgen.errors import ScrapeError, UsageError
from stoicgen.scraping import wikisource
from stoicgen.scraping.catalogue import find_sources
from stoicgen.scraping.http import HttpSettings

QUICK = HttpSettings(timeout=0.4, tries=2, backoff=0.01, busy_wait=0.01)
PROSE = "Keep your tools dry and your temper drier, for rust and anger both begin where nobody is looking at them."
CHAPTER = f"""<html><body epub:type="bodymatter"><section><h2>Book I</h2>
<p>{PROSE}<a epub:type="noteref">7</a></p></section></body></html>"""
LETTER = f"""<div>Menu</div><div class="prp-pages-output"><div class="wst-center"><p>I. ON TOOLS</p></div>
<p><span class="wst-verse">1.</span> {PROSE}<sup class="reference">[1]</sup> As the smith says:</p>
<div class="wst-center"><p>Oil is cheap,<br>and iron dear.</p></div>
Loose <span class="pagenum">\u200b</span>words stay. Farewell.</div>"""
BOOK_3 = "book-3.xhtml"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, self.path.rpartition("/")[2]
        site.requests[name] += 1
        site.agents.add(self.headers["User-Agent"])
        fault = site.faults[name].pop(0) if site.faults.get(name) else None
        body = site.page(self.path)
        if fault == "stall":
            time.sleep(0.8)
            return
        status, headers = fault if isinstance(fault, tuple) else (404 if body is None else 200, {})
        body = b"<p>Down for maintenance</p>" if fault == "blank" else body or b""
        self.send_response(status)
        for header, value in (site.headers() | headers | {"Content-Length": len(body)}).items():
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(body[:50] if fault == "cut" else body)

    def log_message(self, *message):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.agents, server.faults, server.pages = Counter(), set(), {}, {}
        server.headers = dict
        server.page = lambda path: CHAPTER.encode() if path.endswith(".xhtml") else server.pages.get(path)
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.scrape = lambda *names, **more: scrape(
            names or ["meditations"], mirror=server.url, cache=Path("cache"), **{"http": QUICK} | more
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_letter_keeps_all_its_prose_and_nothing_else():
    expected = f"{PROSE} As the smith says: Oil is cheap, and iron dear.\n\nLoose words stay. Farewell.\n"
    assert wikisource.extract(LETTER) == expected


def test_a_work_is_written_with_its_record_and_then_cached(site):
    (path,) = site.scrape()
    assert path.read_text() == "\n".join([PROSE + "\n"] * 12)
    record = json.loads(Path("corpus/.sources.json").read_text())["meditations.txt"]
    assert (record["translator"], record["sha256"]) == ("George Long", hashlib.sha256(path.read_bytes()).hexdigest())
    assert Corpus.read("corpus").works[0].voice == "marcus"
    assert all(agent.startswith("stoicgen/") for agent in site.agents)
    site.scrape()
    assert set(site.requests.values()) == {1}


@pytest.mark.parametrize("fault", [(429, {}), (500, {}), (503, {}), "stall", "cut"])
def test_a_passing_fault_is_retried(site, fault):
    site.faults[BOOK_3] = [fault]
    assert site.scrape()[0].read_text().count(PROSE) == 12
    assert site.requests[BOOK_3] == 2


def test_retry_after_is_obeyed(site):
    site.faults[BOOK_3] = [(429, {"Retry-After": 1})]
    began = time.monotonic()
    site.scrape()
    assert time.monotonic() - began >= 1


@pytest.mark.parametrize("fault", [(403, {}), (429, {"Retry-After": 9999}), (500, {}), "stall", "cut", "blank"])
def test_a_lasting_fault_fails_by_name_and_keeps_the_corpus(site, fault):
    (path,) = site.scrape()
    before = path.read_bytes()
    site.faults[BOOK_3] = [fault] * 2
    with pytest.raises(ScrapeError, match=BOOK_3):
        site.scrape(refresh=True)
    assert path.read_bytes() == before
    site.faults.clear()
    site.requests.clear()
    assert site.scrape()[0].read_bytes() == before
    assert set(site.requests) <= {BOOK_3}


def test_a_rate_limited_scrape_goes_on_where_it_stopped_though_cookies_and_contact_change(site):
    site.headers = lambda: {"Vary": "Accept-Encoding,Cookie,User-Agent", "Set-Cookie": f"id={uuid4()}; Path=/"}
    site.faults["book-12.xhtml"] = [(429, {})] * 2
    with pytest.raises(ScrapeError, match=r"429.*--contact"):
        site.scrape(http=replace(QUICK, at_once=1))
    site.requests.clear()
    site.scrape(contact="李\r\n<li@example.org>")
    assert site.requests == {"book-12.xhtml": 1}
    assert any(agent.endswith("; %E6%9D%8E%0D%0A<li@example.org>)") for agent in site.agents)


def test_a_refusal_names_the_contact_only_if_none_was_given(site):
    site.faults[BOOK_3] = [(403, {})] * 2
    with pytest.raises(ScrapeError, match=r"403.*--contact"):
        site.scrape()
    with pytest.raises(ScrapeError, match=r"403 Forbidden$"):
        site.scrape(contact="me@example.org")


def test_a_crawl_delay_parts_requests_but_not_cached_pages(site):
    robots = "/raw.githubusercontent.com/robots.txt"
    site.pages[robots] = b"User-agent: *\nCrawl-delay: 0.05\n"
    began = time.monotonic()
    site.scrape()
    assert time.monotonic() - began >= 11 * 0.05
    site.pages[robots] = b"User-agent: *\nCrawl-delay: 9999\n"
    with pytest.raises(ScrapeError, match="9999 s between pages"):
        site.scrape(refresh=True)
    assert site.scrape()[0].read_text().count(PROSE) == 12


@pytest.mark.parametrize(
    ("words", "encoding", "label"),
    [
        ("“Well”—so", "windows-1252", "ISO-8859-1"),
        ("5 €, 1 œuf", "iso-8859-15", '"iso-8859-15"'),
        ("да", "koi8-r", "koi8-r"),
        ("Łódź", "utf-8-sig", "windows-1252"),
        ("Łódź, Gdańsk", "utf-8", "no-such-charset"),
    ],
)
def test_the_charset_of_the_header_is_used_also_from_the_cache(site, words, encoding, label):
    site.headers = lambda: {"Content-Type": f"text/plain; charset={label}"}
    site.pages["/blog.test/a"] = f"{PROSE} {words}".encode(encoding)
    for _ in range(2):
        assert site.scrape("https://blog.test/a")[0].read_text("utf-8") == f"{PROSE} {words}\n"


def test_gutenberg_addresses():
    books = ["ebooks/1342", "ebooks/1342.txt.utf-8", "files/1342/1342-0.txt", "cache/epub/1342/pg1342.txt"]
    for path in [*books, "dirs/1/3/4/1342/1342-h/1342-h.htm", "dirs/1/3/4/1342"]:
        assert find_sources(f"https://www.gutenberg.org/{path}")[0].name == "gutenberg-1342"
    assert find_sources("http://gutenberg.org/dirs/0/7/7.txt")[0].name == "gutenberg-7"
    for path in ["ebooks/author/68", "ebooks/bookshelf/5", "dirs/1/3/4/", "dirs/etext98/pandp12.txt", ""]:
        with pytest.raises(UsageError, match="no single book"):
            find_sources(f"https://www.gutenberg.org/{path}")


def test_a_mirror_on_loopback_is_not_sent_through_the_proxy(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "elsewhere.test")
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        assert site.scrape()[0].read_text().count(PROSE) == 12


def test_an_edited_file_is_overwritten_only_on_request(site):
    (path,) = site.scrape()
    path.write_text("my notes")
    with pytest.raises(UsageError, match="--overwrite"):
        site.scrape()
    assert path.read_text() == "my notes"
    assert PROSE in site.scrape(overwrite=True)[0].read_text()


def test_any_page_within_its_robots_rules(site):
    article = "".join(f"<p>{PROSE} That was the lesson of day {day}.</p>" for day in ("one", "two", "three"))
    page = f"<html><body><nav><a href='/'>Home</a></nav><article>{article}</article></body></html>".encode()
    robots = b"\xef\xbb\xbfUser-agent: *\nDisallow: /*/private\n"
    site.pages = {"/blog.test/robots.txt": robots, "/blog.test/a/post": page, "/blog.test/a/private": page}
    site.faults = {"moved": [(301, {"Location": "https://blog.test/a/post"})], "sly": [(302, {"Location": "private"})]}
    text = site.scrape("https://blog.test/moved")[0].read_text()
    assert (text.count(PROSE), "Home" in text) == (3, False)
    for address in ("https://blog.test/a/private", "https://blog.test/a/sly"):
        with pytest.raises(ScrapeError, match=r"robots\.txt"):
            site.scrape(address)
    assert "private" not in site.requests


def test_an_oversized_page_is_refused(site, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 100)
    with pytest.raises(ScrapeError, match="limit"):
        site.scrape()


def test_a_gutenberg_book_by_the_command(site):
    book = f"Head\r\n*** START OF THE PROJECT GUTENBERG EBOOK X ***\r\n{PROSE}\r\n*** END OF THE PROJECT GUTENBERG"
    site.pages["/gutenberg.pglaf.org/cache/epub/7/pg7.txt"] = book.encode()
    result = run("scrape", "gutenberg:7", "--mirror", site.url)
    assert Path(result.stdout.strip()).read_text() == PROSE + "\n"
    assert_refused(run("scrape", "plato", "--mirror", site.url), "plato", "meditations")


def test_no_network_says_what_works_offline():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        result = run("scrape", "--mirror", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
    assert_refused(result, "can't reach", "stoicgen generate", code=1)
    assert not Path("corpus").exists()


def test_the_saved_sites(site, data):
    site.page = lambda path: (data / f"web{path}").read_bytes() if (data / f"web{path}").is_file() else None
    texts = {path.stem: path.read_text() for path in site.scrape("all", http=HttpSettings())}
    assert texts["letters"].count("Farewell.\n") == 123
    sizes = {name: round(len(text), -4) for name, text in texts.items()}
    assert sizes == {"meditations": 250_000, "letters": 1_140_000, "epictetus": 700_000, "seneca-essays": 1_220_000}
    for text in texts.values():
        assert not re.search(r"\[\d+\]|\d\.|[a-z.,]\d|[\u200b\u2060]|  |^[A-Z .]{8,}$|Wikisource", text, re.MULTILINE)


def test_multi30k_goes_to_pairs_with_its_lines_as_they_are(site):
    lines = "Ein\tHund läuft über die Straße.\n@@\n" * 5
    site.page = lambda path: gzip.compress(lines.encode()) if path.endswith(".gz") else None
    paths = scrape(["multi30k"], mirror=site.url)
    assert sorted(map(str, paths))[:3] == [f"pairs/multi30k-{name}" for name in ("test.de", "test.en", "train.de")]
    assert [path.read_text() for path in paths] == [lines] * 6
    assert not Path("corpus").exists()
