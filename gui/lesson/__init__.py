"""The lesson: its steps, where a person is in it, and how it looks."""
