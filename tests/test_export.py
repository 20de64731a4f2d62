import json
import os
import random
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_refused, run
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

from stoicgen import Corpus, Ensemble, Grid, Trainer, UsageError, export_model
from stoicgen.export.hashing import add_features
from stoicgen.export.model import mixture_graph, state_widths
from stoicgen.inference.ensemble_network import EnsembleNetwork
from stoicgen.inference.onnx_graph import Graph
from stoicgen.inference.session import Session, onnxruntime
from stoicgen.store.members import Member, load_members
from stoicgen.store.runs import open_models
from stoicgen.store.specs import CharacterSpec
from stoicgen.text.alphabet import Alphabet
from stoicgen.text.features import ANY_VOICE, CONTEXTS, REACH, Featuriser

RUNTIME_FILES = ("ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm")
FILES = {"model.onnx", "model.json", "stoicgen.js", "index.html"}
LETTERS = "abcÉé"
ALPHABET = Alphabet().extended([LETTERS + " ,’漢\U0010fffd"])
TEXT = "ab cÉ’a, 漢\U0010fffd\nabcabcabcabcabcabc b"
STEMS = "Ash Brad Cold Dun Elm Fern Glen Hol Kirk Lang Mar Nether Oak Pen Red Stan Thorn Ül Wex Yar".split()
ENDINGS = (
    "bury by combe cote dale den field ford ham holme hurst ley mere minster moor stead stow thorpe ton wick".split()
)


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    folder = tmp_path_factory.mktemp("places")
    names = [stem + ending for stem in STEMS for ending in ENDINGS]
    random.Random(0).shuffle(names)
    (folder / "secret-plans.txt").write_text("\n".join(names), encoding="utf-8")
    grid = Grid.from_dict({"epochs": 12, "members": [{"cell": "gru", "units": 32, "embedding": 16, "buckets": 4097}]})
    Trainer(Corpus.read(folder / "secret-plans.txt"), grid).train(folder / "run")
    return folder / "run"


def python_probabilities(members, weights, alphabet, text, voice=ANY_VOICE):
    panel = EnsembleNetwork(members, alphabet)
    return weights @ panel.read(panel.start([voice]), text)[0].probabilities[0]


def onnx_probabilities(model, state_size, alphabet, text):
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    state = np.zeros((1, state_size), np.float32)
    for symbol in alphabet.encode("\n" + text):
        feed = {"symbols": np.array([symbol], np.int32), "state": state}
        probabilities, state = session.run(["probabilities", "next_state"], feed)
    return probabilities[0]


@pytest.fixture(scope="module")
def hashing():
    graph = Graph(portable=True)
    graph.output(add_features(graph, ALPHABET, graph.input("recent", np.int64)), np.int32)
    return Session(graph)


@given(st.text(ALPHABET.characters, min_size=REACH), st.text(LETTERS, max_size=REACH + 1), st.text(" \n", max_size=1))
def test_the_graph_hashes_as_python_does(hashing, before, word, mark):
    recent = ALPHABET.encode(before + word + mark)[None, -REACH:]
    (found,) = hashing.run({"recent": recent[:, ::-1].astype(np.int64)})
    assert found.tolist() == Featuriser(ALPHABET).at(recent, ANY_VOICE).tolist()


def every_kind_of_member():
    """With matrices and a table in 8 bits, and with rows never trained. Also gives their weights in the mixture."""
    specs = [
        CharacterSpec(cell="lstm", units=144, layers=2, embedding=8, buckets=997, contexts="+".join(CONTEXTS)),
        CharacterSpec(cell="gru", units=12, embedding=8, buckets=97),
        CharacterSpec(cell="rnn", units=12, embedding=8, contexts="none"),
    ]
    rng = np.random.default_rng(0)
    members = [
        Member(spec.cell, spec, {name: rng.normal(0, 0.2, shape).astype(np.float16) for name, shape in shapes.items()})
        for spec in specs
        for shapes in [spec.shapes(len(ALPHABET), 2)]
    ]
    members[0].weights["contexts"][::2] = 0
    levels = (rng.integers(-127, 128, (97, 8)) * (np.arange(97) % 3 > 0)[:, None]).astype(np.int8)
    members[1].weights.update({"contexts": levels, "contexts.scale": rng.uniform(0, 0.01, (97, 1)).astype(np.float16)})
    return members, np.array([0.5, 0.3, 0.2], np.float32)


