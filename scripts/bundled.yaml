# The grid of the bundled ensemble. Its sizes keep the folder under 15 MB.
epochs: 10

defaults:
  embedding: 48
  buckets: 12289
  dropout: 0.06
  context_dropout: 0.15
  window: 48
  batch: 128
  learning_rate: 0.014
  momentum: 0.9
  weight_decay: 0.15

members:
  - {name: deep-lstm, cell: lstm, layers: 2, units: 240, contexts: 3+word, random_seed: 1}
  - {name: wide-lstm, cell: lstm, layers: 1, units: 400, contexts: word, random_seed: 2}
  - {name: deep-gru, cell: gru, layers: 2, units: 208, contexts: 2+word, random_seed: 3}
