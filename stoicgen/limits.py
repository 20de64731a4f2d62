"""Sizes past which input is refused. Each is far above real use."""

MEGABYTE = 1_000_000
CORPUS_BYTES = 500 * MEGABYTE  # all files together, after unpacking
ARCHIVE_FILES = 100_000
ARCHIVE_DEPTH = 3
PAGE_BYTES = 50 * MEGABYTE
MARKUP_BYTES = 100 * MEGABYTE  # one page of HTML, or one part of an EPUB or a Word document
ALPHABET = 12_000  # rarer characters become the unknown symbol
MEMBERS = 1_000
MEMBER_PARAMETERS = 100_000_000
VOICES = 1_000
SENTENCE_CHARACTERS = 2_000
BEAM = 256
PAIR_TOKENS = 400  # on one side; a longer pair is left out of training, and counted
