"""A model on each slice of a column."""
