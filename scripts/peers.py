"""The peers that scripts/benchmark.py compares with. Each prints JSON."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np

SECONDS = 4  # for each measurement


def rate(step) -> float:
    """Of whatever a step counts, a second."""
    step()
    began, done = time.perf_counter(), 0
    while time.perf_counter() - began < SECONDS:
        done += step()
    return done / (time.perf_counter() - began)


def pytorch(manifest: str) -> dict[str, float]:
    """Characters a second, training a run's LSTMs one after another on all cores, with Adam and no hashed contexts."""
    import torch

    run = json.loads(Path(manifest).read_text())
    symbols = len(run["alphabet"])

    def speed(spec: dict, precision: str) -> float:
        embedding, head = torch.nn.Embedding(symbols, spec["embedding"]), torch.nn.Linear(spec["units"], symbols)
        lstm = torch.nn.LSTM(spec["embedding"], spec["units"], spec["layers"])
        model = torch.nn.ModuleList([embedding, lstm, head]).to(getattr(torch, precision))
        optimiser = torch.optim.Adam(model.parameters(), 0.003)

        def step() -> int:
            text = torch.randint(symbols, (spec["window"] + 1, spec["batch"]))
            logits = head(lstm(embedding(text[:-1]))[0])
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(logits.flatten(0, 1), text[1:].flatten()).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
            return spec["window"] * spec["batch"]

        return rate(step)

    specs = [member["spec"] for member in run["members"]]
    return {kind: float(np.mean([speed(spec, kind) for spec in specs])) for kind in ("bfloat16", "float32")}


def markov(corpus: str) -> dict[str, float]:
    import markovify

    model = markovify.Text(Path(corpus).read_text(encoding="utf-8"), state_size=2)
    return {"characters": rate(lambda: len(model.make_sentence() or ""))}


def markov_sentences(corpus: str, count: str) -> list[str]:
    import markovify

    model = markovify.Text(Path(corpus).read_text(encoding="utf-8"), state_size=2)
    return [model.make_sentence(tries=1000, min_words=7, max_words=25) for _ in range(int(count))]


def products() -> dict[str, float]:
    """Float32 operations a second, on all cores."""
    left, right = np.ones((2, 2000, 2000), np.float32)
    return {"operations": rate(lambda: 2 * 2000 * (left @ right).size)}


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    module = {"fluency": "peer_judge"}.get(name, "peer_training")
    print(json.dumps((globals().get(name) or getattr(import_module(module), name))(*arguments)))
