# Do pretrained word vectors help? Three members that differ only in their source embeddings. The source is English.
minutes: 15
tokens: {unit: words, min_count: 2}

defaults: {cell: gru, attention: true, teacher_forcing: 0.5, random_seed: 1}

# The zip file as it is downloaded gives its 50d vectors; --vectors names another file.
members:
  - {name: learned, source_embedding: 50}
  - {name: frozen, vectors: glove.6B.zip, freeze_vectors: true}
  - {name: tuned, vectors: glove.6B.zip}
