"""The command line: the only layer that knows the names of options."""
