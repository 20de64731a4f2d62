"""A models folder as files that run in a web page or a game."""
