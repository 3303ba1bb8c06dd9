"""A new batch of rows, against the summary that an analysis keeps of its own."""
