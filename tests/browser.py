"""What the tests of the page share: Chromium, and a real server with real models behind it."""

import json
import shutil
import socket
import threading
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import uvicorn
from conftest import wait_for
from playwright.sync_api import expect, sync_playwright

from stoicgen.web import api
from stoicgen.web.guide import OfferedGuide
from stoicgen.web.server import make_app

MARKUP = "<img src=x onerror=\"document.title='hit'\"> <b>So</b>"
LONG = [f"This is sentence {number} of a text that runs on well past the screen." for number in range(1, 101)]
PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1280, "height": 720}


class Watched:
    """An ensemble whose work can be held up, and which notes what it is asked. Its guide is in name only."""

    def __init__(self, ensemble):
        self.ensemble, self.asked, self.decided, self.failure = ensemble, [], [], None
        self.allowed = threading.Semaphore(10_000)

    def __getattr__(self, name):
        return getattr(self.ensemble, name)

    def hold_after(self, count):
        self.allowed = threading.Semaphore(count)

    def load_guide(self, name):
        if self.failure:
            raise self.failure
        return SimpleNamespace(warning="it knows another language")

    def rounds(self, seed, sentences, *, settings, random_seed, written):
        self.asked.append({"seed": seed, "settings": settings, "written": written})
        plain = replace(settings, guide=False, topic=None, guide_model=None)
        # A seed that is left to chance is fixed, at one that gives each round a rival.
        for number in range(10 * len(self.asked), 10 * len(self.asked) + 10) if random_seed is None else [random_seed]:
            rounds = list(self.ensemble.rounds(seed, sentences, settings=plain, random_seed=number, written=written))
            if all(len(round_.candidates) > 1 for round_ in rounds):
                break
        for round_ in rounds:
            self.allowed.acquire()
            if self.failure:
                raise self.failure
            self.decided.append(round_)
            yield replace(round_, guide=settings.guide_model)

    def score(self, lines, guide=False, guide_model=None):
        self.asked.append({"guide_model": guide_model})
        if "Slow." in lines:
            self.allowed.acquire()
        opinion = {"guide": 0.5} if guide else {}
        return [replace(score, parts=score.parts | opinion) for score in self.ensemble.score(lines)]


class Server:
    def __init__(self, ensemble):
        self.ensemble, self.translator, self.port = Watched(ensemble), None, 0
        self.start()

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/"
        app = make_app(self.ensemble, self.translator, "127.0.0.1", OfferedGuide("/private/stand-in"))
        self.uvicorn = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        self.thread = threading.Thread(target=self.uvicorn.run, args=([listener],), daemon=True)
        self.thread.start()
        wait_for(lambda: self.uvicorn.started)

    def stop(self):
        self.ensemble.allowed.release(10_000)
        self.uvicorn.should_exit = True
        self.thread.join()

    def restart(self, page, **changes):
        self.stop()
        vars(self).update(changes)
        self.start()
        visit(page)


@pytest.fixture(scope="module")
def tab():
    """One for all tests, since a new window costs more than most of them do."""
    if not (path := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        tab = context.new_page()
        tab.problems = []
        context.on("weberror", lambda error: tab.problems.append(error.error))
        context.on("request", lambda request: "//127.0.0.1:" in request.url or tab.problems.append(request.url))
        yield tab


@pytest.fixture
def server(stoics, monkeypatch):
    monkeypatch.setattr(api, "usable_cores", lambda: 8)  # a request that is held up leaves room for others
    server = Server(stoics)
    yield server
    server.stop()


@pytest.fixture
def page(tab, server):
    tab.problems.clear()
    tab.set_viewport_size(DESKTOP)
    visit(tab, server.url).select_option("[name=effort]", "sample")
    yield tab
    for other in tab.context.pages[1:]:
        other.close()
    assert (tab.problems, tab.title()) == ([], "stoicgen")
    # A later server may get the same port.
    tab.evaluate("addEventListener('pagehide', () => (sessionStorage.clear(), localStorage.clear()))")
    tab.evaluate("void indexedDB.deleteDatabase('stoicgen')")


def visit(page, url=None):
    page.goto(url) if url else page.reload()
    expect(page.locator("#loaded")).not_to_be_empty()
    return page


def press(page, name):
    page.locator(f"main button:text-is('{name}'):visible").press("Enter")


def turn_to(page, view):
    page.locator(f"[data-view={view}]").press("Enter")


def sentence(page, index):
    return page.locator("#text span").nth(index)


def texts(page, count, busy="false"):
    expect(page.locator(f"#text[aria-busy={busy}] span")).to_have_count(count)
    return page.locator("#text span").all_text_contents()


def write(page, count):
    page.fill("[name=sentences]", str(count))
    press(page, "Write")
    return texts(page, count)


def open_text(page, sentences):
    """By a link as release 0.1 made them."""
    steps = [["\n\n" if number % 7 == 0 else " ", text] for number, text in enumerate(sentences)]
    settings = {"voice": "", "effort": "sample", "temperature": "1"}
    held = {"seed": "", "randomSeed": None, "voice": None, "steps": steps, "settings": settings}
    page.evaluate("hash => location.hash = hash", quote(json.dumps(held)))
    assert texts(page, len(sentences)) == sentences


def copied(page, what):
    press(page, f"Copy {what}")
    expect(page.locator("#write .status")).to_contain_text("copied")
    return page.evaluate("navigator.clipboard.readText()")


def boards(page):
    found = []
    for span in page.locator("#text span").all():
        span.press("Enter")
        found.append(page.locator("#candidates :is(b, .prose)").all_text_contents())
    return found


def board_of(round_):
    return [cell for each in round_.candidates for cell in (f"{each.score:.3f}", each.text)]


def is_uncovered(locator):
    return locator.evaluate("""node => {
        const { x, y, width, height } = node.getClientRects()[0];
        return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")
