"""A real server on loopback: its start, and its API."""

import json
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import requests
from conftest import ROOT, STOICGEN, assert_refused, run

from stoicgen import Settings
from stoicgen.web.server import open_for_serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    no_guide = tmp_path_factory.mktemp("empty")
    command = [*STOICGEN, "serve", "--port", "0", "--models", "bundled", "--guide-model", no_guide]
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
        body = {"seed": "So" * (number % 2), "sentences": 1, "random_seed": number, "effort": "sample"}
        return [json.loads(line)["winner"]["text"] for line in post(server, "generate", body).iter_lines()]

    with ThreadPoolExecutor(20) as pool:
        found = list(pool.map(client, range(20)))
    for number, texts in enumerate(found):
        alone = stoics.rounds("So" * (number % 2), 1, random_seed=number, settings=Settings("sample"))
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
        ({"sentences": 51}, {}, 400, "sentences is 51; expected 50 or less"),
        ({"sentences": 1.5}, {}, 400, "sentences must be a whole number"),
        ({"temperature": -1}, {}, 400, "temperature is -1; expected 0 or more"),
        ({"effort": "most"}, {}, 400, "effort is not one of 'sample', 'quick'"),
        ({"include": "death"}, {}, 400, "include must be a list"),
        ({"seed": "a" * 20_001}, {}, 400, "seed has 20,001 characters, and the most is 20,000"),
        ({"guide": True, "guide_model": "."}, {}, 400, "guide_model is not a known field"),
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
    assert [json.loads(line)["separator"] for line in lines] in (["", " "], ["", "\n\n"])


@pytest.mark.parametrize(
    ("path", "body"),
    [("generate", {"topic": "anger"}), ("generate", {"guide": True}), ("score", {"text": "So.", "guide": True})],
)
def test_the_guide_is_the_one_that_the_server_was_given(server, path, body):
    response = post(server, path, body)
    assert response.status_code == 400
    assert re.search(r"empty\d* can't be a guide", response.json()["error"])


def test_lines_may_end_in_any_way(server):
    scores = post(server, "score", {"text": "One.\rTwo.\r\n\r\nThree.\n"}).json()
    assert [each["text"] for each in scores] == ["One.", "Two.", "Three."]


def test_damaged_folders_are_named_and_passed_over(pattern_run, reversal_run):
    shutil.copytree(pattern_run, "models/whole")
    for name, source in {"cut": pattern_run, "cut-translator": reversal_run}.items():
        for weights in shutil.copytree(source, Path("models", name), copy_function=shutil.copy).glob("*.safetensors"):
            weights.write_bytes(weights.read_bytes()[:100])
    Path("models/stranger").mkdir()
    Path("models/stranger/manifest.json").write_text('{"name": "a web app"}')
    skipped = []
    ensemble, translator = open_for_serving([], skipped.append)
    assert (ensemble.path.name, translator) == ("whole", None)
    assert sorted(re.search(r"models.([\w-]+)", line)[1] for line in skipped) == ["cut", "cut-translator", "stranger"]


def test_a_busy_port_gets_one_line(server):
    assert_refused(run("serve", "--port", server.url.split(":")[2].strip("/")), "another --port")
