"""A decision as SQL or Python, for use without Limen."""
