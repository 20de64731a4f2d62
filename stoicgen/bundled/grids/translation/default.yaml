# The default translator. docs/translation.md lists every setting.
minutes: 5
beam: 5
tokens: {unit: subwords}

# What a grid leaves out (units, batch, dropout, ...) is fitted to the pairs and the budget.
defaults: {layers: 2, encoder_layers: 1, bidirectional: true, attention: true}

members:
  - {name: lstm, cell: lstm, random_seed: 1}
  - {name: gru, cell: gru, random_seed: 2, optional: true}
