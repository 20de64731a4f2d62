"""A real server on loopback: its API, and its page in Chromium."""

import json
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests
from conftest import ROOT, STOICGEN, assert_refused, run
from playwright.sync_api import expect, sync_playwright

from stoicgen import Settings

MARKUP = "<img src=x onerror=\"document.title='hit'\"> <b>So</b>"


@pytest.fixture(scope="module")
def server(reversal_run):
    command = [*STOICGEN, "serve", "--port", "0", "--models", "bundled", "--models", reversal_run]
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        process.url = re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())[0]
        yield process
    finally:
        process.terminate()
        assert process.communicate()[1] == ""


def post(server, path, body, **more):
    return requests.post(f"{server.url}api/{path}", json=body, timeout=60, **more)


def test_twenty_clients_each_get_what_the_library_gives_alone(server, stoics):
    def client(number):
        body = {"seed": "So" * (number % 2), "sentences": 2, "random_seed": number, "effort": "quick"}
        return [json.loads(line)["winner"]["text"] for line in post(server, "generate", body).iter_lines()]

    with ThreadPoolExecutor(20) as pool:
        found = list(pool.map(client, range(20)))
    for number, texts in enumerate(found):
        alone = stoics.rounds("So" * (number % 2), 2, random_seed=number, settings=Settings("quick"))
        assert texts == [round_.winner.text for round_ in alone]


def test_rounds_stream_and_work_stops_when_the_client_goes(server):
    with post(server, "generate", {"sentences": 50, "effort": "best"}, stream=True) as response:
        assert "candidates" in json.loads(next(response.iter_lines(chunk_size=1)))
    for _ in range(12):  # the whole request would keep a core busy for far longer
        before = sum(server.cpu_times()[:2])
        time.sleep(0.5)
        if sum(server.cpu_times()[:2]) - before < 0.05:
            return
    pytest.fail("it is still working")


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        ({}, {"Host": "elsewhere.example"}, 403, "Host"),
        ({}, {"Host": "localhost.elsewhere.example"}, 403, "Host"),
        ({}, {"Origin": "http://127.0.0.1:1"}, 403, "another site"),
        ({}, {"Origin": "null"}, 403, "another site"),
        ({"seed": "a" * 200_001}, {}, 413, "bytes"),
        ({"sentences": 51}, {}, 400, "sentences"),
        ({"written": ["a" * 15_000] * 2}, {}, 400, "20,000 characters"),
        ({"voice": "plato"}, {}, 400, 'no voice "plato"'),
        ({"voice": "\ud800"}, {}, 400, "voice"),
        ([], {}, 400, "the request"),
    ],
)
def test_refusals_name_their_cause(server, body, headers, status, cause):
    response = post(server, "generate", body, headers=headers)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_example_in_the_docs(server):
    example = re.search(r"(?m)^curl .*", (ROOT / "docs/playground.md").read_text())[0]
    lines = subprocess.check_output(example.replace("http://127.0.0.1:8000/", server.url), shell=True).splitlines()
    assert [json.loads(line)["separator"] for line in lines] == ["", " "]


def test_a_busy_port_gets_one_line(server):
    assert_refused(run("serve", "--port", server.url.split(":")[2].strip("/")), "another --port")


@pytest.fixture(scope="module")
def browser():
    if not (path := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, server):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, problems = context.new_page(), []
    expect.set_options(timeout=30_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(server.url) or problems.append(request.url))
    page.goto(server.url)
    expect(page.locator("#loaded")).to_contain_text("bundled")
    yield page
    assert (problems, page.title()) == ([], "stoicgen")
    context.close()


def press(page, name):
    page.locator("main").get_by_role("button", name=name, exact=True).press("Enter")


def settled(page, count):
    expect(page.locator("#text[aria-busy=false] span")).to_have_count(count)
    return page.locator("#text span").all_text_contents()


def test_taking_part_in_the_contest_by_keyboard(page, stoics):
    page.get_by_label("Rounds").fill("3")
    page.get_by_label("Voice").select_option("marcus")
    page.get_by_label("Seed").fill("From")
    page.keyboard.press("Enter")
    first = settled(page, 3)
    assert first[0].startswith("From")
    assert page.locator("#candidates li:first-child meter").count() == len(stoics.jury.weights)

    page.locator("#text span").nth(1).press("Enter")
    rival = page.locator("#candidates .prose").nth(1).text_content()
    page.locator("#candidates button").first.press("Enter")
    assert settled(page, 3)[:2] == [first[0], rival]

    press(page, "Edit")
    page.keyboard.press("Control+a")
    page.keyboard.type(MARKUP)
    press(page, "Go on from this")
    assert settled(page, 3)[:2] == [first[0], MARKUP]
    assert page.locator("#text img, #text b").count() == 0

    before = settled(page, 3)
    press(page, "Step back")
    assert settled(page, 2) == before[:2]
    press(page, "Copy text")
    assert page.evaluate("navigator.clipboard.readText()") == " ".join(before[:2])
    press(page, "Copy link")
    link = page.evaluate("navigator.clipboard.readText()")

    other = page.context.new_page()
    other.goto(link)
    assert settled(other, 2) == before[:2]
    expect(other.locator("#candidates")).to_contain_text(rival)
    press(other, "Go on")
    assert settled(other, 7)[:3] == before


def test_scoring_and_translating_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="Score", exact=True).click()
    page.get_by_label("Your sentences").fill(f"😀 Virtue is is its own reward.\n\n{MARKUP}")
    press(page, "Score them")
    expect(page.locator("#scores .prose").last).to_have_text(MARKUP)
    assert page.locator("#scores mark").first.text_content() == "is is"

    page.get_by_role("button", name="Translate", exact=True).click()
    page.get_by_label("Text to translate").fill("cat dog owl")
    press(page, "Translate it")
    expect(page.locator("#translation")).to_have_text("owl dog cat")
    assert page.locator(".map td").count() == 4 * 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_damaged_link_says_so(page, server):
    page.goto(f"{server.url}#%7B%22seed")
    expect(page.locator("#status")).to_contain_text("damaged")
