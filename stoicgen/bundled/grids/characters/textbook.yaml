# The three cells of the textbooks, from scratch. Their widths are fitted so that each has about as many weights.
minutes: 2

defaults:
  contexts: none            # so that the recurrent layer has to learn everything, spelling too
  random_seed: 1

members:
  - cell: [rnn, gru, lstm]
