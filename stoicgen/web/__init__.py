"""The playground: a page, and the JSON API behind it."""
