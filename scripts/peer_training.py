"""Peers that train in PyTorch for a given time, counted from the start of the process, as stoicgen's is."""

import math
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

STARTED = time.perf_counter()

import torch  # noqa: E402
from torch import nn  # noqa: E402
from torch.nn.functional import cross_entropy  # noqa: E402

PAD, UNKNOWN, START, END = range(4)


def fit(model: nn.Module, loss: Callable[[], torch.Tensor], seconds: float, rate: float, decay: float = 0.1) -> None:
    """AdamW with a linear decay, in the processor's faster precision."""
    optimiser = torch.optim.AdamW(model.parameters(), rate, (0.9, 0.99), weight_decay=decay, fused=True)
    model.train()
    while (progress := (time.perf_counter() - STARTED) / seconds) < 1:
        optimiser.param_groups[0]["lr"] = rate * min(1, (1 - progress) / 0.7)
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            value = loss()
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
    model.eval()
    torch.set_grad_enabled(False)


def lstm(training: str, test: str, seconds: str) -> dict[str, float]:
    """Bits a character of one LSTM that carries its state, and is wider for a longer budget."""
    texts = [Path(path).read_text("utf-8") for path in (training, test)]
    numbers = {character: number for number, character in enumerate(sorted(set("".join(texts))))}
    text, held_out = (torch.tensor([numbers[character] for character in each]) for each in texts)
    units, batch, window = 64 * round(4 * (float(seconds) / 30) ** 0.3), 64, 32
    embedding, layer, head = nn.Embedding(len(numbers), 64), nn.LSTM(64, units), nn.Linear(units, len(numbers))
    dropout = nn.Dropout(min(0.3, float(seconds) / 600))
    positions, state = torch.arange(batch) * (len(text) // batch) + torch.arange(window + 1)[:, None], None

    def loss() -> torch.Tensor:
        nonlocal positions, state
        symbols, positions = text[positions % len(text)], positions + window
        outputs, state = layer(embedding(symbols[:-1]), state)
        state = tuple(each.detach() for each in state)
        return cross_entropy(head(dropout(outputs)).flatten(0, 1), symbols[1:].flatten())

    fit(nn.ModuleList([embedding, layer, head, dropout]), loss, float(seconds), 0.006)
    logits = head(layer(embedding(held_out[:-1, None]))[0])[:, 0]
    return {"bits_per_char": cross_entropy(logits, held_out[1:]).item() / math.log(2)}


def gpt2(training: str, seconds: str, count: str) -> list[str]:
    """Sentences of 7 to 25 words by GPT-2, fine-tuned on the text, at temperature 0.7."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokeniser, model = (kind.from_pretrained("openai-community/gpt2") for kind in (AutoTokenizer, AutoModelForCausalLM))
    tokens = torch.tensor(tokeniser(Path(training).read_text("utf-8"), verbose=False).input_ids)

    def loss() -> torch.Tensor:
        batch = tokens[torch.randint(len(tokens) - 64, (8, 1)) + torch.arange(64)]
        return model(batch, labels=batch).loss

    fit(model, loss, float(seconds), 1e-4, decay=0)
    sentences: list[str] = []
    prompt = tokeniser([".\n\n"] * 16, return_tensors="pt")
    while len(sentences) < int(count):
        for row in model.generate(**prompt, do_sample=True, temperature=0.7, max_new_tokens=80, pad_token_id=0):
            found = re.split(r"(?<=[.?!])\s+", tokeniser.decode(row))[1:-1]
            sentences += [" ".join(each.split()) for each in found if 7 <= len(each.split()) <= 25]
    return sentences[: int(count)]


def attention(sources: str, targets: str, test: str, seconds: str) -> list[str]:
    """Greedy translations by the tutorials' best: a two-way LSTM encoder, and a decoder with attention, on words."""

    def read(path: str) -> list[list[str]]:
        lines = Path(path).read_text("utf-8").removesuffix("\n").split("\n")
        return [re.findall(r"[\w'-]+|\S", line) for line in lines]

    def vocabulary(lines: list[list[str]]) -> dict[str, int]:
        common = [word for word, times in Counter(word for line in lines for word in line).items() if times > 2]
        return {word: number for number, word in enumerate(common, END + 1)}

    def padded(lines: list[list[str]], numbers: dict[str, int]) -> torch.Tensor:
        rows = [torch.tensor([START, *(numbers.get(word, UNKNOWN) for word in line), END]) for line in lines]
        return nn.utils.rnn.pad_sequence(rows, batch_first=True)

    pairs = sorted(zip(read(sources), read(targets), strict=True), key=lambda pair: (len(pair[0]), len(pair[1])))
    source_words, target_words = (vocabulary(side) for side in zip(*pairs, strict=True))
    width = 256
    source, target = (nn.Embedding(len(words) + END + 1, width) for words in (source_words, target_words))
    encoder = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
    decoder, mix, dropout = nn.LSTM(width, width, batch_first=True), nn.Linear(2 * width, width), nn.Dropout(0.25)
    for table in (source, target):
        nn.init.normal_(table.weight, std=0.1)

    def predict(read: torch.Tensor, written: torch.Tensor) -> torch.Tensor:
        keys, last = encoder(dropout(source(read)))
        queries, _ = decoder(dropout(target(written)), tuple(torch.cat([*each], 1)[None] for each in last))
        weights = (queries @ keys.mT).masked_fill(read[:, None] == PAD, -1e4).softmax(2)
        return dropout(mix(torch.cat([queries, weights @ keys], 2)).tanh()) @ target.weight.T

    def loss() -> torch.Tensor:
        start = random.randrange(len(pairs) - 64)
        read, written = map(padded, zip(*pairs[start : start + 64], strict=True), (source_words, target_words))
        logits = predict(read, written[:, :-1]).flatten(0, 1)
        return cross_entropy(logits, written[:, 1:].flatten(), ignore_index=PAD, label_smoothing=0.1)

    fit(nn.ModuleList([source, target, encoder, decoder, mix, dropout]), loss, float(seconds), 0.003)
    spelling, translations = dict(enumerate(target_words, END + 1)), []
    for line in read(test):
        encoded, written = padded([line], source_words), [START]
        while written[-1] != END and len(written) < 2 * len(line) + 5:
            written.append(int(predict(encoded, torch.tensor([written]))[0, -1].argmax()))
        translations.append(re.sub(r" ([.,!?;:])", r"\1", " ".join(filter(None, map(spelling.get, written)))))
    return translations
