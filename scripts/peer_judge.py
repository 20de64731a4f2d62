"""GPT-2's opinion of sentences that it had no part in writing."""

import math
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


def fluency(path: str) -> dict[str, float]:
    """Bits a character over a file of sentences, each read alone."""
    tokeniser, model = (kind.from_pretrained("openai-community/gpt2") for kind in (AutoTokenizer, AutoModelForCausalLM))
    plain = str.maketrans("‘’“”", "''\"\"")  # GPT-2 spends several tokens on a curly mark
    sentences, nats = Path(path).read_text("utf-8").translate(plain).splitlines(), 0.0
    with torch.no_grad():
        for sentence in sentences:
            tokens = torch.tensor([[tokeniser.bos_token_id, *tokeniser(sentence).input_ids]])
            nats += model(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)
    return {"bits_per_char": nats / math.log(2) / sum(map(len, sentences))}
