"""Writing on the playground's page."""

import pytest
from browser import (
    DESKTOP,
    LONG,
    MARKUP,
    PHONE,
    Watched,
    board_of,
    boards,
    copied,
    is_uncovered,
    open_text,
    press,
    sentence,
    texts,
    visit,
    write,
)
from playwright.sync_api import expect

from stoicgen import Ensemble
from stoicgen.errors import GuideError
from stoicgen.generation.results import Generation

pytest_plugins = ["browser"]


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


def test_rewriting_keeps_the_length_and_the_users_own_words(page):
    open_text(page, LONG[:4])
    sentence(page, 2).dblclick()
    page.get_by_label("Your version").fill("Mine.")
    sentence(page, 0).click()
    press(page, "Rewrite the rest")
    found = texts(page, 4)
    assert found[::2] == [LONG[0], "Mine."]
    assert not set(found[1::2]) & set(LONG)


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
