"""The catalogue of sources, polite HTTP, and one extractor a site."""
