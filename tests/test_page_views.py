"""The playground's views that score, inspect and translate."""

import mimetypes

import pytest
from browser import MARKUP, is_uncovered, press, turn_to, visit
from conftest import wait_for
from playwright.sync_api import expect

from stoicgen import Translator

pytest_plugins = ["browser"]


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
