"""The pretrained model's runtime, against the equations in plain NumPy."""

import gc
import json
import os
import random
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tiny_guide import tiny_guide_folder

from stoicgen.errors import GuideError
from stoicgen.pretrained import LanguageModel, checkpoint, products, transformer, tree

TEXT = "Yes, the old cat often purrs by the mill."
LLAMA3 = {"factor": 8, "low_freq_factor": 1, "high_freq_factor": 4, "original_max_position_embeddings": 64}


@pytest.fixture
def model():
    return LanguageModel.load(tiny_guide_folder("tiny"))


def exact_logits(folder, tokens, slowed=1):
    """After each of the tokens."""
    config, weights = json.loads((folder / "config.json").read_text()), load_file(folder / "model.safetensors")
    heads, count = config["num_attention_heads"], len(tokens)

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + config["rms_norm_eps"]) * weights[f"{name}.weight"]

    def linear(x, name):
        return x @ weights[f"{name}_proj.weight"].T + weights.get(f"{name}_proj.bias", 0)

    def turn(x):
        half = x.shape[-1] // 2
        angles = np.arange(count)[:, None, None] * config["rope_theta"] ** (-np.arange(half) / half) / slowed
        turned = (x[..., :half] + 1j * x[..., half:]) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], -1)

    x = weights["model.embed_tokens.weight"][tokens]
    for layer in (f"model.layers.{number}" for number in range(config["num_hidden_layers"])):
        q, k, v = (linear(norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn.{part}") for part in "qkv")
        q = q.reshape(count, heads, -1)
        k, v = (each.reshape(count, -1, q.shape[2]).repeat(q.size // each.size, axis=1) for each in (k, v))
        shares = np.exp(np.einsum("thw,shw->hts", turn(q), turn(k)) / np.sqrt(q.shape[2])) * np.tri(count)
        attended = np.einsum("hts,shw->thw", shares / shares.sum(-1, keepdims=True), v)
        x = x + linear(attended.reshape(count, -1), f"{layer}.self_attn.o")
        gate, up = (linear(norm(x, f"{layer}.post_attention_layernorm"), f"{layer}.mlp.{p}") for p in ("gate", "up"))
        x = x + linear(gate / (1 + np.exp(-gate)) * up, f"{layer}.mlp.down")
    return norm(x, "model.norm") @ weights.get("lm_head.weight", weights["model.embed_tokens.weight"]).T


def assert_is_exact(folder, slowed=1, within=0.06):
    model = LanguageModel.load(folder)
    tokens = model.tokens(TEXT)
    logits = exact_logits(folder, [0, *tokens], slowed)
    exact = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    nodes = model.extend((model.read([]), tokens[:end]) for end in range(len(tokens) + 1))
    found = np.array([node.next_log_probabilities(range(exact.shape[1])) for node in nodes])
    assert np.abs(found - exact).mean() < within
    assert nodes[-1].log_probability == pytest.approx(found[range(len(tokens)), tokens].sum(), abs=0.1)


def rewrite(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tie_word_embeddings": False, "num_key_value_heads": 6},
        {"model_type": "qwen2", "rms_norm_eps": 0.1},
        {"head_dim": 12, "intermediate_size": 100},
    ],
)
def test_probabilities_are_those_of_the_equations(settings):
    assert_is_exact(tiny_guide_folder("tiny", **settings))


def test_llama3_slows_its_long_waves():
    folder = tiny_guide_folder("tiny", rope_scaling={"rope_type": "llama3", **LLAMA3})
    turns = 64 * 1000**-0.25 / (2 * np.pi)  # of the second wave, the only one that is partly slowed
    assert_is_exact(folder, slowed=np.array([1, 1 / (1 / 8 + 7 / 8 * (turns - 1) / 3), 8, 8]))


def test_seven_bits_suffice_where_eight_overflow(monkeypatch):
    monkeypatch.setattr(products, "weight_levels", lambda: 63)
    assert_is_exact(tiny_guide_folder("tiny"))


def test_outlying_channels_leave_the_rest_their_bits():
    def with_outlier(weights):
        for layer in range(2):
            weights[f"model.layers.{layer}.mlp.up_proj.weight"][5] *= 60
            weights[f"model.layers.{layer}.mlp.down_proj.weight"][:, 5] /= 60
        return weights

    rewrite(folder := tiny_guide_folder("tiny"), with_outlier)
    assert_is_exact(folder, within=0.08)  # without the rotation, over 0.1


@pytest.mark.parametrize("kind", ["float16", "bfloat16"])
def test_weights_in_sixteen_bits_give_the_same(kind):
    from ml_dtypes import bfloat16

    short, wide = tiny_guide_folder("short"), tiny_guide_folder("wide")
    kind = bfloat16 if kind == "bfloat16" else kind
    rewrite(short, lambda weights: {name: array.astype(kind) for name, array in weights.items()})
    rewrite(wide, lambda weights: {name: array.astype(kind).astype(np.float32) for name, array in weights.items()})
    first, second = (LanguageModel.load(folder).read([5, 6, 7]).log_probability for folder in (short, wide))
    assert first == second


def grow(model, seed):
    """Random branches from any node, old or new, of two trees, with each one's whole text and log-probability."""
    rng = random.Random(seed)
    found = [(root, [*root.tokens], root.log_probability) for root in (model.read([7, 8]), model.read([9]))]
    for _ in range(6):
        asked = [(rng.choice(found), rng.choices(range(1, 5), k=rng.randint(0, 3))) for _ in range(8)]
        nodes = model.extend((parent, tokens) for (parent, _, _), tokens in asked)
        for node, ((_, text, total), tokens) in zip(nodes, asked, strict=True):
            found.append((node, text + tokens, total + node.log_probability))
    return found


def test_a_tree_gives_what_straight_reading_does(model):
    for node, text, total in grow(model, 0):
        straight = model.read(text)
        assert total == pytest.approx(straight.log_probability, abs=0.05)
        assert node.next_log_probability(40) == pytest.approx(straight.next_log_probability(40), abs=0.05)


def test_trees_in_threads_leave_each_other_alone(model):
    def totals(seed):
        return [total for _, _, total in grow(model, seed)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(totals, range(8))) == list(map(totals, range(8)))


def test_long_texts_and_large_batches_go_in_pieces(model, monkeypatch):
    def totals():
        root = model.read(model.tokens(TEXT))
        return [node.log_probability for node in (root, *model.extend((root, range(1, end)) for end in range(12)))]

    whole = totals()
    monkeypatch.setattr(tree, "BATCH_TOKENS", 4)
    assert totals() == pytest.approx(whole, abs=0.1)
    with pytest.raises(GuideError, match="at most 2,048 tokens"):
        model.read([1] * 2048)


def test_a_dropped_branch_is_freed(model):
    kept, dropped = model.extend([(root := model.read([1]), [2]), (root, [3])])
    watch = weakref.ref(dropped.cache)
    del dropped
    gc.collect()
    assert watch() is None
    assert kept.cache.base is None


def test_a_vocabulary_shares_all_probability_among_its_tokens(model):
    some, outsider = list(range(10, 200, 3)), 11
    [narrow, whole] = model.extend([(model.read([5], model.vocabulary(some * 2)), [10]), (model.read([5]), [10])])
    assert np.exp(narrow.next_log_probabilities(some)).sum() == pytest.approx(1, abs=1e-4)
    for tokens in (some, [*some, outsider]):
        expected = whole.next_log_probabilities(tokens) - np.logaddexp.reduce(whole.next_log_probabilities(tokens))
        assert narrow.next_log_probability(tokens[-1]) == pytest.approx(expected[-1], abs=0.06)
    assert model.extend([(narrow, [outsider])])[0].log_probability == narrow.next_log_probability(outsider)
    assert narrow.next_log_probabilities([]).shape == (0,)


def test_text_stays_text(model):
    for text in (TEXT, " naïve 紅樓夢\n", "<|endoftext|>", ""):
        assert 0 not in model.tokens(text)
        assert model.decode(model.tokens(text)) == text
    model.tokens(" anger").append(1)
    [anger] = model.tokens(" anger")
    assert model.token_texts[anger] == " anger"


def test_sentencepiece_adds_no_space_to_a_piece():
    spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
    vocab = {token: number for number, token in enumerate(["<s>", "\n", "▁", "a", ",", "▁a"])}
    pieces = {"type": "BPE", "vocab": vocab, "merges": [["▁", "a"]]}
    tokeniser = {"version": "1.0", "pre_tokenizer": spaces, "decoder": spaces, "model": pieces}
    (tiny_guide_folder("tiny") / "tokenizer.json").write_text(json.dumps(tokeniser))
    model = LanguageModel.load("tiny")
    assert (model.tokens(" a"), model.tokens(", a"), model.tokens("a")) == ([5], [4, 5], [3])
    assert model.token_texts[3:] == ["a", ",", " a"]


@pytest.mark.parametrize(
    ("card", "languages"),
    [
        ("\ufeff---\r\nlanguage:\r\n- en\r\n- no\r\n---\r\ntext", ["en", "no"]),
        ("---\nlanguage: de\n---\n", ["de"]),
        ("---\nlicense: mit\n---\n", []),
        ("---\nlanguage: [\n---\n", []),
        ("# A title\n---\nlanguage: de\n---\n", []),
    ],
)
def test_languages_come_from_the_card(card, languages):
    (tiny_guide_folder("tiny") / "README.md").write_bytes(card.encode())
    assert LanguageModel.load("tiny").languages == languages


def test_conversion_is_kept_until_it_is_damaged_or_outdated(monkeypatch):
    builds, build = [], transformer.build
    monkeypatch.setattr(transformer, "build", lambda *arguments: builds.append(1) or build(*arguments))
    folder = tiny_guide_folder("tiny")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(LanguageModel.load, [folder] * 3))
    assert len(builds) == 1
    for count, name in enumerate(["weights.bin", "graph.onnx", "first-token.npz"], 2):
        [path] = Path(".cache").rglob(name)
        path.write_bytes(path.read_bytes()[:200])
        assert_is_exact(folder)
        assert len(builds) == count
    rewrite(folder, lambda weights: {name: -array if "up_" in name else array for name, array in weights.items()})
    assert_is_exact(folder)
    assert len(list(Path(".cache").rglob("weights.bin"))) == 1


def test_no_cache_folder_is_needed():
    Path(".cache").write_text("a file in the way")
    assert_is_exact(tiny_guide_folder("tiny"))


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        ({"model_type": "gpt2"}, "'gpt2', and a guide must be Llama or Qwen2"),
        ({"rope_scaling": {"type": "yarn"}}, "rope scaling 'yarn'"),
        ({"rope_parameters": {"rope_type": "linear"}}, "rope scaling 'linear'"),
        ({"hidden_act": "gelu"}, "'gelu'"),
        ({"mlp_bias": True}, "mlp_bias"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"hidden_size": None}, "config.json is damaged"),
        ({"bos_token_id": 9999}, "config.json is damaged"),
        ({"rms_norm_eps": 0}, "config.json is damaged"),
        ({"num_hidden_layers": 3}, "don't fit its config.json"),
        ({"tie_word_embeddings": False}, "lack a lm_head"),
        ({"vocab_size": 10}, "more tokens than"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused(settings, phrase):
    config = tiny_guide_folder("tiny") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | settings))
    with pytest.raises(GuideError, match=phrase):
        LanguageModel.load("tiny")


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_missing_file_is_named(file):
    path = tiny_guide_folder("tiny") / file
    for data in (path.read_bytes()[:-9], b"", b"version https://git-lfs.github.com/spec/v1\n", b"[]"):
        path.write_bytes(data)
        with pytest.raises(GuideError, match=f"{file} is damaged"):
            LanguageModel.load("tiny")
    path.unlink()
    with pytest.raises(GuideError, match=f"has no {file}"):
        LanguageModel.load("tiny")


