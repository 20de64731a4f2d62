# The first model of the sequence-to-sequence tutorials: the decoder gets only the encoder's final state.
minutes: 40
beam: 1
tokens: {unit: words, min_count: 2}

members:
  - name: lstm
    cell: lstm
    embedding: 256
    units: 512
    layers: 2
    encoder_layers: 2
    bidirectional: false
    attention: false
    dropout: 0.5
    teacher_forcing: 0.5
    clipping: 1
