"""A dataset with a person's settings: evaluation, comparison, slices and rows."""
