"""A small language model with random weights, in the files of a real one."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

WORDS = "the cat dog owl bee frog crow often by old young anger is a of and to in it that you not".split()
CONFIG = {
    "model_type": "llama",
    "hidden_size": 48,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 6,
    "num_key_value_heads": 2,
    "max_position_embeddings": 2048,
    "rms_norm_eps": 1e-5,
    "rope_theta": 1000,
    "tie_word_embeddings": True,
    "bos_token_id": 0,
}


def tiny_guide_folder(path, **settings):
    """Each byte is a token, and so is each of `WORDS` with a space before it. Settings are config keys."""
    path = Path(path)
    path.mkdir(parents=True, exist_ok=True)
    tokeniser = _tokeniser()
    config = CONFIG | {"vocab_size": len(tokeniser["model"]["vocab"])} | settings
    (path / "config.json").write_text(json.dumps(config))
    (path / "tokenizer.json").write_text(json.dumps(tokeniser))
    (path / "README.md").write_text("---\nlanguage:\n- en\n---\n# Tiny\n")
    save_file(_weights(config), path / "model.safetensors")
    return path


def _tokeniser():
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [chr(code) for code in (*printable, *range(256, 512 - len(printable)))]
    merges = list(dict.fromkeys((f"Ġ{word[:end]}", word[end]) for word in WORDS for end in range(len(word))))
    tokens = ["<|endoftext|>", *letters, *map("".join, merges)]
    by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "version": "1.0",
        "added_tokens": [{"id": 0, "content": tokens[0], "special": True, **flags}],
        "pre_tokenizer": by_bytes,
        "decoder": by_bytes,
        "model": {"type": "BPE", "vocab": {token: number for number, token in enumerate(tokens)}, "merges": merges},
    }


def _weights(config):
    rng = np.random.default_rng(0)
    width, inner, heads = config["hidden_size"], config["intermediate_size"], config["num_attention_heads"]
    span = config.get("head_dim", width // heads)
    queries, keys = heads * span, config["num_key_value_heads"] * span
    matrices = {"model.embed_tokens": (config["vocab_size"], width)}
    if not config["tie_word_embeddings"]:
        matrices["lm_head"] = (config["vocab_size"], width)
    vectors = {"model.norm.weight": width}
    for layer in (f"model.layers.{number}" for number in range(config["num_hidden_layers"])):
        for part, size in {"q": queries, "k": keys, "v": keys}.items():
            matrices[f"{layer}.self_attn.{part}_proj"] = (size, width)
            if config["model_type"] == "qwen2":
                vectors[f"{layer}.self_attn.{part}_proj.bias"] = size
        matrices[f"{layer}.self_attn.o_proj"] = (width, queries)
        matrices |= {f"{layer}.mlp.{part}_proj": (inner, width) for part in ("gate", "up")}
        matrices[f"{layer}.mlp.down_proj"] = (width, inner)
        vectors |= {f"{layer}.{part}_layernorm.weight": width for part in ("input", "post_attention")}
    weights = {f"{name}.weight": rng.normal(0, shape[1] ** -0.5, shape) for name, shape in matrices.items()}
    weights |= {name: rng.uniform(0.5, 1.5, size) for name, size in vectors.items()}
    return {name: array.astype(np.float32) for name, array in weights.items()}
