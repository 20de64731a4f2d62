# The recipe that tutorials teach, as GRU and LSTM, each on the Meditations alone and on both works.
# It takes hours on a laptop; `--minutes 10` shows how it starts.
epochs: 10

defaults:
  units: 1024
  layers: 1
  embedding: 256
  contexts: none
  dropout: 0.1
  window: 100
  batch: 64
  carry_state: false
  optimiser: adam
  learning_rate: 0.001
  schedule: constant
  weight_decay: 0
  precision: float32

members:
  - cell: [gru, lstm]
    works: [[meditations], [meditations, letters]]
