"""A study's rows, models and design. Nothing here knows about files."""