@pytest.mark.parametrize("part", ["down_proj", "embed_tokens", "model.norm"])
def test_weights_that_are_not_numbers_are_refused(part):
    folder = tiny_guide_folder("tiny")
    rewrite(folder, lambda weights: {name: each * np.nan if part in name else each for name, each in weights.items()})
    with pytest.raises(GuideError, match="not numbers"):
        LanguageModel.load(folder)


def test_too_little_memory_is_explained(model, monkeypatch):
    monkeypatch.setattr(tree, "extend", lambda *_: np.empty(2**62, np.uint8))
    with pytest.raises(GuideError, match="ran out of memory"):
        model.read([1])
    monkeypatch.setattr(checkpoint, "free_memory", lambda: 1000)
    with pytest.raises(GuideError, match="MB of memory, and 0 MB is free"):
        LanguageModel.load("tiny")


@pytest.mark.skipif(os.environ.get("STOICGEN_TEST_GUIDE") != "1", reason="downloads 271 MB: set STOICGEN_TEST_GUIDE=1")
def test_the_real_model_agrees_with_transformers():
    model = LanguageModel.load()
    assert model.languages == ["en"]
    root = model.read(model.tokens("The old man walked down to the harbour, and"))
    endings = [" looked at the sea.", " waited for his boat.", " sea the at looked."]
    nodes = model.extend((root, model.tokens(ending)) for ending in endings)
    in_float32 = [-37.98, -11.36, -11.92, -45.38]
    assert [node.log_probability for node in (root, *nodes)] == pytest.approx(in_float32, abs=1)
