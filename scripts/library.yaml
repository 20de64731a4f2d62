# The bundled members, as they read the library. These sizes keep the bundle, with 8-bit tables, under 45 MB.
epochs: 2.2

defaults:
  embedding: 96
  buckets: 89989
  dropout: 0
  context_dropout: 0.03
  window: 64
  batch: 128
  learning_rate: 0.008
  momentum: 0.9
  weight_decay: 0.04

members:
  - {name: lstm, cell: lstm, layers: 2, units: 384, contexts: 3+word, random_seed: 1}
  - {name: gru, cell: gru, layers: 2, units: 448, contexts: 2+word, random_seed: 2}
  - {name: deep-lstm, cell: lstm, layers: 3, units: 320, contexts: 3+word, random_seed: 3}
