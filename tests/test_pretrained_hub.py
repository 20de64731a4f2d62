"""Downloading a guide, from a stand-in for the hub on loopback."""

import hashlib
import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file, save_file
from tiny_guide import tiny_guide_folder

from stoicgen.errors import GuideError
from stoicgen.pretrained import LanguageModel, checkpoint

NAME = "some/tiny"
REFUSALS = {"gated": (401, "GatedRepo"), "busy": (503, "")}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path.rpartition("/")[2]))
        model, _, rest = self.path[1:].partition("/resolve/")
        path = Path(self.server.folder, rest.rpartition("/")[2])
        found = model == NAME and path.is_file()
        absent = (404, "EntryNotFound") if model == NAME else REFUSALS.get(model, (401, "RepoNotFound"))
        status, code = (200, "") if found else absent
        data = path.read_bytes() if found else b""
        self.send_response(status)
        headers = {"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha1(data).hexdigest(), "Content-Length": len(data)}
        for key, value in (headers | {"X-Error-Code": code}).items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command == "GET":
            cut = path.suffix == ".safetensors" and self.server.cuts > 0
            self.server.cuts -= cut
            self.wfile.write(data[:1000] if cut else data)

    do_GET = do_HEAD  # noqa: N815

    def log_message(self, *_):
        pass


def aim_at(monkeypatch, port):
    """The library reads its variables once, so its constants are set as well."""
    endpoint, cache = f"http://127.0.0.1:{port}", str(Path("hub").resolve())
    for name, value in {"HF_ENDPOINT": endpoint, "HF_HUB_CACHE": cache, "HF_HUB_OFFLINE": "0"}.items():
        monkeypatch.setenv(name, value)
    for name in ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
        monkeypatch.setattr(constants, name, True)
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", cache)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)


@pytest.fixture
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.requests, server.cuts = tiny_guide_folder("served").resolve(), [], 0
        for unwanted in ("pytorch_model.bin", "modeling.py"):
            (server.folder / unwanted).write_text("not to be fetched")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        aim_at(monkeypatch, server.server_port)
        yield server
        server.shutdown()


def fetched(hub):
    return {file for command, file in hub.requests if command == "GET"}


def assert_refused(phrase, name=NAME):
    with pytest.raises(GuideError, match=phrase) as caught:
        LanguageModel.load(name)
    assert "\n" not in str(caught.value)


def test_only_what_is_needed_is_downloaded_and_only_once(hub):
    progress = []
    model = LanguageModel.load(NAME, lambda *counts: progress.append(counts))
    counted = {"README.md", "tokenizer.json", "model.safetensors"}
    total = sum((hub.folder / file).stat().st_size for file in counted)
    assert (model.name, model.languages, fetched(hub)) == (NAME, ["en"], {"config.json", *counted})
    assert (progress[0], progress[-1], sorted(progress)) == ((0, total), (total, total), progress)
    assert len(set(progress)) > 3

    hub.requests.clear()
    again = LanguageModel.load(NAME, lambda *_: pytest.fail("nothing is downloaded"))
    assert again.read([1, 2]).log_probability == model.read([1, 2]).log_probability
    assert not hub.requests


def test_the_library_is_silent_and_light(hub):
    hub.cuts = 1
    script = (
        f"from stoicgen.pretrained import *; import sys; LanguageModel.load('{NAME}'); print('httpx2' in sys.modules)"
    )
    for imports_a_client in (True, False):
        result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert (result.stdout, result.stderr) == (f"{imports_a_client}\n", "")


def shard(folder, names):
    weights = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    places = {key: names[number % 2] for number, key in enumerate(weights)}
    for name in names:
        save_file({key: weights[key] for key in weights if places[key] == name}, folder / name)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))


def test_shards_give_the_same_model_even_without_a_card(hub):
    whole = LanguageModel.load(hub.folder).read([1, 2]).log_probability
    shard(hub.folder, ["model-1.safetensors", "model-2.safetensors"])
    (hub.folder / "README.md").unlink()
    model = LanguageModel.load(NAME)
    assert (model.read([1, 2]).log_probability, model.languages) == (whole, [])


def test_an_index_can_name_only_safetensors_beside_it(hub):
    shard(hub.folder, ["model-1.safetensors", "../model-2.safetensors"])
    assert_refused("index.json is damaged")


def test_a_cut_download_is_explained_and_can_be_repeated(hub, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub.cuts = 100
    assert_refused("cut short")
    hub.cuts = 0
    assert LanguageModel.load(NAME).languages == ["en"]


def test_deleting_the_damaged_file_that_is_named_mends_it(hub):
    LanguageModel.load(NAME)
    next(Path("hub").rglob("model.safetensors")).write_bytes(b"spoilt")
    with pytest.raises(GuideError, match="damaged") as caught:
        LanguageModel.load(NAME)
    Path(str(caught.value).split("delete ")[1].split(", and")[0]).unlink()
    assert LanguageModel.load(NAME).languages == ["en"]


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("some/typo", "neither a folder nor a public model"),
        ("some/ty--po", "neither a folder nor a public model"),
        ("gated", "gated: accept its terms"),
        ("busy", "answered 503"),
    ],
)
def test_a_refusal_by_the_hub_is_explained(hub, name, phrase):
    assert_refused(phrase, name)


@pytest.mark.parametrize("name", ["", "./gone", "~nobody-here/gone", "a/b/c", "two words", Path("gone")])
def test_a_missing_folder_is_not_sought_on_the_hub(hub, name):
    assert_refused("neither a folder nor a name", name)
    assert not hub.requests


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_missing_file_is_found_before_the_weights_are_fetched(hub, file):
    (hub.folder / file).unlink()
    assert_refused(f"has no {file}")
    assert fetched(hub) <= {"config.json"}


def test_a_model_that_cannot_be_run_is_not_downloaded(hub, monkeypatch):
    monkeypatch.setattr(checkpoint, "free_memory", lambda: 1000)
    assert_refused("MB of memory")
    assert fetched(hub) == {"config.json"}


def test_a_cache_that_cannot_be_written_is_explained(hub):
    Path("hub").write_text("a file in the way")
    assert_refused("can't save")


def test_no_network_is_explained(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        aim_at(monkeypatch, deaf.getsockname()[1])
        assert_refused("can't be reached")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        assert_refused("HF_HUB_OFFLINE is set")
