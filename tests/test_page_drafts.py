"""That the playground's page loses no text."""

import random

from browser import LONG, copied, open_text, press, sentence, texts, visit, write
from playwright.sync_api import expect

from stoicgen.web import requests

pytest_plugins = ["browser"]
# Holds up every later write until the page closes, as a slow disk might.
BUSY_DATABASE = """new Promise(resolve => indexedDB.open("stoicgen").onsuccess = ({ target }) => {
    const store = target.result.transaction("drafts", "readwrite").objectStore("drafts");
    const hold = () => { store.count().onsuccess = hold };
    resolve(hold());
})"""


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


def test_a_damaged_link_says_so_and_leaves_the_draft(page, server):
    open_text(page, LONG[:2])
    page.goto(f"{server.url}#%7B%22seed")
    expect(page.locator("#write .error")).to_contain_text("damaged")
    assert texts(page, 2) == LONG[:2]
