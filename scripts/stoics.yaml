# The bundled members, as they meet the Stoics. Excerpts of the library are mixed in, so that they don't forget it.
epochs: 2

defaults:
  dropout: 0
  context_dropout: 0.12
  window: 64
  batch: 128
  learning_rate: 0.0025
  momentum: 0.9
  weight_decay: 0.02
