"""One file a command. Each parses, calls the library and prints, and imports it late so that --help is instant."""
