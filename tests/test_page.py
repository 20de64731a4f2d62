"""The playground's page in Chromium, with a real server and real models behind it."""

import json
import mimetypes
import random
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

from stoicgen import Ensemble, Translator
from stoicgen.errors import GuideError
from stoicgen.generation.results import Generation
from stoicgen.web import api, requests
from stoicgen.web.guide import OfferedGuide
from stoicgen.web.server import make_app

MARKUP = "<img src=x onerror=\"document.title='hit'\"> <b>So</b>"
PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1280, "height": 720}
LONG = [f"This is sentence {number} of a text that runs on well past the screen." for number in range(1, 101)]
# Holds up every later write until the page closes, as a slow disk might.
BUSY_DATABASE = """new Promise(resolve => indexedDB.open("stoicgen").onsuccess = ({ target }) => {
    const store = target.result.transaction("drafts", "readwrite").objectStore("drafts");
    const hold = () => { store.count().onsuccess = hold };
    resolve(hold());
})"""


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


def test_taking_part_in_the_contest_by_keyboard(page, stoics):
    expect(page.get_by_role("slider", name="Temperature", exact=True)).to_be_visible()
    page.get_by_label("Rounds").fill("3")
    page.get_by_label("Seed").fill("From")
    page.keyboard.press("Enter")
    first = texts(page, 3)
    assert first[0].startswith("From")
    assert page.locator("#candidates li:first-child meter").count() == len(stoics.jury.weights)

    sentence(page, 2).press("ArrowLeft")
    rival = page.locator("#candidates .prose").nth(1).text_content()
    page.locator("#candidates button").first.press("Enter")
    assert texts(page, 3) == [first[0], rival, first[2]]

    press(page, "Edit")
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(MARKUP)
    page.keyboard.press("Enter")
    assert texts(page, 3) == [first[0], MARKUP, first[2]]
    assert page.locator("#text img, #text b").count() == 0
    expect(page.locator("#history")).to_contain_text("You have edited it since")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#history")).to_contain_text("The text before it has changed since")
    assert copied(page, "text") == f"{first[0]} {MARKUP} {first[2]}"
    page.keyboard.press("Control+z")
    assert texts(page, 3)[1] == rival
    page.keyboard.press("Control+Shift+z")
    assert texts(page, 3)[1] == MARKUP


@pytest.mark.parametrize("kind", ["prose", "items"])
def test_history_is_what_happened_or_is_said_to_be_unknown(page, server, kind, request):
    if kind == "items":
        server.restart(page, ensemble=Watched(Ensemble.load(request.getfixturevalue("data") / "format-1/items")))
    written = write(page, 4)
    decided = server.ensemble.decided
    page.fill("[name=temperature]", "1.8")
    visit(page)
    expected = [[each.member, str(each.wins), f"{each.mean_score:.3f}"] for each in Generation(decided).standings]
    assert page.locator("#standings td").all_text_contents() == [cell for row in expected for cell in row]
    assert [page.input_value(f"[name={name}]") for name in ("sentences", "temperature")] == ["4", "1.8"]
    assert boards(page) == [board_of(round_) for round_ in decided]
    expect(page.locator("#history")).to_contain_text("temperature 1")
    expect(page.locator("#history")).not_to_contain_text("1.8")

    page.fill("[name=sentences]", "1")
    link = copied(page, "link")
    press(page, "Go on")
    longer = texts(page, 5)
    page.goto("about:blank")
    assert texts(visit(page, link), 4) == written
    expect(page.locator("#history")).to_contain_text("not known")
    assert page.locator("#candidates li, #standings td").count() == 0
    assert len(server.ensemble.asked) == 2
    press(page, "Go on")
    assert texts(page, 5) == longer
    expect(visit(page).locator("#standings caption")).to_have_text("Standings of 1 round, without 4 from a link")


def test_a_run_survives_a_reload_and_a_failure(page, server):
    server.ensemble.hold_after(2)
    press(page, "Write")
    so_far = texts(page, 2, busy="true")
    assert texts(visit(page), 2) == so_far

    server.ensemble.allowed.release(100)
    server.ensemble.failure = RuntimeError("the stream breaks off")
    sentence(page, 0).click()
    press(page, "Rewrite the rest")
    expect(page.locator("#write .error")).to_contain_text("does not answer")
    assert texts(page, 2) == so_far

    server.stop()
    rival = page.locator("#candidates .prose").nth(1).text_content()
    page.locator("#candidates button").first.click()
    for name in ("Write", "Try again", "Go on"):
        press(page, name)
        expect(page.locator("#write .error")).to_contain_text("does not answer")
        assert texts(page, 2) == [rival, so_far[1]]
    server.start()
    press(visit(page), "Undo")
    assert texts(page, 2) == so_far


