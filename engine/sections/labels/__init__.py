"""All labels at once."""
