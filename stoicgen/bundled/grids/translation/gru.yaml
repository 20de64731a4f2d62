# One wide GRU on each side and no attention, for short sentences such as Tatoeba's.
minutes: 15
tokens: {unit: words, fold: true}

members:
  - name: gru
    cell: gru
    embedding: 256
    units: 1024
    layers: 1
    encoder_layers: 1
    bidirectional: false
    attention: false
    teacher_forcing: 1