def test_enter_in_a_setting_goes_on_and_a_new_text_keeps_the_old(page):
    open_text(page, LONG[:2])
    page.fill("[name=sentences]", "1")
    page.keyboard.press("Enter")
    old = texts(page, 3)
    assert old[:2] == LONG[:2]
    new = write(page, 1)
    press(visit(page), "Undo")
    assert texts(page, 3) == old
    press(page, "Undo")
    press(page, "Undo")
    texts(page, 0)
    visit(page)
    for count in (2, 3, 1):
        press(page, "Redo")
        texts(page, count)
    assert texts(page, 1) == new
    page.get_by_label("Drafts").select_option(page.locator("#drafts option:not(:checked)").get_attribute("value"))
    assert texts(page, 3) == old
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    assert texts(page, 1) == new
    expect(visit(page).locator("#drafts option")).to_have_count(1)


def test_the_editor_loses_nothing(page):
    open_text(page, LONG)
    sentence(page, 0).dblclick()
    page.get_by_label("Your version").fill("Half a thou")
    sentence(page, 3).click()
    assert texts(page, 100) == ["Half a thou", *LONG[1:]]

    press(page, "Add after")
    page.evaluate(BUSY_DATABASE)
    page.keyboard.type("Mine.")
    edited = ["Half a thou", *LONG[1:4], "Mine.", *LONG[4:]]
    assert texts(visit(page), 101) == edited

    sentence(page, 8).dblclick()
    page.get_by_label("Your version").fill(" \u200b\n ")
    press(page, "Done")
    assert texts(page, 100) == edited[:8] + edited[9:]
    assert f"{LONG[6]}\n\n{LONG[8]}" in copied(page, "text")
    press(page, "Undo")

    sentence(page, 1).dblclick()
    page.get_by_label("Your version").fill("Second thoughts.")
    page.keyboard.press("Escape")
    assert texts(page, 101) == edited
    press(page, "Redo")
    assert texts(page, 101)[1] == "Second thoughts."


def test_any_changes_can_be_undone_and_redone_after_a_reload(page, monkeypatch):
    monkeypatch.setattr(requests, "MOST_SENTENCES", 2)  # so that a run takes several requests
    open_text(visit(page), LONG[:5])
    page.fill("[name=sentences]", "3")
    changes = ["Remove", "Cut the rest", "Try again", "Rewrite the rest", "Go on", "Edit", "Add after"]
    versions = [LONG[:5]]
    for name in random.Random(1).sample(changes, len(changes)):
        sentence(page, 1).press("Enter")
        press(page, name)
        if name in ("Edit", "Add after"):
            page.keyboard.type("Ah. ")
        count = len(versions[-1]) + {"Remove": -1, "Go on": 3, "Add after": 1}.get(name, 0)
        versions.append(texts(page, 2 if name == "Cut the rest" else count))
        assert versions[-1] != versions[-2], name
    for name, expected in (("Undo", versions[-2::-1]), ("Redo", versions[1:])):
        visit(page)
        for version in expected:
            press(page, name)
            assert texts(page, len(version)) == version


def test_rewriting_keeps_the_length_and_the_users_own_words(page):
    open_text(page, LONG[:4])
    sentence(page, 2).dblclick()
    page.get_by_label("Your version").fill("Mine.")
    sentence(page, 0).click()
    press(page, "Rewrite the rest")
    found = texts(page, 4)
    assert found[::2] == [LONG[0], "Mine."]
    assert not set(found[1::2]) & set(LONG)


def test_two_tabs_lose_nothing(page, server):
    open_text(page, LONG[:3])
    expect(page.locator("#delete")).to_be_enabled()
    other = visit(page.context.new_page(), server.url)
    press(other, "Remove")
    assert texts(page, 2) == LONG[:2]

    press(page, "Edit")
    page.get_by_label("Your version").fill("Here.")
    expect(sentence(other, 1)).to_have_text("Here.")
    press(other, "Edit")
    other.get_by_label("Your version").fill("There.")
    expect(page.locator("#write .status")).to_contain_text("goes on as a copy")
    assert [texts(visit(each), 2)[1] for each in (page, other)] == ["Here.", "There."]
    expect(other.locator("#drafts option")).to_have_count(2)


def test_a_text_longer_than_the_server_reads_goes_on_whole(page, server, monkeypatch):
    monkeypatch.setattr(requests, "MOST_CHARACTERS", 300)
    open_text(visit(page), LONG * 6)
    page.fill("[name=sentences]", "1")
    press(page, "Go on")
    whole = texts(page, 601)
    assert server.ensemble.asked[0]["written"] == LONG[-4:]
    assert texts(visit(page), 601) == whole
    page.evaluate("window.real = navigator.clipboard; delete Navigator.prototype.clipboard")  # as over plain HTTP
    press(page, "Copy text")
    assert page.evaluate("real.readText()").split() == " ".join(whole).split()


