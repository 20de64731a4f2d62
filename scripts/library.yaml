# The bundled members, as they read the library. Most of their weights are in their context tables, which cost
# almost no time. These sizes keep the bundle, with 8-bit tables, under 45 MB.
epochs: 1.01

defaults:
  embedding: 64
  dropout: 0
  context_dropout: 0.02
  window: 64
  batch: 128
  learning_rate: 0.01
  momentum: 0.9
  weight_decay: 0.03

members:  # Their contexts and tables differ, so that no two members confuse the same pair of contexts.
  - {name: lstm, cell: lstm, layers: 2, units: 224, contexts: 3+5+word, buckets: 200003, random_seed: 1}
  - {name: gru, cell: gru, layers: 2, units: 240, contexts: 4+word, buckets: 165001, learning_rate: 0.008, random_seed: 2}
  - {name: deep-lstm, cell: lstm, layers: 3, units: 176, contexts: 3+word, buckets: 145007, random_seed: 3}