def test_every_kind_of_member_gives_what_it_gives_in_python():
    members, weights = every_kind_of_member()
    model = mixture_graph(members, weights, ALPHABET, 2).serialise()
    found = onnx_probabilities(model, sum(state_widths(members)), ALPHABET, TEXT)
    assert found == pytest.approx(python_probabilities(members, weights, ALPHABET, TEXT, 2), rel=0.02)
    assert found != pytest.approx(python_probabilities(members, weights, ALPHABET, TEXT, 1), rel=0.02)
    assert b"microsoft" not in model


def test_a_large_table_is_exported_in_8_bits():
    spec, rng = CharacterSpec(units=8, embedding=64, buckets=65_537), np.random.default_rng(0)
    arrays = {
        name: rng.normal(0, 0.2, shape).astype(np.float16) for name, shape in spec.shapes(len(ALPHABET), 0).items()
    }
    members, weights = [Member("large", spec, arrays)], np.ones(1, np.float32)
    model = mixture_graph(members, weights, ALPHABET, ANY_VOICE).serialise()
    assert len(model) < 0.55 * arrays["contexts"].nbytes
    found = onnx_probabilities(model, sum(state_widths(members)), ALPHABET, TEXT)
    assert found == pytest.approx(python_probabilities(members, weights, ALPHABET, TEXT), rel=0.01)


def test_an_export_is_small_and_names_nothing_private(places):
    result = run("export", "--models", places, "--out", "web/site")
    assert result.returncode == 0, result.stderr
    assert "samples plainly" in result.stderr
    contents = {file.name: file.read_bytes() for file in Path("web/site").iterdir()}
    assert set(contents) == FILES
    assert not re.search(rb"(?i)secret|plans|ashbury|thornwick|pytest", b"".join(contents.values()))
    folder = open_models(places)
    weights = folder.read_weights(folder.manifest.members[0])
    assert weights["validation"].tobytes() not in contents["model.onnx"]
    assert len(contents["model.onnx"]) < weights["contexts"].nbytes / 2  # the table's unused rows are left out


def test_exporting_again_replaces_its_own_files_and_keeps_an_edited_page(places, pattern_run):
    export_model(pattern_run, "site")
    Path("site/index.html").write_text("my page")
    for _ in range(2):
        assert export_model(places, "site").kept == ["index.html"]
    export_model(places, "fresh")
    assert Path("site/index.html").read_text() == "my page"
    assert all(Path("site", name).read_bytes() == Path("fresh", name).read_bytes() for name in FILES - {"index.html"})
    description = Path("site/model.json")
    description.write_text(description.read_text().replace('"min_length": 1', '"min_length": 4'))
    with pytest.raises(UsageError, match="would be lost"):
        export_model(pattern_run, "site")
    assert '"min_length": 4' in description.read_text()


@pytest.mark.parametrize("name", sorted(FILES))
def test_a_file_of_the_users_own_stops_the_export(places, name):
    Path(name).write_text("[]")
    with pytest.raises(UsageError, match=name):
        export_model(places, ".")
    assert {file.name: file.read_text() for file in Path().iterdir()} == {name: "[]"}


def test_mistakes(places, reversal_run):
    Path("notes.txt").touch()
    for models, out, options, cause in [
        (places, "notes.txt", {}, "is a file"),
        (places, "notes.txt/site", {}, "can't write"),
        (places, places, {}, "is the models folder"),
        (places, "site", {"voice": "plato"}, 'no voice "plato"'),
        (places, "site", {"members": "plato"}, 'member "plato"'),
    ]:
        with pytest.raises(UsageError, match=cause):
            export_model(models, out, **options)
    assert_refused(run("export", "--models", reversal_run, "--out", "site"), "translator")
    assert not Path("site").exists()


@pytest.fixture(scope="module")
def runtime():
    if "STOICGEN_TEST_ORT" not in os.environ:
        pytest.skip("needs onnxruntime-web from npm: set STOICGEN_TEST_ORT to its dist folder")
    return Path(os.environ["STOICGEN_TEST_ORT"])