def test_a_browser_that_can_not_save_says_so_and_can_still_undo(page):
    page.evaluate("void (IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') })")
    open_text(page, LONG[:2])
    expect(page.locator("#write .error")).to_contain_text("can't save")
    write(page, 1)
    press(page, "Undo")
    assert texts(page, 2) == LONG[:2]
    assert texts(visit(page), 2) == LONG[:2]


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_stop_and_the_rivals_stay_in_sight_in_a_long_text(page, server, screen):
    page.set_viewport_size(screen)
    open_text(visit(page) if screen is PHONE else page, LONG[:40])
    stop = page.locator("#stop")
    place = stop.bounding_box()
    server.ensemble.hold_after(1)
    press(page, "Go on")
    texts(page, 41, busy="true")
    assert is_uncovered(sentence(page, 40))
    sentence(page, 40).click()
    server.ensemble.allowed.release(2)
    texts(page, 43, busy="true")
    expect(page.locator("#round")).to_have_text("Round 41")
    assert all(map(is_uncovered, (stop, sentence(page, 40), page.locator("#candidates button").first)))
    assert stop.bounding_box() == place
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]
    stop.click()
    texts(page, 43)


def test_any_voice_holds_through_a_text_but_not_after_a_named_one(page, server, stoics):
    named = stoics.manifest.voices[0]
    write(page, 1)
    for count, voice in enumerate(["", named, ""], 2):
        page.select_option("#settings [name=voice]", voice)
        press(page, "Go on")
        texts(page, count)
    drawn = server.ensemble.decided[0].voice
    assert [each["settings"].voice for each in server.ensemble.asked] == [None, drawn, named, None]


def test_words_and_lengths(page, server):
    page.click("#constraints summary")
    expect(page.get_by_label("Ends with")).to_be_hidden()
    page.select_option("[name=effort]", "quick")
    fields = {"Include": "death", "Exclude": "the, zebra,", "Min words": "9", "Max words": "4", "Max characters": "90"}
    for label, value in (fields | {"Min characters": "20"}).items():
        page.get_by_label(label).fill(value)
    page.get_by_label("Separate").check()
    press(page, "Write")
    expect(page.locator("#write .error")).to_have_text("“Max words” is 4; expected “Min words” or more")
    page.get_by_label("Min words").fill("5")
    page.get_by_label("Max words").fill("14")
    (text,) = write(page, 1)
    words = "".join(letter if letter.isalpha() else " " for letter in text.lower()).split()
    assert {"death", "the"} & set(words) == {"death"}
    asked = server.ensemble.asked[-1]["settings"]
    assert (asked.min_words, asked.max_words, asked.min_chars, asked.max_chars, asked.separate) == (5, 14, 20, 90, True)
    expect(page.locator("#write .status")).to_be_empty()


def test_items_can_be_given_an_ending(page, server, data):
    server.restart(page, ensemble=Watched(Ensemble.load(data / "format-1/items")))
    page.click("#constraints summary")
    page.get_by_label("Ends with").fill("a")
    assert [name[-1] for name in write(page, 3)] == ["a"] * 3


def test_the_guide_is_on_only_when_asked_and_is_credited(page, server):
    write(page, 1)
    assert server.ensemble.asked[-1]["settings"].guide_model is None
    expect(page.locator("#credit")).to_be_empty()

    page.get_by_label("Topic").fill("anger")
    expect(page.get_by_label("Guide", exact=True)).to_be_checked()
    expect(page.get_by_text("Its first use downloads a model.")).to_be_visible()
    server.ensemble.failure = GuideError("the guide can't be downloaded; check the network")
    press(page, "Go on")
    expect(page.locator("#write .error")).to_have_text("The guide can't be downloaded; check the network")
    server.ensemble.failure = None
    press(page, "Go on")
    texts(page, 2)
    assert server.ensemble.asked[-1]["settings"].topic == "anger"
    expect(page.locator("#write .status")).to_have_text("It knows another language")
    expect(page.locator("#history")).to_contain_text("Guided by stand-in, on “anger”")

    visit(page, copied(page, "link"))
    expect(page.locator("#history")).to_contain_text("not known")
    expect(page.locator("#credit")).to_contain_text("A guide had a part in this text: stand-in")
    press(page, "Go on")
    texts(page, 3)
    asked = server.ensemble.asked[-1]["settings"]
    assert (asked.guide, asked.topic, asked.guide_model) == (False, None, None)


