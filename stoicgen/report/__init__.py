"""Reports on models folders."""
