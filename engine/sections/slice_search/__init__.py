"""The search for slices in which a model fails."""
