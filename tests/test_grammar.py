import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest
import requests
from conftest import STOICGEN, assert_refused, run

from stoicgen import Ensemble, Grammar
from stoicgen.errors import GrammarError
from stoicgen.scoring import grammar

# Stands in for Java running LanguageTool's server, whose download the tests must not need.
FAKE_JAVA = f"""#!{sys.executable}
import http.server, os, sys
if "-version" in sys.argv:
    print('openjdk version "17.0.1"')
    sys.exit()
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self, body=b'[{{"code": "en", "longCode": "en-US"}}]'):
        self.send_response(200); self.end_headers(); self.wfile.write(body)
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        with open("requests", "a") as log: print(os.getpid(), file=log)
        self.do_GET(b'{{"matches": []}}')
http.server.HTTPServer(("127.0.0.1", int(sys.argv[-1])), Handler).serve_forever()
"""


@pytest.fixture(scope="module")
def server():
    if "STOICGEN_TEST_GRAMMAR" not in os.environ:
        pytest.skip("needs a LanguageTool server: set STOICGEN_TEST_GRAMMAR to its address")
    address = os.environ["STOICGEN_TEST_GRAMMAR"]
    for _ in range(180):
        try:
            requests.get(f"{address}/v2/languages", timeout=30)
        except requests.ConnectionError:
            time.sleep(1)
        else:
            return address
    pytest.fail(f"nothing answers at {address}")


@pytest.fixture
def fake_java(tmp_path):
    Path("java").write_text(FAKE_JAVA)
    Path("java").chmod(0o755)
    for name in ("languagetool-server.jar", "LanguageTool-6.8/languagetool-server.jar"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    return {"PATH": str(tmp_path), "LTP_JAR_DIR_PATH": str(tmp_path), "LTP_PATH": str(tmp_path)}


def has_ended(pid):
    for _ in range(100):
        if not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie":
            return True
        time.sleep(0.1)
    return False


def test_the_real_engine_blames_the_right_words(server):
    texts = [
        "Thou knowest the way.",
        "The sea 🌊🌊 is wide.",
        "The ship is a old one.",
        "The wind is is cold.",
        "The end.",
    ]
    with Grammar(server) as scorer:
        scores = Ensemble.load(scorers={"grammar": scorer}).score(texts)
    blamed = [[each.text[fault.start : fault.end] for fault in each.faults.get("grammar", [])] for each in scores]
    assert blamed == [[], [], ["a"], ["is is"], []]
    assert [each.parts["grammar"] for each in scores] == [1, 1, 0.5, 0.5, 1]


def test_generate_with_the_real_engine(server):
    result = run("generate", "-n", 1, "--grammar-server", server, "--json")
    assert all("grammar" in each["parts"] for each in json.loads(result.stdout)["rounds"][0]["candidates"])


def test_a_local_server_gets_one_request_a_round_and_ends_with_the_command(fake_java):
    result = run("generate", "-n", 3, "--effort", "quick", "--grammar", env=fake_java)
    pids = Path("requests").read_text().split()
    assert (result.returncode, len(pids)) == (0, 3), result.stderr
    assert has_ended(int(pids[0]))


def test_a_local_server_ends_even_if_the_command_is_killed(fake_java):
    command = [*STOICGEN, "generate", "-n", "9999", "--grammar"]
    with subprocess.Popen(command, env=os.environ | fake_java, stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.kill()
    assert has_ended(int(Path("requests").read_text().split()[0]))


def test_missing_java_is_explained(tmp_path):
    assert_refused(run("generate", "--grammar", env={"PATH": str(tmp_path)}), "Java", "--grammar-server")


@pytest.mark.parametrize("listens", [False, True])
def test_a_dead_or_silent_server_is_explained(listens, monkeypatch):
    monkeypatch.setattr(grammar._Client, "_TIMEOUT", 0.2)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listens:
            dead.listen()
        with pytest.raises(GrammarError, match="no LanguageTool server"):
            Grammar(f"127.0.0.1:{dead.getsockname()[1]}")


@pytest.mark.parametrize("prefix", ["", "/tools/lt"])
@pytest.mark.parametrize("ending", ["", "/", "/v2", "/v2/", "/v2/check"])
def test_an_address_as_people_copy_it_is_reached_and_not_by_the_proxy(prefix, ending, monkeypatch):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)  # a proxy would be asked for the whole address
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'[{"code": "en", "longCode": "en-US"}]')

    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.handle_request, daemon=True).start()
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{site.server_port}")
        monkeypatch.setenv("no_proxy", "elsewhere.test")
        with Grammar(f"127.0.0.1:{site.server_port}{prefix}{ending}"):
            assert asked == [f"{prefix}/v2/languages"]


def test_the_public_service_is_recognised():
    hosts = ["api.languagetool.org", "LanguageTool.org.", "api.languagetoolplus.com", "mylanguagetool.org", "localhost"]
    assert list(map(grammar.is_public_service, hosts)) == [True, True, True, False, False]
