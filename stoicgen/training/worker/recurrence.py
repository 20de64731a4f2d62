"""Training passes through recurrent layers, for XLA on a CPU, where Keras's own reach about half the speed.

XLA widens an ordinary bfloat16 product to float32, and Keras's loop adds to the weights' gradients at every step.
Here products stay in bfloat16, and each gradient is one large product after the loop.
"""

from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla
from tensorflow.compiler.xla.xla_data_pb2 import DotDimensionNumbers

Tensor = Any


def dot(left: Tensor, right: Tensor, dtype: str, right_axis: int = 0) -> Tensor:
    """A product of matrices in `dtype`, summed in float32. With `right_axis=1`, the right one is transposed."""
    axes = DotDimensionNumbers(lhs_contracting_dimensions=[1], rhs_contracting_dimensions=[right_axis])
    return xla.dot_general(tf.cast(left, dtype), tf.cast(right, dtype), axes, None, tf.float32, use_v2=True)


def transposed(matrix: Tensor, dtype: str) -> Tensor:
    """By way of three dimensions: XLA would fold a plain transpose into a product, and then run that in float32."""
    rows, columns = matrix.shape
    halves = tf.reshape(tf.cast(matrix, dtype), (2 - rows % 2, -1, columns))
    return tf.reshape(tf.transpose(halves, (2, 0, 1)), (columns, rows))


def dense(inputs: Tensor, kernel: Tensor, dtype: str) -> Tensor:
    """`dot`, with a gradient."""

    def run(inputs: Tensor, kernel: Tensor) -> Tensor:
        def backward(d_outputs: Tensor) -> Tensor:
            return dot(d_outputs, kernel, dtype, right_axis=1), dot(transposed(inputs, dtype), d_outputs, dtype)

        return dot(inputs, kernel, dtype), backward

    return tf.custom_gradient(run)(inputs, tf.convert_to_tensor(kernel))


def recur(cell: str, inputs: Tensor, state: list[Tensor], weights: list[Tensor], dtype: str) -> Tensor:
    """inputs (steps, rows, width) -> outputs (steps, rows, units) and the last state, which has no gradient."""
    steps, rows, _ = inputs.shape
    state = [tf.cast(each, tf.float32) for each in state]

    def run(inputs: Tensor, kernel: Tensor, recurrent: Tensor, bias: Tensor) -> Tensor:
        inputs, kernel, recurrent = (tf.cast(each, dtype) for each in (inputs, kernel, recurrent))
        biases = tf.unstack(tf.reshape(bias, (-1, kernel.shape[1])))
        blank_sums = [tf.zeros((rows, kernel.shape[1]), dtype) for _ in biases]

        def step(previous: Tensor, value: Tensor) -> Tensor:
            before = previous[0]
            sums = _sums([dot(value, kernel, dtype), dot(before[0], recurrent, dtype)], biases)
            return CELLS[cell](sums, before), before, [tf.cast(each, dtype) for each in sums]

        after, befores, all_sums = tf.scan(step, inputs, (state, state, blank_sums))

        def backward(d_outputs: Tensor, *_: Tensor) -> Tensor:
            def step_back(later: Tensor, saved: Tensor) -> Tensor:
                (d_hidden, *d_rest), (d_output, before, sums) = later[0], saved
                sums = [tf.cast(each, tf.float32) for each in sums]
                with tf.GradientTape() as tape:
                    tape.watch([before, sums])
                    new = CELLS[cell](sums, before)
                d_new = [d_hidden + d_output, *d_rest]
                d_before, d_sums = tape.gradient(new, [before, sums], d_new, tf.UnconnectedGradients.ZERO)
                d_sums = [tf.cast(each, dtype) for each in d_sums]
                return [d_before[0] + dot(d_sums[-1], recurrent, dtype, right_axis=1), *d_before[1:]], d_sums

            start = ([tf.zeros_like(each) for each in state], blank_sums)
            d_sums = [*map(_as_matrix, tf.scan(step_back, (d_outputs, befores, all_sums), start, reverse=True)[1])]
            d_biases = [dot(tf.ones((2, steps * rows)), each, dtype)[0] for each in d_sums]  # faster than a sum
            return (
                tf.reshape(dot(d_sums[0], kernel, dtype, right_axis=1), inputs.shape),
                dot(transposed(_as_matrix(inputs), dtype), d_sums[0], dtype),
                dot(transposed(_as_matrix(befores[0]), dtype), d_sums[-1], dtype),
                tf.reshape(tf.stack(d_biases), bias.shape),
            )

        return (after[0], *(each[-1] for each in after)), backward

    outputs, *last = tf.custom_gradient(run)(inputs, *map(tf.convert_to_tensor, weights))
    return outputs, last


def read(cell: str, inputs: Tensor, state: list[Tensor], weights: list[Tensor]) -> Tensor:
    """The outputs alone, in float32 and outside XLA: quick to trace, and for any number of steps and rows."""
    kernel, recurrent, bias = map(tf.convert_to_tensor, weights)
    biases = tf.unstack(tf.reshape(bias, (-1, kernel.shape[1])))

    def step(before: list[Tensor], value: Tensor) -> list[Tensor]:
        return CELLS[cell](_sums([value @ kernel, before[0] @ recurrent], biases), before)

    return tf.scan(step, inputs, state)[0]


def _sums(products: list[Tensor], biases: list[Tensor]) -> list[Tensor]:
    """A GRU has two biases, and needs the input's and the hidden state's products apart; other cells, their sum."""
    apart = products if len(biases) == 2 else [products[0] + products[1]]
    return [each + bias for each, bias in zip(apart, biases, strict=True)]


def _as_matrix(sequence: Tensor) -> Tensor:
    return tf.reshape(sequence, (-1, sequence.shape[-1]))


def _lstm(sums: list[Tensor], state: list[Tensor]) -> list[Tensor]:
    input_gate, forget_gate, candidate, output_gate = tf.split(sums[0], 4, axis=1)
    cell = _sigmoid(forget_gate) * state[1] + _sigmoid(input_gate) * tf.tanh(candidate)
    return [_sigmoid(output_gate) * tf.tanh(cell), cell]


def _gru(sums: list[Tensor], state: list[Tensor]) -> list[Tensor]:
    new, old = (tf.split(each, 3, axis=1) for each in sums)
    candidate = tf.tanh(new[2] + _sigmoid(new[1] + old[1]) * old[2])
    return [candidate + _sigmoid(new[0] + old[0]) * (state[0] - candidate)]


def _rnn(sums: list[Tensor], state: list[Tensor]) -> list[Tensor]:
    return [tf.tanh(sums[0])]


def _sigmoid(value: Tensor) -> Tensor:
    return 0.5 + 0.5 * tf.tanh(0.5 * value)  # XLA's tanh is quicker than its exp and division


CELLS = {"rnn": _rnn, "lstm": _lstm, "gru": _gru}