@pytest.fixture(scope="module")
def browser(runtime):
    if not (path := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium on the PATH")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[only_loopback])


@pytest.fixture
def page(browser, tmp_path):
    """With the test's folder served at its base address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        expect.set_options(timeout=30_000)
        with browser.new_context(base_url=f"http://127.0.0.1:{server.server_port}") as context:
            yield context.new_page()
        server.shutdown()


def call(page, method, argument, folder="."):
    script = f"""async ([folder, argument]) => {{
        const model = await ((window.models ??= {{}})[folder] ??= (await import("./stoicgen.js")).load({{ folder }}));
        return model.{method}(argument);
    }}"""
    return page.evaluate(script, [folder, argument])


def test_offline_the_page_writes_names_with_pythons_probabilities(page, runtime, places, pattern_run):
    export_model(places, "site")
    export_model(pattern_run, "site/prose")
    for name in RUNTIME_FILES:
        shutil.copy(runtime / name, "site")
    hosts = set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2].split(":")[0]))
    page.goto("/site/")
    expect(page.get_by_role("listitem")).to_have_count(24)
    page.get_by_label("Start with").fill("<b>Ü")
    page.get_by_label("How many").fill("3")
    page.get_by_role("button").click()
    expect(page.get_by_role("listitem")).to_have_text([re.compile("^<b>Ü")] * 3)

    for models, folder, lead, text in [(places, ".", "", "Ülth"), (pattern_run, "prose", "\n", "The old cat often ")]:
        opened = open_models(models)
        alphabet = Alphabet(opened.manifest.alphabet)
        expected = python_probabilities(*load_members(opened, None), alphabet, lead + text)
        found = call(page, "probabilities", text, folder)
        assert [found[character] for character in alphabet.characters] == pytest.approx(expected, abs=1e-5)

    members, weights = every_kind_of_member()
    Path("site/kinds").mkdir()
    Path("site/kinds/model.onnx").write_bytes(mixture_graph(members, weights, ALPHABET, 0).serialise())
    inputs = {"state": {"shape": ["rows", sum(state_widths(members))]}}
    description = {"alphabet": [*ALPHABET.characters], "prompt": "\n", "inputs": inputs}
    Path("site/kinds/model.json").write_text(json.dumps(description))
    found = call(page, "probabilities", TEXT, "kinds")
    expected = python_probabilities(members, weights, ALPHABET, TEXT)
    assert [found[character] for character in ALPHABET.characters] == pytest.approx(expected, rel=0.02)

    names = call(page, "generate", {"count": 200, "minLength": 7, "maxLength": 9})
    assert len(set(names)) == 200
    assert {len(name) for name in names} == {7, 8, 9}
    ensemble = Ensemble.load(places)
    bits = [ensemble.evaluate("\n".join(each)).bits_per_char for each in (names, [name[::-1] for name in names])]
    assert bits[0] < bits[1] / 2
    assert len(call(page, "generate", {"count": 5, "temperature": 0})) == 1
    (sentence,) = call(page, "generate", {"start": "The wet", "minLength": 0, "temperature": 0}, "prose")
    assert re.fullmatch(r"The wet [\w ]+\.", sentence)
    assert [len(each) for each in call(page, "generate", {"count": 2, "minLength": 9, "maxLength": 9}, "prose")] == [
        9,
        9,
    ]
    assert hosts == {"127.0.0.1"}


def test_online_the_page_fetches_the_runtime_and_says_when_it_cannot(page, runtime, places):
    export_model(places, "site")
    page.goto(Path("site/index.html").resolve().as_uri())
    expect(page.get_by_role("status")).to_contain_text("http.server")

    version = json.loads((runtime.parent / "package.json").read_text())["version"]
    online = f"https://cdn.jsdelivr.net/npm/onnxruntime-web@{version}/dist/"
    page.route(re.compile("^https:"), lambda route: route.abort())
    page.goto("/site/")
    expect(page.get_by_role("status")).to_contain_text(" and ".join(RUNTIME_FILES))
    page.route(online + "*", lambda route: route.fulfill(path=runtime / route.request.url.removeprefix(online)))
    page.reload()
    expect(page.get_by_role("listitem")).to_have_count(24)