def test_scoring_shows_the_newest_answer_and_the_part_that_each_reason_lowered(page, server):
    turn_to(page, "score")
    field, status = page.get_by_label("Your sentences"), page.locator("#score .status")
    field.fill("a" * 2_001)
    press(page, "Score them")
    expect(status).to_contain_text("Line 1 is over 2,000 characters")

    server.ensemble.hold_after(0)
    field.clear()
    field.press_sequentially("Slow.")
    press(page, "Score them")
    expect(status).to_have_text("Working…")
    wait_for(lambda: len(server.ensemble.asked) == 2)
    field.fill(f"😀 Virtue is is its own reward.\n\n{MARKUP}")
    press(page, "Score them")
    expect(page.locator("#scores .prose").last).to_have_text(MARKUP)
    server.stop()  # once the slow answer is sent
    expect(status).to_be_empty()
    assert page.locator("#scores mark").first.text_content() == "is is"
    assert "repetition “is is” is doubled" in page.locator("#scores .quiet").all_text_contents()

    server.start()
    page.get_by_label("Ask the guide too").check()
    press(page, "Score them")
    expect(page.locator("#scores li").first).to_contain_text("with the opinion of stand-in")
    assert [each["guide_model"] for each in server.ensemble.asked] == [None, None, None, "/private/stand-in"]


def test_inspecting_shows_what_the_library_finds(page, stoics):
    turn_to(page, "inspect")
    text = "The wise maq <b>"
    page.get_by_label("Text to inspect").fill(text)
    expect(page.locator("#heat")).to_have_text(text)
    heats = page.locator("#heat span").evaluate_all(
        "spans => spans.map(each => +each.style.getPropertyValue('--heat'))"
    )
    assert heats == pytest.approx([min(1, each.bits / 8) for each in stoics.inspect(text).characters], abs=0.01)

    def assert_expects(before):
        expect(page.locator("#expected h2")).to_have_text(f"Expected after “{before}”")
        found = stoics.inspect(before).next
        assert page.locator("#expected h3").all_text_contents() == list(found)
        firsts = page.locator("#expected label:first-of-type meter").evaluate_all("all => all.map(each => each.value)")
        assert firsts == pytest.approx([max(chances.values()) for chances in found.values()], abs=0.001)

    assert_expects(text)
    page.locator("#heat span").nth(text.index("q")).click()
    assert_expects("The wise ma")


def test_translating_on_a_phone(page, server, reversal_run):
    page.set_viewport_size({"width": 360, "height": 200})
    server.restart(page, translator=Translator.load(reversal_run))
    turn_to(page, "translate")
    expect(page.locator("#translator")).to_contain_text(f"“{reversal_run.name}”")

    def translate(text):
        page.get_by_label("Text to translate").focus()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(text)  # as a paste, which a field's own limit would cut
        press(page, "Translate it")
        expect(page.locator("#translate .answer")).to_have_attribute("aria-busy", "false")

    translate("cat " * 5_001)
    expect(page.locator("#translate .error")).to_contain_text("has 20,004 characters, and the most is 20,000")
    translate("cat dog owl\n" * 9 + " " * 5_000 + "\nbee hen")
    assert page.locator("#translation").text_content().split("\n") == ["owl dog cat"] * 9 + ["", "hen bee"]
    expect(page.locator("#translate .status")).to_be_empty()
    expect(page.locator("#translate .answer")).to_contain_text("the first 8 of 10 sentences")
    assert page.locator(".map td").count() == 8 * 4 * 4

    (found,) = server.translator.translations(["cat wombat dog"])
    translate(found.source)
    assert found.notes
    assert page.locator(".note").all_text_contents() == [f"Note: {note}" for note in found.notes]

    translate("cat dog owl bee frog crow hen ram\nram hen crow frog bee owl dog cat\ncat dog")
    assert "\n" not in page.locator("#translation").text_content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size({"width": 200, "height": 150})
    scrolled = page.locator(".map").first.evaluate(
        "map => (map.scrollIntoView(), map.scrollTo(999, 999), [map.scrollLeft, map.scrollTop])"
    )
    assert min(scrolled) > 0
    table = page.locator(".map").first
    assert all(is_uncovered(table.locator(f"th[scope={scope}]").last) for scope in ("row", "col"))


def test_the_page_runs_where_the_system_calls_scripts_plain_text(page, server, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    assert visit(page).evaluate("getComputedStyle(document.querySelector('#bar')).position") == "fixed"


def test_a_damaged_link_says_so_and_leaves_the_draft(page, server):
    open_text(page, LONG[:2])
    page.goto(f"{server.url}#%7B%22seed")
    expect(page.locator("#write .error")).to_contain_text("damaged")
    assert texts(page, 2) == LONG[:2]
