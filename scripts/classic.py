"""The classic recipe, as tutorials teach it, timed. Prints JSON; scripts/benchmark.py runs it.

Embedding 256, one LSTM of 1,024 units, Adam, shuffled batches of 64 windows of 100 characters. Four such models
each sample a sentence, a character a call, and one sentence wins.
"""

import json
import sys
import time
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

MODELS, SENTENCE = 4, 133  # characters: the mean in the Meditations and letters


def build(symbols: int) -> list[keras.Layer]:
    return [
        keras.layers.Embedding(symbols, 256),
        keras.layers.LSTM(1024, dropout=0.1, return_sequences=True, return_state=True),
        keras.layers.Dense(symbols),
    ]


def training_speed(text: np.ndarray, symbols: int) -> float:
    embedding, lstm, dense = build(symbols)
    inputs = keras.Input((100,), dtype="int32")
    model = keras.Model(inputs, dense(lstm(embedding(inputs))[0]))
    model.compile(keras.optimizers.Adam(0.001), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    seconds = []
    for starts in np.random.default_rng(0).integers(len(text) - 101, size=(7, 64)):
        windows = text[starts[:, None] + np.arange(101)]
        began = time.perf_counter()
        model.train_on_batch(windows[:, :-1], windows[:, 1:])
        seconds.append(time.perf_counter() - began)
    return 64 * 100 / float(np.median(seconds[1:]))


def winning_speed(symbols: int, compiled: bool) -> float:
    """Characters of winning text a second. The weights' values make no difference to the time."""
    seconds = 0.0
    for _ in range(MODELS):
        embedding, lstm, dense = build(symbols)

        def step(symbol, state, embedding=embedding, lstm=lstm, dense=dense):
            output, *state = lstm(embedding(symbol), initial_state=state)
            return tf.random.categorical(dense(output)[:, -1], 1, tf.int32), state

        step = tf.function(step) if compiled else step
        symbol, state = step(tf.zeros((1, 1), tf.int32), [tf.zeros((1, 1024))] * 2)
        began = time.perf_counter()
        for _ in range(SENTENCE):
            symbol, state = step(symbol, state)
            symbol.numpy()
        seconds += time.perf_counter() - began
    return SENTENCE / seconds


if __name__ == "__main__":
    alphabet, encoded = np.unique(list(Path(sys.argv[1]).read_text(encoding="utf-8")), return_inverse=True)
    figures = {
        "training": training_speed(encoded, len(alphabet)),
        "eager": winning_speed(len(alphabet), compiled=False),
        "tf.function": winning_speed(len(alphabet), compiled=True),
    }
    print(json.dumps(figures))
