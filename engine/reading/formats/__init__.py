"""Parse each file format into a `Table`."""
