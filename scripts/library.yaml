# The bundled members, as they read the library. These sizes keep the bundle, with 8-bit tables, under 45 MB.
epochs: 1.05

defaults:
  embedding: 96
  contexts: 3+word
  dropout: 0
  context_dropout: 0.03
  window: 64
  batch: 128
  learning_rate: 0.009
  momentum: 0.9
  weight_decay: 0.04

members:  # Their tables differ in size, so that no two members confuse the same pair of contexts.
  - {name: lstm, cell: lstm, layers: 2, units: 384, buckets: 92987, random_seed: 1}
  - {name: gru, cell: gru, layers: 2, units: 384, buckets: 92993, random_seed: 2}
  - {name: deep-lstm, cell: lstm, layers: 3, units: 288, buckets: 93001, random_seed: 3}
