"""Whether the probabilities can be believed."""
