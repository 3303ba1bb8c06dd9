"""The functions that a script calls. Their names are exported by `limen.engine`."""
