"""From bytes to a `Table`."""
