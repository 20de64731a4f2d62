# The default grid. docs/grids.md lists every setting.
minutes: 5                # of wall time, for the whole command; or give `epochs`

# What a grid leaves out (units, batch, dropout, ...) is fitted to the corpus and the budget.
defaults:
  optimiser: muon

# A list multiplies out: `cell: [gru, lstm]` with `units: [96, 208]` would make four members.
members:
  - {name: lstm, cell: lstm, random_seed: 1}
  - {name: gru, cell: gru, random_seed: 2, optional: true}   # optional: left out on a short budget
  - {name: deep-lstm, cell: lstm, layers: 2, random_seed: 3, optional: true}
  - {name: word-lstm, cell: lstm, contexts: word, random_seed: 4, optional: true}
