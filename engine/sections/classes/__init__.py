"""All classes at once."""
